/* A command that has several sources, or that compiles and links, run as one compile for each
 * source and then a link. That is needed where a front end writes assembly rather than the object,
 * since nothing would tie the object in the link to the job that optimized it. */
#ifndef CLIENT_WRAPPER_SPLIT_H
#define CLIENT_WRAPPER_SPLIT_H

#include "client/compiler/family.h"
#include "client/shared/command.h"

bool split_is_needed(const tool_call *self, const command *compound);

/* Returns why the command cannot be split, or NULL. */
const char *split_refusal(const tool_call *self, const command *compound);

/* Returns the wait status that the whole command would have had, if it returns at all. */
int split_run(const tool_call *self, const command *compound, const Tree__Compiler *compiler);

#endif

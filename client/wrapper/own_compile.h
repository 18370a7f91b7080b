/* What a compile gave when it ran as the build says, kept in a session with a baseline for when it
 * is held. `key` is the job's. */
#ifndef CLIENT_WRAPPER_OWN_COMPILE_H
#define CLIENT_WRAPPER_OWN_COMPILE_H

#include "client/job/call.h"

/* Call it after the build's own compiler has succeeded. */
void own_compile_keep(const tool_call *self, const command *compile, const char *key);

/* Call these after a held compile. The first puts back the build's own dependency file. The second
 * leaves a note if the new object cannot be linked with those of the build's `compiler`. `spelled`
 * is the baseline's command. */
void own_compile_restore_rule(const tool_call *self, const command *compile, const char *key);
void own_compile_compare_objects(const tool_call *self, const command *compile, const char *key,
                                 const Tree__Compiler *compiler, const GPtrArray *spelled);

#endif

/* What a work tree knows of a call's compiler, and what that compiler's adapter is told. */
#ifndef CLIENT_COMPILER_COMPILER_H
#define CLIENT_COMPILER_COMPILER_H

#include "client/job/call.h"

/* Asks the compiler once for each work tree, and remembers. Returns a message to free. */
Tree__Compiler *compiler_identify(const tool_call *self);

/* Whether there is any way to make it follow a plan. If not, `why_not` has the reason. */
bool compiler_is_searched(const Tree__Compiler *compiler);

/* Runs a cc-like compile so that it follows the plan, once compiler_tell_adapter has named its job.
 * It may add to `arguments`, a copy of the command's. Returns the wait status. */
int compiler_run(const tool_call *self, const command *compile, GPtrArray *arguments,
                 const Tree__Compiler *compiler);

/* Adds what changes when the compiler is replaced or rebuilt. */
void compiler_digest(const Tree__Compiler *compiler, digest *sum);

/* Appends the flags of the switch in the trial's experiment to a driver's arguments. Returns false
 * if this compiler has none. */
bool compiler_add_switch(const tool_call *self, const Tree__Compiler *compiler,
                         GPtrArray *arguments);

/* Sets the environment from which the adapter learns of the trial and of its job. */
void compiler_tell_adapter(const tool_call *self, const Tree__Compiler *compiler, bytes key,
                           bytes source);

#endif

/* Checkpoints in a compile: which compiles plant them, and how one ends that has resumed. */
#ifndef CLIENT_COMPILER_LARGE_COMPILE_H
#define CLIENT_COMPILER_LARGE_COMPILE_H

#include "client/job/call.h"

/* Whether the compile is worth checkpoints. In a census it also offers a large one for listing. */
bool large_compile_is_worth_planting(const tool_call *self, const command *compile, bytes key);

/* Asks the compile to plant them if it can, by changing the environment and `arguments`. */
void large_compile_plant(const tool_call *self, const command *compile, bytes key,
                         GPtrArray *arguments);

/* Writes the compile's output from a checkpoint. Returns false if it must run after all. */
bool large_compile_resume(const tool_call *self, const command *compile, bytes key,
                          const Tree__Compiler *compiler);

#endif

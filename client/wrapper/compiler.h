/* Which compiler a call runs, and which adapter fits it. */
#ifndef BISECT_COMPILER_H
#define BISECT_COMPILER_H

#include "wrapper/call.h"

/* Asks the compiler once for each work tree, and remembers. Returns a message to free. */
Tree__Compiler *compiler_identify(const call *self);

/* Adds what changes when the compiler is replaced or rebuilt. */
void compiler_digest(const Tree__Compiler *compiler, digest *sum);

/* Sets the environment from which the adapter learns of the trial and of its job. */
void compiler_tell_adapter(const call *self, const Tree__Compiler *compiler, bytes key,
                           bytes source);

/* Runs a program outside the session, with `variable` set to 1. Returns its standard output for
 * g_free, or NULL if it failed. `complaint` gets its standard error, and may be NULL. */
char *compiler_ask(const char *const *argv, const char *variable, char **complaint);

/* Returns the pattern's first group for g_free, or NULL. `text` may be NULL. */
char *compiler_match(const char *pattern, const char *text);

/* Most of a compiler built on LLVM is in shared libraries, which can be rebuilt on their own. */
void compiler_add_libraries(Tree__Compiler *compiler, const char *program);

#endif

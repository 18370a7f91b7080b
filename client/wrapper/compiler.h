/* Which compiler a call runs, and which adapter fits it. */
#ifndef BISECT_COMPILER_H
#define BISECT_COMPILER_H

#include "wrapper/call.h"

/* Asks the compiler once for each work tree, and remembers. Returns a message to free. */
Tree__Compiler *compiler_identify(const call *self);

/* Adds what changes when the compiler is replaced or rebuilt. */
void compiler_digest(const Tree__Compiler *compiler, digest *sum);

#endif

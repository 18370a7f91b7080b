/* A static program that clears the environment hides its compilers from the trial. A shim is a
 * script that it runs in a compiler's place, and that has the trial's variables written in. Once
 * the trial is over, a shim only runs the compiler. */
#ifndef CLIENT_WRAPPER_SHIM_H
#define CLIENT_WRAPPER_SHIM_H

#include "client/job/call.h"

/* Returns the index of the argument that names a compiler or build tool to start, or 0. */
size_t shim_find_launched(char *const *argv);

/* Puts shims for the compilers on PATH in front of this process's PATH. Returns the call's
 * arguments with a shim in the place of the program to start. Fails the job if it cannot write
 * them. */
GPtrArray *shim_hand_out(const tool_call *self);

#endif

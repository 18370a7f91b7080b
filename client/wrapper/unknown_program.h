/* A program that has no compiler's marks, but is static or is called like a compiler. It runs as
 * the build asked. In the census it is watched, until it shows whether it compiles or launches. */
#ifndef CLIENT_WRAPPER_UNKNOWN_PROGRAM_H
#define CLIENT_WRAPPER_UNKNOWN_PROGRAM_H

#include "client/job/call.h"

/* Returns the wait status, if it returns. If the program proves to be a compiler, the call gets its
 * family, and the command runs again as a job. */
int unknown_program_run(tool_call *self);

#endif

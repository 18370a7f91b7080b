/* A split job, whose object has some functions from the build's compiler and the others from the
 * baseline. */
#ifndef CLIENT_WRAPPER_BY_FUNCTION_H
#define CLIENT_WRAPPER_BY_FUNCTION_H

#include "client/job/call.h"

/* Replaces the compile's output by a mix in which the chosen groups are the build's
 * own. If that cannot be made, it says why and removes the output. Returns the wait status. */
int by_function_mix(const tool_call *self, const command *compile, const char *key,
                    group_choice chosen);

#endif

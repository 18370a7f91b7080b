/* A cross build has a second compiler, for the tools that it runs. The good compiler stands in only
 * for those of its own machine. */
#ifndef CLIENT_WRAPPER_TOOLCHAINS_H
#define CLIENT_WRAPPER_TOOLCHAINS_H

#include "client/job/call.h"

/* Call it for each compile of the census. */
void toolchains_note(const tool_call *self);

/* Whether the call's driver is for another machine than the good compiler, while some other driver
 * of the census is for the same. */
bool toolchains_is_other(const tool_call *self);

#endif

/* Links and archives. Unless a link optimizes, they run unchanged. The journal gets what went into
 * them, by content, so that bisectctl can tell when one holds an object from another plan. */
#ifndef CLIENT_WRAPPER_LINK_H
#define CLIENT_WRAPPER_LINK_H

#include "client/job/call.h"

/* These return the tool's wait status, if they return at all. */
int link_intercept(const tool_call *self);
int archive_intercept(const tool_call *self);

/* Runs a compiler's driver that may link. If it does so without a linker, the link is journalled as
 * the driver's arguments show it. Returns the wait status. */
int link_run_driver(const tool_call *self, char *const *argv);

#endif

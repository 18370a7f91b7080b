/* Links and archives. Unless a link optimizes, they run unchanged. The journal gets what went into
 * them, by content, so that bisectctl can tell when one holds an object from another plan. */
#ifndef CLIENT_WRAPPER_LINK_H
#define CLIENT_WRAPPER_LINK_H

#include "client/job/call.h"

/* These return the tool's wait status, if they return at all. */
int link_intercept(const tool_call *self);
int archive_intercept(const tool_call *self);

/* Runs a compiler's driver that may link. If it does so without a linker, the link is journalled as
 * the driver's arguments show it. `given` is the command as the build gave it. Returns the wait
 * status. */
int link_run_driver(const tool_call *self, const command *given, const GPtrArray *arguments);

/* Whether that command is a link which the trial gives to the baseline's driver. */
bool link_is_held(const tool_call *self, const command *given);

/* If a driver's command links, keeps it for a later comparison with the baseline. */
void link_note_driver(const tool_call *self, const command *given);

#endif

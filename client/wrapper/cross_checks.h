/* The run-time checks for a link whose target is another machine. The driver of that link compiles
 * them, once for each work tree. */
#ifndef CLIENT_WRAPPER_CROSS_CHECKS_H
#define CLIENT_WRAPPER_CROSS_CHECKS_H

#include "client/job/link_line.h"

/* Tells the linker that this driver is about to run how to compile for its target. */
void cross_checks_offer_driver(const tool_call *self, const command *link);

/* Returns the object's path, for g_free. Returns NULL if the link is for this machine, or the
 * checks cannot be had for its own. */
char *cross_checks_get(const Tree__Experiment *experiment, const link_line *line);

#endif

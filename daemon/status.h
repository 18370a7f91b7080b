/* Failures as GErrors whose code is an rpc_code. */
#ifndef BISECT_STATUS_H
#define BISECT_STATUS_H

#include <glib.h>

#include "common/protocol.h"

/* Sets *error and returns NULL, which also serves as false. The message is made printable and of
 * bounded length, so it may quote what a peer sent. */
void *status_fail(GError **error, rpc_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Writes one printable line to standard error. */
void status_log(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif

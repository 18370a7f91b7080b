/* The daemon that bisectctl starts for a user who has no other. */
#ifndef BISECT_PRIVATE_DAEMON_H
#define BISECT_PRIVATE_DAEMON_H

#include <glib.h>

/* Starts it unless it is running. Returns its address, for g_free. */
char *private_daemon_reach(GError **error);

#endif

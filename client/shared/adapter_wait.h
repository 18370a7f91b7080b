/* How the wrapper tells bisectctl that the build is waiting for an adapter to be built. The sign is
 * a lock on a file in the work tree's state folder, so it goes with a wrapper that is killed. */
#ifndef CLIENT_SHARED_ADAPTER_WAIT_H
#define CLIENT_SHARED_ADAPTER_WAIT_H

#include "client/shared/files.h"

/* The wait lasts until the descriptor is closed. Returns -1 if it cannot be shown. */
int adapter_wait_begin(const char *folder, bytes compiler);

/* Returns whether a wrapper is waiting. If this process has not yet been told for which compiler,
 * `news` gets its name, for g_free. */
bool adapter_wait_poll(const char *folder, char **news);

#endif

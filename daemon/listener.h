/* Accepts connections on a unix socket. gRPC's own listener would hide the peer's uid, take over a
 * live socket, and stop for good when descriptors run out. */
#ifndef BISECT_LISTENER_H
#define BISECT_LISTENER_H

#include <event2/event.h>

#include "status.h"

typedef struct listener listener;

/* The handler takes the socket, which is non-blocking. */
typedef void listener_handler(void *context, int socket_fd, uid_t peer);

/* Replaces a stale socket, but neither a live one nor any other kind of file. */
listener *listener_new(struct event_base *loop, const char *address, listener_handler *handler,
                       void *context, GError **error);
/* Removes the socket. */
void listener_free(listener *self);

#endif

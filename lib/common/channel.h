/* A blocking gRPC client on nghttp2, for libbisect and bisectctl.
 *
 * A channel belongs to one thread at a time. It connects on first use, and again after a lost
 * connection or in a forked child. It raises no SIGPIPE. */
#ifndef BISECT_CHANNEL_H
#define BISECT_CHANNEL_H

#include "common/protocol.h"

typedef struct channel channel;

/* Returns NULL when out of memory. A malformed address fails the first call. */
channel *channel_new(const char *address);
void channel_free(channel *self);

/* How long a call keeps trying while the daemon is away. 0 tries once. The default comes from
 * ENV_RETRY_SECONDS. Once either has set it, it also bounds the wait for a reply, though not below
 * 5 seconds; otherwise that wait is a minute. */
void channel_set_retry_ms(channel *self, unsigned retry_ms);

/* Calls a method of bisect.v1.Bisect by its name, such as "StartTrial". On RPC_OK, *response is
 * for protobuf_c_message_free_unpacked; pass NULL to drop it. A daemon that stayed away gives
 * RPC_UNAVAILABLE. */
rpc_code channel_call(channel *self, const char *method, const ProtobufCMessage *request,
                      ProtobufCMessage **response);

/* Whether the address or ENV_RETRY_SECONDS is why the latest call failed. */
bool channel_misconfigured(const channel *self);

/* Says why the latest call failed. Valid until the next one. */
const char *channel_error(const channel *self);

#endif

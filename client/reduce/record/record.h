/* Runs the real test with the blamed file instrumented, and finds calls that go wrong. */
#ifndef CLIENT_REDUCE_RECORD_RECORD_H
#define CLIENT_REDUCE_RECORD_RECORD_H

#include "client/reduce/record/recorded_call.h"

/* Returns true if it wants no more. The call is borrowed. */
typedef bool recorded_call_fn(const recorded_call *call, void *data);

/* Offers the calls of the source's roots that go wrong when they are compiled with the build's
 * flags, the smallest first. Returns whether one was taken. If not, the error says why in words
 * for a user, such as that another thread shares the function's memory. */
bool record_offer(const parsed_source *source, recorded_call_fn *take, void *data, GError **error);

#endif

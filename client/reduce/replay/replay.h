/* Writes a recorded call as a program that a person can read. */
#ifndef CLIENT_REDUCE_REPLAY_REPLAY_H
#define CLIENT_REDUCE_REPLAY_REPLAY_H

#include "client/reduce/record/recorded_call.h"

/* Offers candidates that make the call again, the most readable first. Returns whether one was
 * taken. */
bool replay_offer(const parsed_source *source, const recorded_call *call, candidate_fn *take,
                  void *data);

#endif

/* Candidates that need no recorded input. */
#ifndef CLIENT_REDUCE_SOURCE_ENTRIES_H
#define CLIENT_REDUCE_SOURCE_ENTRIES_H

#include "client/reduce/source/source.h"

/* For a crash or a hang, these are slices around the blamed function. Otherwise each runs one root
 * that needs no input, such as `main`. The nearest to the blamed function come first, and those
 * with code from other files last. Returns whether one was taken. */
bool entries_offer(const parsed_source *source, candidate_fn *take, void *data);

#endif

#include "client/reduce/source/entries.h"

/* To be written. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool entries_offer(const parsed_source *source, candidate_fn *take, void *data) { return false; }

#include "client/reduce/replay/replay.h"

/* To be written. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool replay_offer(const parsed_source *source, const recorded_call *call, candidate_fn *take,
                  void *data) {
  return false;
}

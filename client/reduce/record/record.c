#include "client/reduce/record/record.h"

/* To be written. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool record_offer(const parsed_source *source, recorded_call_fn *take, void *data, GError **error) {
  error_set(error, "record_offer is not written yet");
  return false;
}

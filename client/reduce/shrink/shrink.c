#include "client/reduce/shrink/shrink.h"

/* To be written. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool shrink_candidate(const reduce_subject *subject, const interest_test *test,
                      const char *candidate, shrink_progress_fn *improved, void *data,
                      GError **error) {
  error_set(error, "shrink_candidate is not written yet");
  return false;
}

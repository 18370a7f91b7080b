#include "client/reduce/source/source.h"

/* To be written. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

parsed_source *source_open(const reduce_subject *subject, GError **error) {
  error_set(error, "source_open is not written yet");
  return NULL;
}

void source_free(parsed_source *self) {}

GArray *source_roots(const parsed_source *self) { return NULL; }

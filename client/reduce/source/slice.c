#include "client/reduce/source/slice.h"

/* To be written. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

source_slice slice_make(const parsed_source *source, const slice_request *request) {
  return (source_slice){0};
}

void slice_clear(source_slice *self) {}

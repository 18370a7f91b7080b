#include "client/reduce/in_project.h"

/* To be written. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

reduction *in_project_reduce(const parsed_source *source, GError **error) {
  error_set(error, "in_project_reduce is not written yet");
  return NULL;
}

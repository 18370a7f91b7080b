#include "client/ctl/report/reduction.h"

/* To be written. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

reduction *reduction_new(void) { return NULL; }

void reduction_free(reduction *self) {}

bool reduction_publish(const reduction *self, bundle_draft *draft, const char *folder,
                       GError **error) {
  error_set(error, "reduction_publish is not written yet");
  return false;
}

reduction *reduction_load(const work_tree *tree) { return NULL; }

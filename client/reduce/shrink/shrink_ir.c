#include "client/reduce/shrink/shrink_ir.h"

/* To be written. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool shrink_ir(const reduce_subject *subject, reduction *reduced, GError **error) {
  error_set(error, "shrink_ir is not written yet");
  return false;
}

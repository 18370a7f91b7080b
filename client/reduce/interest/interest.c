#include "client/reduce/interest/interest.h"

/* To be written. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

interest_test *interest_new(const reduce_subject *subject, GError **error) {
  error_set(error, "interest_new is not written yet");
  return NULL;
}

void interest_free(interest_test *self) {}

bool interest_accept(interest_test *self, const char *candidate, GError **error) {
  error_set(error, "interest_accept is not written yet");
  return false;
}

const char *interest_program(const interest_test *self) { return NULL; }

const char *interest_file_name(const interest_test *self) { return NULL; }

reduction *interest_finish(interest_test *self, const char *candidate, GError **error) {
  error_set(error, "interest_finish is not written yet");
  return NULL;
}

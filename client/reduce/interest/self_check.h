/* Rewrites a candidate's observations as checks against their right values. This works on the text
 * alone, so whoever takes a result must test it. */
#ifndef CLIENT_REDUCE_INTEREST_SELF_CHECK_H
#define CLIENT_REDUCE_INTEREST_SELF_CHECK_H

#include "client/shared/files.h"

/* The plainest comes first. Each hides more from the optimizer than the one before. */
typedef enum self_check_form {
  /* return level[0] != 2.5; */
  SELF_CHECK_RETURN,
  /* if (level[0] != 2.5) __builtin_abort(); */
  SELF_CHECK_IF,
  /* volatile double result = level[0]; and then the same */
  SELF_CHECK_VOLATILE,
  /* check(level[0], 2.5); */
  SELF_CHECK_FUNCTION,
  /* The observing functions get bodies, which sum all up. */
  SELF_CHECK_SUM,
  SELF_CHECK_FORMS,
} self_check_form;

/* Returns the candidate with each observation followed by one of its call's number, for g_free. */
char *self_check_number_calls(const char *candidate);

/* `numbered` is what such a text reports when it is right. Returns NULL if the form does not suit.
 */
char *self_check_write(const char *candidate, const char *numbered, self_check_form form,
                       bool is_clang);

#endif

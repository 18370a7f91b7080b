/* The test of interest: whether a candidate shows the subject's own failure, and is sound. */
#ifndef CLIENT_REDUCE_INTEREST_INTEREST_H
#define CLIENT_REDUCE_INTEREST_INTEREST_H

#include "client/ctl/report/reduction.h"
#include "client/reduce/base/subject.h"

typedef struct interest_test interest_test;

interest_test *interest_new(const reduce_subject *subject, GError **error);
void interest_free(interest_test *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(interest_test, interest_free)

/* Fails with the reason, in words for a user, if the candidate is of no interest. The first that
 * is taken settles which cures and checks apply. */
bool interest_accept(interest_test *self, const char *candidate, GError **error);

/* After that, for a reducer that starts from `candidate`. Returns the path of a program that takes
 * no arguments, and exits with 0 if the file named interest_file_name in the current folder is of
 * interest. Several may run at once. Calling this again readies it for a later candidate. */
const char *interest_program(interest_test *self, const char *candidate, GError **error);
const char *interest_file_name(const interest_test *self);
/* Whether that program has taken this text, in any layout, and how many it has built. */
bool interest_has_taken(const interest_test *self, const char *text);
uint64_t interest_tries(const interest_test *self);

/* Returns the text laid out for a person, for g_free. */
char *interest_format(const interest_test *self, const char *text);

/* Turns a candidate of interest into the program for the user, which checks its own results, and
 * tests that very text. Returns NULL if it does not hold. */
reduction *interest_finish(interest_test *self, const char *candidate, GError **error);

#endif

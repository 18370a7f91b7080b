/* The checks that keep a candidate's failure the same bug: what cured the test must cure it too. */
#ifndef CLIENT_REDUCE_INTEREST_CURES_H
#define CLIENT_REDUCE_INTEREST_CURES_H

#include "client/reduce/interest/settlement.h"

/* Keeps a check for each way to skip the answer's passes that cures the candidate, and for the
 * cause's cure. Fails if there are such ways and none does. */
bool cures_settle(settlement *self, GError **error);

/* Returns the flags with which the cause was cured, which belong to the draft, or NULL. */
const char *cures_of_cause(const workbench *bench);

#endif

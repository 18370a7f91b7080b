/* Settles the test of interest on the first candidate. */
#ifndef CLIENT_REDUCE_INTEREST_SETTLE_H
#define CLIENT_REDUCE_INTEREST_SETTLE_H

#include "client/reduce/interest/settlement.h"

/* Returns NULL, with the reason, if the candidate is of no interest. */
settlement *settle_on(workbench *bench, const char *candidate, GError **error);

#endif

/* Makes the user's program of a candidate. */
#ifndef CLIENT_REDUCE_INTEREST_FINISH_H
#define CLIENT_REDUCE_INTEREST_FINISH_H

#include "client/ctl/report/reduction.h"
#include "client/reduce/interest/settlement.h"

/* As interest_finish. */
reduction *finish_candidate(const settlement *settled, const char *candidate, GError **error);

#endif

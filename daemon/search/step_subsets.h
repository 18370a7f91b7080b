/* The last check before the optimizer is cleared: plans that skip many single steps. */
#ifndef DAEMON_SEARCH_STEP_SUBSETS_H
#define DAEMON_SEARCH_STEP_SUBSETS_H

#include "daemon/bisection/narrow.h"

/* Returns BAD if the test failed in all those plans, or PENDING. Otherwise the optimizer cannot
 * be cleared: it returns SKIP, and sets `first`, `last` and `why` in `*doubt`. */
PB(Verdict) step_subsets_judge(search_state *search, boundary *doubt);

#endif

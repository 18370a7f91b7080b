/* Finds where the test starts to fail, even if parts of the program do not work unoptimized. */
#ifndef DAEMON_SEARCH_BOUNDARY_SEARCH_H
#define DAEMON_SEARCH_BOUNDARY_SEARCH_H

#include "daemon/bisection/narrow.h"

/* Returns a boundary whose adjustments are `base` and whatever else it took to find it. Its
 * status is never SEARCH_UNJUDGED_BELOW. */
boundary boundary_search(search_state *search, adjustment_set base, const boundary_goal *goal);

/* Bisects just the plans with these adjustments. */
boundary boundary_search_plainly(search_state *search, adjustment_set adjustments,
                                 const boundary_goal *goal);

#endif

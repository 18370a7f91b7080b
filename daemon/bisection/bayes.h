/* Bisects one search space for a flaky test. */
#ifndef DAEMON_BISECTION_BAYES_H
#define DAEMON_BISECTION_BAYES_H

#include "daemon/bisection/narrow.h"

/* Requests the tests that tell most, or says how the search of this space ends. The first
 * culprit that it finds sets the state's `rates`. */
boundary bayes_narrow(const search_space *space, const boundary_goal *goal);

#endif

/* The tests that a boundary must survive before it is an answer. A test may miss the bug, fail
 * by chance or remember its earlier runs, and each of those leads a bisection to an innocent
 * step.
 *
 * These functions return SEARCH_FOUND once they are satisfied, SEARCH_PENDING, or SEARCH_STUCK
 * if too many of their trials cannot be judged. They need not check for a surprising verdict:
 * that changes the course of the next call before it gets here. */
#ifndef DAEMON_BISECTION_CONFIRM_H
#define DAEMON_BISECTION_CONFIRM_H

#include "daemon/bisection/narrow.h"

/* A plan, as the search holds it. */
typedef struct adjusted_cut {
  adjustment_set adjustments;
  cut_point at;
} adjusted_cut;

/* Tests both sides of a found boundary until chance is an unlikely explanation of the verdicts.
 * `cured` is the verdict with only its step skipped. The caller must go on to confirm_order,
 * because the odds count the failure that it will require. */
search_status confirm_odds(search_state *search, const boundary *found, PB(Verdict) cured);

/* Checks that the test follows the plan, and not its own earlier runs. These must have happened,
 * in this order, the last two in real tests:
 *
 *   1. `failing` failed, and the census was not the only real test that failed.
 *   2. passing[0] passed.
 *   3. `failing` failed again in that same work tree, after the last pass of any of `passing`. */
search_status confirm_order(search_state *search, adjusted_cut failing, const adjusted_cut *passing,
                            size_t n_passing);
/* Checks that a real test of the plan, if it has had any, was of a build made the ordinary way. */
search_status confirm_ordinary(search_state *search, adjusted_cut side);
/* For a conclusion that rests on one plan's failure, and is twice as likely as not without it:
 * repeats that test until chance is an unlikely explanation. */
search_status confirm_failure(search_state *search, adjusted_cut failing);

/* Does the work of both for a file, or the links, that `failing` has as the build's own and
 * passing[0] holds. The other explanations are that this file is not at fault, and that the test
 * fails under every plan but may miss the bug. It is stuck too if a verdict is not as expected. */
search_status confirm_file(search_state *search, adjusted_cut failing, const adjusted_cut *passing,
                           size_t n_passing, PB(Verdict) cured);
/* A pass proves nothing if the test has stopped failing for good. So if the session's last real
 * test passed, this requests one more of a plan that is known to fail. */
void confirm_last_pass(search_state *search, adjusted_cut failing);

#endif

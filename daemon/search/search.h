/* The search: verdicts in, the next trial or the conclusion out.
 *
 * It keeps no state and does no I/O. Every call works the answer out afresh from the finished
 * trials. So to undo a verdict, drop its trial; to recover after a restart, load the trials
 * again. */
#ifndef DAEMON_SEARCH_SEARCH_H
#define DAEMON_SEARCH_SEARCH_H

#include "daemon/bisection/state.h"

/* Returns a response for message_free. It has a trial to run, or a conclusion, or neither if the
 * search must wait for open trials.
 *
 * The trial has `kind`, `plan`, `description`, `only_job`, `needs_test`, `may_reuse` and
 * `candidates`; the caller fills in the rest. The conclusion's `left_out` holds only what the
 * search itself left out. */
PB(StartTrialResponse) *search_next(const search_input *input);

/* With `all`, it is asked after each culprit from the second on. It returns GOOD to end the search
 * with the culprits so far, BAD to go on, or PENDING. */
typedef PB(Verdict) search_end_test(search_state *search, void *context);

/* What search_next does between state_init and state_finish. `ends` may be NULL. */
void search_run(search_state *search, search_end_test *ends, void *context);

#endif

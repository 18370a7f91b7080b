/* With `compare`: how far the output departs from the baseline's, and which culprit does most of
 * that. In other sessions these do nothing. */
#ifndef DAEMON_SEARCH_DRIFT_H
#define DAEMON_SEARCH_DRIFT_H

#include "daemon/bisection/state.h"

/* Sets the drift of the conclusion, if there is one. */
void drift_of_build(search_state *search);

/* The test passes under `all_left_out`. This puts each culprit's function back alone, and makes the
 * drift of that trial the culprit's. */
void drift_measure_each(search_state *search, adjustment_set all_left_out);

/* Sorts the conclusion's culprits, with their causes, from the largest drift. The state's `origins`
 * no longer match them. */
void drift_rank(search_state *search);

#endif

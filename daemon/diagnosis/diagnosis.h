/* The search, and after it the diagnosis: from each culprit to its cause. Like the search, it keeps
 * no state and does no I/O. */
#ifndef DAEMON_DIAGNOSIS_DIAGNOSIS_H
#define DAEMON_DIAGNOSIS_DIAGNOSIS_H

#include "daemon/bisection/input.h"

/* As search_next, for a session whose trials may include those of a diagnosis. */
PB(StartTrialResponse) *diagnosis_next(const search_input *input);

#endif

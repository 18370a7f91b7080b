/* Makes a candidate smaller, with C-Vise. */
#ifndef CLIENT_REDUCE_SHRINK_SHRINK_H
#define CLIENT_REDUCE_SHRINK_SHRINK_H

#include "client/reduce/interest/interest.h"

/* Is given a smaller candidate that is of interest. */
typedef void shrink_progress_fn(const char *candidate, void *data);

/* Goes on until nothing more can be gained, or the subject's time is up. `improved` has had the
 * best by then. Fails if the reducer cannot be run. */
bool shrink_candidate(const reduce_subject *subject, interest_test *test, const char *candidate,
                      shrink_progress_fn *improved, void *data, GError **error);

#endif

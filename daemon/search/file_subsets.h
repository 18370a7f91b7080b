/* Plans that optimize some files, or the first part of each, and have everything else off. */
#ifndef DAEMON_SEARCH_FILE_SUBSETS_H
#define DAEMON_SEARCH_FILE_SUBSETS_H

#include "daemon/bisection/state.h"

/* For when every cut under `base` fails. Returns GOOD, and sets `*good` to `base` and as few
 * minimum limits as make its lowest cut pass. Returns BAD if no plan passed, or PENDING.
 * `suspects` has a minimum limit for each pipeline at which the test began to fail in another
 * way. */
PB(Verdict) file_subsets_find_passing(search_state *search, adjustment_set base,
                                      adjustment_set suspects, adjustment_set *good);

/* For when `base` passes at the cut `passing`. Returns GOOD, and sets `*good` to `base` and the
 * lowest minimum limits that make its lowest cut pass. Or returns PENDING. */
PB(Verdict) file_subsets_least_needed(search_state *search, adjustment_set base, cut_point passing,
                                      adjustment_set *good);

#endif

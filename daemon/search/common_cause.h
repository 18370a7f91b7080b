/* With `all`: recognizes culprits that share one cause, so that they need not all be found. */
#ifndef DAEMON_SEARCH_COMMON_CAUSE_H
#define DAEMON_SEARCH_COMMON_CAUSE_H

#include "daemon/bisection/narrow.h"

enum { MAX_CULPRITS = 32 };

typedef struct known_culprit {
  const PB(Culprit) *culprit;
  const PB(Failure) *failure;
  /* The later steps on its function are skipped too. */
  bool function_skipped;
} known_culprit;

/* It starts as zeroes, and borrows from the search's state. */
typedef struct culprit_history {
  known_culprit culprits[MAX_CULPRITS];
  size_t count;
  size_t n_functions_skipped;
} culprit_history;

/* Records a culprit whose skipping leaves the test failing; there must be room for it. Returns
 * the adjustments under which to seek the next: the boundary's own, with that culprit left out, and
 * perhaps the rest of its function. */
adjustment_set common_cause_skip(culprit_history *self, search_state *search, const boundary *found,
                                 const PB(Culprit) *culprit);

/* Names the functions that were skipped, if any. `cured` is the verdict with all those skips. */
void common_cause_report(const culprit_history *self, search_state *search, PB(Verdict) cured);

#endif

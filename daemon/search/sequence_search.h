/* Bisects one sequence of transformations inside a culprit. */
#ifndef DAEMON_SEARCH_SEQUENCE_SEARCH_H
#define DAEMON_SEARCH_SEQUENCE_SEARCH_H

#include "daemon/bisection/narrow.h"

/* A plain value that borrows all that it points to. */
typedef struct sequence_search {
  search_state *search;
  /* These three give the failing plan whose last step is the culprit. */
  adjustment_set adjustments;
  size_t pipeline;
  cut_point at;
  const PB(Step) *step;
  /* As it was reported without a limit. */
  const PB(Sequence) *sequence;
} sequence_search;

/* Returns the verdict on limit 0. */
PB(Verdict) sequence_search_judge_empty(const sequence_search *self);

/* Seeks a limit that fails where one less passes, both in real tests. Returns SEARCH_FOUND and
 * sets `*limit`, or returns SEARCH_PENDING or SEARCH_STUCK. */
search_status sequence_search_bisect(const sequence_search *self, uint64_t *limit);

/* Returns the sequence as the compiler reported it under a limit, borrowed, or NULL. Sets
 * `*pending` if it requested a trial to find out. */
const PB(Sequence) *sequence_search_reported(const sequence_search *self, uint64_t limit,
                                             bool *pending);

#endif

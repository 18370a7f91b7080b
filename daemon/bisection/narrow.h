/* Bisects one search space, for a test whose verdicts can be believed. */
#ifndef DAEMON_BISECTION_NARROW_H
#define DAEMON_BISECTION_NARROW_H

#include "daemon/bisection/space.h"

/* Which boundary is sought. */
typedef struct boundary_goal {
  /* A cut that is known to fail. The boundary is at or below it. */
  cut_point failing;
  /* The step is for a chain, which is confirmed as a whole. So it needs no test of its own. */
  bool for_chain;
  /* For SEARCH_UNJUDGED_BELOW, narrow down to one step, and not just to a pipeline. */
  bool find_first_judged_step;
  /* The baseline has led to these files. If no limit passes, they are the answer. */
  bool rest_held;
} boundary_goal;

/* How a part of the search ended. The comments say what each means for a boundary. */
typedef enum search_status {
  /* A trial has been requested. */
  SEARCH_PENDING,
  /* `steps` is one step. The cut below it passes, and the cut above it fails. */
  SEARCH_FOUND,
  /* The lowest cut fails, and no cut is known to pass. */
  SEARCH_ALL_BAD,
  /* No cut is known to pass. `steps`, in one pipeline, is unjudged below and fails above. */
  SEARCH_UNJUDGED_BELOW,
  /* No more can be learned, for the reason in `why`. */
  SEARCH_STUCK,
} search_status;

/* Where the test starts to fail, as far as that is known. While it still holds several steps it
 * is called a bracket. It is a plain value, and borrows from the search's state. */
typedef struct boundary {
  search_status status;
  adjustment_set adjustments;
  cut_range steps;
  /* If the low cut does not pass, it is the space's lowest, or unjudged. */
  bool low_passes;
  /* The global numbers of the first and last of `steps`, or both 0. */
  uint64_t first;
  uint64_t last;
  const char *why;
  /* It is stuck because no limit inside `steps` can be judged, or was found among such limits. */
  bool in_unjudged_range;
  /* If it is the first step of such a range, found with the last always on: the last's number. */
  uint64_t range_last_step;
  /* The state's `timeouts_fail` when it was found. */
  bool timeouts_fail;
  /* With `flaky`: the probability that `status` is right. */
  double confidence;
} boundary;

#define PENDING_BOUNDARY ((boundary){.status = SEARCH_PENDING})

/* Returns a pending boundary that lies somewhere in `steps`. */
boundary narrow_between(const search_space *space, cut_range steps, bool low_passes);
boundary narrow_stuck(boundary so_far, const char *why);

/* Returns the lowest change from pass to failure that the samples show. */
boundary narrow_bracket(const search_space *space);

/* Whether a timeout in the bracket is a hang. Unoptimized code may time out just because it is
 * slow, but not if even less optimized code passed quickly. */
bool narrow_meets_a_hang(const search_space *space, boundary bracket);

/* Requests the next probes in a bracket with no judged sample inside, or says how it ends. */
boundary narrow_further(const search_space *space, const boundary_goal *goal, boundary bracket);

#endif

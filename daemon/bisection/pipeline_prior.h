/* How likely each pipeline is to hold the culprit, before any probe. */
#ifndef DAEMON_BISECTION_PIPELINE_PRIOR_H
#define DAEMON_BISECTION_PIPELINE_PRIOR_H

#include "daemon/bisection/state.h"

typedef struct pipeline_prior {
  /* The probability that the culprit is in an earlier pipeline, or in one that is spared. */
  double before;
  /* The part of this one's own probability that comes from what the test entered. */
  double by_activity;
} pipeline_prior;

/* Returns one for each pipeline and one past the last, for g_free. A pipeline to which the cut does
 * not apply has no probability of its own. */
pipeline_prior *pipeline_prior_weigh(const search_state *search, adjustment_set adjustments);

#endif

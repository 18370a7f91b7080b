/* What the test's activity says about where the culprit is. It is a guess, which the search mixes
 * with a prior that knows nothing of the test. */
#ifndef DAEMON_PLAN_ACTIVITY_PRIOR_H
#define DAEMON_PLAN_ACTIVITY_PRIOR_H

#include "daemon/plan/activity.h"

typedef struct activity_prior {
  const activity *seen;
  /* The number of the passing trial that it has learned from, or 0. */
  uint32_t passing;
  /* The probabilities that the culprit is in each of `seen->functions`, and in each pipeline. */
  double *of_function;
  double *of_pipeline;
} activity_prior;

/* It borrows `seen`. `passing` is a trial that passed and has an activity too, or NULL. */
activity_prior *activity_prior_new(const activity *seen, const PB(Trial) *passing);
void activity_prior_free(activity_prior *self);

/* Whether the activity of a passing test could still improve it. */
bool activity_prior_wants_a_pass(const activity_prior *self);

/* Returns 0 for a function that was not entered. */
double activity_prior_of_symbol(const activity_prior *self, bytes symbol);

#endif

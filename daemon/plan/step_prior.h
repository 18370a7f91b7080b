/* How likely each step of a listed pipeline is to be the culprit, if that is in this pipeline.
 *
 * The first call for a list fills a cache in it, although the list is const. */
#ifndef DAEMON_PLAN_STEP_PRIOR_H
#define DAEMON_PLAN_STEP_PRIOR_H

#include "daemon/plan/activity_prior.h"
#include "daemon/plan/step_list.h"

/* Whether the step can be skipped and is not known to have left the code alone. */
bool step_prior_is_suspect(const step_list *steps, uint64_t number);

/* Returns the probability that the culprit is among the first `count` steps. */
double step_prior_upto(const step_list *steps, uint64_t count);

/* The same, if the culprit is in code that the test ran. */
double step_prior_by_activity_upto(const step_list *steps, const activity_prior *guess,
                                   uint64_t count);

#endif

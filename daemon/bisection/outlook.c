/* A probe halves the probability, so a culprit that has a share p of the bracket's is log2(1/p)
 * probes away. The estimate is the mean of that over a few evenly spaced quantiles. */
#include "daemon/bisection/outlook.h"

#include <math.h>

#include "lib/support/message.h"

enum { QUANTILES = 32 };

/* Until a pipeline is listed, its steps count as if this share of them were equally likely. */
static const double USUAL_SUSPECTS = 0.15;
static const double USUAL_SUSPECTS_BY_ACTIVITY = 0.04;

static double prior_of_step_at(const search_space *space, cut_range steps, double share) {
  cut_range step = space_step_at(space, steps, share);
  size_t pipeline = cut_pipeline(step.low);
  if (space_step_list(space, pipeline))
    return space_prior_of(space, step);
  cut_range part = space_pipeline_at(space, steps, share);
  double suspects =
      space->priors[pipeline].by_activity > 0 ? USUAL_SUSPECTS_BY_ACTIVITY : USUAL_SUSPECTS;
  return space_prior_of(space, part) / MAX(suspects * (double)space_count_steps(space, part), 1);
}

static double share_at(const search_space *space, cut_range steps, int quantile) {
  return space_prior(space, steps.low) +
         (quantile + 0.5) / QUANTILES * space_prior_of(space, steps);
}

typedef enum probe_kinds { ALL_PROBES, PROBES_INSIDE_PIPELINE } probe_kinds;

static double count_probes(const search_space *space, cut_range steps, probe_kinds counted) {
  double sum = 0;
  for (int i = 0; i < QUANTILES; i++) {
    double share = share_at(space, steps, i);
    cut_range start = counted == ALL_PROBES ? steps : space_pipeline_at(space, steps, share);
    double own = prior_of_step_at(space, steps, share);
    sum += own > 0 ? log2(space_prior_of(space, start) / own) : 0;
  }
  return MAX(sum / QUANTILES, 1);
}

/* As many trials are taken to be unjudged as have been so far. */
static double trials_per_verdict(const search_state *search) {
  size_t skipped = 0;
  for (size_t i = 0; i < search->n_finished; i++)
    skipped += search->finished[i].verdict == SKIP;
  return (double)search->n_finished / (double)MAX(search->n_finished - skipped, 1);
}

static double probe_depth(const search_space *space, cut_range steps) {
  cut_point middle = space_step_at(space, steps, share_at(space, steps, QUANTILES / 2)).low;
  const step_list *listed = space_step_list(space, cut_pipeline(middle));
  return listed ? (double)cut_limit(middle) / (double)MAX(step_list_count(listed), 1) : 0;
}

static void add_job(search_state *search, size_t pipeline) {
  MESSAGE_APPEND(search->response->progress, likely_jobs,
                 bytes_copy(pipeline_job_key(census_at(search->census, pipeline))));
}

void outlook_of_bracket(const search_space *space, cut_range steps, unsigned confirmations) {
  search_state *search = space->search;
  uint64_t candidates = space_count_steps(space, steps);
  double retries = trials_per_verdict(search);
  double probes = candidates ? round(count_probes(space, steps, ALL_PROBES) * retries) : 0;
  state_set_progress(search, candidates, probes + confirmations);
  if (state_has_trial(search) || !candidates)
    return;
  search->response->progress->probes_left =
      (uint32_t)round(count_probes(space, steps, PROBES_INSIDE_PIPELINE) * retries);
  search->response->progress->probe_depth = probe_depth(space, steps);
  for (int i = 0; i < QUANTILES; i++)
    add_job(search, cut_pipeline(space_pipeline_at(space, steps, share_at(space, steps, i)).low));
}

void outlook_of_confirmation(search_state *search, size_t pipeline, unsigned done) {
  state_set_progress(search, 1,
                     MAX((double)USUAL_STEP_CONFIRMATIONS - done, (double)USUAL_CONFIRMATIONS));
  if (!state_has_trial(search))
    add_job(search, pipeline);
}

void outlook_of_transformations(search_state *search, size_t pipeline, uint64_t candidates) {
  double probes = log2((double)candidates);
  state_set_progress(search, candidates, probes + USUAL_CONFIRMATIONS);
  if (state_has_trial(search))
    return;
  search->response->progress->probes_left = (uint32_t)round(probes);
  search->response->progress->inside_step = true;
  add_job(search, pipeline);
}

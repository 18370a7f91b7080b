/* A search space: all the plans that have one set of adjustments, in the order of their cuts. It
 * knows what the trials of those plans showed, and how likely the culprit is to lie between any
 * two. All cuts here are canonical. */
#ifndef DAEMON_BISECTION_SPACE_H
#define DAEMON_BISECTION_SPACE_H

#include "daemon/bisection/pipeline_prior.h"

/* A cut, and what its trials showed. */
typedef struct space_sample {
  cut_point at;
  plan_runs runs;
} space_sample;

typedef struct search_space {
  search_state *search;
  adjustment_set adjustments;
  /* The cuts that were tried, in order. The space's two ends are always here, tried or not. */
  space_sample *samples;
  size_t n_samples;
  /* Of observation: the finished trials that were to list all of a pipeline's steps. */
  GPtrArray *listings;
  pipeline_prior *priors;
  /* A cache for space_contains, since many adjustments are slow to turn into a plan. */
  GHashTable *keys;
} search_space;

/* The space ends at the first canonical cut from `top` on, which counts as bad unless it has
 * passed. It borrows from `search`. */
void space_init(search_space *self, search_state *search, adjustment_set adjustments,
                cut_point top);
void space_clear(search_space *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(search_space, space_clear)

static inline cut_point space_lowest(const search_space *self) { return self->samples[0].at; }
static inline cut_point space_highest(const search_space *self) {
  return self->samples[self->n_samples - 1].at;
}

bool space_contains(const search_space *self, plan_key key);
/* Returns the canonical cut at which the pipeline runs `limit` steps. */
cut_point space_cut(const search_space *self, size_t pipeline, uint64_t limit);
/* Returns the cut that runs one step less. `at` must not be the lowest. */
cut_point space_previous(const search_space *self, cut_point at);
bool space_in_one_pipeline(const search_space *self, cut_range steps);
/* The count is exact within one pipeline. Across several it is an estimate, and at least 2. */
uint64_t space_count_steps(const search_space *self, cut_range steps);
/* Returns the global number of the step that follows the cut. */
uint64_t space_step_number(const search_space *self, cut_point at);

/* Returns the pipeline's steps under these adjustments, or NULL if no trial has listed them. */
const step_list *space_step_list(const search_space *self, size_t pipeline);
/* Requests that listing and returns true, unless a finished trial has tried to make it. */
bool space_request_step_list(const search_space *self, size_t pipeline);

/* Returns the prior probability that the culprit runs at the cut. It rises with every step. At the
 * lowest cut it is that of the spared pipelines. */
double space_prior(const search_space *self, cut_point at);
/* Returns the prior probability that the culprit is one of these steps. */
double space_prior_of(const search_space *self, cut_range steps);
/* These invert space_prior: they return the pipeline, or the step, in which it passes `share`. */
cut_range space_pipeline_at(const search_space *self, cut_range within, double share);
cut_range space_step_at(const search_space *self, cut_range within, double share);

/* Returns a pipeline whose steps differed between compiles that should agree, or NULL. */
const PB(Pipeline) *space_find_unrepeatable(const search_space *self);

#endif

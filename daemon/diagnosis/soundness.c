#include "daemon/diagnosis/soundness.h"

#include <inttypes.h>

#include "daemon/bisection/space.h"
#include "daemon/plan/plan.h"
#include "daemon/plan/step_prior.h"

/* After this many limits that cannot be judged, the bisection gives up. */
enum { MAX_UNJUDGED = 4 };

/* Returns false if a listing is pending. */
static bool find_steps(const inquiry *owner, size_t pipeline, const step_list **steps) {
  g_auto(search_space) space;
  space_init(&space, owner->search, owner->adjustments, cut_all_on(owner->search->census));
  *steps = space_step_list(&space, pipeline);
  return *steps || (!space_request_step_list(&space, pipeline) &&
                    experiment_list_steps(owner->log, owner->adjustments, pipeline, steps));
}

bool soundness_begin(soundness_search *self, const inquiry *owner, size_t pipeline) {
  *self = (soundness_search){owner, pipeline, NULL, owner->in_program};
  return find_steps(owner, pipeline, &self->steps);
}

/* A literal translation does not number the back end's steps. */
static step_choice without_back_end(const inquiry *owner, size_t pipeline, step_choice steps) {
  const step_list *listed;
  if (find_steps(owner, pipeline, &listed) && listed)
    steps.at = cut_at(pipeline, step_list_count_outside_back_end(listed, cut_limit(steps.at)));
  return steps;
}

soundness soundness_under(const soundness_search *self, size_t pipeline, step_choice steps,
                          const char *when) {
  search_state *search = self->owner->search;
  pipeline_set covered = experiment_one_pipeline(search, pipeline);
  experiment wanted = {state_printf(search, "%s as it is %s, with checks and no more optimization",
                                    experiment_describe_pipelines(search, covered), when),
                       without_back_end(self->owner, pipeline, steps), covered,
                       .check = CHECK(OPTIMIZED)};
  experiment_outcome result = experiment_run(self->owner->log, wanted);
  result.seen = sightings_without(search, result.seen, self->ignored);
  bool seen_unsound = result.verdict != PENDING && result.seen.count;
  return (soundness){cut_limit(steps.at), seen_unsound ? BAD : result.verdict, result};
}

soundness soundness_at(const soundness_search *self, uint64_t limit) {
  search_state *search = self->owner->search;
  const char *when = "before any step";
  if (limit) {
    const PB(StepId) *last = state_get_step(search, self->steps, limit)->id;
    when = state_printf(search, "after its step %" PRIu64 " (%s%s%s)", limit,
                        state_printable(search, last->pass), last->symbol.len ? " on " : "",
                        state_printable(search, last->symbol));
  }
  step_choice steps = {self->owner->adjustments, cut_at(self->pipeline, limit)};
  return soundness_under(self, self->pipeline, steps, when);
}

/* Half of the prior is the search's own. The other half goes evenly to the steps that changed the
 * function in which the fault was seen. */
typedef struct step_weights {
  const step_list *steps;
  uint64_t top;
  /* Of uint64_t, rising. */
  GArray *near;
} step_weights;

static step_weights weigh(const soundness_search *self, const soundness *unsound) {
  step_weights weights = {self->steps, unsound->limit, g_array_new(FALSE, FALSE, sizeof(uint64_t))};
  sighting_list seen = unsound->result.seen;
  bytes symbol = seen.count ? seen.items[0]->symbol : self->owner->culprit->step->id->symbol;
  for (uint64_t number = 0; (number = step_list_next_on_symbol(self->steps, number, symbol)) &&
                            number <= unsound->limit;)
    if (step_prior_is_suspect(self->steps, number))
      g_array_append_val(weights.near, number);
  return weights;
}

static double weight_upto(const step_weights *self, uint64_t limit) {
  guint near = 0;
  while (near < self->near->len && g_array_index(self->near, uint64_t, near) <= limit)
    near++;
  double prior =
      step_prior_upto(self->steps, limit) / (step_prior_upto(self->steps, self->top) ?: 1);
  /* Change flags may be wrong, so no step is without weight. */
  return prior + (double)near / MAX(self->near->len, 1) + 0.02 * (double)limit / (double)self->top;
}

/* Returns the limit from `least` to `high` - 1 that parts the weight between them most evenly. */
static uint64_t choose_limit(const step_weights *weights, uint64_t least, uint64_t high) {
  double half = (weight_upto(weights, least ? least - 1 : 0) + weight_upto(weights, high)) / 2;
  uint64_t low = least;
  for (uint64_t top = high; low < top;) {
    uint64_t middle = low + (top - low) / 2;
    if (weight_upto(weights, middle) < half)
      low = middle + 1;
    else
      top = middle;
  }
  bool lower_is_nearer =
      low > least && half - weight_upto(weights, low - 1) < weight_upto(weights, low) - half;
  return low == high || lower_is_nearer ? low - 1 : low;
}

soundness soundness_bisect(const soundness_search *self, soundness *unsound) {
  step_weights weights = weigh(self, unsound);
  g_autoptr(GArray) owned = weights.near;
  soundness below = *unsound;
  /* No limit under this one need be tried. The lowest is not taken to be sound without a trial. */
  uint64_t least =
      MIN(adjustments_min_limit(self->owner->adjustments, self->pipeline), unsound->limit);
  for (unsigned unjudged = 0; least < unsound->limit;) {
    soundness next = soundness_at(self, choose_limit(&weights, least, unsound->limit));
    if (next.verdict == PENDING || (next.verdict == SKIP && ++unjudged > MAX_UNJUDGED))
      return next;
    if (next.verdict == BAD) {
      *unsound = next;
      below = below.verdict == BAD ? next : below;
    } else {
      below = next;
      least = next.limit + 1;
    }
  }
  return below;
}

/* Everything that a plan says besides its cut. The search holds a plan as a cut and a set of
 * adjustments, because it bisects by moving the cut while the adjustments stay the same.
 *
 * Trials are matched by their plans, so two plans that build the same thing must be equal. Two
 * rules make them so. First, a cut between pipelines is always written as the lowest cut of the
 * next pipeline that it applies to; such a cut is called canonical. Second, a plan leaves out
 * each adjustment that has no effect at its cut.
 *
 * Example: there are pipelines a, b and c, and the set has b run in full. "All of a" is then
 * written as cut_at(c, 0), since the cut makes no difference to b. At that cut b would run in
 * full anyway, so the plan omits the adjustment, and shares its verdicts with the same cut under
 * no adjustments. */
#ifndef DAEMON_PLAN_ADJUSTMENTS_H
#define DAEMON_PLAN_ADJUSTMENTS_H

#include "daemon/plan/cut_point.h"

/* The minimum limit of a pipeline that runs all its steps. */
#define RUN_IN_FULL UINT64_MAX

typedef enum adjustment_kind {
  /* Runs at least the first `min_limit` steps, wherever the cut is. The protocol's `floor`. */
  ADJUST_MIN_LIMIT,
  /* Skips `step`. */
  ADJUST_SKIP,
  /* Runs `step` wherever the cut is, as a member of a chain. */
  ADJUST_RUN,
  /* The same, for the step that ends a range of limits that cannot be judged. */
  ADJUST_RUN_RANGE_END,
  /* Runs no step of the pipeline, wherever the cut is. */
  ADJUST_OFF,
  /* Lets `step` make only the first `limit` transformations of `sequence`. */
  ADJUST_TRANSFORMATION_LIMIT,
  /* Holds the pipeline's job at the baseline, because it is a culprit. */
  ADJUST_HELD,
  /* The same for all links. Its pipeline is 0. */
  ADJUST_LINKS_HELD,
} adjustment_kind;

typedef struct adjustment {
  /* Its index in the census. */
  size_t pipeline;
  adjustment_kind kind;
  uint64_t min_limit;
  /* The minimum limit was set only because the test began to fail in another way at this
   * pipeline. No trial has shown yet that it is needed. */
  bool presumed;
  const PB(StepId) *step;
  bytes sequence;
  uint64_t limit;
} adjustment;

/* What is held at the baseline while one culprit is sought. */
typedef struct build_mix {
  PB(Plan__Mix__Grain) grain;
  /* As in Plan.Mix. */
  bytes held;
  bool links;
  /* With GRAIN_FUNCTIONS: how many groups the one compile that the cut applies to has. */
  uint64_t groups;
  uint32_t held_group;
} build_mix;

/* An immutable value, sorted by pipeline. The functions that return a new set allocate its items
 * in `arena`, an array that frees with g_free. Steps and sequence names are borrowed. */
typedef struct adjustment_set {
  const adjustment *items;
  size_t count;
  /* Borrowed, or NULL. */
  const build_mix *mix;
  /* A borrowed bitmap of pipelines that run in full only to spare their compiles. It may be empty.
   */
  bytes spared;
} adjustment_set;

#define NO_ADJUSTMENTS ((adjustment_set){0})

/* `more` must be sorted by pipeline, and hold no minimum limit for a pipeline that has one. */
adjustment_set adjustments_with(GPtrArray *arena, adjustment_set base, const adjustment *more,
                                size_t count);
adjustment_set adjustments_with_step(GPtrArray *arena, adjustment_set base, adjustment_kind kind,
                                     size_t pipeline, const PB(StepId) *step);
/* Replaces the pipeline's minimum limit, or removes it if `min_limit` is 0. */
adjustment_set adjustments_with_min_limit(GPtrArray *arena, adjustment_set base, size_t pipeline,
                                          uint64_t min_limit);

/* Replaces the mix with a copy of this one, whose bitmap is borrowed. */
adjustment_set adjustments_with_mix(GPtrArray *arena, adjustment_set base, build_mix mix);
/* Holds the pipeline's job. For a link, or a job that the census lacks, it holds all such jobs. */
adjustment_set adjustments_holding(GPtrArray *arena, adjustment_set base, const census *known,
                                   const PB(Pipeline) *pipeline);
typedef bool adjustment_test(const adjustment *item, const void *context);
/* Returns the set less the items of which `test` is true. */
adjustment_set adjustments_without(GPtrArray *arena, adjustment_set base, adjustment_test *test,
                                   const void *context);
/* Returns the set for the user's own whole build: without what it spares, without its mix, and
 * without the minimum limits that were found under that. */
adjustment_set adjustments_unmixed(GPtrArray *arena, adjustment_set base);

PB(Plan__Mix__Grain) adjustments_grain(adjustment_set self);
/* Whether the pipeline is held wherever the cut is. */
bool adjustments_hold(adjustment_set self, const census *known, size_t pipeline);
/* Returns the pipeline's minimum limit, or 0 if it has none. */
uint64_t adjustments_min_limit(adjustment_set self, size_t pipeline);
size_t adjustments_count(adjustment_set self, adjustment_kind kind);
/* Whether the set skips a step of the pipeline, or always runs the end of a range in it. A stock
 * compiler's limit can do neither. */
bool adjustments_name_steps(adjustment_set self, size_t pipeline);
/* Returns a pipeline whose steps the set names although it can follow only a limit, or NULL. */
const PB(Pipeline) *adjustments_find_unable(adjustment_set self, const census *known);
/* Whether the set's skips, or what it holds, may give the pipeline other steps than the census saw.
 */
bool adjustments_may_renumber(adjustment_set self, const census *known, size_t pipeline);

/* Whether the cut makes a difference to the pipeline. */
bool adjustments_cut_applies(adjustment_set self, const census *known, size_t pipeline);
/* Returns the lowest canonical cut at which all pipelines before this one run in full. */
cut_point adjustments_first_cut(adjustment_set self, const census *known, size_t pipeline);

/* Returns the plan at a canonical cut, for message_free. */
PB(Plan) *adjustments_to_plan(adjustment_set self, const census *known, cut_point at);

#endif

/* Bisects one search space after another, until one of them has a cut that passes.
 *
 * Some files do not build or work unoptimized, and such a file spoils every cut below some step
 * in it. The bisection then finds no pass, but it does find the file at which trials begin to be
 * judged. That file gets a minimum limit, so that it runs in full wherever the cut is, and the
 * bisection starts again.
 *
 * Example: of a.c, b.c and c.c, the culprit is in a.c, and b.c links only once its step 20 has
 * inlined a function. Every cut below that step fails to link, and every cut above it fails the
 * test. With b.c always in full, the cuts in a.c can be judged, and the culprit is found there.
 *
 * If the culprit were step 50 of b.c, every plan would then fail. So the minimum limit is
 * lowered again, by searching b.c for the step at which it starts to work. That search meets a
 * passing cut between 20 and 49.
 *
 * An unoptimized file may also just make the test fail. If that failure is unlike the census's,
 * it counts as unjudged and the same method applies. If it is alike, file_subsets.c looks for a
 * plan that passes.
 *
 * Before all that comes a space that spares the files which the test never entered: they stay in
 * full, and need no second compile. If it has no passing cut, the search starts over without it. */
#include "daemon/search/boundary_search.h"

#include "daemon/bisection/bayes.h"
#include "daemon/plan/plan.h"
#include "daemon/search/file_subsets.h"
#include "daemon/search/unjudged_range.h"

enum { MAX_MIN_LIMITS = 32, MAX_NESTED_RANGES = 3 };

/* Initializes the space, and decides whether timeouts count as failures in it. A chain belongs
 * to a culprit, so it keeps the decision that was made for that culprit. */
static void open_space(search_space *space, search_state *search, adjustment_set adjustments,
                       const boundary_goal *goal) {
  if (!goal->for_chain)
    search->timeouts_fail = false;
  space_init(space, search, adjustments, goal->failing);
  if (goal->for_chain || !narrow_meets_a_hang(space, narrow_bracket(space)))
    return;
  search->timeouts_fail = true;
  space_clear(space);
  space_init(space, search, adjustments, goal->failing);
}

boundary boundary_search_plainly(search_state *search, adjustment_set adjustments,
                                 const boundary_goal *goal) {
  g_auto(search_space) space;
  open_space(&space, search, adjustments, goal);
  boundary bracket = narrow_bracket(&space);
  const PB(Pipeline) *unable = adjustments_find_unable(adjustments, search->census);
  if (unable)
    return narrow_stuck(bracket, state_describe_limit_only(search, unable));
  const PB(Pipeline) *unrepeatable = space_find_unrepeatable(&space);
  if (unrepeatable) {
    bracket.first = MIN(bracket.first, unrepeatable->first_number);
    bracket.last = MAX(bracket.last, unrepeatable->first_number + unrepeatable->steps - 1);
    return narrow_stuck(
        bracket,
        state_printf(search,
                     "The compiler (%s) is not repeatable: it ran different steps on %s in two "
                     "compiles that should have been the same, so a step's number means nothing. "
                     "Check that the file, its headers and its flags stay the same from build to "
                     "build, and try without address randomization (setarch -R).",
                     state_printable(search, unrepeatable->compiler),
                     state_printable(search, plan_pipeline_name(unrepeatable))));
  }
  return search->options->flaky ? bayes_narrow(&space, goal)
                                : narrow_further(&space, goal, bracket);
}

static adjustment_set with_min_limit(search_state *search, adjustment_set adjustments,
                                     size_t pipeline, uint64_t min_limit) {
  adjustment item = {pipeline, ADJUST_MIN_LIMIT, .min_limit = min_limit,
                     .presumed = search->n_other_failures > 0};
  return adjustments_with(
      search->arena, adjustments_with_min_limit(search->arena, adjustments, pipeline, 0), &item, 1);
}

/* Bisects, and whenever trials begin to be judged in some pipeline, runs that one in full and
 * bisects again. It returns SEARCH_UNJUDGED_BELOW only if too many pipelines need that. */
static boundary add_min_limits(search_state *search, adjustment_set adjustments,
                               const boundary_goal *goal) {
  for (;;) {
    boundary found = boundary_search_plainly(search, adjustments, goal);
    if (found.status != SEARCH_UNJUDGED_BELOW ||
        adjustments_count(adjustments, ADJUST_MIN_LIMIT) >= MAX_MIN_LIMITS)
      return found;
    adjustments = with_min_limit(search, adjustments, cut_pipeline(found.steps.low), RUN_IN_FULL);
  }
}

/* If every cut fails, and the lowest fails in another way than the census did, returns that
 * failure. Otherwise returns NULL. */
static const PB(Failure) *other_failure_when_off(const search_state *search,
                                                 const boundary *found) {
  if (found->status != SEARCH_ALL_BAD)
    return NULL;
  const PB(Failure) *failure = state_runs_at(search, found->adjustments, found->steps.low).failure;
  return state_tells_apart(search, failure, search->failure) ? failure : NULL;
}

/* The test fails even at the lowest cut, so the culprit may be in a pipeline that was made to
 * run in full. This searches each of those for the step at which it starts to work. If the
 * culprit comes after that step, the search meets a passing cut and finds it. If not, that step
 * becomes the pipeline's minimum limit. */
static boundary lower_min_limits(search_state *search, adjustment_set raised,
                                 const boundary_goal *goal) {
  boundary_goal inside = *goal;
  inside.find_first_judged_step = true;
  adjustment_set lowered = raised;
  for (size_t i = 0; i < raised.count; i++) {
    size_t pipeline = raised.items[i].pipeline;
    if (raised.items[i].min_limit != RUN_IN_FULL)
      continue;
    boundary found = boundary_search_plainly(
        search, adjustments_with_min_limit(search->arena, lowered, pipeline, 0), &inside);
    if (found.status != SEARCH_UNJUDGED_BELOW && found.status != SEARCH_ALL_BAD)
      return found;
    if (found.status == SEARCH_UNJUDGED_BELOW && cut_pipeline(found.steps.high) == pipeline)
      lowered = with_min_limit(search, lowered, pipeline, cut_limit(found.steps.high));
  }
  return add_min_limits(search, lowered, goal);
}

/* While the lowest cut fails in another way than the census did, counts that failure as unjudged
 * and searches again. */
static boundary search_past_other_failures(search_state *search, boundary start,
                                           const boundary_goal *goal) {
  boundary found = start;
  size_t n_at_start = search->n_other_failures;
  const PB(Failure) *failure;
  while ((failure = other_failure_when_off(search, &found))) {
    if (search->n_other_failures == MAX_OTHER_FAILURES) {
      /* Every build seems to fail in a way of its own, so the way of failing tells nothing. */
      search->n_other_failures = n_at_start;
      found = start;
      break;
    }
    search->other_failures[search->n_other_failures++] = failure;
    found = add_min_limits(search, found.adjustments, goal);
  }
  return found.status == SEARCH_ALL_BAD ? lower_min_limits(search, found.adjustments, goal) : found;
}

static bool no_cut_passes(const boundary *found) {
  return found->status == SEARCH_ALL_BAD || found->status == SEARCH_UNJUDGED_BELOW;
}

/* Everything off failed in another way than the census. The plan may be the reason, or the test
 * may just fail differently each time. To tell which, this tests everything on once more, and
 * records the result in the state. Returns false if that is pending. */
static bool repeat_failure(search_state *search, const PB(Failure) *off) {
  cut_point top = cut_all_on(search->census);
  plan_runs runs = state_runs_at(search, NO_ADJUSTMENTS, top);
  if (runs.bad < 2 && runs.unjudged < 2) {
    state_request(search, CONFIRM, NO_ADJUSTMENTS, top);
    return false;
  }
  const PB(Failure) *again = runs.last_failure;
  if (!state_failures_differ(again, search->failure))
    return true;
  search->failure_changed = !search->options->flaky && !state_failures_differ(again, off);
  search->output_varies = !state_statuses_differ(again, search->failure);
  return true;
}

/* No cut of `plain` passed. Tries every other way to get a plan that does. */
static boundary seek_passing_plan(search_state *search, adjustment_set base, boundary plain,
                                  const boundary_goal *goal) {
  /* The bisection moves upward from unjudged cuts, so it may never have tried the lowest. */
  cut_point lowest = adjustments_first_cut(base, search->census, 0);
  if (state_runs_at(search, base, lowest).verdict == PENDING) {
    state_request(search, PROBE, base, lowest);
    return PENDING_BOUNDARY;
  }
  const PB(Failure) *other = other_failure_when_off(search, &plain);
  if (other && !repeat_failure(search, other))
    return PENDING_BOUNDARY;
  boundary found =
      search->failure_changed ? plain : search_past_other_failures(search, plain, goal);
  if (!no_cut_passes(&found) || plain.status != SEARCH_ALL_BAD || goal->rest_held)
    return found;

  adjustment_set passing;
  PB(Verdict) verdict =
      file_subsets_find_passing(search, plain.adjustments, found.adjustments, &passing);
  if (verdict == GOOD)
    return add_min_limits(search, passing, goal);
  /* Giving up would rest on one failure at the lowest cut, which may have been chance. */
  plan_runs off = state_runs_at(search, base, lowest);
  if (verdict == BAD && off.bad + off.unjudged < 2) {
    state_request(search, CONFIRM, base, lowest);
    verdict = PENDING;
  }
  if (verdict == PENDING)
    found.status = SEARCH_PENDING;
  return found;
}

/* The boundary is hidden among limits that cannot be judged. Searches those again under
 * adjustments that make them judgeable. Returns `range` unchanged if that does not find the
 * step. */
static boundary search_unjudged_range(search_state *search, boundary range,
                                      const boundary_goal *goal) {
  boundary found = range;
  for (unsigned i = 0;
       i < MAX_NESTED_RANGES && found.status == SEARCH_STUCK && found.in_unjudged_range; i++) {
    adjustment_set adjustments;
    boundary_goal inside = *goal;
    PB(Verdict) opened =
        unjudged_range_make_judgeable(search, &found, &adjustments, &inside.failing);
    if (opened != GOOD)
      return opened == PENDING ? PENDING_BOUNDARY : range;
    found = boundary_search_plainly(search, adjustments, &inside);
  }
  found.in_unjudged_range = true;
  if (found.steps.low == range.steps.low &&
      adjustments_count(found.adjustments, ADJUST_RUN_RANGE_END))
    found.range_last_step = range.last;
  return found.status == SEARCH_FOUND || found.status == SEARCH_PENDING ? found : range;
}

/* A limit that the user chose is one of the whole build, so its verdict counts only in a space that
 * spares nothing. Once a confirmation has begun, it is too late to matter. */
static bool user_chose_a_limit(const search_state *search) {
  for (size_t i = 0; i < search->n_finished && search->finished[i].trial->kind != CONFIRM; i++)
    if (search->finished[i].trial->kind == PB_(TRIAL__KIND__KIND_LIMIT))
      return true;
  return false;
}

/* The activity is that of one failing run, so it serves only for the first culprit of a reliable
 * test. A chain must fail with everything else off. */
static bytes choose_spared(const search_state *search, adjustment_set base) {
  const PB(Options) *options = search->options;
  const activity *seen = census_activity(search->census);
  bool spares = seen && !base.mix && !options->all && !options->minimize && !options->flaky &&
                !user_chose_a_limit(search);
  return spares ? seen->idle : bytes_of(NULL);
}

static boundary search_entered_files_first(search_state *search, adjustment_set base,
                                           const boundary_goal *goal) {
  search->entered_files_cleared = false;
  adjustment_set sparing = base;
  sparing.spared = choose_spared(search, base);
  if (sparing.spared.len) {
    boundary found = add_min_limits(search, sparing, goal);
    if (!no_cut_passes(&found))
      return found;
    search->entered_files_cleared =
        found.status == SEARCH_ALL_BAD && !other_failure_when_off(search, &found);
  }
  return add_min_limits(search, base, goal);
}

boundary boundary_search(search_state *search, adjustment_set base, const boundary_goal *goal) {
  boundary found = search_entered_files_first(search, base, goal);
  if (no_cut_passes(&found) && !goal->for_chain)
    found = seek_passing_plan(search, base, found, goal);
  if (found.in_unjudged_range)
    found = search_unjudged_range(search, found, goal);
  found.timeouts_fail = search->timeouts_fail;
  if (found.status != SEARCH_UNJUDGED_BELOW)
    return found;
  found.first = 1;
  return narrow_stuck(found, "Too many files do not build or work unoptimized. If they need some "
                             "pass, such as the inliner, name it with --keep.");
}

/* The search from the census to the conclusion. docs/internals/search.md gives the rules in full.
 *
 * The census numbers every step of the build, and a plan with limit N runs the first N of them.
 * The search bisects for an N at which the test fails while it passes at N-1. It then confirms
 * both verdicts, and looks inside step N for one transformation. A step is reported only if
 * those two tests really ran; priors and reused verdicts only choose where to look.
 *
 * Example: the census has 1,000 steps, and fails. Probes narrow the range until limit 569 passes
 * and 570 fails. Everything but step 570 passes, so skipping it is a cure. Limits 569 and 570
 * are tested again, and step 570 is the culprit. With `all`, a step whose skipping is no cure is
 * skipped from then on, and the search starts again for the next.
 *
 * Each module uses only those below it:
 *
 *   no_culprit        checks that the test is usable, and explains a search that names no step
 *   locate            finds where a compiler crashes or hangs, which needs no bisection
 *   drift             with `compare`, measures and ranks what each culprit does to the output
 *   file_culprit      names a file, a function or the links, where no step explains the failure
 *   file_set          with a baseline, finds the files that the failure needs
 *   minimize          reduces a culprit to a chain of steps
 *   common_cause      with `all`, stops listing culprits that share one cause
 *   boundary_step     names the step at a boundary
 *   boundary_search   finds a boundary, keeping files optimized if they need it
 *   min_limit_report  tells the user about those files
 *   file_subsets      looks for a passing plan when no limit passes
 *   step_subsets      does the same step by step, before the optimizer is cleared
 *   unjudged_range    gets inside a range of limits that cannot be judged
 *   descend           goes from a step to one of its transformations
 *   sequence_search   bisects one sequence of transformations
 *   test_notes        uses what drivers saw of the test's behaviour
 *
 * Below them, in daemon/bisection/:
 *
 *   confirm           repeats tests until chance is an unlikely explanation
 *   bayes             bisects for a flaky test
 *   narrow            bisects for a reliable test
 *   outlook           estimates how many trials are left
 *   space             orders the plans that differ only in their cut, and gives the prior
 *   pipeline_prior    shares the prior among the pipelines
 *   state             looks up verdicts, and requests trials */
#include "daemon/search/search.h"

#include "daemon/bisection/confirm.h"
#include "daemon/plan/plan.h"
#include "daemon/search/boundary_search.h"
#include "daemon/search/boundary_step.h"
#include "daemon/search/common_cause.h"
#include "daemon/search/descend.h"
#include "daemon/search/drift.h"
#include "daemon/search/file_culprit.h"
#include "daemon/search/locate.h"
#include "daemon/search/min_limit_report.h"
#include "daemon/search/minimize.h"
#include "daemon/search/no_culprit.h"
#include "daemon/search/unjudged_range.h"
#include "lib/support/message.h"

enum { MAX_OTHER_FAILURES_SKIPPED = 3, MAX_FUNCTIONS_SKIPPED = 8 };

static void add_culprit(search_state *search, const boundary *found, const PB(Culprit) *culprit) {
  PB(Conclusion) *conclusion = state_conclusion(search);
  conclusion->status = PB_(CONCLUSION__STATUS__STATUS_FOUND);
  if (search->options->flaky) {
    conclusion->confidence =
        found->confidence * (conclusion->n_culprits ? conclusion->confidence : 1);
    conclusion->failure_rate = search->rates.with_bug;
  }
  PB(Culprit) *added = message_copy(culprit);
  added->drift = message_copy(state_drift_at(search, found->adjustments, found->steps.high));
  MESSAGE_APPEND(conclusion, culprits, added);
  culprit_origin origin = {found->adjustments, found->steps.low, found->timeouts_fail};
  g_array_append_val(search->origins, origin);
}

static culprit_result find_step(search_state *search, adjustment_set adjustments) {
  boundary_goal goal = {.failing = cut_all_on(search->census), .rest_held = adjustments.mix};
  culprit_result next = {.found = boundary_search(search, adjustments, &goal)};
  if (next.found.status == SEARCH_FOUND)
    next.culprit = boundary_step_name(search, &next.found);
  if (next.culprit && unjudged_range_allows_blame(search, &next.found, next.culprit))
    next.cured = boundary_step_confirm(search, &next.found, next.culprit);
  if (next.found.status != SEARCH_FOUND)
    next.culprit = NULL;
  return next;
}

static culprit_result find_with_baseline(search_state *search, adjustment_set adjustments) {
  file_set files = file_set_find(search, adjustments);
  if (files.end.status != SEARCH_FOUND)
    return (culprit_result){.found = files.end};
  adjustment_set alone = file_set_alone(search, &files);
  cut_point top = cut_all_on(search->census);
  culprit_result next = {
      .found = {.status = SEARCH_ALL_BAD, .adjustments = alone, .steps = {top, top}}};
  if (adjustments_first_cut(alone, search->census, 0) < top)
    next = find_step(search, alone);
  if (!next.culprit && next.found.status != SEARCH_PENDING) {
    /* The failures that were put down to unoptimized code may be the file's own. */
    search->n_other_failures = 0;
    next = file_culprit_find(search, &files, &next.found);
  }
  if (next.culprit)
    file_set_describe(search, &files, next.culprit);
  return next;
}

static culprit_result find_one(search_state *search, adjustment_set adjustments) {
  return options_have_baseline(search->options) ? find_with_baseline(search, adjustments)
                                                : find_step(search, adjustments);
}

static adjustment_set skipping(search_state *search, adjustment_set adjustments,
                               const culprit_result *known) {
  return boundary_step_leave_out(search, adjustments, &known->found, known->culprit);
}

/* Whether to look past this culprit: it fails in another way than the census, and skipping it
 * cures nothing. But if the test then hangs, looking further would spend many timeouts on
 * finding the next step that makes it hang. */
static bool is_another_failure(search_state *search, const culprit_result *next) {
  if (!next->culprit || next->culprit->difference || !next->culprit->fails_differently ||
      next->cured != BAD)
    return false;
  adjustment_set without = skipping(search, next->found.adjustments, next);
  return !state_runs_at(search, without, cut_all_on(search->census)).timed_out;
}

/* A step that fails in another way and cures nothing may only have upset half-optimized code. So
 * this skips it, and returns a later culprit that fails as the census did. If there is none, it
 * returns `first`. */
static culprit_result look_past_other_failures(search_state *search, culprit_result first) {
  culprit_result next = first;
  for (unsigned i = 0; i < MAX_OTHER_FAILURES_SKIPPED && is_another_failure(search, &next); i++)
    next = find_one(search, skipping(search, next.found.adjustments, &next));
  if (next.found.status == SEARCH_PENDING || next.culprit == first.culprit)
    return next;
  if (!next.culprit || next.culprit->fails_differently)
    return first;
  state_say(search,
            "An earlier step, %s in %s, was skipped to find this one: it makes the %s "
            "fail in another way.",
            state_printable(search, first.culprit->step->id->pass),
            state_printable(search, plan_pipeline_name(first.culprit->pipeline)),
            state_test_noun(search));
  return next;
}

/* Finds a confirmed culprit's chain and transformation, and adds it to the conclusion. Returns
 * false if a trial is pending. */
static bool finish_culprit(search_state *search, const culprit_result *next) {
  search->timeouts_fail = next->found.timeouts_fail;
  if (next->culprit->difference) {
    add_culprit(search, &next->found, next->culprit);
    return true;
  }
  if (!min_limit_report_needed(search, &next->found))
    return false;
  unjudged_range_report(search, &next->found, next->culprit);
  if (search->options->minimize && !minimize_culprit(search, &next->found, next->culprit))
    return false;
  if (!descend_into(search, &next->found, next->culprit))
    return false;
  add_culprit(search, &next->found, next->culprit);
  return true;
}

/* Returns true if a culprit was added to the conclusion. */
static bool find_first(search_state *search, culprit_result *first) {
  *first = find_one(search, NO_ADJUSTMENTS);
  if (!search->options->all)
    *first = look_past_other_failures(search, *first);
  if (!first->culprit && first->found.status != SEARCH_PENDING)
    no_culprit_conclude(search, &first->found);
  return first->culprit && finish_culprit(search, first);
}

static PB(Verdict) judge_all_on(search_state *search, adjustment_set adjustments) {
  return state_judge(search, CONFIRM, adjustments, cut_all_on(search->census));
}

/* Skips each culprit and searches for the next, until the test passes. Adds a skip to
 * `*culprits` for each, and returns the last one that was added to the conclusion. */
static culprit_result find_the_rest(search_state *search, culprit_result last,
                                    adjustment_set *culprits, search_end_test *ends,
                                    void *context) {
  culprit_history earlier = {0};
  PB(Verdict) cured = last.cured;
  adjustment_set adjustments = skipping(search, last.found.adjustments, &last);
  while (cured == BAD) {
    adjustments = common_cause_skip(&earlier, search, &last.found, last.culprit);
    cured = judge_all_on(search, adjustments);
    if (cured != BAD)
      break;
    if (earlier.count == MAX_CULPRITS || earlier.n_functions_skipped == MAX_FUNCTIONS_SKIPPED) {
      state_say(search, "The search stops at %zu culprits.", earlier.count);
      break;
    }
    culprit_result next = find_one(search, adjustments);
    if (!next.culprit && next.found.status != SEARCH_PENDING)
      state_say(search, "No further culprit was found. %s", next.found.why ?: "No plan passed.");
    if (!next.culprit)
      break;
    if (!finish_culprit(search, &next))
      break;
    last = next;
    cured = last.cured;
    adjustments = skipping(search, last.found.adjustments, &last);
    *culprits = skipping(search, *culprits, &last);
    if (cured == BAD && ends && !state_is_pending(search) && ends(search, context) != BAD)
      break;
  }
  if (cured == SKIP && pipeline_is_limit_only(last.culprit->pipeline))
    state_say(search, "No further culprit was sought. %s",
              state_describe_limit_only(search, last.culprit->pipeline));
  common_cause_report(&earlier, search, cured);
  if (cured == GOOD && !state_is_pending(search))
    drift_measure_each(search, adjustments);
  /* There a culprit stands for its whole function. */
  if (search->options->compare.len)
    *culprits = adjustments;
  return last;
}

static void find_culprits(search_state *search, search_end_test *ends, void *context) {
  culprit_result last;
  if (!find_first(search, &last))
    return;
  if (search->options->all) {
    adjustment_set culprits = skipping(search, NO_ADJUSTMENTS, &last);
    last = find_the_rest(search, last, &culprits, ends, context);
    if (!state_is_pending(search))
      state_conclusion(search)->cured_together = state_cure_of(judge_all_on(search, culprits));
  }
  search->timeouts_fail = last.found.timeouts_fail;
  if (!state_is_pending(search))
    confirm_last_pass(search, (adjusted_cut){last.found.adjustments, last.found.steps.high});
}

void search_run(search_state *search, search_end_test *ends, void *context) {
  bool build_failed = search->options->build_is_test && search->finished[0].verdict == BAD;
  bool located = build_failed && locate_failure(search);
  if (!located && no_culprit_check_preconditions(search))
    find_culprits(search, ends, context);
  descend_explain_crashes(search);
  drift_of_build(search);
}

PB(StartTrialResponse) *search_next(const search_input *input) {
  search_state search;
  state_init(&search, input);
  search_run(&search, NULL, NULL);
  drift_rank(&search);
  return state_finish(&search);
}

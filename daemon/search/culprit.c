#include "search/culprit.h"

#include <math.h>

#include "search/plan.h"
#include "support/message.h"

/* A side of the boundary is given up after this many trials that could not be judged, and two more
 * for each that could. */
enum { MAX_UNJUDGED = 4 };

/* Without `flaky` the test is taken at its word, but the point below the boundary is tested again
 * while the verdicts would also fit a test that misses the bug now and then. */
enum { MOST_PASSES = 6 };
static const double TOLERATED_ODDS = 0.035;
/* A step that cures nothing is what a miss usually leads to, and a true culprit seldom is. */
static const double ODDS_WITHOUT_CURE = 10;
static const double USUAL_MISSES = 0.3;

/* Without a listing, the trial at the step itself is asked to report, which names all up to it. */
static const detail *steps_upto(const line *along, boundary *found) {
  replay *search = along->search;
  size_t pipeline = point_pipeline(found->steps.low);
  const detail *steps = line_steps(along, pipeline);
  if (steps)
    return steps;
  plan_key key = context_key(found->setting, search->known, found->steps.high);
  for (size_t i = 0; i < search->n_finished; i++) {
    const observation *seen = &search->finished[i];
    if (seen->trial->kind == CONFIRM && context_keys_equal(seen->key, key) &&
        bytes_equal(seen->trial->plan->detail_pipeline, census_at(search->known, pipeline)->key))
      return seen->steps;
  }
  replay_want_steps(search, CONFIRM, found->setting, found->steps.high, pipeline);
  found->outcome = OUTCOME_PENDING;
  return NULL;
}

/* Numbers shift after a skipped step, so they are looked up in a listing without such skips. */
static void renumber(replay *search, context setting, size_t pipeline, PB(Step) *step) {
  g_autoptr(GPtrArray) arena = g_ptr_array_new_with_free_func(g_free);
  context earlier = {0};
  step->number = step->stock_number = 0;
  for (size_t i = 0; i <= setting.count && !context_alters(earlier, search->known, pipeline); i++) {
    g_auto(line) along;
    line_init(&along, search, earlier, point_top(search->known));
    const detail *steps = line_steps(&along, pipeline);
    if (steps) {
      step->number = detail_find(steps, step->id);
      AUTO_MESSAGE PB(Step) *same = step->number ? detail_get(steps, step->number) : NULL;
      step->stock_number = same ? same->stock_number : 0;
      return;
    }
    if (i < setting.count && setting.items[i].kind == ADJUST_SKIP)
      earlier = context_with(arena, earlier, &setting.items[i], 1);
  }
}

PB(Culprit) *culprit_name(replay *search, boundary *found) {
  g_auto(line) along;
  line_init(&along, search, found->setting, point_top(search->known));
  size_t index = point_pipeline(found->steps.low);
  const PB(Pipeline) *pipeline = census_at(search->known, index);
  uint64_t number = point_limit(found->steps.low) + 1;
  const detail *steps = steps_upto(&along, found);
  if (found->outcome == OUTCOME_PENDING)
    return NULL;
  if (!steps || number > detail_steps(steps)) {
    *found =
        narrow_stuck(*found, replay_printf(search,
                                           "The failure starts in %s, but its compiler did "
                                           "not report the step. The trials' logs may say why.",
                                           replay_name(search, plan_name(pipeline))));
    return NULL;
  }
  PB(Culprit) *culprit = message_new(&bisect__v1__culprit__descriptor);
  g_ptr_array_add(search->messages, culprit);
  culprit->pipeline = message_copy(pipeline);
  culprit->step = detail_get(steps, number);
  if (context_alters(found->setting, search->known, index))
    renumber(search, found->setting, index, culprit->step);
  if (culprit->step->number && culprit->step->number <= pipeline->steps)
    culprit->number = pipeline->first_number + culprit->step->number - 1;
  return culprit;
}

PB(Culprit__Cure) culprit_cure(PB(Verdict) verdict) {
  return verdict == GOOD  ? PB_(CULPRIT__CURE__CURE_YES)
         : verdict == BAD ? PB_(CULPRIT__CURE__CURE_NO)
                          : PB_(CULPRIT__CURE__CURE_UNKNOWN);
}

/* A test that misses the bug once sends the search to a wrong boundary above it. Returns the odds
 * of that against the boundary being right, were the test to miss as often as USUAL_MISSES. */
static double odds_of_a_miss(const line *along, const boundary *found) {
  double likelihood = 1;
  double below = 0;
  for (size_t i = along->n_marks - 1; i > 0; i--) {
    const mark *next = &along->marks[i];
    likelihood *= pow(USUAL_MISSES, next->seen.good) * pow(1 - USUAL_MISSES, next->seen.bad);
    /* Steps that left the program as it was, so that a verdict was reused, hold no culprit. */
    if (next->at <= found->steps.low && next->seen.good)
      below += likelihood * (line_share(along, next->at) - line_share(along, next[-1].at));
  }
  return below / (line_share(along, found->steps.high) - line_share(along, found->steps.low));
}

/* Whether a plan passed above one that failed as the census did. A truthful test seldom does so. */
static bool passes_above_a_failure(const line *along) {
  bool failed = false;
  for (size_t i = 0; i < along->n_marks; i++) {
    const tally *seen = &along->marks[i].seen;
    if (failed && seen->good)
      return true;
    failed |= seen->bad && !replay_failures_differ(seen->failure, along->search->failure, false);
  }
  return false;
}

/* Returns how many fresh passes the point below the boundary needs, as far as is known now. */
static unsigned passes_needed(replay *search, const boundary *found, bool doubted) {
  g_auto(line) along;
  line_init(&along, search, found->setting, point_top(search->known));
  if (passes_above_a_failure(&along))
    return MOST_PASSES;
  unsigned fresh = replay_tally(search, found->setting, found->steps.low).fresh;
  double odds = odds_of_a_miss(&along, found) * (doubted ? ODDS_WITHOUT_CURE : 1);
  return fresh >= MOST_PASSES || odds < TOLERATED_ODDS ? fresh : fresh + 1;
}

static unsigned passes_to_settle(const replay *search) {
  tally runs = {0};
  while (replay_weigh(runs, search->learned) == PENDING)
    runs.good++;
  return runs.good;
}

/* Wants a real test at the point, and `fresh` of them chosen since the boundary was known. A
 * verdict that differs ends the search before it comes here again. */
static void test_side(replay *search, boundary *found, point at, unsigned fresh) {
  tally runs = replay_tally(search, found->setting, at);
  unsigned missing = MAX(fresh - MIN(fresh, runs.fresh), runs.good + runs.bad == 0);
  if (missing && runs.unjudged >= MAX_UNJUDGED + 2 * (runs.good + runs.bad)) {
    *found = narrow_stuck(*found, "The trials that were to confirm the step could not be judged. "
                                  "Their logs say why.");
    return;
  }
  for (unsigned i = 0; i < missing; i++)
    replay_want(search, CONFIRM, found->setting, at);
  if (missing && found->outcome == OUTCOME_FOUND)
    found->outcome = OUTCOME_PENDING;
}

static PB(Verdict) judge_without(replay *search, context base, size_t pipeline,
                                 const PB(StepId) *step) {
  return replay_judge(search, CONFIRM,
                      context_with_step(search->arena, base, ADJUST_SKIP, pipeline, step),
                      point_top(search->known));
}

PB(Verdict) culprit_confirm(replay *search, boundary *found, PB(Culprit) *culprit) {
  size_t pipeline = point_pipeline(found->steps.low);
  replay_progress(search, 1, USUAL_CONFIRMATIONS);
  PB(Verdict) cured = judge_without(search, found->setting, pipeline, culprit->step->id);
  PB(Verdict) alone = context_count(found->setting, ADJUST_SKIP)
                          ? judge_without(search, (context){0}, pipeline, culprit->step->id)
                          : cured;
  /* A cure is evidence of its own: chance failures do not go away with one step. */
  bool doubted = cured == BAD || cured == SKIP;
  if (!search->options->flaky) {
    test_side(search, found, found->steps.high, doubted ? 2 : 0);
    test_side(search, found, found->steps.low, passes_needed(search, found, doubted));
  } else if (doubted) {
    test_side(search, found, found->steps.low, passes_to_settle(search));
  }
  if (cured == PENDING || alone == PENDING)
    found->outcome = OUTCOME_PENDING;
  culprit->cures_alone = culprit_cure(alone);
  culprit->fails_differently = replay_failures_differ(
      replay_tally(search, found->setting, found->steps.high).failure, search->failure, false);
  culprit->plain_limit = !context_skips(found->setting, pipeline) && !replay_keeps_passes(search);
  return cured;
}

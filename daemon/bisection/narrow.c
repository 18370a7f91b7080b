/* The bisection itself.
 *
 * The bracket runs from a cut that passes to the next one that fails. Each probe halves the
 * bracket's prior probability. While the bracket covers several pipelines, probes go between two
 * of them, because every file is then either off or in full and is compiled at most twice. When
 * one pipeline is left, or has most of the probability, a compile lists its steps, and probes
 * divide those that changed the code.
 *
 * Example: there are four files of equal size, and the culprit is step 70 of the third. The cut
 * after two files passes, and the cut after three fails. The listing of the third shows that
 * steps 10, 40, 70 and 90 changed the code. Limit 40 passes, and 70 fails. Limit 69 builds the
 * same program as 40, and is tested for real. It passes, so the bracket is step 70 alone.
 *
 * Cuts that could not be judged, and cuts that other drivers are probing, divide the bracket
 * into gaps. The free drivers' probes are shared among the gaps by probability: three probes in
 * a single gap go to its quartiles. */
#include "daemon/bisection/narrow.h"

#include <math.h>

#include "daemon/bisection/outlook.h"
#include "daemon/plan/step_prior.h"

/* Plans between two unjudged ones are probably unjudged too. So a gap between them has less
 * weight, and has none once the bracket holds this many unjudged plans. */
enum { MAX_UNJUDGED = 24, PROBES_BEFORE_LOWEST = 2 };
static const double INTERIOR_DISCOUNT = 0.25;

/* A probe between pipelines is cheaper to build. So one of several drivers moves its probe
 * there, if that changes its part of the bracket by no more than this fraction. */
static const double SNAP_TOLERANCE = 0.1;

/* A timeout is a hang only if less optimized code passed in this fraction of its time. */
static const double FAST_PASS = 0.25;

/* A lone driver probes inside a pipeline, if its borders leave more than three quarters of the
 * probability on one side. The compile that lists its steps then saves a test or two. */
static const double BORDER_TOLERANCE = 0.5;

/* Where the test's activity guides the probes: the prior probability that no cut passes. */
static const double NO_PASS_PRIOR = 0.05;

/* The unjudged samples in a bracket. */
typedef struct unjudged_samples {
  const space_sample *first;
  const space_sample *last;
  size_t count;
} unjudged_samples;

/* The steps between two neighbouring cuts that have been tried or are being tried. */
typedef struct probe_gap {
  cut_range steps;
  /* The probability that even its low cut fails, if that has not been tried. */
  double below;
  double weight;
  /* How many cuts lie inside it, and how many probes it has been given. */
  uint64_t room;
  uint64_t probes;
} probe_gap;

boundary narrow_between(const search_space *space, cut_range steps, bool low_passes) {
  boundary bracket = {.adjustments = space->adjustments, .steps = steps, .low_passes = low_passes};
  if (steps.low < steps.high) {
    bracket.first = space_step_number(space, steps.low);
    bracket.last = space_step_number(space, space_previous(space, steps.high));
  }
  return bracket;
}

static boundary with_status(boundary so_far, search_status how) {
  so_far.status = how;
  return so_far;
}

boundary narrow_stuck(boundary so_far, const char *why) {
  so_far.why = why;
  return with_status(so_far, SEARCH_STUCK);
}

/* A failure below every pass is ignored, because it may come from code that works only when
 * optimized. */
boundary narrow_bracket(const search_space *space) {
  cut_range steps = {space_lowest(space), space_highest(space)};
  bool low_passes = false;
  for (size_t i = 0; i < space->n_samples; i++) {
    const space_sample *next = &space->samples[i];
    if (next->runs.verdict == GOOD) {
      steps = (cut_range){next->at, space_highest(space)};
      low_passes = true;
    } else if (next->runs.verdict == BAD) {
      steps.high = MIN(steps.high, next->at);
      if (low_passes)
        break;
    }
  }
  return narrow_between(space, steps, low_passes);
}

bool narrow_meets_a_hang(const search_space *space, boundary bracket) {
  uint64_t pass_ms = 0;
  for (size_t i = 0; bracket.low_passes && space->samples[i].at < bracket.steps.high; i++) {
    const space_sample *next = &space->samples[i];
    if (next->at == bracket.steps.low)
      pass_ms = next->runs.duration_ms;
    else if (next->at > bracket.steps.low && next->runs.timed_out &&
             (double)pass_ms <= FAST_PASS * (double)next->runs.duration_ms)
      return true;
  }
  return false;
}

static unjudged_samples find_unjudged(const search_space *space, cut_range steps) {
  unjudged_samples found = {0};
  for (size_t i = 0; i < space->n_samples; i++) {
    const space_sample *next = &space->samples[i];
    if (next->at >= steps.low && next->at < steps.high && next->runs.verdict == SKIP) {
      if (!found.first)
        found.first = next;
      found.last = next;
      found.count++;
    }
  }
  return found;
}

/* Returns the end of `around` whose prior is nearer to `share`. An end that it has in common
 * with `within` has been tried already, so then it returns the other. */
static cut_point nearer_end(const search_space *space, cut_range within, cut_range around,
                            double share) {
  if (around.low == within.low)
    return around.high;
  if (around.high == within.high)
    return around.low;
  double to_low = share - space_prior(space, around.low);
  double to_high = space_prior(space, around.high) - share;
  return to_low < to_high ? around.low : around.high;
}

/* Moves a cut down to just after the last step that changed the code. That builds the same
 * program. If it fails, that step is the likely culprit, and this trial is already the real test
 * of it. */
static cut_point after_a_suspect(const search_space *space, cut_range within, cut_point at) {
  const step_list *steps = space_step_list(space, cut_pipeline(at));
  for (cut_point lower = at; steps && lower > within.low && cut_limit(lower); lower--)
    if (step_prior_is_suspect(steps, cut_limit(lower)))
      return lower;
  return at;
}

/* Returns how far from its share a probe may go, in parts, to fall on a border of this pipeline.
 * Inside a link every probe would optimize much of the program, so that is a last resort. */
static double border_tolerance(const search_space *space, size_t pipeline) {
  if (space->search->drivers > 1)
    return SNAP_TOLERANCE;
  bool may_enter = space->priors[pipeline].by_activity > 0 &&
                   adjustments_grain(space->adjustments) == GRAIN(STEPS) &&
                   census_at(space->search->census, pipeline)->stage == PB_(STAGE__STAGE_COMPILE);
  return may_enter ? BORDER_TOLERANCE : INFINITY;
}

/* The gap's probes divide it into parts of equal probability. Returns the cut of the middle
 * probe; later calls place the others. A lone driver's may need a listing, which this requests. */
static cut_point next_probe_in(const search_space *space, const probe_gap *chosen) {
  cut_range steps = chosen->steps;
  double part = (chosen->below + space_prior_of(space, steps)) / (double)(chosen->probes + 1);
  double share =
      space_prior(space, steps.low) - chosen->below + part * ceil((double)chosen->probes / 2);
  bool alone = space->search->drivers == 1;
  cut_range around = space_pipeline_at(space, steps, share);
  if (!space_in_one_pipeline(space, steps)) {
    cut_point border = nearer_end(space, steps, around, share);
    double tolerance = border_tolerance(space, cut_pipeline(around.low));
    if (isinf(tolerance) || fabs(space_prior(space, border) - share) <= tolerance * part)
      return border;
  }
  if (alone)
    space_request_step_list(space, cut_pipeline(around.low));
  cut_point at = nearer_end(space, steps, space_step_at(space, steps, share), share);
  return alone ? after_a_suspect(space, steps, at) : at;
}

static int compare_cuts(const void *a, const void *b) {
  return (*(const cut_point *)a > *(const cut_point *)b) -
         (*(const cut_point *)a < *(const cut_point *)b);
}

/* A driver that was alone may have listed a pipeline, and gone on to a probe of the same round. */
static bool listed_for_own_probe(const search_state *search, const PB(Trial) *finished) {
  for (size_t i = 0; finished->kind == LISTING && i < search->n_open; i++)
    if (g_str_equal(search->open[i].trial->driver, finished->driver))
      return true;
  return false;
}

/* Claims the trials in which other drivers are probing `steps`, and adds their cuts to
 * `dividers`. Returns how many more probes may start now.
 *
 * Probes that were handed out for the same bracket form a round, and are recognized by having
 * the same `candidates`. A round has at most one probe for each driver. If an open probe is from
 * an earlier round, then that round's verdicts have begun to arrive, and no probe starts: the
 * verdicts still to come will leave a far smaller bracket to divide. */
static long claim_open_probes(const search_space *space, cut_range steps, long drivers,
                              GArray *dividers) {
  search_state *search = space->search;
  uint64_t round = search->response->progress->candidates;
  bool any_open = false;
  long free_drivers = drivers;
  for (size_t i = 0; i < search->n_open; i++) {
    observation *other = &search->open[i];
    bool inside = other->key.at > steps.low && other->key.at < steps.high;
    if (other->trial->kind == LISTING || !inside || !space_contains(space, other->key))
      continue;
    g_array_append_val(dividers, other->key.at);
    other->claimed = true;
    any_open = true;
    bool from_earlier_round = other->trial->candidates && other->trial->candidates != round;
    free_drivers = from_earlier_round ? 0 : free_drivers - 1;
  }
  if (!any_open)
    return MAX(free_drivers, 1);
  for (size_t i = 0; i < search->n_finished; i++)
    if (search->finished[i].trial->candidates == round &&
        !listed_for_own_probe(search, search->finished[i].trial))
      free_drivers--;
  return free_drivers;
}

/* Returns the probability that the lowest cut fails, for as long as no cut has been judged to pass.
 * Without the test's activity, the lowest cut is simply tried once one pipeline is left. */
static double prior_of_no_pass(const search_space *space) {
  for (size_t i = 0; i < space->n_samples; i++)
    if (space->samples[i].runs.verdict == GOOD || space->samples[i].runs.verdict == SKIP)
      return 0;
  if (!space->search->guess || space->search->entered_files_cleared)
    return 0;
  return space_prior(space, space_lowest(space)) + NO_PASS_PRIOR;
}

static GArray *find_gaps(const search_space *space, const GArray *dividers,
                         unjudged_samples skips) {
  GArray *gaps = g_array_new(FALSE, FALSE, sizeof(probe_gap));
  for (size_t i = 1; i < dividers->len; i++) {
    cut_range steps = {g_array_index(dividers, cut_point, i - 1),
                       g_array_index(dividers, cut_point, i)};
    bool interior = skips.count && steps.low >= skips.first->at && steps.high <= skips.last->at;
    uint64_t count = space_count_steps(space, steps);
    if (count < 2 || (interior && skips.count >= MAX_UNJUDGED))
      continue;
    probe_gap next = {.steps = steps,
                      .below = steps.low == space_lowest(space) ? prior_of_no_pass(space) : 0,
                      .weight = space_prior_of(space, steps) * (interior ? INTERIOR_DISCOUNT : 1),
                      .room = count - 1};
    g_array_append_val(gaps, next);
  }
  return gaps;
}

/* Whether `a` has heavier parts than `b`, once each is divided by the probes that it has so far. */
static bool has_heavier_parts(const probe_gap *a, const probe_gap *b) {
  return a->weight * (double)(b->probes + 1) > b->weight * (double)(a->probes + 1);
}

/* Gives each probe in turn to the gap with the heaviest parts. Returns the gap that got the
 * first probe, or NULL. */
static const probe_gap *share_out(GArray *gaps, long probes) {
  const probe_gap *first = NULL;
  for (; probes > 0; probes--) {
    probe_gap *best = NULL;
    for (size_t i = 0; i < gaps->len; i++) {
      probe_gap *next = &g_array_index(gaps, probe_gap, i);
      if (next->probes < next->room && (!best || has_heavier_parts(next, best)))
        best = next;
    }
    if (!best)
      break;
    best->probes++;
    if (!first)
      first = best;
  }
  return first;
}

/* Whether the probe is just below the bracket's last step, and that step is almost surely the
 * culprit. The confirmation will need a real test of this cut, so the probe may as well be one. */
static bool is_confirmation(const search_space *space, const boundary_goal *goal,
                            const boundary *bracket, cut_point at) {
  cut_range last = {at, bracket->steps.high};
  return !goal->for_chain && bracket->low_passes && space_count_steps(space, last) == 1 &&
         space_prior_of(space, last) > 0.95 * space_prior_of(space, bracket->steps);
}

/* Requests a probe in `steps`, or waits for those of other drivers. Returns false if there is
 * nothing to try and nothing to wait for. */
static bool probe(const search_space *space, const boundary_goal *goal, const boundary *bracket,
                  cut_range steps, long drivers) {
  if (space_in_one_pipeline(space, steps)) {
    bool listing_takes_a_driver = space_request_step_list(space, cut_pipeline(steps.low));
    if (listing_takes_a_driver)
      drivers--;
  }
  g_autoptr(GArray) dividers = g_array_new(FALSE, FALSE, sizeof(cut_point));
  long probes = claim_open_probes(space, steps, drivers, dividers);
  bool waiting = dividers->len > 0 || drivers < (long)space->search->drivers;
  g_array_append_vals(dividers, (cut_point[]){steps.low, steps.high}, 2);
  for (size_t i = 0; i < space->n_samples; i++)
    if (space->samples[i].at > steps.low && space->samples[i].at < steps.high)
      g_array_append_val(dividers, space->samples[i].at);
  g_array_sort(dividers, compare_cuts);
  g_autoptr(GArray) gaps = find_gaps(space, dividers, find_unjudged(space, steps));
  const probe_gap *chosen = share_out(gaps, probes);
  if (!chosen)
    return waiting;
  cut_point at = next_probe_in(space, chosen);
  state_request(space->search, is_confirmation(space, goal, bracket, at) ? CONFIRM : PROBE,
                space->adjustments, at);
  return true;
}

/* No cut has passed, and some could not be judged. Code that works only when optimized spoils
 * every cut below some step, so a passing cut is most likely above the highest unjudged one. */
static boundary search_above_unjudged(const search_space *space, const boundary_goal *goal,
                                      boundary bracket, unjudged_samples skips) {
  long drivers = space->search->drivers;
  /* Searching among timeouts is slow. If the lowest cut passes quickly they count as failures,
   * which ends that, so it is tried first. */
  if (skips.last->runs.timed_out && space->samples[0].runs.verdict == PENDING) {
    state_request(space->search, PROBE, space->adjustments, space_lowest(space));
    return bracket;
  }
  cut_range above = {skips.last->at, bracket.steps.high};
  bool narrow_enough = !goal->find_first_judged_step && space_in_one_pipeline(space, above);
  if (!narrow_enough && probe(space, goal, &bracket, above, drivers))
    return bracket;
  cut_range below = {bracket.steps.low, skips.last->at};
  if (skips.count > 1 || below.low == below.high)
    return with_status(narrow_between(space, above, false), SEARCH_UNJUDGED_BELOW);
  /* A single unjudged plan may be chance, so a lower cut is tried before all of them are given
   * up. */
  bool probing =
      !space_in_one_pipeline(space, below) && probe(space, goal, &bracket, below, drivers);
  if (!probing)
    state_request(space->search, PROBE, space->adjustments, below.low);
  return bracket;
}

/* Any pass spares the trial of the lowest cut, so it is put off for as long as another probe tells
 * more. A file that is searched with the rest held usually has a passing limit too. */
static bool lowest_can_wait(const search_space *space, const boundary_goal *goal, cut_range steps) {
  /* Everything off costs a compile of every file. By the time that the bracket is down to the first
   * pipeline, the others have been compiled that way. */
  if (!space_in_one_pipeline(space, steps) && !space->adjustments.spared.len)
    return true;
  if (space->search->drivers > 1 || space_count_steps(space, steps) <= 1)
    return false;
  if (goal->rest_held)
    return space->n_samples - 2 < PROBES_BEFORE_LOWEST;
  double no_pass = prior_of_no_pass(space);
  return !goal->for_chain && no_pass > 0 && 2 * no_pass < space_prior_of(space, steps);
}

static boundary seek_passing_cut(const search_space *space, const boundary_goal *goal,
                                 boundary bracket) {
  if (bracket.steps.low == bracket.steps.high)
    return with_status(bracket, SEARCH_ALL_BAD);
  unjudged_samples skips = find_unjudged(space, bracket.steps);
  if (skips.count)
    return search_above_unjudged(space, goal, bracket, skips);
  long drivers = space->search->drivers;
  if (!lowest_can_wait(space, goal, bracket.steps)) {
    state_request(space->search, PROBE, space->adjustments, bracket.steps.low);
    drivers--;
  }
  probe(space, goal, &bracket, bracket.steps, drivers);
  return bracket;
}

/* A trial may be unjudged by chance. So its plan gets two trials, or three if the bracket has
 * few unjudged plans. Returns whether it requested one. */
static bool retry(const search_space *space, const space_sample *skipped, size_t count) {
  bool again = skipped->runs.unjudged < (count <= 2 ? 3 : 2);
  if (again)
    state_request(space->search, CONFIRM, space->adjustments, skipped->at);
  return again;
}

boundary narrow_further(const search_space *space, const boundary_goal *goal, boundary bracket) {
  search_state *search = space->search;
  uint64_t candidates = space_count_steps(space, bracket.steps);
  outlook_of_bracket(space, bracket.steps, goal->for_chain ? 0 : USUAL_STEP_CONFIRMATIONS);
  if (!bracket.low_passes)
    return seek_passing_cut(space, goal, bracket);
  if (!candidates)
    return narrow_stuck(bracket, "The same steps did not fail when they were chosen by name.");
  if (probe(space, goal, &bracket, bracket.steps, search->drivers))
    return bracket;
  unjudged_samples skips = find_unjudged(space, bracket.steps);
  if (!skips.count)
    return with_status(bracket, SEARCH_FOUND);
  if (retry(space, skips.first, skips.count))
    return bracket;
  if (retry(space, skips.last, skips.count))
    return bracket;
  bracket.in_unjudged_range = true;
  return narrow_stuck(
      bracket, "Trials that could not be judged hide the step at which the failure starts: their "
               "builds failed, or their tests timed out or exited with 125. Their logs say why. If "
               "the program cannot do without some pass, name it with --keep.");
}

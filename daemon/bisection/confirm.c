/* Decides how often to repeat the two tests on either side of a boundary.
 *
 * Without `flaky`, every verdict is believed while the range narrows. Afterwards the verdicts
 * are weighed against two other explanations, and each is tested where it predicts a surprise:
 *
 *   - The test misses the bug at times, and the culprit is lower. Then the passing side will fail.
 *   - The test fails by chance, and the culprit is higher or absent. Then the failing side will
 *     pass.
 *
 * An explanation's odds are how likely it makes these verdicts, divided by how likely the
 * boundary makes them. The mean of those odds over all searches is the share of wrong answers
 * that such a test would get, so the tolerances below bound that share. The test's activity may
 * mislead, so it can raise the prior of a rival culprit but never lower it. The bounds then hold
 * wherever the activity points.
 *
 * Example: limit 69 passed and limit 70 failed, and the odds of a lower culprit come to 0.02. A
 * test that misses 30% of the time would pass at 69 again with probability 0.3, so each further
 * pass multiplies the odds by 0.3. Three passes bring them to 0.00054, which is within the
 * tolerance. */
#include "daemon/bisection/confirm.h"

#include <math.h>

static const double USUAL_MISSES = 0.3;
static const double USUAL_NOISE = 0.1;
static const double TOLERATED_MISS_ODDS = 0.0006;
static const double TOLERATED_NOISE_ODDS = 0.001;
/* A miss usually leads to a step whose skipping cures nothing, while skipping a true culprit
 * usually cures the test. So the lack of a cure multiplies the odds of a miss by this. */
static const double ODDS_WITHOUT_CURE = 10;
/* A reliable test seldom passes above a cut at which it failed, so that multiplies them by this. */
static const double ODDS_OUT_OF_ORDER = 100;
/* In a mix: the prior that a file fails even at its lowest cut, beside 1 for all its steps. */
static const double NO_STEP_PRIOR = 0.5;

enum {
  MOST_REPEATS = 12,
  /* A side is given up after this many trials that could not be judged, and two more for each that
   * could. */
  MAX_UNJUDGED = 4,
  /* If the two sides have had this many tests, the drivers are probably taking strict turns. */
  USUAL_MOST_TESTS = 16,
};

/* Requests `times` more tests of a plan. Returns SEARCH_FOUND if that is none. */
static search_status test_again(search_state *search, adjusted_cut side, unsigned times) {
  plan_runs runs = state_runs_at(search, side.adjustments, side.at);
  if (times && runs.unjudged >= MAX_UNJUDGED + 2 * (runs.good + runs.bad))
    return SEARCH_STUCK;
  for (unsigned i = 0; i < times; i++)
    state_request(search, CONFIRM, side.adjustments, side.at);
  return times ? SEARCH_PENDING : SEARCH_FOUND;
}

/* Returns the prior of the steps between a sample and the one before it, as rivals. If both built
 * the same program, those steps cannot hold the culprit. Here and below, `plain` is the same space
 * with a prior that ignores the test's activity. */
static double prior_below_sample(const search_space *space, const search_space *plain,
                                 const space_sample *upper) {
  bool same = upper->runs.program.len && bytes_equal(upper->runs.program, upper[-1].runs.program);
  cut_range steps = {upper[-1].at, upper->at};
  return same ? 0 : MAX(space_prior_of(space, steps), space_prior_of(plain, steps));
}

/* Returns the whole session's real passes, and its real failures that are like the census's or
 * `own`. */
static plan_runs count_tests(const search_state *search, const PB(Failure) *own) {
  plan_runs sum = {0};
  for (size_t i = 0; i < search->n_finished; i++) {
    const observation *seen = &search->finished[i];
    if (!state_statuses_differ(seen->failure, search->failure) ||
        !state_statuses_differ(seen->failure, own))
      state_add_run(search, &sum, seen);
  }
  return sum;
}

static bool passes_above_a_failure(const search_space *space) {
  bool failed = false;
  for (size_t i = 0; i < space->n_samples; i++) {
    const plan_runs *seen = &space->samples[i].runs;
    if (failed && seen->good)
      return true;
    failed |= seen->bad && !state_statuses_differ(seen->failure, space->search->failure);
  }
  return false;
}

/* Returns the odds that the culprit is lower. If it is, every pass above it was a miss, and
 * every failure was a time that the test did not miss. */
static double odds_of_misses(const search_space *space, const search_space *plain, cut_range steps,
                             unsigned failures) {
  double likelihood = pow(1 - USUAL_MISSES, failures);
  double below = 0;
  for (size_t i = space->n_samples - 1; i > 0; i--) {
    const space_sample *next = &space->samples[i];
    likelihood *= pow(USUAL_MISSES, next->runs.good);
    if (next->at <= steps.low)
      below += likelihood * prior_below_sample(space, plain, next);
  }
  /* The spared pipelines ran in every trial. */
  below += likelihood * pow(USUAL_MISSES, space->samples[0].runs.good) *
           (space->adjustments.mix ? NO_STEP_PRIOR : space_prior(plain, space_lowest(plain)));
  return below / space_prior_of(space, steps);
}

/* Returns the odds that the culprit is higher. If it is, every failure below it was chance. The
 * caller accounts for the passes. */
static double odds_of_a_higher_culprit(const search_space *space, const search_space *plain,
                                       cut_range steps) {
  double likelihood = 1;
  double above = 0;
  for (size_t i = 1; i < space->n_samples; i++) {
    const space_sample *next = &space->samples[i];
    if (next->at > steps.high)
      above += likelihood * prior_below_sample(space, plain, next);
    if (next->at >= steps.high)
      likelihood *= pow(USUAL_NOISE, next->runs.bad);
  }
  /* The files that a mix holds are higher too, unless this one is known to fail by now. */
  if (space->adjustments.mix && adjustments_grain(space->adjustments) == GRAIN(STEPS))
    above += likelihood * (double)(census_size(space->search->census) - 1);
  return above / space_prior_of(space, steps);
}

/* Returns the odds that the failures were chance, because the culprit is higher or there is
 * none. The census's failure is not counted, since a user tries until the test fails. A cure
 * rules out a higher culprit, which would have made that trial fail. */
static double odds_of_noise(const search_space *space, const search_space *plain, cut_range steps,
                            plan_runs tests, bool cures) {
  /* A mix leaves only a few of the build's files in the space. */
  double share = space->adjustments.mix ? 1 / (double)census_size(space->search->census) : 1;
  double no_bug = pow(USUAL_NOISE, MAX(tests.bad, 1) - 1) / (share * space_prior_of(space, steps));
  return pow(1 - USUAL_NOISE, tests.good) *
         (no_bug + (cures ? 0 : odds_of_a_higher_culprit(space, plain, steps)));
}

/* Returns how many more tests bring the odds within the tolerance, if each multiplies them by
 * `factor`. */
static unsigned repeats_needed(double odds, double factor, double tolerance, unsigned done) {
  unsigned more = 0;
  for (; odds > tolerance && done + more < MOST_REPEATS; more++)
    odds *= factor;
  return more;
}

/* Returns what the verdict with the culprit skipped multiplies the odds of a miss by. Drift
 * usually has many places, so there the lack of a cure says nothing. */
static double odds_of_cure(const search_state *search, PB(Verdict) cured) {
  if (cured == SKIP || (cured == BAD && search->options->compare.len))
    return 1;
  return cured == BAD ? ODDS_WITHOUT_CURE : USUAL_MISSES;
}

static unsigned passes_to_settle(const search_state *search) {
  plan_runs runs = {0};
  while (state_flaky_verdict(runs, search->rates) == PENDING)
    runs.good++;
  return runs.good;
}

/* Returns the position among the finished trials, from 1, of the plan's latest real test with
 * this verdict, or 0. With a `driver`, only that driver's trials count. */
static size_t latest_position(const search_state *search, adjusted_cut plan, PB(Verdict) verdict,
                              const char *driver) {
  plan_key key = plan_key_at(plan.adjustments, search->census, plan.at);
  size_t position = search->n_finished;
  for (; position > 0; position--) {
    const observation *seen = &search->finished[position - 1];
    if (plan_keys_equal(seen->key, key) && state_tested_verdict(search, seen) == verdict &&
        (!driver || g_str_equal(driver, seen->trial->driver)))
      break;
  }
  return position;
}

search_status confirm_odds(search_state *search, const boundary *found, PB(Verdict) cured) {
  adjusted_cut low = {found->adjustments, found->steps.low};
  adjusted_cut high = {found->adjustments, found->steps.high};
  plan_runs below = state_runs_at(search, low.adjustments, low.at);
  plan_runs above = state_runs_at(search, high.adjustments, high.at);
  bool cures = cured == GOOD || cured == PENDING;
  if (search->options->flaky) {
    /* The Bayesian search has weighed the odds already. Only a missing cure calls for more. */
    unsigned needed = cures ? 0 : passes_to_settle(search);
    return test_again(search, low, needed > below.confirmations ? needed - below.confirmations : 0);
  }
  g_auto(search_space) space;
  space_init(&space, search, found->adjustments, cut_all_on(search->census));
  search_state unguided = *search;
  unguided.guess = NULL;
  unguided.entered_files_cleared = false;
  g_auto(search_space) plain;
  space_init(&plain, &unguided, found->adjustments, cut_all_on(search->census));
  plan_runs tests = count_tests(search, above.failure);
  /* 1 if confirm_order has yet to see the failure come back after the last pass, and otherwise
   * 0. */
  unsigned to_come = !below.good || latest_position(search, high, BAD, NULL) <
                                        latest_position(search, low, GOOD, NULL);
  double noise =
      odds_of_noise(&space, &plain, found->steps, tests, cures) * pow(USUAL_NOISE, to_come);
  /* A culprit that fails in another way than the census is flagged as doubtful anyway, and a
   * timeout is too slow to repeat. */
  bool differs = state_statuses_differ(above.failure, search->failure);
  unsigned failures = repeats_needed(noise, USUAL_NOISE, TOLERATED_NOISE_ODDS, above.confirmations);
  search_status end = test_again(search, high, differs ? 0 : failures);
  if (end != SEARCH_FOUND)
    return end;
  double misses = odds_of_misses(&space, &plain, found->steps, tests.bad + to_come) *
                  odds_of_cure(search, cured) *
                  (passes_above_a_failure(&space) ? ODDS_OUT_OF_ORDER : 1);
  return test_again(search, low,
                    repeats_needed(misses, USUAL_MISSES, TOLERATED_MISS_ODDS, below.confirmations));
}

/* Returns the first position by which the plan had failed and some real test besides the census
 * had failed too, or 0. The plan's own failure may be a reused one, since that rests on an
 * earlier test of the same program. */
static size_t first_known_to_fail(const search_state *search, adjusted_cut plan) {
  plan_key key = plan_key_at(plan.adjustments, search->census, plan.at);
  plan_runs runs = {0};
  bool repeated = false;
  for (size_t i = 0; i < search->n_finished; i++) {
    const observation *seen = &search->finished[i];
    if (plan_keys_equal(seen->key, key))
      state_add_run(search, &runs, seen);
    repeated |= i > 0 && state_tested_verdict(search, seen) == BAD;
    if (repeated && runs.verdict == BAD)
      return i + 1;
  }
  return 0;
}

/* Whether one driver saw `passing` pass after position `failed`, and `failing` fail after
 * `last_pass`. */
static bool one_driver_saw_both(const search_state *search, adjusted_cut failing,
                                adjusted_cut passing, size_t failed, size_t last_pass) {
  for (size_t position = last_pass + 1; position <= search->n_finished; position++) {
    const char *driver = search->finished[position - 1].trial->driver;
    if (latest_position(search, failing, BAD, driver) == position &&
        latest_position(search, passing, GOOD, driver) > failed)
      return true;
  }
  return false;
}

search_status confirm_order(search_state *search, adjusted_cut failing, const adjusted_cut *passing,
                            size_t n_passing) {
  size_t failed = first_known_to_fail(search, failing);
  if (!failed)
    return test_again(search, failing, 1);
  size_t last_pass = latest_position(search, passing[0], GOOD, NULL);
  if (last_pass < failed)
    return test_again(search, passing[0], 1);
  for (size_t i = 1; i < n_passing; i++)
    last_pass = MAX(last_pass, latest_position(search, passing[i], GOOD, NULL));
  size_t came_back = latest_position(search, failing, BAD, NULL);
  if (came_back < last_pass)
    return test_again(search, failing, 1);
  /* A test remembers in its own work tree, so verdicts from two different trees prove nothing. */
  if (one_driver_saw_both(search, failing, passing[0], failed, last_pass))
    return SEARCH_FOUND;
  /* The driver that has just finished usually asks first, so starting over soon gives one driver
   * both sides. But drivers that take strict turns would each keep getting the same side. So
   * after many tests, the side follows the parity of the count's bits, a sequence with no
   * period. */
  unsigned tests = state_runs_at(search, failing.adjustments, failing.at).confirmations +
                   state_runs_at(search, passing[0].adjustments, passing[0].at).confirmations;
  bool swap_sides = tests > USUAL_MOST_TESTS && __builtin_parity(tests);
  return test_again(search, swap_sides ? failing : passing[0], 1);
}

search_status confirm_ordinary(search_state *search, adjusted_cut side) {
  plan_runs runs = state_runs_at(search, side.adjustments, side.at);
  return test_again(search, side, runs.resumed && runs.resumed == runs.good + runs.bad);
}

search_status confirm_failure(search_state *search, adjusted_cut failing) {
  plan_runs runs = state_runs_at(search, failing.adjustments, failing.at);
  if (search->options->flaky || runs.verdict != BAD)
    return SEARCH_FOUND;
  return test_again(search, failing,
                    repeats_needed(pow(USUAL_NOISE, runs.bad) / 2, USUAL_NOISE,
                                   TOLERATED_NOISE_ODDS, runs.confirmations));
}

search_status confirm_file(search_state *search, adjusted_cut failing, const adjusted_cut *passing,
                           size_t n_passing, PB(Verdict) cured) {
  PB(Verdict) passes = state_judge(search, CONFIRM, passing[0].adjustments, passing[0].at);
  PB(Verdict) fails = state_judge(search, CONFIRM, failing.adjustments, failing.at);
  if (passes == PENDING || fails == PENDING)
    return SEARCH_PENDING;
  if (passes != GOOD || fails != BAD)
    return SEARCH_STUCK;
  if (search->options->flaky)
    return confirm_order(search, failing, passing, n_passing);
  plan_runs above = state_runs_at(search, failing.adjustments, failing.at);
  plan_runs tests = count_tests(search, above.failure);
  /* Without a cure, the failures of other plans may be another file's. */
  unsigned failures = cured == GOOD ? MAX(tests.bad, 1) - 1 : above.bad;
  double noise = pow(USUAL_NOISE, failures) * pow(1 - USUAL_NOISE, tests.good) *
                 (double)census_size(search->census);
  search_status end =
      test_again(search, failing,
                 repeats_needed(noise, USUAL_NOISE, TOLERATED_NOISE_ODDS, above.confirmations));
  if (end != SEARCH_FOUND)
    return end;
  unsigned passed = 0;
  for (size_t i = 0; i < n_passing; i++)
    passed += state_runs_at(search, passing[i].adjustments, passing[i].at).good;
  double misses = pow(1 - USUAL_MISSES, tests.bad) * pow(USUAL_MISSES, tests.good);
  end = test_again(search, passing[0],
                   repeats_needed(misses, USUAL_MISSES, TOLERATED_MISS_ODDS, passed));
  return end == SEARCH_FOUND ? confirm_order(search, failing, passing, n_passing) : end;
}

void confirm_last_pass(search_state *search, adjusted_cut failing) {
  PB(Verdict) last = PENDING;
  for (size_t i = search->n_finished; last == PENDING && i-- > 0;)
    last = state_tested_verdict(search, &search->finished[i]);
  if (last == GOOD)
    test_again(search, failing, 1);
}

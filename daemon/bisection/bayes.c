/* Bayesian bisection, for a test that may miss the bug or fail without it.
 *
 * No single verdict can be believed, so no step is ever ruled out. The samples divide the space
 * into cells: cell i is the steps between samples i - 1 and i, and cell 0 stands for "the test
 * fails at every cut". Each cell has a probability of holding the culprit, which is its prior
 * times the likelihood of all verdicts so far. The test's two failure rates are unknown too, so
 * that likelihood is summed over 60 models, each of which is one pair of rates.
 *
 * Example, with one model and without cell 0: the bug shows half the time, and the test never
 * fails without it. A cut in the middle leaves two cells at 50% each. If it passes, either the
 * culprit is above it, or is below it and was missed. That makes the lower cell 1/3 and the
 * upper 2/3, and a second pass makes them 1/5 and 4/5. One failure there would put everything in
 * the lower cell.
 *
 * Each test goes where it is expected to tell most, until a cell of one step holds 99.6%. */
#include "daemon/bisection/bayes.h"

#include <math.h>

/* The manual promises 99%. The margin is for a prior that does not fit the project. */
static const double ENOUGH_CONFIDENCE = 0.996;
/* The prior probability that the test fails at every cut. */
static const double ALL_BAD_PRIOR = 0.02;
/* A pass says less than a failure does, so the best probe is a little below the median. */
static const double BEST_QUANTILE = 0.42;

/* A test that is to measure how often the bug shows goes at this quantile, where it is surely
 * on. */
static const double SURELY_ABOVE = 0.95;
/* The lowest log likelihood, relative to the best. It keeps likelihoods from rounding to zero. */
static const double NEGLIGIBLE_SCORE = -500;
/* How much one bit of information about the rates is worth, in bits about the culprit. */
static const double RATE_WORTH = 0.6;

static const struct {
  double rate;
  double prior;
} RATES_WITHOUT_BUG[] = {{0.0001, 0.9}, {0.02, 0.06}, {0.1, 0.04}};

enum {
  RATES_WITH_BUG = 20,
  MODELS = RATES_WITH_BUG * G_N_ELEMENTS(RATES_WITHOUT_BUG),
  MAX_TRIALS = 600
};

/* Means over the models, given the cell that holds the culprit. */
typedef struct cell_rates {
  failure_rates rate;
  /* The entropy of a test's result at each of the two rates. */
  failure_rates noise;
} cell_rates;

typedef struct posterior {
  const search_space *space;
  cell_rates *given;
  /* For each sample, the probability that the culprit runs there: the sum of the cells up to it. */
  double *upto;
  failure_rates mean;
} posterior;

static failure_rates model_rates(size_t model) {
  return (failure_rates){((double)(model % RATES_WITH_BUG) + 0.5) / RATES_WITH_BUG,
                         RATES_WITHOUT_BUG[model / RATES_WITH_BUG].rate};
}

static double entropy(double p) { return -p * log2(p) - (1 - p) * log2(1 - p); }

static void add_rates(failure_rates *sum, failure_rates more, double weight) {
  sum->with_bug += weight * more.with_bug;
  sum->without_bug += weight * more.without_bug;
}

static double prior_at_sample(const search_space *space, size_t index) {
  return space_prior(space, space->samples[index].at);
}

/* Sets scores[i] to the log of the model's prior times the likelihood of all verdicts, given
 * that the culprit is in cell i. It starts with the bug on at every sample, and turns it off at
 * one after another. */
static void score_model(const search_space *space, size_t model, double *scores) {
  failure_rates rate = model_rates(model);
  /* The log likelihoods of a pass and of a failure. */
  double with[] = {log(1 - rate.with_bug), log(rate.with_bug)};
  double without[] = {log(1 - rate.without_bug), log(rate.without_bug)};
  const plan_runs *rate_tests = &space->search->rate_tests;
  /* A bug that hardly adds to the failures cannot be told from none. */
  double score = rate.with_bug < 3 * rate.without_bug
                     ? -INFINITY
                     : log(RATES_WITHOUT_BUG[model / RATES_WITH_BUG].prior);
  score += rate_tests->good * with[0] + rate_tests->bad * with[1];
  for (size_t i = 0; i < space->n_samples; i++)
    score += space->samples[i].runs.good * with[0] + space->samples[i].runs.bad * with[1];
  for (size_t i = 0; i < space->n_samples; i++) {
    const plan_runs *seen = &space->samples[i].runs;
    scores[i] = score;
    score += seen->good * (without[0] - with[0]) + seen->bad * (without[1] - with[1]);
  }
}

static double cell_prior(const search_space *space, size_t cell) {
  if (!cell)
    return ALL_BAD_PRIOR;
  return (prior_at_sample(space, cell) - prior_at_sample(space, cell - 1)) /
         prior_at_sample(space, space->n_samples - 1);
}

static double cell_mass(const posterior *belief, size_t cell) {
  return belief->upto[cell] - (cell ? belief->upto[cell - 1] : 0);
}

static posterior compute_posterior(const search_space *space) {
  size_t count = space->n_samples;
  g_autofree double *scores = g_new(double, MODELS *count);
  double best = -INFINITY;
  for (size_t model = 0; model < MODELS; model++)
    score_model(space, model, scores + model * count);
  for (size_t i = 0; i < MODELS * count; i++)
    best = MAX(best, scores[i]);
  failure_rates noise[MODELS];
  for (size_t model = 0; model < MODELS; model++)
    noise[model] = (failure_rates){entropy(model_rates(model).with_bug),
                                   entropy(model_rates(model).without_bug)};
  posterior belief = {space, g_new0(cell_rates, count), g_new(double, count), {0, 0}};
  double total = 0;
  for (size_t i = 0; i < count; i++) {
    double likelihoods[MODELS];
    double sum = 0;
    for (size_t model = 0; model < MODELS; model++) {
      likelihoods[model] = exp(MAX(scores[model * count + i] - best, NEGLIGIBLE_SCORE));
      sum += likelihoods[model];
    }
    for (size_t model = 0; model < MODELS; model++) {
      add_rates(&belief.given[i].rate, model_rates(model), likelihoods[model] / sum);
      add_rates(&belief.given[i].noise, noise[model], likelihoods[model] / sum);
    }
    total += sum * cell_prior(space, i);
    belief.upto[i] = total;
  }
  for (size_t i = 0; i < count; i++) {
    belief.upto[i] /= total;
    add_rates(&belief.mean, belief.given[i].rate, cell_mass(&belief, i));
  }
  return belief;
}

static cut_range cell_steps(const search_space *space, size_t cell) {
  return (cut_range){space->samples[cell - 1].at, space->samples[cell].at};
}

static size_t cell_of_quantile(const posterior *belief, double quantile) {
  size_t cell = 0;
  while (cell + 1 < belief->space->n_samples && belief->upto[cell] < quantile)
    cell++;
  return cell;
}

/* Returns the probability that the culprit runs at a cut. Inside a cell it follows the prior. */
static double mass_upto(const posterior *belief, cut_point at) {
  const search_space *space = belief->space;
  size_t cell = 0;
  while (space->samples[cell].at < at)
    cell++;
  if (space->samples[cell].at == at)
    return belief->upto[cell];
  double low = prior_at_sample(space, cell - 1);
  return belief->upto[cell - 1] + cell_mass(belief, cell) * (space_prior(space, at) - low) /
                                      (prior_at_sample(space, cell) - low);
}

/* Returns the bits that one test tells about the culprit, at a cut where that runs with
 * probability `mass`. */
static double information(failure_rates rate, double mass) {
  return entropy(mass * rate.with_bug + (1 - mass) * rate.without_bug) -
         mass * entropy(rate.with_bug) - (1 - mass) * entropy(rate.without_bug);
}

/* The same at a cut, over all models, and with what the test tells about the rates. That matters
 * because a low cell may be probable only if the bug seldom shows, which a few failures would
 * rule out. */
static double expected_information(const posterior *belief, cut_point at) {
  double running = mass_upto(belief, at);
  double fails = 0;
  double given_cell = 0;
  double given_all = 0;
  for (size_t i = 0; i < belief->space->n_samples; i++) {
    const cell_rates *given = &belief->given[i];
    double off = CLAMP(belief->upto[i] - running, 0, cell_mass(belief, i));
    double on = cell_mass(belief, i) - off;
    fails += on * given->rate.with_bug + off * given->rate.without_bug;
    given_cell += on * entropy(given->rate.with_bug) + off * entropy(given->rate.without_bug);
    given_all += on * given->noise.with_bug + off * given->noise.without_bug;
  }
  return entropy(fails) - given_cell + RATE_WORTH * (given_cell - given_all);
}

/* Returns the cut to probe for a quantile of the probability. Cuts between pipelines are cheaper
 * to build, so it chooses among those until one pipeline holds over half of the probability. */
static cut_point near_quantile(const posterior *belief, double quantile) {
  const search_space *space = belief->space;
  size_t cell = cell_of_quantile(belief, quantile);
  cut_range around = {space_lowest(space), space_lowest(space)};
  if (cell) {
    double low = prior_at_sample(space, cell - 1);
    double share = low + (prior_at_sample(space, cell) - low) *
                             (quantile - belief->upto[cell - 1]) / cell_mass(belief, cell);
    cut_range step = space_step_at(space, cell_steps(space, cell), share);
    around = space_pipeline_at(space, (cut_range){space_lowest(space), space_highest(space)},
                               space_prior(space, step.low));
    if (mass_upto(belief, around.high) - mass_upto(belief, around.low) > 0.5) {
      if (quantile == BEST_QUANTILE)
        space_request_step_list(space, cut_pipeline(step.low));
      around = step;
    }
  }
  bool lower = information(belief->mean, mass_upto(belief, around.low)) >=
               information(belief->mean, mass_upto(belief, around.high));
  cut_point at = lower ? around.low : around.high;
  if (state_runs_at(space->search, space->adjustments, at).verdict == SKIP)
    at = cell && space->samples[cell].runs.verdict != SKIP ? space->samples[cell].at
                                                           : space_highest(space);
  return at;
}

/* Further drivers take quantiles that are a golden ratio apart, because those spread out evenly
 * however many there are. */
static void request_probes(const posterior *belief) {
  const search_space *space = belief->space;
  search_state *search = space->search;
  cut_point best = near_quantile(belief, BEST_QUANTILE);
  const space_sample *above = &space->samples[cell_of_quantile(belief, SURELY_ABOVE)];
  if (above->runs.verdict != SKIP &&
      expected_information(belief, above->at) > expected_information(belief, best))
    best = above->at;
  state_request(search, PROBE, space->adjustments, best);
  double golden = (sqrt(5) - 1) / 2;
  for (unsigned i = 1; i < search->drivers && !state_has_trial(search); i++)
    state_request(search, PROBE, space->adjustments,
                  near_quantile(belief, fmod(BEST_QUANTILE + i * golden, 1)));
}

/* Returns the bracket from the highest sample that surely passes to the lowest that likely
 * fails. */
static boundary credible_bracket(const posterior *belief) {
  const search_space *space = belief->space;
  cut_range steps = {space_lowest(space), space_highest(space)};
  bool low_passes = false;
  for (size_t i = 0; i < space->n_samples; i++) {
    const space_sample *next = &space->samples[i];
    if (next->runs.bad && belief->upto[i] >= 0.5) {
      steps.high = next->at;
      break;
    }
    if (next->runs.good && belief->upto[i] < (1 - ENOUGH_CONFIDENCE) / 2) {
      steps.low = next->at;
      low_passes = true;
    }
  }
  return narrow_between(space, steps, low_passes);
}

/* Whether the cell that would be probed next has an unjudged end inside the bracket. */
static bool meets_unjudged(const posterior *belief, cut_range bracket) {
  const search_space *space = belief->space;
  size_t cell = cell_of_quantile(belief, BEST_QUANTILE);
  for (size_t i = cell ? cell - 1 : 0; i <= cell; i++) {
    const space_sample *end = &space->samples[i];
    if (end->runs.verdict == SKIP && end->at >= bracket.low && end->at < bracket.high)
      return true;
  }
  return false;
}

/* The probabilities cannot steer around unjudged plans, so that is left to narrow_further. It
 * needs a bracket with no judged sample inside, so those are tested again until they fall to one
 * side. */
static boundary narrow_among_unjudged(const search_space *space, const boundary_goal *goal,
                                      boundary bracket) {
  cut_point first_unsettled = bracket.steps.low + (bracket.low_passes ? 1 : 0);
  for (size_t i = space->n_samples; i-- > 0;) {
    const space_sample *next = &space->samples[i];
    bool tested = next->runs.good || next->runs.bad;
    if (tested && next->at >= first_unsettled && next->at < bracket.steps.high) {
      state_request(space->search, PROBE, space->adjustments, next->at);
      return bracket;
    }
  }
  return narrow_further(space, goal, bracket);
}

/* Keeps what the first culprit's tests showed about the rates, for the rest of the search. */
static void record_rates(const posterior *belief, size_t cell) {
  search_state *search = belief->space->search;
  if (search->rate_tests.bad)
    return;
  search->rates = belief->mean;
  for (size_t i = cell; i < belief->space->n_samples; i++) {
    search->rate_tests.good += belief->space->samples[i].runs.good;
    search->rate_tests.bad += belief->space->samples[i].runs.bad;
  }
}

/* The prior may have done much of the work, and it may be wrong. So the cut above the step must
 * really have failed, and the cut below must have passed often enough to settle its verdict
 * alone. */
static boundary confirm_cell(const posterior *belief, size_t cell) {
  const search_space *space = belief->space;
  boundary found = narrow_between(space, cell_steps(space, cell), true);
  found.confidence = cell_mass(belief, cell);
  if (space_request_step_list(space, cut_pipeline(found.steps.low)))
    return found;
  if (!space->samples[cell].runs.bad) {
    state_request(space->search, CONFIRM, space->adjustments, found.steps.high);
  } else if (state_flaky_verdict(space->samples[cell - 1].runs, belief->mean) != GOOD) {
    state_request(space->search, CONFIRM, space->adjustments, found.steps.low);
  } else {
    record_rates(belief, cell);
    found.status = SEARCH_FOUND;
  }
  return found;
}

static boundary decide(const posterior *belief, const boundary_goal *goal) {
  const search_space *space = belief->space;
  boundary bracket = credible_bracket(belief);
  uint64_t candidates = space_count_steps(space, bracket.steps);
  state_set_progress(space->search, candidates,
                     (log2((double)MAX(candidates, 1)) - log2(1 - ENOUGH_CONFIDENCE)) /
                         information(belief->mean, BEST_QUANTILE));
  size_t cell = cell_of_quantile(belief, 0.5);
  bool sure = cell_mass(belief, cell) >= ENOUGH_CONFIDENCE;
  if (sure && !cell && space->samples[0].runs.verdict == BAD) {
    bracket.status = SEARCH_ALL_BAD;
    bracket.confidence = cell_mass(belief, 0);
    return bracket;
  }
  unsigned trials = 0;
  for (size_t i = 0; i < space->n_samples; i++)
    trials +=
        space->samples[i].runs.good + space->samples[i].runs.bad + space->samples[i].runs.unjudged;
  if (trials >= MAX_TRIALS)
    return narrow_stuck(
        bracket, state_printf(space->search,
                              "%u trials did not settle where the failure starts: it shows too "
                              "seldom, or too often without the bug. Make each %s more telling, "
                              "for example by repeating it until it fails.",
                              trials, state_test_noun(space->search)));
  if (meets_unjudged(belief, bracket.steps))
    return narrow_among_unjudged(space, goal, bracket);
  if (sure && cell && space_count_steps(space, cell_steps(space, cell)) == 1)
    return confirm_cell(belief, cell);
  request_probes(belief);
  return bracket;
}

boundary bayes_narrow(const search_space *space, const boundary_goal *goal) {
  posterior belief = compute_posterior(space);
  boundary result = decide(&belief, goal);
  g_free(belief.upto);
  g_free(belief.given);
  return result;
}

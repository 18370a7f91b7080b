/* The plain prior spreads two thirds of the probability evenly over the pipelines, and one third by
 * their numbers of skippable steps. If the test's activity is known, that decides three quarters,
 * and the plain prior the rest. So where the activity misleads, the culprit still has a quarter of
 * its plain probability, which costs two more probes.
 *
 * Example: a.c has 100 steps and b.c has 900. Then a.c gets 2/3 * 1/2 + 1/3 * 1/10, or 37%, and
 * b.c gets 63%. If the test entered only a.c, that has 75% and a quarter of 37%, or 84%. */
#include "daemon/bisection/pipeline_prior.h"

#include "daemon/plan/plan.h"

/* Small files hold far more of the real culprits than of the steps, so only this much of the prior
 * goes by a pipeline's size. */
static const double BY_SIZE = 1.0 / 3;

/* What is left of an entered pipeline's probability once the test has failed without all of them.
 */
static const double AFTER_CLEARING = 0.02;

/* Several drivers need a bound on their rounds, and a flaky search states a confidence. Both must
 * hold even if the activity misleads, so they rely less on it. */
static double trust_in_activity(const search_state *search) {
  if (!search->guess)
    return 0;
  return search->drivers > 1 || search->options->flaky ? 0.5 : 0.75;
}

/* Returns the plain prior of each pipeline, for g_free. */
static double *weigh_plainly(const census *known, adjustment_set adjustments) {
  adjustments.spared = bytes_of(NULL);
  double *weights = g_new0(double, census_size(known) + 1);
  double pipelines = 0;
  double steps = 0;
  for (size_t i = 0; i < census_size(known); i++)
    if (adjustments_cut_applies(adjustments, known, i)) {
      weights[i] = (double)MAX(census_at(known, i)->skippable, 1);
      steps += weights[i];
      pipelines++;
    }
  for (size_t i = 0; i < census_size(known); i++)
    if (weights[i] > 0)
      weights[i] = BY_SIZE * weights[i] / steps + (1 - BY_SIZE) / pipelines;
  return weights;
}

/* Adds the activity's part to each weight, and returns their new sum. */
static double mix_in_activity(const search_state *search, double *weights, pipeline_prior *priors) {
  double trust = trust_in_activity(search);
  double total = 0;
  for (size_t i = 0; i < census_size(search->census); i++) {
    if (trust > 0 && weights[i] > 0) {
      double active = trust * search->guess->of_pipeline[i];
      weights[i] = (1 - trust) * weights[i] + active;
      priors[i].by_activity = active / weights[i];
    }
    total += weights[i];
  }
  return total;
}

static bool is_cleared(const search_state *search, size_t pipeline) {
  return search->entered_files_cleared &&
         !plan_has_bit(census_activity(search->census)->idle, pipeline);
}

pipeline_prior *pipeline_prior_weigh(const search_state *search, adjustment_set adjustments) {
  size_t size = census_size(search->census);
  pipeline_prior *priors = g_new0(pipeline_prior, size + 1);
  g_autofree double *weights = weigh_plainly(search->census, adjustments);
  double total = mix_in_activity(search, weights, priors) ?: 1;
  for (size_t i = 0; adjustments.spared.len && i < size; i++)
    if (plan_has_bit(adjustments.spared, i)) {
      priors[0].before += weights[i] / total;
      weights[i] = 0;
    }
  for (size_t i = 0; i < size; i++)
    priors[i + 1].before =
        priors[i].before + weights[i] / total * (is_cleared(search, i) ? AFTER_CLEARING : 1);
  return priors;
}

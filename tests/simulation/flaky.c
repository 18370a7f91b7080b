/* Tests that do not always tell the truth. */
#include <stdio.h>

#include "tests/simulation/simulation.h"
#include "tests/unit/unit.h"

static step_site add_large_project_with_bug(simulation *self) {
  project_add_files(&self->project, 34, 100000);
  return simulation_add_bug(self, project_site_by_step(&self->project));
}

/* Returns 1 for a wrong answer or none. */
static double search_flaky(simulation *self, step_site at, double missed) {
  self->options.flaky = true;
  self->missed = missed;
  simulation_run(self);
  CU_ASSERT(!simulation_ended(self, FOUND) || self->conclusion->confidence >= 0.99);
  EXPECT(self, simulation_found(self, at));
  return !simulation_found(self, at);
}

static double shows_70_percent(simulation *self) {
  return search_flaky(self, add_large_project_with_bug(self), 0.3);
}

static double shows_50_percent(simulation *self) {
  return search_flaky(self, add_large_project_with_bug(self), 0.5);
}

static simulation_summary mostly_right(simulation_summary result) {
  printf("# right: %.2f%%\n", 100 * (1 - result.mean_figure));
  CU_ASSERT(result.mean_figure <= 0.01);
  return result;
}

static void a_flaky_bug_is_found_with_the_stated_confidence(void) {
  CU_ASSERT(mostly_right(SIMULATE(shows_70_percent, 100)).mean.tests <= 65);
  CU_ASSERT(mostly_right(SIMULATE(shows_50_percent, 100)).mean.tests <= 90);
}

static double fails_without_the_bug(simulation *self) {
  self->spurious = 0.05;
  return search_flaky(self, simulation_add_small_project_with_bug(self), 0.3);
}

static double misleading_prior(simulation *self) {
  self->project.hides_its_change = simulation_add_small_project_with_bug(self);
  return search_flaky(self, self->project.hides_its_change, 0.5);
}

static double skips_and_lost_trials(simulation *self) {
  self->unjudged_by_chance = self->lost = self->limits = 0.1;
  self->undone = 0.02;
  return search_flaky(self, simulation_add_small_project_with_bug(self), 0.3);
}

static void the_confidence_holds_when_more_goes_wrong(void) {
  mostly_right(SIMULATE(fails_without_the_bug, 100));
  mostly_right(SIMULATE(misleading_prior, 100));
  mostly_right(SIMULATE(skips_and_lost_trials, 100));
}

static double learns_the_rate(simulation *self) {
  search_flaky(self, simulation_add_small_project_with_bug(self), 0.7);
  return self->conclusion->failure_rate;
}

static void the_rate_is_learned(void) {
  CU_ASSERT_DOUBLE_EQUAL(SIMULATE(learns_the_rate, 40).mean_figure, 0.3, 0.06);
}

/* Returns 1 for a wrong answer. */
static double search_without_the_flag(simulation *self) {
  step_site at = simulation_add_small_project_with_bug(self);
  simulation_run(self);
  EXPECT(self, simulation_ended(self, FOUND) || simulation_says(self, "--flaky"));
  return simulation_ended(self, FOUND) && !simulation_found(self, at);
}

static double misses_without_the_flag(simulation *self) {
  self->missed = 0.3;
  return search_without_the_flag(self);
}

static double fails_by_chance_without_the_flag(simulation *self) {
  self->spurious = 0.1;
  return search_without_the_flag(self);
}

static void a_contradiction_asks_for_the_flag(void) {
  simulation_expect_seldom_wrong(SIMULATE(misses_without_the_flag, 4000), 0.0005);
  simulation_expect_seldom_wrong(SIMULATE(fails_by_chance_without_the_flag, 1000), 0.0005);
}

/* Returns 1 for a culprit. */
static double search_noise(simulation *self, double spurious) {
  simulation_add_small_project(self);
  self->census_fails = true;
  self->spurious = spurious;
  simulation_run(self);
  return simulation_ended(self, FOUND);
}

static double noise_alone(simulation *self) { return search_noise(self, 0.1); }

static double loud_noise_alone(simulation *self) { return search_noise(self, 0.3); }

static double noise_alone_with_the_flag(simulation *self) {
  self->options.flaky = true;
  return search_noise(self, 0.1);
}

static void noise_without_a_bug_names_no_culprit(void) {
  simulation_expect_seldom_wrong(SIMULATE(noise_alone, 1000), 0.0005);
  simulation_expect_seldom_wrong(SIMULATE(loud_noise_alone, 500), 0.02);
  simulation_expect_seldom_wrong(SIMULATE(noise_alone_with_the_flag, 20), 0.01);
}

UNIT_MAIN(UNIT_CASE(a_flaky_bug_is_found_with_the_stated_confidence),
          UNIT_CASE(the_confidence_holds_when_more_goes_wrong), UNIT_CASE(the_rate_is_learned),
          UNIT_CASE(a_contradiction_asks_for_the_flag),
          UNIT_CASE(noise_without_a_bug_names_no_culprit))

#include "tests/simulation/simulation.h"

#include <math.h>
#include <stdio.h>

#include "lib/support/message.h"
#include "tests/unit/unit.h"

enum { MAX_FAILURES_SHOWN = 5 };

void simulation_add_small_project(simulation *self) {
  fake_project *project = &self->project;
  size_t files = project_draw(project, 1, 12);
  project_add_files(project, files, files * project_draw(project, 10, 300));
  if (project_chance(project, 0.3)) {
    self->drivers = project_draw(project, 2, 7);
    self->jitter = project_draw(project, 0, 3);
  }
}

step_site simulation_add_bug(simulation *self, step_site at) {
  project_add_fault(&self->project, (injected_fault){.needs = {at}});
  return at;
}

step_site simulation_add_small_project_with_bug(simulation *self) {
  simulation_add_small_project(self);
  return simulation_add_bug(self, project_site_by_file(&self->project));
}

bool simulation_expect(simulation *self, bool condition, const char *text) {
  if (!condition && !self->failed)
    printf("# %s\n", text);
  self->failed |= !condition;
  return condition;
}

bool simulation_ended(const simulation *self, PB(Conclusion__Status) status) {
  return self->conclusion->status == status &&
         (self->conclusion->n_culprits > 0) == (status == FOUND);
}

bool simulation_names(const simulation *self, const PB(Culprit) *culprit, step_site at) {
  step_site named = project_identify(&self->project, culprit);
  bool numbered = culprit->kind == PB_(CULPRIT__KIND__KIND_WRONG_CODE);
  return named.file == at.file && named.step == at.step && culprit->step->number == at.step &&
         culprit->number == (numbered ? project_number(&self->project, at) : 0);
}

bool simulation_found(const simulation *self, step_site at) {
  return simulation_ended(self, FOUND) && self->conclusion->n_culprits == 1 &&
         simulation_names(self, self->conclusion->culprits[0], at);
}

bool simulation_brackets(const simulation *self, step_site at) {
  uint64_t number = project_number(&self->project, at);
  return simulation_ended(self, INCONCLUSIVE) && self->conclusion->range_first <= number &&
         number <= self->conclusion->range_last;
}

bool simulation_says(const simulation *self, const char *words) {
  g_autofree char *message = bytes_to_text(self->conclusion->message);
  return strstr(message, words);
}

bool simulation_left_out(const simulation *self, size_t index) {
  for (size_t i = 0; i < self->conclusion->n_left_out; i++)
    if (bytes_equal(self->conclusion->left_out[i]->what,
                    project_file(&self->project, index)->pipeline->key))
      return true;
  return false;
}

static unsigned setting(const char *name, unsigned otherwise) {
  const char *text = g_getenv(name);
  return text ? (unsigned)strtoul(text, NULL, 10) : otherwise;
}

static void add_costs(simulation_summary *sum, session_costs spent) {
  sum->mean.tests += spent.tests / sum->runs;
  sum->mean.compiles += spent.compiles / sum->runs;
  sum->mean.rounds += spent.rounds / sum->runs;
  sum->most =
      (session_costs){MAX(sum->most.tests, spent.tests), MAX(sum->most.compiles, spent.compiles),
                      MAX(sum->most.rounds, spent.rounds)};
}

simulation_summary simulation_play(const char *name, simulation_scenario play, unsigned seeds) {
  unsigned chosen = setting("SIMULATION_SEED", 0);
  simulation_summary sum = {.runs = chosen ? 1 : seeds * setting("SIMULATION_SCALE", 1)};
  unsigned failures = 0;
  unsigned unlucky = 0;
  for (unsigned i = 0; i < sum.runs && failures < MAX_FAILURES_SHOWN; i++) {
    unsigned seed = chosen ? chosen : i + 1;
    simulation next = {.options = PB_(OPTIONS__INIT), .drivers = 1, .traced = chosen};
    project_init(&next.project, seed);
    sum.mean_figure += play(&next) / sum.runs;
    add_costs(&sum, next.spent);
    if (next.failed)
      printf("# %s failed with SIMULATION_SEED=%u\n", name, seed);
    /* With `flaky`, one answer in a hundred may be wrong. */
    bool excusable = next.options.flaky && next.missed > 0 && simulation_ended(&next, FOUND);
    if (excusable)
      unlucky += next.failed;
    else
      failures += next.failed;
    message_free(next.conclusion);
    project_clear(&next.project);
  }
  CU_ASSERT_EQUAL(failures, 0);
  CU_ASSERT(100 * unlucky <= sum.runs);
  printf("# %s, %u seeds, mean (most): %.1f (%.0f) tests, %.1f (%.0f) compiles, %.1f (%.0f) "
         "rounds\n",
         name, sum.runs, sum.mean.tests, sum.most.tests, sum.mean.compiles, sum.most.compiles,
         sum.mean.rounds, sum.most.rounds);
  return sum;
}

void simulation_expect_seldom_wrong(simulation_summary result, double share) {
  double wrong = result.mean_figure * result.runs;
  printf("# wrong: %.0f, or %.3f%%\n", wrong, 100 * result.mean_figure);
  CU_ASSERT(wrong <= share * result.runs + 2 * sqrt(share * result.runs));
}

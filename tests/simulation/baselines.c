/* Searches that start from a good build and a bad one. */
#include "lib/support/message.h"
#include "tests/simulation/simulation.h"
#include "tests/unit/unit.h"

enum { SEEDS = 60 };

/* Some sessions also lose leases and have verdicts undone. */
static void add_project(simulation *self, size_t more_files) {
  self->options.good_compiler = bytes_of("old");
  simulation_add_small_project(self);
  project_add_files(&self->project, more_files, 100 * more_files);
  for (size_t i = 0; i < self->project.files->len; i++)
    project_file(&self->project, i)->groups = project_draw(&self->project, 0, 12);
  if (project_chance(&self->project, 0.2))
    self->lost = self->undone = 0.05;
}

static size_t draw_file(simulation *self) {
  return project_draw(&self->project, 0, self->project.files->len - 1);
}

static size_t draw_other_file(simulation *self, size_t taken) {
  size_t files = self->project.files->len;
  return (taken + project_draw(&self->project, 1, files - 1)) % files;
}

static step_site draw_step(simulation *self, size_t file) {
  return project_site_in(&self->project, file, 1, UINT32_MAX);
}

static step_site draw_group(simulation *self, size_t file) {
  uint32_t groups = project_file(&self->project, file)->groups;
  return (step_site){file, project_draw(&self->project, 1, MAX(groups, 1))};
}

static step_site add_front_end_bug(simulation *self, size_t file) {
  step_site at = draw_group(self, file);
  project_add_fault(&self->project, (injected_fault){.needs = {at}, .origin = ORIGIN_FRONT_END});
  return at;
}

static bool is_file(const simulation *self, const PB(Pipeline) *pipeline, size_t file) {
  return bytes_equal(pipeline->key, project_file(&self->project, file)->pipeline->key);
}

static bool names_group(const simulation *self, const PB(Culprit) *culprit, step_site at) {
  g_autofree char *symbol = g_strdup_printf("group%u", at.step);
  bool has_groups = project_file(&self->project, at.file)->groups > 0;
  return culprit->difference && is_file(self, culprit->pipeline, at.file) &&
         bytes_equal(culprit->step->id->symbol, bytes_of(has_groups ? symbol : ""));
}

static const PB(Culprit) *run_to_one_culprit(simulation *self) {
  simulation_run(self);
  bool found = simulation_ended(self, FOUND) && self->conclusion->n_culprits == 1;
  return EXPECT(self, found) ? self->conclusion->culprits[0] : NULL;
}

static double bug_in_a_step(simulation *self) {
  add_project(self, 0);
  step_site at = simulation_add_bug(self, draw_step(self, draw_file(self)));
  const PB(Culprit) *culprit = run_to_one_culprit(self);
  EXPECT(self, simulation_found(self, at) && culprit->rest_held && !culprit->n_together_with &&
                   culprit->cures_alone == CURES);
  return 0;
}

static double no_file_works_unoptimized(simulation *self) {
  add_project(self, 40);
  size_t file = draw_file(self);
  uint32_t length = project_file(&self->project, file)->length;
  step_site at = simulation_add_bug(self, project_site_in(&self->project, file, length, length));
  for (size_t i = 0; i < 40; i++)
    project_add_fault(&self->project,
                      (injected_fault){.effect = EFFECT_LINK_ERROR, .unless = {i, 1}});
  simulation_run(self);
  EXPECT(self, simulation_found(self, at));
  return 0;
}

static double bug_needs_several_files(simulation *self) {
  add_project(self, 3);
  injected_fault bug = {0};
  size_t count = project_draw(&self->project, 2, MAX_NEEDS);
  for (size_t i = 0, file = 0; i < count; i++, file++) {
    file = project_draw(&self->project, file, self->project.files->len - count + i);
    bug.needs[i] = draw_step(self, file);
  }
  project_add_fault(&self->project, bug);
  const PB(Culprit) *culprit = run_to_one_culprit(self);
  if (EXPECT(self,
             simulation_found(self, bug.needs[count - 1]) && culprit->n_together_with == count - 1))
    for (size_t i = 0; i + 1 < count; i++)
      EXPECT(self, is_file(self, culprit->together_with[i], bug.needs[i].file));
  return 0;
}

static void a_step_is_found_with_the_rest_held(void) {
  SIMULATE(bug_in_a_step, SEEDS);
  SIMULATE(no_file_works_unoptimized, 30);
  SIMULATE(bug_needs_several_files, SEEDS);
}

static double bug_in_the_front_end(simulation *self) {
  add_project(self, 0);
  step_site at = add_front_end_bug(self, draw_file(self));
  const PB(Culprit) *culprit = run_to_one_culprit(self);
  EXPECT(self, culprit && names_group(self, culprit, at) && culprit->cures_alone == CURES);
  return 0;
}

static double mixing_hides_the_bug(simulation *self) {
  add_project(self, 0);
  size_t file = draw_file(self);
  project_file(&self->project, file)->groups += 2;
  project_add_fault(&self->project,
                    (injected_fault){.needs = {{file, UINT32_MAX}}, .origin = ORIGIN_FRONT_END});
  const PB(Culprit) *culprit = run_to_one_culprit(self);
  EXPECT(self, culprit && is_file(self, culprit->pipeline, file) && !culprit->group &&
                   culprit->difference->no_groups.len);
  return 0;
}

/* The first two groups fail unless they come from one compile, and the third has the bug. */
static double functions_work_only_with_each_other(simulation *self) {
  add_project(self, 0);
  size_t file = draw_file(self);
  project_file(&self->project, file)->groups += 3;
  project_add_fault(&self->project,
                    (injected_fault){.needs = {{file, 1}, {file, 2}}, .origin = ORIGIN_ABI});
  project_add_fault(&self->project,
                    (injected_fault){.needs = {{file, 3}}, .origin = ORIGIN_FRONT_END});
  const PB(Culprit) *culprit = run_to_one_culprit(self);
  EXPECT(self, culprit && is_file(self, culprit->pipeline, file) &&
                   (!culprit->group || names_group(self, culprit, (step_site){file, 3})));
  return 0;
}

static double bug_in_the_links(simulation *self) {
  add_project(self, 0);
  project_add_fault(&self->project, (injected_fault){.origin = ORIGIN_LINKS});
  const PB(Culprit) *culprit = run_to_one_culprit(self);
  EXPECT(self, culprit && culprit->difference && !culprit->pipeline->key.len &&
                   culprit->cures_alone == CURES);
  return 0;
}

static void with_no_step_a_function_a_file_or_the_links_are_named(void) {
  SIMULATE(bug_in_the_front_end, SEEDS);
  SIMULATE(mixing_hides_the_bug, SEEDS);
  SIMULATE(functions_work_only_with_each_other, SEEDS);
  SIMULATE(bug_in_the_links, SEEDS);
}

/* The real bug may be found, if the search never parts the two files. */
static double two_files_disagree_on_the_abi(simulation *self) {
  add_project(self, 2);
  size_t first = draw_file(self);
  size_t second = draw_other_file(self, first);
  size_t third = draw_file(self);
  while (third == first || third == second)
    third = draw_file(self);
  fault_effect effect = project_chance(&self->project, 0.5) ? EFFECT_BUG : EFFECT_LINK_ERROR;
  project_add_fault(
      &self->project,
      (injected_fault){.effect = effect, .needs = {{first, 1}, {second, 1}}, .origin = ORIGIN_ABI});
  step_site at = simulation_add_bug(self, draw_step(self, third));
  simulation_run(self);
  EXPECT(self, simulation_found(self, at) || (simulation_ended(self, INCONCLUSIVE) &&
                                              simulation_says(self, "cannot be mixed")));
  return simulation_found(self, at);
}

static double held_file_needs_held_links(simulation *self) {
  add_project(self, 1);
  size_t file = draw_file(self);
  size_t last = self->project.files->len - 1;
  project_add_fault(&self->project, (injected_fault){.effect = EFFECT_LINK_ERROR,
                                                     .needs = {{last, 1}},
                                                     .origin = ORIGIN_RUNTIME});
  step_site at = simulation_add_bug(self, draw_step(self, file));
  simulation_run(self);
  EXPECT(self, simulation_found(self, at));
  return 0;
}

static double baseline_fails_too(simulation *self) {
  add_project(self, 0);
  project_add_fault(&self->project, (injected_fault){0});
  simulation_run(self);
  EXPECT(self, simulation_ended(self, INCONCLUSIVE) && simulation_says(self, "baseline too"));
  EXPECT(self, self->lost > 0 || self->spent.tests == 2);
  return 0;
}

static void a_mix_that_does_not_work_is_never_the_culprit(void) {
  CU_ASSERT(SIMULATE(two_files_disagree_on_the_abi, 3 * SEEDS).mean_figure > 0.3);
  SIMULATE(held_file_needs_held_links, SEEDS);
  SIMULATE(baseline_fails_too, 20);
}

static double step_and_file_and_links(simulation *self) {
  add_project(self, 1);
  self->options.all = true;
  step_site step = simulation_add_bug(self, draw_step(self, draw_file(self)));
  step_site group = add_front_end_bug(self, draw_other_file(self, step.file));
  project_add_fault(&self->project, (injected_fault){.origin = ORIGIN_LINKS});
  simulation_run(self);
  PB(Culprit) **culprits = self->conclusion->culprits;
  if (EXPECT(self, self->conclusion->n_culprits == 3))
    EXPECT(self, !culprits[0]->pipeline->key.len && self->conclusion->cured_together == CURES &&
                     simulation_names(self, culprits[step.file < group.file ? 1 : 2], step) &&
                     names_group(self, culprits[step.file < group.file ? 2 : 1], group));
  return 0;
}

/* The first file's function drifts a little at one step, and most at a later one. */
static double drift_in_three_files(simulation *self) {
  add_project(self, 2);
  if (project_chance(&self->project, 0.5))
    self->options.good_compiler = bytes_of(NULL);
  self->options.all = true;
  self->options.compare = bytes_of("print");
  const injected_fault faults[] = {
      {.needs = {{0, 1}}, .drift = 1e-15},
      {.needs = {project_site_in(&self->project, 0, 2, 120)}, .drift = 1e-3},
      {.needs = {draw_step(self, 1)}, .drift = 1e-9},
      {.needs = {draw_step(self, 2)}, .drift = 1e-6}};
  for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
    project_add_fault(&self->project, faults[i]);
  simulation_run(self);
  PB(Culprit) **culprits = self->conclusion->culprits;
  if (EXPECT(self, self->conclusion->n_culprits == 3))
    EXPECT(self, is_file(self, culprits[0]->pipeline, 0) &&
                     is_file(self, culprits[1]->pipeline, 2) &&
                     is_file(self, culprits[2]->pipeline, 1) &&
                     culprits[1]->drift->largest->error == 1e-6 &&
                     self->conclusion->drift->largest->error > 1e-3);
  return 0;
}

static void all_finds_each_and_ranks_drift(void) {
  SIMULATE(step_and_file_and_links, SEEDS);
  SIMULATE(drift_in_three_files, SEEDS);
}

/* Returns 1 for a wrong answer. */
static double unreliable_test(simulation *self) {
  add_project(self, 0);
  self->census_fails = true;
  bool is_step = project_chance(&self->project, 0.5);
  step_site at = is_step ? simulation_add_bug(self, draw_step(self, draw_file(self)))
                         : add_front_end_bug(self, draw_file(self));
  simulation_run(self);
  if (!simulation_ended(self, FOUND))
    return self->options.flaky;
  const PB(Culprit) *culprit = self->conclusion->culprits[0];
  if (culprit->difference && !culprit->group && !is_step)
    return !is_file(self, culprit->pipeline, at.file);
  return is_step ? !simulation_names(self, culprit, at) : !names_group(self, culprit, at);
}

static double flaky_test(simulation *self) {
  self->options.flaky = true;
  self->missed = 0.5;
  return unreliable_test(self);
}

static double test_misses_unannounced(simulation *self) {
  self->missed = 0.3;
  return unreliable_test(self);
}

static double test_fails_by_chance(simulation *self) {
  self->spurious = 0.1;
  return unreliable_test(self);
}

static void chance_seldom_gives_a_wrong_answer(void) {
  CU_ASSERT(SIMULATE(flaky_test, 10).mean_figure == 0);
  CU_ASSERT(SIMULATE(test_misses_unannounced, 5 * SEEDS).mean_figure <= 0.005);
  CU_ASSERT(SIMULATE(test_fails_by_chance, 5 * SEEDS).mean_figure <= 0.005);
}

static double project_like_lua(simulation *self) {
  project_add_files(&self->project, 33, 30000);
  step_site at = simulation_add_bug(self, project_site_by_file(&self->project));
  simulation_run(self);
  EXPECT(self, simulation_found(self, at));
  return 0;
}

static double the_same_with_a_baseline(simulation *self) {
  self->options.good_compiler = bytes_of("old");
  return project_like_lua(self);
}

static void a_baseline_costs_less_than_its_own_test(void) {
  session_costs with = SIMULATE(the_same_with_a_baseline, 20).mean;
  session_costs without = SIMULATE(project_like_lua, 20).mean;
  CU_ASSERT(with.tests < without.tests + 1);
  CU_ASSERT(with.compiles < without.compiles);
}

UNIT_MAIN(UNIT_CASE(a_step_is_found_with_the_rest_held),
          UNIT_CASE(with_no_step_a_function_a_file_or_the_links_are_named),
          UNIT_CASE(a_mix_that_does_not_work_is_never_the_culprit),
          UNIT_CASE(all_finds_each_and_ranks_drift), UNIT_CASE(chance_seldom_gives_a_wrong_answer),
          UNIT_CASE(a_baseline_costs_less_than_its_own_test))

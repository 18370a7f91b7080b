/* Searches that know which functions the test entered, whether or not that leads to the culprit. */
#include <math.h>
#include <stdio.h>

#include "lib/support/message.h"
#include "tests/simulation/simulation.h"
#include "tests/unit/unit.h"

enum { FILES = 36, STEPS = 60000, SEEDS = 25 };

/* Where the culprit's function is. */
typedef enum culprit_place {
  /* Among those entered. Its rank from the end is as likely to be below 10 as from 10 to 100. */
  ENTERED_LATE,
  ENTERED_ANY_TIME,
  /* It is not entered, though others in its file are. */
  IN_IDLE_FUNCTION,
  IN_IDLE_FILE,
} culprit_place;

/* What the scenarios below are played with. */
typedef struct scenario_setting {
  culprit_place place;
  bool is_told;
  /* How many functions report the failure, and whether only the census is traced. */
  unsigned report;
  bool hides_passes;
  size_t files;
  uint32_t steps;
  double missed;
  double spurious;
} scenario_setting;
static scenario_setting setting;

static void insert(PB(Activity) *seen, size_t from_end, uint32_t function) {
  MESSAGE_APPEND(seen, entered, function);
  uint32_t *at = &seen->entered[seen->n_entered - 1 - from_end];
  memmove(at + 1, at, from_end * sizeof *at);
  *at = function;
}

/* The test enters about half of the functions in a third of the files, in a random order. This
 * leaves out the culprit's function. */
static PB(Activity) *draw_others(fake_project *project, step_site culprit) {
  PB(Activity) *seen = message_new(&bisect__v1__activity__descriptor);
  size_t third = (culprit.file + (setting.place == IN_IDLE_FILE)) % 3;
  for (step_site at = {third, 1}; at.file < project->files->len; at.file += 3)
    for (at.step = 1; at.step <= project_file(project, at.file)->length;
         at.step += STEPS_PER_FUNCTION)
      if (project_function_at(project, at) != project_function_at(project, culprit) &&
          (at.step == 1 || project_chance(project, 0.5)))
        insert(seen, project_draw(project, 0, (uint32_t)seen->n_entered),
               project_function_at(project, at));
  return seen;
}

static PB(Activity) *draw_activity(fake_project *project, step_site culprit) {
  PB(Activity) *seen = draw_others(project, culprit);
  double ranks = (double)seen->n_entered + 1;
  double drawn = g_rand_double(project->random);
  if (setting.place == ENTERED_LATE)
    insert(seen, (size_t)pow(ranks, drawn) - 1, project_function_at(project, culprit));
  if (setting.place == ENTERED_ANY_TIME)
    insert(seen, (size_t)(ranks * drawn), project_function_at(project, culprit));
  return seen;
}

static step_site add_project_with_bug(simulation *self) {
  self->project.distinct_functions = true;
  project_add_files(&self->project, setting.files, setting.steps);
  return simulation_add_bug(self, project_site_by_step(&self->project));
}

/* A failing run goes on to report the failure, with functions of the files that it has entered. */
static void add_report(fake_project *project, PB(Activity) *seen, step_site culprit) {
  unsigned added = 0;
  for (step_site at = {culprit.file % 3, 1}; at.file < project->files->len; at.file += 3)
    for (at.step = 1; at.step <= project_file(project, at.file)->length && added < setting.report;
         at.step += STEPS_PER_FUNCTION) {
      bool is_new = true;
      for (size_t i = 0; i < seen->n_entered; i++)
        is_new &= seen->entered[i] != project_function_at(project, at);
      if (is_new)
        insert(seen, 0, project_function_at(project, at));
      added += is_new;
    }
}

static void run(simulation *self, step_site at) {
  AUTO_MESSAGE PB(Activity) *passing = draw_activity(&self->project, at);
  AUTO_MESSAGE PB(Activity) *seen = message_copy(passing);
  add_report(&self->project, seen, at);
  self->passing_activity = setting.hides_passes ? NULL : passing;
  self->activity = setting.is_told ? seen : NULL;
  simulation_run(self);
}

static double find(simulation *self) {
  step_site at = add_project_with_bug(self);
  run(self, at);
  if (EXPECT(self, simulation_found(self, at)))
    EXPECT(self, self->conclusion->culprits[0]->cures_alone == CURES);
  EXPECT(self, !self->conclusion->n_left_out);
  return 0;
}

/* Returns what the activity adds to the mean costs, in the same projects with the same bugs. */
static session_costs compare(culprit_place place) {
  setting = (scenario_setting){place, .files = FILES, .steps = STEPS};
  session_costs without = SIMULATE(find, SEEDS).mean;
  setting.is_told = true;
  session_costs with = SIMULATE(find, SEEDS).mean;
  session_costs added = {with.tests - without.tests, with.compiles - without.compiles, 0};
  printf("# with the activity: %+.1f tests, %+.1f compiles\n", added.tests, added.compiles);
  return added;
}

static void the_activity_saves_tests_and_compiles(void) {
  session_costs late = compare(ENTERED_LATE);
  CU_ASSERT(late.tests <= -1.5 && late.compiles <= -FILES / 3.0);
  CU_ASSERT(compare(ENTERED_ANY_TIME).tests < 0);
}

static void a_passing_run_shows_where_the_report_of_the_failure_begins(void) {
  setting = (scenario_setting){ENTERED_LATE, true, .report = 30, .files = FILES, .steps = STEPS};
  double with = SIMULATE(find, SEEDS).mean.tests;
  setting.hides_passes = true;
  CU_ASSERT(with <= SIMULATE(find, SEEDS).mean.tests - 0.5);
}

static void a_misleading_activity_costs_at_most_three_tests(void) {
  CU_ASSERT(compare(IN_IDLE_FUNCTION).tests <= 3);
  CU_ASSERT(compare(IN_IDLE_FILE).tests <= 3);
}

static step_site add_any_small_project(simulation *self) {
  fake_project *project = &self->project;
  setting.place = project_draw(project, ENTERED_LATE, IN_IDLE_FILE);
  setting.is_told = true;
  setting.report = project_draw(project, 0, 3);
  setting.hides_passes = project_chance(project, 0.2);
  setting.files = project_draw(project, 1, 12);
  setting.steps = (uint32_t)setting.files * project_draw(project, 10, 400);
  return add_project_with_bug(self);
}

static double with_all_that_may_go_wrong(simulation *self) {
  fake_project *project = &self->project;
  step_site at = add_any_small_project(self);
  self->drivers = project_chance(project, 0.3) ? project_draw(project, 2, 7) : 1;
  self->jitter = project_draw(project, 0, 3);
  self->options.all = project_chance(project, 0.1);
  self->options.minimize = project_chance(project, 0.1);
  self->lost = self->limits = project_chance(project, 0.3) ? 0.1 : 0;
  self->undone = self->lost / 5;
  if (project_chance(project, 0.3))
    project->hides_its_change = at;
  step_site needed = project_site_by_file(project);
  if (needed.file != at.file && project_chance(project, 0.4)) {
    fault_effect effect = project_chance(project, 0.5) ? EFFECT_LINK_ERROR : EFFECT_UNOPTIMIZED;
    project_add_fault(
        project, (injected_fault){effect, .unless = needed, .status = project_draw(project, 0, 1)});
  }
  run(self, at);
  EXPECT(self, simulation_found(self, at));
  return 0;
}

static void the_answer_is_right_wherever_the_activity_points(void) {
  SIMULATE(with_all_that_may_go_wrong, 400);
}

static double without_a_bug_in_any_step(simulation *self) {
  step_site at = add_any_small_project(self);
  self->project.faults[0].needs[0].step = 0;
  run(self, at);
  EXPECT(self, simulation_ended(self, NOT_OPTIMIZER));
  return 0;
}

static void spared_files_are_searched_before_the_optimizer_is_cleared(void) {
  SIMULATE(without_a_bug_in_any_step, 30);
}

/* Returns 1 for a wrong answer. */
static double unreliable_without_the_flag(simulation *self) {
  step_site at = add_any_small_project(self);
  self->missed = setting.missed;
  self->spurious = setting.spurious;
  run(self, at);
  EXPECT(self, simulation_ended(self, FOUND) || simulation_says(self, "--flaky"));
  return simulation_ended(self, FOUND) && !simulation_found(self, at);
}

static void seldom_wrong(double missed, double spurious, unsigned seeds) {
  setting = (scenario_setting){.missed = missed, .spurious = spurious};
  simulation_expect_seldom_wrong(SIMULATE(unreliable_without_the_flag, seeds), 0.0005);
}

/* The activity misleads in half of these, and the bound is that of a search without it. */
static void an_unreliable_test_is_caught_as_often_as_without_the_activity(void) {
  seldom_wrong(0.3, 0, 1000);
  seldom_wrong(0, 0.1, 500);
}

static double with_checkpoints(simulation *self) {
  step_site at = add_any_small_project(self);
  self->resumes = true;
  run(self, at);
  EXPECT(self, simulation_found(self, at));
  /* At a file's last step the cut is the next file's lowest, or there is none. */
  if (at.step < project_file(&self->project, at.file)->length)
    EXPECT(self, self->ordinary.passed == at.step - 1 && self->ordinary.failed == at.step);
  return 0;
}

static void the_final_pair_is_built_the_ordinary_way(void) { SIMULATE(with_checkpoints, 100); }

UNIT_MAIN(UNIT_CASE(the_activity_saves_tests_and_compiles),
          UNIT_CASE(a_passing_run_shows_where_the_report_of_the_failure_begins),
          UNIT_CASE(a_misleading_activity_costs_at_most_three_tests),
          UNIT_CASE(the_answer_is_right_wherever_the_activity_points),
          UNIT_CASE(spared_files_are_searched_before_the_optimizer_is_cleared),
          UNIT_CASE(an_unreliable_test_is_caught_as_often_as_without_the_activity),
          UNIT_CASE(the_final_pair_is_built_the_ordinary_way))

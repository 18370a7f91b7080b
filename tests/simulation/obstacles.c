/* One bug, and things that might lead the search away from it. */
#include <stdio.h>

#include "lib/support/message.h"
#include "tests/simulation/simulation.h"
#include "tests/unit/unit.h"

static double must_find(simulation *self, step_site at) {
  simulation_run(self);
  EXPECT(self, simulation_found(self, at));
  return 0;
}

/* Returns whether it was found. */
static double find_or_bracket(simulation *self, step_site at) {
  simulation_run(self);
  EXPECT(self, simulation_found(self, at) || simulation_brackets(self, at));
  return simulation_found(self, at);
}

static double tiny_pipelines(simulation *self) {
  fake_project *project = &self->project;
  simulation_add_small_project(self);
  for (uint32_t i = project_draw(project, 1, 40); i > 0; i--)
    project_add_file(project, PB_(STAGE__STAGE_COMPILE), project_draw(project, 0, 2));
  size_t index;
  do
    index = project_draw(project, 0, project->files->len - 1);
  while (!project_file(project, index)->length);
  uint32_t step = project_chance(project, 0.5) ? 1 : project_file(project, index)->length;
  return must_find(self, simulation_add_bug(self, (step_site){index, step}));
}

static void the_first_and_last_steps_of_tiny_pipelines_are_found(void) {
  SIMULATE(tiny_pipelines, 150);
}

static double false_report(simulation *self) {
  self->project.hides_its_change = simulation_add_small_project_with_bug(self);
  self->project.hides_all_changes = project_chance(&self->project, 0.3);
  return must_find(self, self->project.hides_its_change);
}

static void a_step_that_hides_its_change_is_found(void) { SIMULATE(false_report, 150); }

static double lost_undone_and_chosen(simulation *self) {
  step_site at = simulation_add_small_project_with_bug(self);
  self->lost = 0.2;
  self->undone = 0.05;
  self->limits = 0.2;
  return must_find(self, at);
}

static void lost_leases_undo_and_chosen_limits_do_no_harm(void) {
  SIMULATE(lost_undone_and_chosen, 150);
}

static double chance_skips(simulation *self) {
  self->unjudged_by_chance = 0.2;
  return find_or_bracket(self, simulation_add_small_project_with_bug(self));
}

static double broken_builds(simulation *self) {
  self->unjudged_programs = 0.2;
  return find_or_bracket(self, simulation_add_small_project_with_bug(self));
}

static void scattered_skips_are_routed_around(void) {
  double found = SIMULATE(chance_skips, 300).mean_figure;
  /* Each side of the boundary can be judged four times in five. */
  double possible = SIMULATE(broken_builds, 300).mean_figure / (0.8 * 0.8);
  printf("# found: %.3f, and %.3f of what can be\n", found, possible);
  CU_ASSERT(found >= 0.97);
  CU_ASSERT(possible >= 0.9);
}

static void order(const fake_project *project, step_site *low, step_site *high) {
  if (project_number(project, *low) > project_number(project, *high)) {
    step_site higher = *low;
    *low = *high;
    *high = higher;
  }
}

static double skipped_stretch(simulation *self) {
  fake_project *project = &self->project;
  simulation_add_small_project(self);
  step_site from = project_site_by_step(project);
  step_site until = project_site_by_step(project);
  order(project, &from, &until);
  project_add_fault(project,
                    (injected_fault){.effect = EFFECT_SKIP, .needs = {from}, .unless = until});
  step_site at = simulation_add_bug(self, project_site_by_step(project));
  uint64_t number = project_number(project, at);
  uint64_t first = project_number(project, from);
  uint64_t last = project_number(project, until);
  if (first == last || number < first || number > last)
    return must_find(self, at);
  if (!find_or_bracket(self, at))
    EXPECT(self, self->conclusion->range_first >= first && self->conclusion->range_last <= last);
  return 0;
}

static void skips_that_hide_the_boundary_give_its_range(void) { SIMULATE(skipped_stretch, 150); }

/* As clang 22 crashes from instruction selection until stack coloring. */
static double range_that_cannot_build(simulation *self) {
  fake_project *project = &self->project;
  simulation_add_small_project(self);
  size_t index = project_site_by_file(project).file;
  uint32_t length = project_file(project, index)->length;
  step_site from = project_site_in(project, index, 1, length - 1);
  step_site until = project_site_in(project, index, from.step + 1, length);
  project_add_fault(
      project, (injected_fault){.effect = EFFECT_LINK_ERROR, .needs = {from}, .unless = until});
  step_site choices[] = {from, until, project_site_in(project, index, from.step, until.step)};
  step_site at = simulation_add_bug(self, choices[project_draw(project, 0, 2)]);
  self->options.all = project_chance(project, 0.2);
  self->options.minimize = project_chance(project, 0.2);
  self->options.no_descent = project_chance(project, 0.5);
  if (at.step != from.step)
    return must_find(self, at);
  /* Only its transformations tell a bug in the first step from one in the last that needs it. */
  if (project_chance(project, 0.5)) {
    project->with_sequences = at;
    project->sequences = (fake_sequences){.lengths = {20}, .faulty = 7, .sparseness = 1};
    return must_find(self, at);
  }
  simulation_run(self);
  g_autofree char *pass = bytes_to_text(project_pass(until.step));
  EXPECT(self, simulation_brackets(self, from) && simulation_brackets(self, until) &&
                   simulation_says(self, pass));
  return 0;
}

static void the_steps_of_an_unjudged_range_are_told_apart(void) {
  SIMULATE(range_that_cannot_build, 150);
}

/* The bug makes a loop endless, until a later step turns that into a wrong value. */
static double endless_when_partly_optimized(simulation *self) {
  fake_project *project = &self->project;
  simulation_add_small_project(self);
  size_t index = project_site_by_file(project).file;
  uint32_t length = project_file(project, index)->length;
  step_site at = project_site_in(project, index, 1, length - 1);
  step_site until = project_site_in(project, index, at.step + 1, length);
  project_add_fault(project,
                    (injected_fault){.effect = EFFECT_TIMEOUT, .needs = {at}, .unless = until});
  simulation_add_bug(self, at);
  self->pass_time = 0.05;
  self->options.minimize = project_chance(project, 0.2);
  simulation_run(self);
  if (EXPECT(self, simulation_found(self, at)))
    EXPECT(self, self->conclusion->culprits[0]->fails_differently);
  return self->timeouts;
}

static void a_hang_below_the_failure_is_blamed_and_flagged(void) {
  printf("# timeouts: %.1f\n", SIMULATE(endless_when_partly_optimized, 150).mean_figure);
}

/* It times out until some step has run, or only just passes and then times out for a stretch. */
static double merely_slow(simulation *self) {
  fake_project *project = &self->project;
  simulation_add_small_project(self);
  injected_fault slow = {.effect = EFFECT_TIMEOUT, .unless = project_site_by_step(project)};
  self->pass_time = 0.05;
  if (project_chance(project, 0.5)) {
    slow.needs[0] = project_site_by_step(project);
    order(project, &slow.needs[0], &slow.unless);
    self->pass_time = 0.7;
  }
  project_add_fault(project, slow);
  step_site at = simulation_add_bug(self, project_site_by_step(project));
  return find_or_bracket(self, at);
}

static void slow_unoptimized_code_is_not_blamed(void) {
  CU_ASSERT(SIMULATE(merely_slow, 150).mean_figure > 0.8);
}

static double comes_and_goes(simulation *self) {
  fake_project *project = &self->project;
  simulation_add_small_project(self);
  step_site at[] = {project_site_by_step(project), project_site_by_step(project),
                    project_site_by_step(project)};
  order(project, &at[0], &at[1]);
  order(project, &at[1], &at[2]);
  order(project, &at[0], &at[1]);
  project_add_fault(project, (injected_fault){.needs = {at[0]}, .unless = at[1]});
  simulation_add_bug(self, at[2]);
  simulation_run(self);
  EXPECT(self, simulation_found(self, at[0]) || simulation_found(self, at[2]));
  return 0;
}

static double passing_other_failure(simulation *self) {
  fake_project *project = &self->project;
  simulation_add_small_project(self);
  step_site from = project_site_by_step(project);
  step_site until = project_site_by_step(project);
  order(project, &from, &until);
  project_add_fault(project, (injected_fault){.needs = {from}, .unless = until, .status = 138});
  return must_find(self, simulation_add_bug(self, project_site_by_step(project)));
}

static void a_failure_that_comes_and_goes_gives_a_true_boundary(void) {
  SIMULATE(comes_and_goes, 150);
}

static void another_failure_on_the_way_is_not_blamed(void) { SIMULATE(passing_other_failure, 150); }

static double generator(simulation *self) {
  fake_project *project = &self->project;
  simulation_add_small_project(self);
  step_site tool = project_site_by_file(project);
  for (size_t i = 0; i < project->files->len; i++)
    if (i != tool.file && project_chance(project, 0.5))
      project_file(project, i)->generator = tool;
  return must_find(self, simulation_add_bug(self, tool));
}

static void a_miscompiled_generator_is_blamed(void) { SIMULATE(generator, 150); }

static double link_stage(simulation *self) {
  fake_project *project = &self->project;
  simulation_add_small_project(self);
  step_site before = project_site_by_file(project);
  for (uint32_t i = project_draw(project, 1, 6); i > 0; i--) {
    project_add_file(project, PB_(STAGE__STAGE_LINK),
                     project_chance(project, 0.3) ? 1 : project_draw(project, 2, 500));
    fake_file *added = project_file(project, project->files->len - 1);
    added->generator = before;
    added->vanishes = project_chance(project, 0.3);
  }
  self->options.all = project_chance(project, 0.3);
  self->options.minimize = project_chance(project, 0.3);
  return must_find(self, simulation_add_bug(self, project_site_by_file(project)));
}

static void link_time_pipelines_may_change_and_vanish(void) { SIMULATE(link_stage, 150); }

/* The input comes from a later pipeline, which is off while this one is searched: a generator, or
 * the whole-program analysis of the same link. So the steps are not numbered as in the census,
 * or in a listing that came before any probe. */
static double fed_by_a_later_pipeline(simulation *self) {
  fake_project *project = &self->project;
  if (project_chance(project, 0.5))
    simulation_add_small_project(self);
  PB(Stage) stage = project_draw(project, PB_(STAGE__STAGE_COMPILE), PB_(STAGE__STAGE_LINK));
  size_t index = project->files->len;
  project_add_file(project, stage, project_draw(project, 1, 500));
  project_add_file(project, stage, project_draw(project, 1, 500));
  project_file(project, index)->generator = project_site_in(project, index + 1, 1, UINT32_MAX);
  if (project_chance(project, 0.5))
    self->large = project_file(project, index)->pipeline->key;
  step_site at = simulation_add_bug(self, project_site_in(project, index, 1, UINT32_MAX));
  simulation_run(self);
  if (EXPECT(self, simulation_ended(self, FOUND))) {
    step_site named = project_identify(project, self->conclusion->culprits[0]);
    EXPECT(self, named.file == at.file && named.step == at.step);
  }
  return 0;
}

static void a_changed_input_is_not_an_unrepeatable_compiler(void) {
  SIMULATE(fed_by_a_later_pipeline, 150);
}

static double unrepeatable(simulation *self) {
  step_site at = simulation_add_small_project_with_bug(self);
  project_file(&self->project, at.file)->unrepeatable = true;
  simulation_run(self);
  g_autofree char *name = bytes_to_text(project_file(&self->project, at.file)->pipeline->key);
  EXPECT(self, simulation_brackets(self, at));
  EXPECT(self, simulation_says(self, "not repeatable") && simulation_says(self, name));
  return 0;
}

static void an_unrepeatable_compiler_is_named(void) { SIMULATE(unrepeatable, 100); }

static double chosen_passes(simulation *self) {
  step_site at = simulation_add_small_project_with_bug(self);
  bytes pass = project_pass(at.step + project_draw(&self->project, 0, 1));
  bool its_own = bytes_equal(pass, project_pass(at.step));
  bool keep = project_chance(&self->project, 0.5);
  if (keep) {
    self->options.keep = &pass;
    self->options.n_keep = 1;
  } else {
    self->options.only = &pass;
    self->options.n_only = 1;
  }
  simulation_run(self);
  if (keep != its_own)
    EXPECT(self, simulation_found(self, at));
  else
    EXPECT(self, simulation_ended(self, NOT_OPTIMIZER) && simulation_says(self, "--keep"));
  return 0;
}

static void keep_and_only_choose_the_suspects(void) { SIMULATE(chosen_passes, 150); }

static double no_bug(simulation *self) {
  simulation_add_small_project(self);
  self->options.flaky = project_chance(&self->project, 0.3);
  simulation_run(self);
  EXPECT(self, simulation_ended(self, NOT_REPRODUCED));
  return 0;
}

static double always_fails(simulation *self) {
  simulation_add_small_project(self);
  simulation_add_bug(self, (step_site){0});
  self->options.flaky = project_chance(&self->project, 0.3);
  simulation_run(self);
  EXPECT(self, simulation_ended(self, NOT_OPTIMIZER));
  return 0;
}

static double two_compilers(simulation *self) {
  fake_project *project = &self->project;
  const char *sentences[] = {"A cannot skip a.", "A cannot skip a.", "B cannot skip b."};
  for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++) {
    project_add_file(project, PB_(STAGE__STAGE_COMPILE), 20);
    project_file(project, i)->pipeline->unskippable = bytes_copy(bytes_of(sentences[i]));
  }
  project_add_file(project, PB_(STAGE__STAGE_COMPILE), 0);
  project_file(project, 3)->pipeline->unskippable = bytes_copy(bytes_of("C ran no step."));
  simulation_add_bug(self, (step_site){0});
  simulation_run(self);
  EXPECT(self, simulation_says(self, "cause it. A cannot skip a. B cannot skip b. The test"));
  return 0;
}

static void what_each_compiler_cannot_skip_is_said_once(void) { SIMULATE(two_compilers, 1); }

static void no_culprit_is_named_where_there_is_none(void) {
  SIMULATE(no_bug, 20);
  SIMULATE(always_fails, 30);
}

UNIT_MAIN(UNIT_CASE(the_first_and_last_steps_of_tiny_pipelines_are_found),
          UNIT_CASE(a_step_that_hides_its_change_is_found),
          UNIT_CASE(lost_leases_undo_and_chosen_limits_do_no_harm),
          UNIT_CASE(scattered_skips_are_routed_around),
          UNIT_CASE(skips_that_hide_the_boundary_give_its_range),
          UNIT_CASE(the_steps_of_an_unjudged_range_are_told_apart),
          UNIT_CASE(a_hang_below_the_failure_is_blamed_and_flagged),
          UNIT_CASE(slow_unoptimized_code_is_not_blamed),
          UNIT_CASE(a_failure_that_comes_and_goes_gives_a_true_boundary),
          UNIT_CASE(another_failure_on_the_way_is_not_blamed),
          UNIT_CASE(a_miscompiled_generator_is_blamed),
          UNIT_CASE(link_time_pipelines_may_change_and_vanish),
          UNIT_CASE(a_changed_input_is_not_an_unrepeatable_compiler),
          UNIT_CASE(an_unrepeatable_compiler_is_named),
          UNIT_CASE(keep_and_only_choose_the_suspects),
          UNIT_CASE(what_each_compiler_cannot_skip_is_said_once),
          UNIT_CASE(no_culprit_is_named_where_there_is_none))

/* The diagnosis, on failures whose cause is known. */
#include "daemon/diagnosis/inquiry.h"
#include "tests/simulation/simulation.h"
#include "tests/unit/unit.h"

enum { SEEDS = 60 };

static void add_breach(simulation *self, PB(Promise) promise, bool needed) {
  fake_cause *cause = &self->cause;
  size_t file = project_draw(&self->project, 0, self->project.files->len - 1);
  cause->breaches[cause->n_breaches] = (fake_breach){promise, file, cause->n_breaches + 1, needed};
  cause->n_breaches++;
}

static void add_harmless_breaches(simulation *self) {
  for (uint32_t left = project_draw(&self->project, 0, 8); left; left--)
    add_breach(self, PROMISE(NO_OVERFLOW), false);
}

/* Some sessions also lose leases and have verdicts undone. */
static void add_project(simulation *self, const char *compiler) {
  simulation_add_small_project(self);
  project_set_compiler(&self->project, compiler);
  self->options.diagnosis = true;
  if (project_chance(&self->project, 0.3))
    self->lost = self->undone = 0.05;
}

/* The failure needs the two steps that it returns, of one file and in this order. */
static const step_site *add_bug_of_two_steps(simulation *self) {
  fake_project *project = &self->project;
  size_t file = project_draw(project, 0, project->files->len - 1);
  step_site second = project_site_in(project, file, 2, UINT32_MAX);
  step_site first = project_site_in(project, file, 1, second.step - 1);
  project_add_fault(project, (injected_fault){.needs = {first, second}});
  return project->faults[0].needs;
}

/* Runs the session. Returns its one cause if that is as expected, or else NULL. */
static const PB(Cause) *diagnose(simulation *self, PB(Cause__Blame) blame,
                                 PB(Cause__Certainty) certainty) {
  simulation_run(self);
  if (!EXPECT(self, self->conclusion->n_causes == 1))
    return NULL;
  const PB(Cause) *cause = self->conclusion->causes[0];
  return EXPECT(self, cause->blame == blame && cause->certainty == certainty) ? cause : NULL;
}

static bool names_the_needed_lines(const simulation *self, const PB(Cause) *cause) {
  size_t needed = 0;
  for (size_t i = 0; i < self->cause.n_breaches; i++)
    needed += self->cause.breaches[i].needed;
  bool right = cause->n_places == needed;
  for (size_t i = 0; i < cause->n_places; i++)
    right &= self->cause.breaches[cause->places[i]->line - 1].needed;
  return right;
}

static double undefined_program(simulation *self) {
  add_project(self, "clang 19");
  simulation_add_bug(self, project_site_by_file(&self->project));
  for (uint32_t left = project_draw(&self->project, 1, 2); left; left--) {
    add_harmless_breaches(self);
    add_breach(self, PROMISE(ALIASING), true);
  }
  self->cause.cure = SWITCH(NO_STRICT_ALIASING);
  const PB(Cause) *cause = diagnose(self, BLAME(PROGRAM), SHOWN);
  if (cause)
    EXPECT(self, names_the_needed_lines(self, cause) && cause->cure == self->cause.cure);
  return 0;
}

static void the_program_is_blamed_at_just_the_lines_that_matter(void) {
  SIMULATE(undefined_program, SEEDS);
}

static double licence(simulation *self) {
  add_project(self, "gcc 12");
  simulation_add_bug(self, project_site_by_file(&self->project));
  for (uint32_t i = 0, needed = project_draw(&self->project, 0, 9); i < 10; i++)
    add_breach(self, PROMISE(FLOAT_LICENCE), i == needed);
  self->cause.cure = project_draw(&self->project, SWITCH(NO_REASSOCIATION), SWITCH(NO_CONTRACTION));
  const PB(Cause) *cause = diagnose(self, BLAME(FLAG), LIKELY);
  if (cause)
    EXPECT(self, names_the_needed_lines(self, cause) && cause->cure == self->cause.cure);
  return 0;
}

static void one_licence_and_its_line_are_named(void) { SIMULATE(licence, SEEDS); }

/* Returns the tests that the diagnosis added. */
static double wrong_rewrite(simulation *self) {
  add_project(self, "clang 19");
  self->lost = self->undone = 0;
  self->cause.wrong_rewrite = simulation_add_bug(self, project_site_by_file(&self->project));
  add_harmless_breaches(self);
  const PB(Cause) *cause = diagnose(self, BLAME(COMPILER), SHOWN);
  if (cause)
    EXPECT(self, simulation_names(self, cause->step, self->cause.wrong_rewrite) &&
                     cause->kind == CAUSE_KIND(WRONG_REWRITE) &&
                     cause->n_harmless == self->cause.n_breaches);
  return self->experiments;
}

static void a_guilty_culprit_takes_few_tests_despite_harmless_faults(void) {
  CU_ASSERT(SIMULATE(wrong_rewrite, SEEDS).mean_figure <= 8);
}

static void expect_false_fact(simulation *self) {
  const step_site *needs = add_bug_of_two_steps(self);
  self->cause.false_facts[0] = needs[0];
  step_site harmless = project_site_in(&self->project, needs[0].file, 1, UINT32_MAX);
  if (project_chance(&self->project, 0.5) && harmless.step != needs[0].step)
    self->cause.false_facts[1] = harmless;
  add_harmless_breaches(self);
  const PB(Cause) *cause = diagnose(self, BLAME(COMPILER), SHOWN);
  if (cause)
    EXPECT(self, simulation_found(self, needs[1]) &&
                     simulation_names(self, cause->step, needs[0]) &&
                     cause->kind == CAUSE_KIND(FALSE_FACT));
}

static double false_fact(simulation *self) {
  add_project(self, "gcc 12");
  expect_false_fact(self);
  return 0;
}

static double false_fact_with_a_flaky_test(simulation *self) {
  add_project(self, "gcc 12");
  self->options.flaky = self->census_fails = true;
  self->missed = 0.3;
  expect_false_fact(self);
  return 0;
}

static void the_false_fact_that_is_needed_is_found_behind_the_culprit(void) {
  SIMULATE(false_fact, 2 * SEEDS);
  SIMULATE(false_fact_with_a_flaky_test, SEEDS / 3);
}

static double required_pass(simulation *self) {
  add_project(self, "gcc 12");
  step_site culprit = simulation_add_bug(self, project_site_by_file(&self->project));
  self->cause.cure = SWITCH(NO_STACK_REUSE);
  const PB(Cause) *cause = diagnose(self, BLAME(COMPILER), LIKELY);
  if (cause)
    EXPECT(self, bytes_equal(cause->step->step->id->pass, bytes_of("rtl-expand")) &&
                     cause->cure == self->cause.cure && cause->n_suspects &&
                     simulation_names(self, cause->suspects[0], culprit));
  return 0;
}

static void sound_code_leads_to_a_required_pass(void) { SIMULATE(required_pass, SEEDS / 3); }

/* Nothing sees the fault, or the compiler carries out no examination. */
static double unseen_fault(simulation *self) {
  add_project(self, "gcc 12");
  const step_site *needs = add_bug_of_two_steps(self);
  self->cause.ignores_examinations = project_chance(&self->project, 0.5);
  const PB(Cause) *cause = diagnose(self, BLAME(UNKNOWN), PB_(CAUSE__CERTAINTY__CERTAINTY_NONE));
  if (cause)
    EXPECT(self, cause->n_suspects && simulation_names(self, cause->suspects[0], needs[1]));
  return 0;
}

/* Any trial may be unjudged, and the answer is then weaker but not wrong. */
static double unjudged_trials(simulation *self) {
  add_project(self, "clang 19");
  const step_site *needs = add_bug_of_two_steps(self);
  self->cause.false_facts[0] = needs[0];
  add_harmless_breaches(self);
  self->unjudged_by_chance = 0.15;
  simulation_run(self);
  for (size_t i = 0; i < self->conclusion->n_causes; i++) {
    const PB(Cause) *cause = self->conclusion->causes[i];
    EXPECT(self, cause->blame != BLAME(PROGRAM));
    EXPECT(self, cause->certainty != SHOWN ||
                     project_identify(&self->project, cause->step).step == needs[0].step);
  }
  return 0;
}

static void a_guess_is_never_called_shown(void) {
  SIMULATE(unseen_fault, SEEDS / 3);
  SIMULATE(unjudged_trials, 2 * SEEDS);
}

static double culprits_with_one_cause(simulation *self) {
  add_project(self, "clang 19");
  self->options.all = true;
  fake_project *project = &self->project;
  size_t file = project->files->len;
  project_add_file(project, PB_(STAGE__STAGE_COMPILE), 600);
  project_set_compiler(project, "clang 19");
  for (uint32_t first = 1; first < 600; first += 100)
    simulation_add_bug(self, project_site_in(project, file, first, first + 99));
  add_breach(self, PROMISE(ALIASING), true);
  simulation_run(self);
  const PB(Conclusion) *found = self->conclusion;
  EXPECT(self, found->n_culprits == 2 && found->n_causes == 2 &&
                   found->causes[1]->blame == BLAME(PROGRAM));
  return 0;
}

static void culprits_with_one_cause_end_the_search(void) {
  SIMULATE(culprits_with_one_cause, SEEDS / 3);
}

static double no_adapter(simulation *self) {
  add_project(self, "clang 23");
  for (size_t i = 0; i < self->project.files->len; i++)
    project_take_adapter_away(&self->project, i);
  step_site bug = simulation_add_bug(self, project_site_by_file(&self->project));
  bool is_aliasing = project_chance(&self->project, 0.5);
  self->cause.cure = is_aliasing ? SWITCH(NO_STRICT_ALIASING) : SWITCH(WRAPPING);
  const PB(Cause) *cause = diagnose(self, is_aliasing ? BLAME(PROGRAM) : BLAME(COMPILER), LIKELY);
  if (cause && EXPECT(self, simulation_found(self, bug)))
    EXPECT(self, is_aliasing
                     ? cause->promise == PROMISE(ALIASING) && cause->cure == self->cause.cure
                     : simulation_names(self, cause->step, bug));
  return 0;
}

static void without_an_adapter_a_cure_blames_only_what_the_sanitizers_miss(void) {
  SIMULATE(no_adapter, SEEDS);
}

UNIT_MAIN(UNIT_CASE(without_an_adapter_a_cure_blames_only_what_the_sanitizers_miss),
          UNIT_CASE(the_program_is_blamed_at_just_the_lines_that_matter),
          UNIT_CASE(one_licence_and_its_line_are_named),
          UNIT_CASE(a_guilty_culprit_takes_few_tests_despite_harmless_faults),
          UNIT_CASE(the_false_fact_that_is_needed_is_found_behind_the_culprit),
          UNIT_CASE(sound_code_leads_to_a_required_pass), UNIT_CASE(a_guess_is_never_called_shown),
          UNIT_CASE(culprits_with_one_cause_end_the_search))

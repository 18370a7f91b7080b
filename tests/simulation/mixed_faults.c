/* Several faults of any kind at once, under any options. No one answer is the right one here, but
 * the search must end, and never blame a step that no fault needs. */
#include "tests/simulation/simulation.h"
#include "tests/unit/unit.h"

static step_site maybe_site(fake_project *project, double probability) {
  return project_chance(project, probability) ? project_site_by_file(project) : (step_site){0};
}

static void add_faults(simulation *self) {
  fake_project *project = &self->project;
  for (uint32_t i = project_draw(project, 1, 5); i > 0; i--) {
    injected_fault next = {.effect = i == 1 ? EFFECT_BUG
                                            : project_draw(project, EFFECT_BUG, EFFECT_LINK_ERROR)};
    if (i == 1 && self->options.build_is_test)
      next.effect = EFFECT_LINK_ERROR;
    next.needs[0] = maybe_site(project, i == 1 ? 0.95 : 0.6);
    next.needs[1] = maybe_site(project, 0.3);
    next.unless = maybe_site(project, i == 1 ? 0 : 0.8);
    next.status = project_draw(project, 0, 1);
    next.output = project_draw(project, 0, 2);
    project_add_fault(project, next);
  }
}

static void add_mixed_faults(simulation *self) {
  fake_project *project = &self->project;
  simulation_add_small_project(self);
  self->options.all = project_chance(project, 0.4);
  self->options.minimize = project_chance(project, 0.4);
  self->options.build_is_test = project_chance(project, 0.1);
  add_faults(self);
  for (size_t i = project_chance(project, 0.3) ? project->files->len : 0; i-- > 0;)
    if (project_chance(project, 0.5))
      project_take_adapter_away(project, i);
  self->unjudged_by_chance = project_chance(project, 0.3) ? 0.1 : 0;
  self->unjudged_programs = project_chance(project, 0.2) ? 0.1 : 0;
  self->lost = self->limits = project_chance(project, 0.3) ? 0.1 : 0;
}

static bool is_needed(const fake_project *project, const PB(Culprit) *culprit) {
  step_site named = project_identify(project, culprit);
  for (size_t i = 0; i < project->n_faults; i++)
    for (size_t j = 0; j < MAX_NEEDS; j++) {
      step_site needed = project->faults[i].needs[j];
      if (needed.step && needed.step == named.step && needed.file == named.file)
        return true;
    }
  return false;
}

static bool is_excused(const simulation *self, const PB(Culprit) *member) {
  const PB(StepId) *id = member->step->id;
  g_autofree char *words =
      g_strdup_printf("keeps %.*s on %.*s in %.*s only because", BYTES_ARG(id->pass),
                      BYTES_ARG(id->symbol), BYTES_ARG(member->pipeline->key));
  return simulation_says(self, words);
}

/* Returns whether a culprit was found. */
static double truthful_test(simulation *self) {
  add_mixed_faults(self);
  simulation_run(self);
  for (size_t i = 0; i < self->conclusion->n_culprits; i++) {
    const PB(Culprit) *culprit = self->conclusion->culprits[i];
    EXPECT(self, is_needed(&self->project, culprit));
    for (size_t j = 0; j < culprit->n_chain; j++)
      EXPECT(self,
             is_needed(&self->project, culprit->chain[j]) || is_excused(self, culprit->chain[j]));
  }
  return simulation_ended(self, FOUND);
}

static void only_a_step_that_some_fault_needs_is_blamed(void) {
  CU_ASSERT(SIMULATE(truthful_test, 300).mean_figure > 0.5);
}

/* As from a person who judges carelessly. */
static double lying_test(simulation *self) {
  add_mixed_faults(self);
  self->missed = self->spurious = 0.15;
  self->options.flaky = project_chance(&self->project, 0.02);
  simulation_run(self);
  EXPECT(self, self->conclusion->n_culprits || self->conclusion->message.len);
  return 0;
}

static void false_verdicts_still_end_in_a_conclusion(void) { SIMULATE(lying_test, 300); }

UNIT_MAIN(UNIT_CASE(only_a_step_that_some_fault_needs_is_blamed),
          UNIT_CASE(false_verdicts_still_end_in_a_conclusion))

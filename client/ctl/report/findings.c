#include "client/ctl/report/findings.h"

#include "client/ctl/report/link_reproducer.h"
#include "client/ctl/report/reduced_report.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/cure.h"
#include "client/ctl/tree/census_sources.h"

/* Returns the reduced program, if there is one that stands alone. */
static const reduction *reduced_program(const bundle_findings *self) {
  return self->reduced && self->reduced->failure != REDUCTION_NEEDS_PROJECT ? self->reduced : NULL;
}

static bool is_in_link(const PB(Culprit) *step) {
  return step->pipeline->stage == PB_(STAGE__STAGE_LINK);
}

/* Finds the compile of the blamed file. */
static void find_compile(bundle_findings *self) {
  bundle_draft *draft = self->draft;
  if (!standalone_init(&self->compile, draft, answer_compile(&self->answer)))
    draft_note(draft, is_in_link(self->answer.step)
                          ? "There is no search for a workaround: the step runs in a link, and "
                            "cannot be traced to one compile of this build."
                          : "There is no source, script or search for a workaround: they need one "
                            "file that clang or GCC compiled, and this pipeline is another tool's, "
                            "or reads standard input.");
  else if (!standalone_refresh_inputs(&self->compile))
    draft_note(draft,
               "There is no source, script or search for a workaround: what the compile of %s read "
               "is gone, or is not as it was in the search.",
               draft_code(draft, self->compile.source));
  else
    self->has_compile = true;
}

/* Returns the culprit if it is in the same pipeline as the answer's step, or else that step. */
static const PB(Culprit) *prefer_culprit(const session_answer *answer) {
  const PB(Culprit) *culprit = answer->culprit;
  bool is_near = culprit && !culprit->difference &&
                 bytes_equal(culprit->pipeline->key, answer->step->pipeline->key);
  return is_near ? culprit : answer->step;
}

/* An analysis changes no code itself, and a step that translates to another language changes all of
 * it. */
static bool diff_tells_little(const step_dump *step) {
  return !step->diff || !*step->diff ||
         !g_str_equal(step_dump_language(step, step->before),
                      step_dump_language(step, step->after));
}

static void dump_step(bundle_findings *self, const standalone_compile *own) {
  const PB(Culprit) *culprit = self->dumped =
      self->answer.step->step->number ? self->answer.step : prefer_culprit(&self->answer);
  step_dump_init(&self->step, self->draft, culprit->pipeline, culprit->step->number,
                 culprit->step->id, own);
  if (self->answer.culprit)
    self->step.about = self->answer.culprit->step->id->symbol;
  if (culprit->step->required || !culprit->step->number) {
    draft_note(self->draft, "There is no dump: %s.",
               culprit->step->required ? "a required pass has no number to stop at"
                                       : "the step runs only while another culprit is skipped");
    return;
  }
  g_autoptr(GError) error = NULL;
  bool is_dumped = step_dump_take(&self->step, culprit->transformation, &error);
  if (!is_dumped)
    draft_note_error(self->draft, "There is no dump", error);
  g_clear_error(&error);
  bool wants_assembly = own && culprit_is_wrong_code(culprit) && diff_tells_little(&self->step);
  if (wants_assembly && !step_dump_assemble(&self->step, false, &error))
    draft_note_error(self->draft, "There is no diff of the assembly", error);
  if (is_dumped)
    pass_replay_find(&self->replayed, &self->step, culprit);
}

static void dump_exposure(bundle_findings *self) {
  const PB(Culprit) *culprit = prefer_culprit(&self->answer);
  bool only_informs = self->step.diff && !*self->step.diff;
  if (!only_informs || culprit == self->dumped || !culprit->step->number)
    return;
  step_dump_init(&self->exposure, self->draft, culprit->pipeline, culprit->step->number,
                 culprit->step->id, self->step.compile);
  self->exposure.prefix = "culprit-";
  g_autoptr(GError) error = NULL;
  if (!step_dump_take(&self->exposure, NULL, &error))
    draft_note_error(self->draft, "There is no dump of the culprit", error);
}

/* `runner` is for the blamed file, if that is known. */
static void write_link_script(bundle_findings *self, experiment_runner *runner, const char *cure) {
  const session_answer *answer = &self->answer;
  const standalone_compile *blamed = runner ? &self->compile : NULL;
  g_autoptr(GError) error = NULL;
  g_auto(experiment_runner) own = {0};
  link_request request = {&self->link, prefer_culprit(answer), runner ?: &own, blamed, cure};
  if (standalone_link_init(&self->link, self->draft, answer->step->pipeline, blamed, &error)) {
    if (!runner)
      experiment_runner_init(&own, standalone_link_compile(&self->link, 0), answer,
                             aside_scope_for_limits(answer->culprit));
    if (link_reproducer_write(&self->scripts, &request, &error))
      return;
  }
  standalone_link_withdraw(&self->link);
  draft_note_error(self->draft, "There is no script with the two links", error);
}

static void write_scripts(bundle_findings *self, experiment_runner *runner, const char *cure) {
  /* The culprit is where the test tells two limits apart, even if an earlier step is at fault. */
  const PB(Culprit) *shown = prefer_culprit(&self->answer);
  bool is_wrong_code = culprit_is_wrong_code(shown);
  if (is_in_link(shown) && !reduced_program(self))
    write_link_script(self, runner, cure);
  if (is_in_link(shown) || !self->compile.preprocessed || (is_wrong_code && reduced_program(self)))
    return;
  reproducer_write(&self->scripts, runner, shown, cure);
  if (self->scripts.written && !is_wrong_code)
    reproducer_write_interesting(&self->scripts, &self->compile, shown, &self->step,
                                 &self->replayed);
}

static void run_experiments(bundle_findings *self) {
  const session_answer *answer = &self->answer;
  g_auto(tested_cure) known = cure_find(answer);
  g_auto(experiment_runner) runner;
  /* A workaround is for the user's own build. Only the script may need other files held. */
  aside_scope for_script = aside_scope_for_limits(answer->culprit);
  experiment_runner_init(&runner, &self->compile, answer,
                         known.flags ? for_script : ASIDE_WHOLE_BUILD);
  if (!known.flags || !reduced_program(self))
    experiment_check_control(&runner, answer->step);
  if (runner.usable && !known.flags)
    workaround_find(&self->cure, &runner, answer);
  if (!self->cure.flags && !self->cure.later_skipped)
    experiment_narrow(&runner, for_script);
  write_scripts(self, &runner, known.flags ?: self->cure.flags);
  if (!reduced_program(self))
    tracker_facts_try_flags(&self->tracker, &runner);
}

static bool check_tree(bundle_findings *self) {
  g_autoptr(GError) error = NULL;
  if (!self->answer.tree)
    draft_note(self->draft, "There is nothing but this report: code, scripts and trials need "
                            "the work tree that ran the search. Make the bundle there.");
  else if (!census_sources_check(self->answer.tree, &error))
    draft_note_error(self->draft, "There is nothing but this report", error);
  return self->answer.tree && !error;
}

/* The compiler's code and scripts are of no use where it is cleared. The culprit's compile still
 * tells the program's authors which compiler and flags it takes. */
static void gather_for_program(bundle_findings *self) {
  self->has_compile = standalone_init(&self->compile, self->draft, answer_compile(&self->answer)) &&
                      standalone_refresh_inputs(&self->compile);
  if (self->has_compile)
    standalone_preprocess(&self->compile);
}

static void gather_for_difference(bundle_findings *self) {
  if (!culprit_is_links(self->answer.culprit))
    gather_for_program(self);
}

/* The cause may be a step after all, or the program. The two compiles differ just the same. */
static void compare_with_baseline(bundle_findings *self) {
  const PB(Culprit) *culprit = self->answer.culprit;
  if (!culprit || !culprit->difference || culprit_is_links(culprit))
    return;
  const build_job *compile =
      jobs_find(self->answer.tree->jobs, pipeline_job_key(culprit->pipeline));
  self->compared = difference_files_write(self->draft, compile, culprit_group(culprit));
}

static void gather_for_compiler(bundle_findings *self) {
  bool in_link = is_in_link(self->answer.step);
  find_compile(self);
  if (self->has_compile)
    standalone_preprocess(&self->compile);
  dump_step(self, self->has_compile && !in_link ? &self->compile : NULL);
  dump_exposure(self);
  if (self->has_compile)
    run_experiments(self);
  else if (in_link && !reduced_program(self))
    write_link_script(self, NULL, NULL);
}

static void gather_for_step(bundle_findings *self) {
  if (answer_is_difference(&self->answer))
    gather_for_difference(self);
  else if (answer_clears_compiler(&self->answer))
    gather_for_program(self);
  else
    gather_for_compiler(self);
  compare_with_baseline(self);
}

/* It comes last, since its reproduce.sh replaces any other. */
static void add_reduction(bundle_findings *self) {
  reduction_write(self->reduced, self->draft, &self->answer);
  if (!reduced_program(self))
    return;
  self->scripts.written = false;
  self->tries = reduced_report_try_compilers(self->reduced, self->draft);
}

const standalone_compile *findings_any_compile(const bundle_findings *self) {
  if (self->has_compile)
    return &self->compile;
  return self->scripts.commands ? standalone_link_compile(&self->link, 0) : NULL;
}

void findings_gather(bundle_findings *self) {
  const session_answer *answer = &self->answer;
  g_autoptr(source_finder) sources = source_finder_new(answer->tree);
  if (answer->cause)
    self->story = cause_story_tell(answer, sources, STORY_FULL);
  self->reduced = reduction_load(answer);
  if (check_tree(self) && answer->step)
    gather_for_step(self);
  if (self->reduced)
    add_reduction(self);
  if (findings_any_compile(self) && !answer_clears_compiler(answer))
    tracker_facts_gather(&self->tracker, findings_any_compile(self), answer, reduced_program(self));
}

void findings_clear(bundle_findings *self) {
  cause_story_clear(&self->story);
  standalone_link_clear(&self->link);
  reduction_free(self->reduced);
  g_clear_pointer(&self->tries, g_array_unref);
}

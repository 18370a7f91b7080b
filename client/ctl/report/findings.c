#include "client/ctl/report/findings.h"

#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/cure.h"
#include "client/ctl/tree/census_sources.h"

/* Finds the compile of the blamed file. Returns whether the step runs in that compile, and not in a
 * link. */
static bool find_compile(bundle_findings *self) {
  bundle_draft *draft = self->draft;
  const build_job *blamed = answer_compile(&self->answer);
  self->has_compile = standalone_init(&self->compile, draft, blamed);
  if (!self->has_compile) {
    draft_note(draft, "There is no source, script or search for a workaround: they need one file "
                      "that clang or GCC compiled, and this pipeline is another tool's, reads "
                      "standard input, or is a link in which the step cannot be traced to one "
                      "compile of this build.");
    return false;
  }
  if (!standalone_refresh_inputs(&self->compile)) {
    self->has_compile = false;
    draft_note(draft,
               "There is no source, script or search for a workaround: what the compile of %s read "
               "is gone, or is not as it was in the search.",
               draft_code(draft, self->compile.source));
    return false;
  }
  if (bytes_equal(bytes_of(blamed->key), pipeline_job_key(self->answer.step->pipeline)))
    return true;
  draft_note(draft, "There is no %s: the step runs in the link, which needs all of its objects.",
             draft_code(draft, "reproduce.sh"));
  return false;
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

static void run_experiments(bundle_findings *self, bool in_own_compile) {
  const session_answer *answer = &self->answer;
  g_auto(tested_cure) known = cure_find(answer);
  if (known.flags && !in_own_compile)
    return;
  g_auto(experiment_runner) runner;
  /* A workaround is for the user's own build. Only the script may need other files held. */
  aside_scope for_script = aside_scope_for_limits(answer->culprit);
  experiment_runner_init(&runner, &self->compile, answer,
                         known.flags ? for_script : ASIDE_WHOLE_BUILD);
  experiment_check_control(&runner, answer->step);
  if (runner.usable && !known.flags)
    workaround_find(&self->cure, &runner, answer);
  if (!self->cure.flags)
    experiment_narrow(&runner, for_script);
  /* The culprit is where the test tells two limits apart, even if an earlier step is at fault. */
  const PB(Culprit) *shown = prefer_culprit(answer);
  if (in_own_compile && self->compile.preprocessed)
    reproducer_write(&self->scripts, &runner, shown, known.flags ?: self->cure.flags);
  if (self->scripts.written && !culprit_is_wrong_code(shown))
    reproducer_write_interesting(&self->scripts, &self->compile, shown, &self->step,
                                 &self->replayed);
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
  bool in_own_compile = find_compile(self);
  if (self->has_compile)
    standalone_preprocess(&self->compile);
  dump_step(self, in_own_compile ? &self->compile : NULL);
  dump_exposure(self);
  if (self->has_compile)
    run_experiments(self, in_own_compile);
}

void findings_gather(bundle_findings *self) {
  g_autoptr(source_finder) sources = source_finder_new(self->answer.tree);
  if (self->answer.cause)
    self->story = cause_story_tell(&self->answer, sources, STORY_FULL);
  if (!check_tree(self) || !self->answer.step)
    return;
  if (answer_is_difference(&self->answer))
    gather_for_difference(self);
  else if (answer_clears_compiler(&self->answer))
    gather_for_program(self);
  else
    gather_for_compiler(self);
  compare_with_baseline(self);
}

void findings_clear(bundle_findings *self) { cause_story_clear(&self->story); }

/* docs/internals/diagnosis.md gives the rules in full. Each module uses only those below it:
 *
 *   baseline     explains a file that fails with no step, and checks a cause in the whole build
 *   cures        infers a cause from stock flags, where there is no adapter
 *   optimizer    finds the step after which the code is no longer sound
 *   back_end     goes on from code that is sound
 *   omission     leaves steps out, to see whether the failure needs them
 *   soundness    has the test judge the code after a step, and bisects on that
 *   reliance     finds what else the program needs that an optimizer may change
 *   licence      finds the floating-point licence that the failure needs
 *   program      finds undefined behaviour that the failure needs
 *   withdrawal   bisects the promises that checks reported
 *   inquiry      holds what is known about one cause
 *   experiment   looks up and requests trials
 *   sightings    lists of what checks saw
 *   terms        tables of switches and promises */
#include "daemon/diagnosis/diagnosis.h"

#include "daemon/diagnosis/back_end.h"
#include "daemon/diagnosis/baseline.h"
#include "daemon/diagnosis/cures.h"
#include "daemon/diagnosis/licence.h"
#include "daemon/diagnosis/optimizer.h"
#include "daemon/diagnosis/program.h"
#include "daemon/diagnosis/reliance.h"
#include "daemon/search/drift.h"
#include "daemon/search/search.h"
#include "lib/support/message.h"

/* An estimate for the progress line. */
enum { USUAL_EXPERIMENTS = 6 };

static stage_end examine_program_and_flags(inquiry *self) {
  stage_end end = program_examine(self);
  if (end == STAGE_OPEN)
    end = licence_examine(self);
  if (end == STAGE_OPEN)
    end = reliance_examine(self);
  if (end == STAGE_OPEN && self->unchecked && self->unchecked->stage == PB_(STAGE__STAGE_COMPILE))
    end = cures_examine_program(self);
  return end;
}

/* Returns a pipeline with no adapter whose code may be that of `pipeline`, which is NULL for the
 * whole build. A compile comes before a link. */
static const PB(Pipeline) *find_unchecked(const inquiry *self, const PB(Pipeline) *pipeline) {
  const census *known = self->search->census;
  bool has_others = !pipeline || pipeline->stage == PB_(STAGE__STAGE_LINK);
  for (size_t i = 0; has_others && i < census_size(known); i++) {
    const PB(Pipeline) *other = census_at(known, i);
    if (other->stage == PB_(STAGE__STAGE_COMPILE) && pipeline_way(other) != WAY(ADAPTER) &&
        !adjustments_hold(self->adjustments, known, i))
      return other;
  }
  return pipeline && pipeline_way(pipeline) != WAY(ADAPTER) ? pipeline : NULL;
}

static compiler_set compilers_of_build(const census *known) {
  compiler_set compilers = 0;
  for (size_t i = 0; i < census_size(known); i++)
    compilers |= terms_compiler_of(census_at(known, i));
  return compilers;
}

/* `culprit` is the inquiry's own, unless it is no step. */
static stage_end examine_wrong_code(inquiry *self, const PB(Culprit) *culprit) {
  if (self->search->options->build_is_test) {
    inquiry_add_caveat(self, "Checks need a test that runs the program.");
    return STAGE_OPEN;
  }
  if (!self->compilers) {
    inquiry_add_caveat(self, "Only code from a C, C++ or Fortran compiler can be checked.");
    return STAGE_OPEN;
  }
  if (!culprit->pipeline->key.len)
    return baseline_examine_links(self);
  stage_end end = examine_program_and_flags(self);
  if (end == STAGE_OPEN && culprit->difference)
    return baseline_examine_difference(self, culprit);
  if (end == STAGE_OPEN)
    end = self->unchecked ? cures_examine_compiler(self) : optimizer_examine(self);
  if (end == STAGE_OPEN)
    end = program_blame_corruption(self);
  return end;
}

/* Returns NULL if a trial is pending. */
static const PB(Cause) *find_cause(const experiment_log *log, size_t index) {
  search_state *search = log->search;
  inquiry self = inquiry_begin(log);
  const PB(Culprit) *culprit = state_conclusion(search)->culprits[index];
  self.culprit = culprit->difference ? NULL : culprit;
  if (culprit->kind != PB_(CULPRIT__KIND__KIND_WRONG_CODE) && culprit->difference) {
    inquiry_add_caveat(&self, "The compile fails outside the optimizer. Its log says how.");
    return self.cause;
  }
  if (culprit->kind != PB_(CULPRIT__KIND__KIND_WRONG_CODE)) {
    bool hangs = culprit->kind == PB_(CULPRIT__KIND__KIND_HANG);
    inquiry_add_caveat(&self, "An earlier step may have given it invalid code.");
    inquiry_blame_step(&self, culprit, hangs ? CAUSE_KIND(HANG) : CAUSE_KIND(CRASH), LIKELY);
    return self.cause;
  }
  const culprit_origin *origin = &g_array_index(search->origins, culprit_origin, index);
  self.pipeline = cut_pipeline(origin->below);
  self.limit = cut_limit(origin->below) + 1;
  self.adjustments = origin->adjustments;
  self.compilers = culprit->pipeline->key.len ? terms_compiler_of(culprit->pipeline)
                                              : compilers_of_build(search->census);
  self.unchecked = find_unchecked(&self, culprit->pipeline);
  bool timeouts_failed = search->timeouts_fail;
  search->timeouts_fail = origin->timeouts_fail;
  stage_end end = examine_wrong_code(&self, culprit);
  if (end != STAGE_PENDING && self.adjustments.mix && !baseline_check_cause(&self))
    end = STAGE_PENDING;
  search->timeouts_fail = timeouts_failed;
  if (end == STAGE_PENDING)
    return NULL;
  PB(Cause__Blame) blame = self.cause->blame;
  if (blame == BLAME(COMPILER) || blame == BLAME(UNKNOWN))
    inquiry_set_harmless(&self, NO_SIGHTINGS);
  if (blame == BLAME(UNKNOWN) && self.culprit)
    inquiry_add_suspect(&self, culprit);
  if (blame == BLAME(UNKNOWN) || (blame == BLAME(COMPILER) && self.cause->certainty != SHOWN))
    for (size_t i = culprit->n_chain; i-- > 0;)
      inquiry_add_suspect(&self, culprit->chain[i]);
  return self.cause;
}

/* Whether the test fails in a way that no plan cured, and that the search trusts. */
static bool fails_under_every_plan(search_state *search) {
  PB(Conclusion__Status) status = state_conclusion(search)->status;
  if (search->options->build_is_test || options_have_baseline(search->options) ||
      !search->failure_reproduced)
    return false;
  return status == PB_(CONCLUSION__STATUS__STATUS_NOT_OPTIMIZER) ||
         (status == PB_(CONCLUSION__STATUS__STATUS_INCONCLUSIVE) && !search->test_unreliable);
}

/* Adds a cause to the conclusion if one is found. */
static void find_cause_without_culprit(const experiment_log *log) {
  search_state *search = log->search;
  inquiry self = inquiry_begin(log);
  self.compilers = compilers_of_build(search->census);
  if (!self.compilers || !fails_under_every_plan(search))
    return;
  self.unchecked = find_unchecked(&self, NULL);
  experiment_outcome plain = inquiry_try_switch(&self, SWITCH(UNOPTIMIZED), ALL_PIPELINES);
  if (plain.verdict == PENDING)
    return;
  inquiry_add_evidence(&self, plain, false);
  stage_end end = examine_program_and_flags(&self);
  if (end == STAGE_OPEN)
    end = program_blame_corruption(&self);
  bool clears_steps =
      state_conclusion(search)->status == PB_(CONCLUSION__STATUS__STATUS_NOT_OPTIMIZER);
  if (end == STAGE_OPEN && plain.verdict == GOOD && clears_steps)
    end = back_end_try_switches(&self);
  if (end == STAGE_OPEN && plain.verdict == GOOD) {
    inquiry_set_cure(&self, plain, ALL_PIPELINES);
    end = STAGE_ANSWERED;
  }
  if (self.cause->blame == BLAME(COMPILER) || self.cause->blame == BLAME(UNKNOWN))
    inquiry_set_harmless(&self, NO_SIGHTINGS);
  if (end == STAGE_ANSWERED)
    MESSAGE_APPEND(state_conclusion(search), causes, message_copy(self.cause));
  else if (end == STAGE_OPEN && plain.verdict == BAD)
    state_say(search,
              "It fails with no optimization too (trial %u), and checks of the program "
              "found no cause.",
              plain.trial->number);
}

static bool same_cause(const PB(Cause) *a, const PB(Cause) *b) {
  if (a->blame != b->blame || a->blame == BLAME(UNKNOWN) || a->promise != b->promise)
    return false;
  if (a->blame == BLAME(COMPILER))
    return inquiry_same_step(a->step, b->step);
  if (!a->n_places || !b->n_places)
    return a->cure && a->cure == b->cure;
  return a->places[0]->line == b->places[0]->line &&
         bytes_equal(a->places[0]->file, b->places[0]->file);
}

/* A search_end_test. */
static PB(Verdict) shares_a_cause(search_state *search, void *log) {
  size_t last = state_conclusion(search)->n_culprits - 1;
  const PB(Cause) *latest = NULL;
  for (size_t i = 0; i < last; i++) {
    const PB(Cause) *earlier = find_cause(log, i);
    if (!earlier || !(latest = latest ?: find_cause(log, last)))
      return PENDING;
    if (same_cause(earlier, latest)) {
      state_say(search,
                "Culprits %zu and %zu have one cause, so the search ends there. Mend that, "
                "and search again if the test still fails.",
                i + 1, last + 1);
      return GOOD;
    }
  }
  return BAD;
}

/* A function that drifts does so again wherever it is inlined. Of the culprits that have one
 * place, this keeps the first, which once they are ranked has the largest drift. */
static void merge_places(PB(Conclusion) *conclusion) {
  size_t kept = 0;
  for (size_t i = 0; i < conclusion->n_causes; i++) {
    bool is_repeat = false;
    for (size_t j = 0; j < kept; j++)
      is_repeat |= conclusion->causes[i]->n_places && conclusion->causes[j]->n_places &&
                   same_cause(conclusion->causes[i], conclusion->causes[j]);
    if (is_repeat) {
      message_free(conclusion->culprits[i]);
      message_free(conclusion->causes[i]);
    } else {
      conclusion->culprits[kept] = conclusion->culprits[i];
      conclusion->causes[kept++] = conclusion->causes[i];
    }
  }
  conclusion->n_culprits = conclusion->n_causes = kept;
}

static void find_causes(const experiment_log *log) {
  PB(Conclusion) *conclusion = state_conclusion(log->search);
  if (!conclusion->n_culprits)
    find_cause_without_culprit(log);
  for (size_t i = 0; i < conclusion->n_culprits; i++) {
    const PB(Cause) *cause = find_cause(log, i);
    if (!cause)
      return;
    MESSAGE_APPEND(conclusion, causes, message_copy(cause));
  }
  drift_rank(log->search);
  if (log->search->options->compare.len && conclusion->n_culprits)
    merge_places(conclusion);
}

static bool awaits_experiment(const search_state *search) {
  const PB(Trial) *next = search->response->trial;
  return search->waiting || (next && next->kind == DIAGNOSIS);
}

static void report_progress(const experiment_log *log) {
  PB(Progress) *progress = log->search->response->progress;
  progress->candidates = 0;
  progress->trials_left = USUAL_EXPERIMENTS - MIN(log->finished->len, USUAL_EXPERIMENTS - 1);
}

PB(StartTrialResponse) *diagnosis_next(const search_input *input) {
  g_autoptr(GPtrArray) experiments = g_ptr_array_new();
  g_autoptr(GPtrArray) open_experiments = g_ptr_array_new();
  g_autofree finished_trial *finished = g_new(finished_trial, input->n_finished);
  g_autofree const PB(Trial) **open = g_new(const PB(Trial) *, input->n_open + 1);
  search_input searched = {input->options, input->known, finished, 0, open, 0, input->drivers};
  for (size_t i = 0; i < input->n_finished; i++)
    if (input->finished[i].trial->kind == DIAGNOSIS)
      g_ptr_array_add(experiments, (void *)&input->finished[i]);
    else
      finished[searched.n_finished++] = input->finished[i];
  for (size_t i = 0; i < input->n_open; i++)
    if (input->open[i]->kind == DIAGNOSIS)
      g_ptr_array_add(open_experiments, (void *)input->open[i]);
    else
      open[searched.n_open++] = input->open[i];
  if (!input->options->diagnosis)
    return search_next(&searched);

  search_state search;
  state_init(&search, &searched);
  experiment_log log = {&search, experiments, open_experiments};
  search_run(&search, input->options->compare.len ? NULL : shares_a_cause, &log);
  bool search_is_over = !state_is_pending(&search);
  AUTO_MESSAGE PB(Conclusion) *found = message_copy(search.response->conclusion);
  if (search_is_over)
    find_causes(&log);
  if (search_is_over ? state_is_pending(&search) : awaits_experiment(&search)) {
    report_progress(&log);
    search.response->progress->found = g_steal_pointer(&found);
  }
  return state_finish(&search);
}

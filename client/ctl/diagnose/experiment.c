#include "client/ctl/diagnose/experiment.h"

#include <math.h>

#include "client/ctl/base/cli.h"
#include "client/ctl/result/culprit_text.h"

enum { MAX_RUNS = 100 };
/* How often a flaky test may be mistaken for cured. */
static const double TOLERATED_LUCK = 0.01;

static unsigned runs_needed(double failure_rate) {
  if (!(failure_rate > 0 && failure_rate < 1))
    return 1;
  return (unsigned)MIN(ceil(log(TOLERATED_LUCK) / log1p(-failure_rate)), MAX_RUNS);
}

void experiment_runner_init(experiment_runner *self, const standalone_compile *compile,
                            const session_answer *answer, aside_scope scope) {
  *self = (experiment_runner){.compile = compile,
                              .answer = answer,
                              .scope = scope,
                              .runs = runs_needed(answer->conclusion->failure_rate),
                              .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              .usable = compile->draft->work->build != NULL};
}

void experiment_check_control(experiment_runner *self, const PB(Culprit) *culprit) {
  bundle_draft *draft = self->compile->draft;
  if (!self->usable) {
    draft_note(draft,
               "No trial was run for a workaround or a script: this tree has not kept a build "
               "and a test. Give them with --build and --test.");
  } else if (culprit_is_wrong_code(culprit) && experiment_run_flags(self, "") != EXPERIMENT_FAILS) {
    self->usable = false;
    draft_note(draft,
               "No more trials were run for a workaround or a script: with %s compiled aside "
               "and otherwise as usual, the failure did not show, so a cure would prove nothing.",
               draft_code(draft, self->compile->source));
  }
}

static gboolean has_failed(G_GNUC_UNUSED void *object, void *result, G_GNUC_UNUSED void *data) {
  return GPOINTER_TO_UINT(result) != EXPERIMENT_PASSES;
}

void experiment_narrow(experiment_runner *self, aside_scope scope) {
  if (scope != self->scope)
    g_hash_table_foreach_remove(self->known, has_failed, NULL);
  self->scope = scope;
}

void experiment_runner_clear(experiment_runner *self) {
  g_clear_pointer(&self->known, g_hash_table_unref);
}

static experiment_result run_trial(const experiment_runner *self, const build_job *job,
                                   const char *path) {
  bundle_draft *draft = self->compile->draft;
  Tree__StandIn stand_in = TREE__STAND_IN__INIT;
  stand_in.job = bytes_of(job->key);
  stand_in.path = bytes_of(path);
  g_autoptr(GError) error = NULL;
  PB(Verdict) verdict = PB_(VERDICT__VERDICT_NONE);
  AUTO_MESSAGE PB(Plan) *plan =
      aside_plan_new(&draft->work->current, self->answer, self->scope, &error);
  if (plan && driver_begin_aside(draft->work, plan, &error)) {
    draft->trials++;
    draft->work->current.stand_in = &stand_in;
    verdict = driver_try(draft->work, self->runs, &error);
  }
  driver_end_aside(draft->work);
  if (error)
    draft_note_error(draft, "A trial gave no verdict", error);
  if (verdict == PB_(VERDICT__VERDICT_GOOD))
    return EXPERIMENT_PASSES;
  return verdict == PB_(VERDICT__VERDICT_BAD) ? EXPERIMENT_FAILS : EXPERIMENT_UNJUDGED;
}

void experiment_learn(experiment_runner *self, const char *path, experiment_result result) {
  digest sum;
  if (file_digest(path, &sum))
    g_hash_table_insert(self->known, g_strdup(digest_to_hex(sum).text), GUINT_TO_POINTER(result));
}

experiment_result experiment_recall(const experiment_runner *self, const char *path) {
  digest sum;
  return file_digest(path, &sum)
             ? GPOINTER_TO_UINT(g_hash_table_lookup(self->known, digest_to_hex(sum).text))
             : EXPERIMENT_UNTRIED;
}

static const char *build_with_flags(const standalone_compile *compile,
                                    const experiment_spec *spec) {
  const char *object = draft_scratch(compile->draft, ".o");
  const char *extra = draft_printf(compile->draft, "%s %s", spec->flags, compile->action);
  program_run result;
  return standalone_compile_source(compile, extra, object, &result) ? object : NULL;
}

experiment_result experiment_run(experiment_runner *self, const experiment_spec *spec) {
  if (!self->usable || !process_check(NULL))
    return EXPERIMENT_UNTRIED;
  if (spec->description)
    cli_remark("bundle: trying %s %s", spec->link ? spec->link->key : self->compile->source,
               spec->description);
  experiment_build_fn *build = spec->build ?: build_with_flags;
  const char *object = build(self->compile, spec);
  if (!object)
    return EXPERIMENT_NO_COMPILE;
  /* Some flags make the compiler succeed without writing anything. */
  if (!g_file_test(object, G_FILE_TEST_IS_REGULAR))
    return EXPERIMENT_UNTRIED;
  experiment_result result = experiment_recall(self, object);
  if (result == EXPERIMENT_UNTRIED && spec->predict)
    result = spec->predict(object, spec);
  if (result == EXPERIMENT_UNTRIED) {
    result = run_trial(self, spec->link ?: self->compile->job, object);
    experiment_learn(self, object, result);
  }
  return result;
}

experiment_result experiment_run_flags(experiment_runner *self, const char *flags) {
  g_autofree char *description = *flags ? g_strconcat("with ", flags, NULL) : g_strdup("as it is");
  return experiment_run(self, &(experiment_spec){.description = description, .flags = flags});
}

bool experiment_was_judged(experiment_result result) {
  return result == EXPERIMENT_FAILS || result == EXPERIMENT_PASSES;
}

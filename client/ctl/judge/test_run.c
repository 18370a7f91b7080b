#include "client/ctl/judge/test_run.h"

#include "client/ctl/activity/activity.h"
#include "client/ctl/base/capture.h"
#include "client/ctl/base/cli.h"
#include "client/ctl/check/disk_full.h"
#include "client/ctl/check/test_check.h"
#include "client/ctl/tree/backdate.h"
#include "client/ctl/tree/environment.h"
#include "client/ctl/trial/job_plans.h"
#include "client/ctl/trial/trial_experiment.h"
#include "client/ctl/trial/trial_setup.h"
#include "client/ctl/watch/run_list.h"
#include "client/ctl/watch/test_leftovers.h"
#include "client/ctl/watch/test_use.h"
#include "client/ctl/watch/unplanned.h"
#include "client/ctl/watch/unplanned_scan.h"

struct test_run {
  local_trial *trial;
  process_spec how;
  PB(TestNotes) *notes;
  char *log_path;
  /* Of the latest run. */
  file_watch *files;
  /* In the census, from run_list_read. */
  GHashTable *programs;
  PB(Activity) *activity;
};

test_run *test_run_new(local_trial *trial, process_spec how, PB(TestNotes) *notes) {
  test_run *self = g_new(test_run, 1);
  *self = (test_run){
      .trial = trial, .how = how, .notes = notes, .log_path = local_trial_log_path(trial, "test")};
  return self;
}

void test_run_free(test_run *self) {
  g_clear_pointer(&self->programs, g_hash_table_unref);
  g_clear_pointer(&self->files, file_watch_free);
  message_free(self->activity);
  g_free(self->log_path);
  g_free(self);
}

static bool on_tick(void *context, GError **error) {
  test_run *self = context;
  file_watch_read(self->files);
  return self->how.tick(self->how.context, error);
}

static void on_end(void *context) {
  test_run *self = context;
  file_watch_read(self->files);
  self->how.ended(self->how.context);
}

/* Takes `base`. */
static bool run_in(test_run *self, char **base, process_result *ended, GError **error) {
  g_auto(GStrv) environment =
      trial_experiment_environment(self->trial, environment_add(base, self->trial->variables));
  process_spec how = self->how;
  how.environment = environment;
  how.log_path = self->log_path;
  how.tick = on_tick;
  how.ended = on_end;
  how.context = self;
  return process_run(&how, ended, error);
}

static bool run_without_library(test_run *self, process_result *ended, GError **error) {
  char **environment = environment_for_test(self->trial->tree, self->trial->daemon->address);
  return run_in(self, environment, ended, error);
}

static bool run_with_library(test_run *self, process_result *ended, GError **error) {
  g_auto(GStrv) environment =
      environment_for_wrapped_test(self->trial->tree, self->trial->daemon->address, error);
  if (!environment || !trial_setup_for_test(self->trial, error))
    return false;
  return run_in(self, g_steal_pointer(&environment), ended, error);
}

typedef bool test_runner(test_run *self, process_result *ended, GError **error);

/* Runs the test again, untraced, if tracing may have changed how it ended. */
static bool run_traced(test_run *self, test_runner *run, process_result *ended, GError **error) {
  Tree__State *state = self->trial->tree->state;
  g_autoptr(activity_trace) trace = activity_trace_new(state->census_began_ns);
  self->how.observer = activity_trace_observer(trace);
  bool ran = run(self, ended, error);
  self->how.observer = NULL;
  if (!ran)
    return false;
  message_free(self->activity);
  self->activity = activity_trace_result(trace);
  bool in_doubt = activity_trace_may_have_interfered(trace, ended);
  state->test_can_be_traced = activity_trace_observer(trace) && !in_doubt;
  if (!in_doubt)
    return true;
  if (activity_trace_cut_short(trace))
    cli_remark("One of the test's programs cannot work under ptrace, so the test was stopped and "
               "runs again without. If it left something in its own way, remove that and start "
               "anew with " ENV_TRACE "=0.");
  self->notes->reruns++;
  return run(self, ended, error);
}

PB(Activity) *test_run_take_activity(test_run *self) { return g_steal_pointer(&self->activity); }

/* ---- The census ---- */

/* The library can hide a bug that depends on the layout of memory, so a test that does not show the
 * bug is in doubt, unless it is flaky anyway. The library can also cause a failure, in a test that
 * changes its root or its architecture and so cannot load it. */
static bool library_may_interfere(const test_run *self, const process_result *ended) {
  bool shows_bug = process_failed(ended) && ended->matched;
  if (!shows_bug)
    return !self->trial->session->options->flaky;
  return capture_log_contains(self->log_path, "preload.so' from LD_PRELOAD cannot be preloaded");
}

static bool runs_build_tool(GHashTable *programs) {
  g_autoptr(GRegex) tools =
      g_regex_new("^(.?make|ninja.*|samu|cmake|cargo|b?jam|b2|tup|redo.*)$", G_REGEX_RAW, 0, NULL);
  GHashTableIter at;
  g_hash_table_iter_init(&at, programs);
  for (void *path; g_hash_table_iter_next(&at, &path, NULL);)
    if (g_regex_match(tools, path_name(path), 0, NULL))
      return true;
  return false;
}

/* Decides from the census's test how later ones are run. */
static void choose_how_to_run(test_run *self, bool library_interferes) {
  work_tree *tree = self->trial->tree;
  Tree__State *state = tree->state;
  tree_read_journal(tree);
  g_clear_pointer(&self->programs, g_hash_table_unref);
  self->programs = run_list_read(tree);
  /* A build tool counts even if it built nothing, since it may build more once the test passes. */
  bool may_build = runs_build_tool(self->programs);
  bool repeats_build = false;
  JOBS_EACH (tree->jobs, job) {
    may_build |= job->latest->by_test;
    repeats_build |= job->latest->by_test && job->by_build;
  }
  /* A test that builds needs the library. If that interferes, it is kept only where the test would
   * otherwise overwrite the build's outputs outside the plan. */
  state->test_rebuilds = library_interferes ? repeats_build : may_build;
  state->test_ignores_times = !may_build && !state->copies_times;
}

static bool run_census(test_run *self, process_result *ended, GError **error) {
  work_tree *tree = self->trial->tree;
  if (!run_list_begin(tree, RUN_LIST_EVERYTHING, error) ||
      !run_traced(self, run_with_library, ended, error))
    return false;
  choose_how_to_run(self, false);
  if (!library_may_interfere(self, ended))
    return true;
  /* Tracing too can hide a bug, and a test that builds must not lose the library for that. */
  bool was_traced = tree->state->test_can_be_traced;
  tree->state->test_can_be_traced = false;
  if (was_traced && tree->state->test_rebuilds) {
    self->notes->reruns++;
    if (!run_with_library(self, ended, error))
      return false;
  }
  bool library_interferes = false;
  if (library_may_interfere(self, ended)) {
    self->notes->reruns++;
    if (!run_without_library(self, ended, error))
      return false;
    library_interferes = process_failed(ended);
  }
  choose_how_to_run(self, library_interferes);
  return true;
}

/* ---- Later trials ---- */

static GQuark another_try_domain(void) { return g_quark_from_static_string("bisect-test-again"); }

bool test_run_wants_another_try(const GError *error) {
  return g_error_matches(error, another_try_domain(), 0);
}

static bool run_later(test_run *self, process_result *ended, GError **error) {
  const work_tree *tree = self->trial->tree;
  Tree__State *state = tree->state;
  run_list_end(tree);
  if (state->test_skips_old_programs)
    backdate_touch_products(tree);
  /* Most of a search's time goes by in tests. If the objects look old meanwhile, the user's next
   * build makes them again even if every process of ours is killed at once, or the power fails. */
  g_autoptr(GPtrArray) backdated =
      state->test_ignores_times ? backdate_objects_for_now(tree) : g_ptr_array_new();
  test_runner *run = state->test_rebuilds ? run_with_library : run_without_library;
  bool ran = self->trial->record->wants_activity && state->test_can_be_traced
                 ? run_traced(self, run, ended, error)
                 : run(self, ended, error);
  bool untouched = backdate_undo(backdated);
  if (!ran || untouched)
    return ran;
  state->test_ignores_times = false;
  g_set_error(error, another_try_domain(), 0,
              "the test rebuilt the objects that looked old while it ran");
  return false;
}

/* ---- What the test used ---- */

static bool opened_something_built(const test_run *self) {
  const work_tree *tree = self->trial->tree;
  if (unplanned_any_built_opened(tree, self->files))
    return true;
  /* The watch cannot tell running a file from linking it. A test that the census saw using the
   * build gets the benefit of that doubt. */
  return tree->state->test_uses_build ? test_use_touched_outputs(tree, self->files)
                                      : test_use_tested_outputs(tree, self->files);
}

/* Call it once the table of jobs holds what the test has built. */
static void note_what_was_used(test_run *self) {
  const local_trial *trial = self->trial;
  Tree__State *state = trial->tree->state;
  bool is_census = local_trial_is_census(trial);
  if (is_census)
    state->test_uses_build = unplanned_scan_census_test(trial->tree, self->programs, self->files);
  else
    unplanned_scan_later_test(trial->tree, self->files);
  bool opened = opened_something_built(self);
  state->test_opens_build |= opened;

  bool seen_using = opened || (is_census && state->test_uses_build);
  /* A tool that uses libbisect by itself may do its work in the test, and leave no file. */
  bool may_have_missed = !self->files->complete || job_plans_has_external(trial);
  self->notes->used_nothing_built = !seen_using && !may_have_missed;
  test_leftovers_update(trial->tree, self->files, self->notes);
}

static bool run_and_check(test_run *self, process_result *ended, GError **error) {
  local_trial *trial = self->trial;
  g_clear_pointer(&self->files, file_watch_free);
  self->files = file_watch_new(trial->tree);
  bool ran =
      local_trial_is_census(trial) ? run_census(self, ended, error) : run_later(self, ended, error);
  if (!ran)
    return false;
  if (process_failed(ended) && !disk_full_check(trial, self->log_path, error))
    return false;
  if (!test_check(trial, self->files, error))
    return false;
  note_what_was_used(self);
  return true;
}

bool test_run_execute(test_run *self, process_result *ended, GError **error) {
  work_tree *tree = self->trial->tree;
  if (!run_and_check(self, ended, error))
    return false;
  if (!test_leftovers_decided(tree, self->notes) || tree->state->test_skips_old_programs)
    return true;
  /* A test such as `make check` may rightly skip a program that is older than its result file. So
   * the programs are made to look new from now on, and the test gets a second chance. If it still
   * does not run them, test_run_confirm fails. */
  tree->state->test_skips_old_programs = true;
  self->notes->reruns++;
  return run_and_check(self, ended, error);
}

/* ---- Confirming the verdict ---- */

/* If the library itself made the test fail, no plan would pass, and the search would wrongly clear
 * the optimizer. So after many failures and no pass, the test runs once without the library, on
 * what it has just built. */
static bool check_library_is_harmless(test_run *self, GError **error) {
  enum { FAILURES_BEFORE_DOUBT = 8 };
  Tree__State *state = self->trial->tree->state;
  if (!state->test_rebuilds || state->test_has_passed || self->trial->session->options->flaky)
    return true;
  state->wrapped_failures++;
  if (state->wrapped_failures != FAILURES_BEFORE_DOUBT)
    return true;
  process_result alone;
  self->notes->reruns++;
  if (!run_without_library(self, &alone, error))
    return false;
  if (process_failed(&alone))
    return true;
  /* If the session is resumed, its next failure is doubted again. */
  state->wrapped_failures--;
  return error_set(error,
                   "the test failed with bisectd's library in LD_PRELOAD, and then passed without "
                   "it. If it fails only sometimes, use --flaky. Otherwise have the build command "
                   "make the test's programs, and begin the test command with 'unset LD_PRELOAD;'");
}

bool test_run_confirm(test_run *self, PB(Verdict) verdict, GError **error) {
  if (verdict == PB_(VERDICT__VERDICT_SKIP))
    return true;
  const work_tree *tree = self->trial->tree;
  bool passed = verdict == PB_(VERDICT__VERDICT_GOOD);
  if (!test_leftovers_check(tree, self->notes, passed, error)) {
    capture_quote(self->log_path, error);
    return false;
  }
  if (passed)
    return true;
  if (self->notes->used_nothing_built && tree->state->test_uses_build)
    unplanned_note(tree, self->notes, "the test",
                   "it used the build's program in the census, but was not seen to do so "
                   "this time. Check that nothing from an earlier run makes it fail");
  test_check_note_unplanned(self->trial, self->files, self->notes);
  return check_library_is_harmless(self, error);
}

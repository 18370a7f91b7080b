/* The test is a command, given with --compare, whose standard output and exit status must be the
 * baseline's. The census comes before the baseline can be built, so its output waits on disk, and
 * the trial of KIND_REFERENCE that follows gives its verdict. */
#include <math.h>

#include "client/ctl/base/cli.h"
#include "client/ctl/compare/drift.h"
#include "client/ctl/compare/output_reader.h"
#include "client/ctl/judge/judge.h"
#include "client/ctl/judge/test_kind.h"
#include "client/ctl/judge/test_run.h"

/* As State.failure_status: only the beginning of the census's output is kept. No command has such a
 * status. */
enum { CENSUS_CUT_OFF = 256 };

/* ---- Options ---- */

static const test_option compare_options[] = {
    {"compare", "In place of --test: its output and exit status must be the baseline's", "CMD",
     offsetof(Tree__Commands, compare)},
    {"tolerance", "The relative error that --compare allows in numbers", "X",
     offsetof(Tree__Commands, tolerance)},
    {0},
};

static bool is_requested(const Tree__Commands *commands) {
  return commands->compare.data || commands->tolerance.data;
}

static bool matches_session(const PB(Options) *options) { return options->compare.len > 0; }

static bool configure(const Tree__Commands *commands, PB(Options) *options, GError **error) {
  if (!commands->compare.data)
    return error_set(error,
                     "--tolerance needs --compare, with the command that prints the numbers");
  if (commands->test.data)
    return error_set(error, "--compare takes the place of --test; give only one of them");
  if (commands->expect.len)
    return error_set(error, "--expect does not go with --compare, for which any difference is the "
                            "failure; have the command print only what matters, as with grep");
  g_autofree char *command = bytes_to_text(commands->compare);
  if (cli_is_blank(command))
    return error_set(error, "--compare needs a command, such as --compare './solver input.dat'");
  options->compare = bytes_copy(commands->compare);
  options->tolerance = bytes_copy(commands->tolerance);
  double tolerance;
  return comparison_read_tolerance(commands->tolerance, &tolerance, error);
}

/* ---- One run ---- */

typedef struct compared_test {
  local_trial *trial;
  process_spec how;
  test_judgement *judgement;
  output_reader output;
  /* The error is one that the user must mend by changing what the command does. */
  bool needs_mending;
} compared_test;

static bool run_once(compared_test *self, verdict_rule *rule, GError **error) {
  test_judgement *judgement = self->judgement;
  process_reader reader = output_reader_hooks(&self->output);
  process_spec how = self->how;
  how.reader = &reader;
  g_autoptr(test_run) run = test_run_new(self->trial, how, judgement->notes);
  if (!test_run_execute(run, &judgement->ended, error))
    return false;
  judgement->tested = true;
  judgement->activity = test_run_take_activity(run);
  judgement->drift = g_steal_pointer(&self->output.drift);
  judgement->verdict = judge_test(self->trial, rule, &judgement->ended, error);
  /* A longer timeout leaves the census standing, unless that ran into the same one. */
  self->needs_mending = !judgement->verdict && (!judgement->ended.timed_out ||
                                                self->trial->tree->state->failure_timed_out);
  return judgement->verdict && test_run_confirm(run, judgement->verdict, error);
}

/* ---- Beginning anew ---- */

/* The daemon gives a census and a reference trial to a driver that it has not seen. */
static void become_new_driver(work_tree *tree) {
  tree_remove_file(tree, KEPT_CENSUS);
  tree_remove_file(tree, KEPT_REFERENCE);
  tree->state->has_reference = false;
  tree_rename_driver(tree);
}

static bool check_is_kept(const compared_test *self, const char *name, GError **error) {
  work_tree *tree = self->trial->tree;
  g_autofree char *path = tree_path(tree, name);
  bool is_valid = tree->state->has_reference || g_str_equal(name, KEPT_CENSUS);
  if (is_valid && g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return true;
  if (!local_trial_is_numbered(self->trial))
    return error_set(error, "%s is gone, so there is nothing to compare with", path);
  become_new_driver(tree);
  return error_set(error, "%s is gone; the next run in this session makes it anew", path);
}

/* ---- The reference trial ---- */

static bool refuse_size(compared_test *self, const char *whose, GError **error) {
  self->needs_mending = true;
  g_autofree char *amount = g_format_size(self->output.size);
  return error_set(error,
                   "%s prints more than the %s that can be kept in %s, which is " ENV_OUTPUT_MB
                   " or half of the free space. Have the command print less, or make room",
                   whose, amount, self->trial->tree->folder);
}

static bool refuse_unsteady(compared_test *self, GError **error) {
  self->needs_mending = true;
  const PB(Drift) *drift = self->judgement->drift;
  g_autofree char *spots = drift_describe(drift, "in one run", "in the next");
  bool is_numeric = drift->largest->line && isfinite(drift->largest->error);
  return error_set(error,
                   "the baseline differs from itself, so nothing can be compared with it.%s\n"
                   "Have the command leave out what varies, such as times and addresses, and fix "
                   "its seeds and its number of threads.%s",
                   spots, is_numeric ? " Or give a larger --tolerance, in a new session." : "");
}

static bool run_baseline_twice(compared_test *self, GError **error) {
  Tree__State *state = self->trial->tree->state;
  test_judgement *judgement = self->judgement;
  state->has_reference = false;
  self->output.keep_as = KEPT_REFERENCE;
  if (!run_once(self, verdict_of_baseline, error))
    return false;
  if (self->output.cut_off)
    return refuse_size(self, "the baseline", error);
  state->reference_status = judgement->ended.status;
  self->output.keep_as = NULL;
  judgement->notes->reruns++;
  if (!run_once(self, verdict_of_baseline, error))
    return false;
  state->has_reference = !process_failed(&judgement->ended);
  return state->has_reference || refuse_unsteady(self, error);
}

static void remark_on_baseline(const compared_test *self, bool census_differs) {
  uint32_t status = self->trial->tree->state->reference_status;
  const char *signal_name = drift_signal_name(status);
  g_autofree char *log_path = local_trial_log_path(self->trial, "test");
  if (signal_name)
    cli_remark("warning: the baseline dies by a signal (%s), and a build that does not will count "
               "as bad; see %s",
               signal_name, log_path);
  else if (status)
    cli_remark("the baseline exits with %u, and so must a good build; see %s", status, log_path);
  if (!self->output.kept->size && !census_differs)
    cli_remark("warning: the command prints nothing on standard output, so only its exit status is "
               "compared. To compare standard error or a file, add 2>&1 or '&& cat FILE'");
}

static bool judge_census(compared_test *self, GError **error) {
  work_tree *tree = self->trial->tree;
  process_result ended = {.status = tree->state->failure_status,
                          .timed_out = tree->state->failure_timed_out};
  if (!output_reader_replay_census(&self->output, &ended, error))
    return false;
  /* It ran out of room before it was clearly running away. */
  if (tree->state->failure_status == CENSUS_CUT_OFF && !self->output.cut_off)
    return refuse_size(self, "with everything on, the command", error);

  bool differs = process_failed(&ended);
  PB(CensusVerdict) *census = message_new(&bisect__v1__census_verdict__descriptor);
  census->verdict = differs ? PB_(VERDICT__VERDICT_BAD) : PB_(VERDICT__VERDICT_GOOD);
  census->failure = process_failure(&ended);
  census->drift = g_steal_pointer(&self->output.drift);
  self->judgement->census = census;
  if (!differs)
    judge_forget_reference(tree->state);
  remark_on_baseline(self, differs);
  g_autofree char *story = census->drift ? drift_describe_all_on(census->drift) : NULL;
  if (story)
    cli_remark("%s", story);
  return true;
}

static bool run_reference(compared_test *self, GError **error) {
  if (!check_is_kept(self, KEPT_CENSUS, error))
    return false;
  if (run_baseline_twice(self, error) && judge_census(self, error))
    return true;
  /* The census's output would be that of another command. */
  if (self->needs_mending)
    become_new_driver(self->trial->tree);
  return false;
}

/* ---- Any trial ---- */

static bool run_census(compared_test *self, GError **error) {
  self->output.keep_as = KEPT_CENSUS;
  if (!run_once(self, verdict_of_kept_census, error))
    return false;
  if (self->output.cut_off) {
    g_autofree char *amount = g_format_size(self->output.size);
    cli_remark("the command was stopped once it had printed %s", amount);
    self->trial->tree->state->failure_status = CENSUS_CUT_OFF;
  }
  return true;
}

static bool run_for_trial(compared_test *self, GError **error) {
  if (local_trial_is_reference(self->trial))
    return run_reference(self, error);
  if (local_trial_is_census(self->trial))
    return run_census(self, error);
  return check_is_kept(self, KEPT_REFERENCE, error) && run_once(self, verdict_of_test, error);
}

static bool run_compared(const user_test *test, local_trial *trial, process_spec hooks,
                         test_judgement *judgement, GError **error) {
  g_autofree char *command = bytes_to_text(test->commands->compare);
  compared_test self = {
      .trial = trial, .how = hooks, .judgement = judgement, .output.tree = trial->tree};
  self.how.shell_command = command;
  self.how.timeout_ms = judge_test_timeout_ms(trial, test->commands->test_timeout_ms);
  bool done = comparison_read_tolerance(test->commands->tolerance, &self.output.tolerance, error) &&
              run_for_trial(&self, error);
  output_reader_clear(&self.output);
  return done;
}

const test_kind test_kind_compare = {
    .options = compare_options,
    .is_requested = is_requested,
    .matches_session = matches_session,
    .configure = configure,
    .build_rule = verdict_of_build_before_test,
    .run = run_compared,
};

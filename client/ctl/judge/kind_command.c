/* The test is a command, given with --test. Its exit status is the verdict, and with --expect a
 * failure counts only if its output matches. */
#include "client/ctl/base/cli.h"
#include "client/ctl/judge/judge.h"
#include "client/ctl/judge/test_kind.h"
#include "client/ctl/judge/test_run.h"

static const test_option command_options[] = {
    {"test", "Exits with 0 if good and 125 to skip (without it, the failing build is the bug)",
     "CMD", offsetof(Tree__Commands, test)},
    {0},
};

static bool is_requested(const Tree__Commands *commands) { return commands->test.data != NULL; }

/* A session by hand names no command, but its builds are judged in the same way. */
static bool matches_session(const PB(Options) *options) { return !options->build_is_test; }

static bool configure(const Tree__Commands *commands, PB(Options) *options, GError **error) {
  g_autofree char *command = bytes_to_text(commands->test);
  if (cli_is_blank(command))
    return error_set(error, "--test needs a command; leave it out if the failing build is the bug");
  options->test = bytes_copy(commands->test);
  return true;
}

static bool run_test_command(const user_test *test, local_trial *trial, process_spec hooks,
                             test_judgement *judgement, GError **error) {
  g_autofree char *command = bytes_to_text(test->commands->test);
  process_spec how = hooks;
  how.shell_command = command;
  how.expected = test->expected;
  how.timeout_ms = judge_test_timeout_ms(trial, test->commands->test_timeout_ms);

  g_autoptr(test_run) run = test_run_new(trial, how, judgement->notes);
  if (!test_run_execute(run, &judgement->ended, error))
    return false;
  judgement->tested = true;
  judgement->activity = test_run_take_activity(run);
  judgement->verdict = judge_test(trial, verdict_of_test, &judgement->ended, error);
  return judgement->verdict && test_run_confirm(run, judgement->verdict, error);
}

const test_kind test_kind_command = {
    .options = command_options,
    .is_requested = is_requested,
    .matches_session = matches_session,
    .configure = configure,
    .build_rule = verdict_of_build_before_test,
    .run = run_test_command,
};

/* How a trial is judged. A kind of test is one table of operations, in a kind_*.c file of its own,
 * with a row in test_kinds.def. The driver calls the operations, and never asks which kind it
 * has.
 *
 * A kind has no state. Its settings are fields of Tree__Commands, which the tree keeps for `report`
 * and `dump`, and what it learns from trial to trial goes into the tree's state, so that a search
 * can resume. */
#ifndef CLIENT_CTL_JUDGE_TEST_KIND_H
#define CLIENT_CTL_JUDGE_TEST_KIND_H

#include "client/ctl/judge/verdict.h"
#include "client/ctl/trial/local_trial.h"

typedef struct test_kind test_kind;

/* The test that the user asked for. It comes from the command line or from this user's own tree,
 * and never from the daemon. */
typedef struct user_test {
  const test_kind *kind;
  /* Borrowed. */
  const Tree__Commands *commands;
  /* From `commands->expect`, or NULL. */
  GRegex *expected;
} user_test;

/* What the daemon is told of a trial's test. */
typedef struct test_judgement {
  PB(Verdict) verdict;
  /* Whether a test ran, and if so how it ended. A build that fails before its test is not one. */
  bool tested;
  process_result ended;
  /* An owning message, which the caller provides. */
  PB(TestNotes) *notes;
  /* As in RecordVerdictRequest, or NULL. */
  PB(Drift) *drift;
  PB(CensusVerdict) *census;
  PB(Activity) *activity;
} test_judgement;

/* Frees `drift`, `census` and `activity`. */
static inline void test_judgement_clear(test_judgement *self) {
  message_free(self->drift);
  message_free(self->census);
  message_free(self->activity);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(test_judgement, test_judgement_clear)

/* An option of `bisectctl run` that belongs to one kind, and takes a value. */
typedef struct test_option {
  /* As in GOptionEntry. */
  const char *name;
  const char *description;
  const char *value_name;
  /* The offset of the `bytes` field of Tree__Commands that takes the value. That field's `data` is
   * NULL unless the option was given. */
  size_t field_offset;
} test_option;

/* Whether the user's commands ask for this kind. The first kind in the list that says so is used,
 * and the options of the others are ignored unless its `configure` refuses them. `report --test`
 * replaces the test, and keeps the rest as the search had them. */
typedef bool test_kind_is_requested_fn(const Tree__Commands *commands);

/* Whether a session with these options was searched with this kind. The first in the list that says
 * so counts. It can differ from the requested kind, since `report` and `dump` may be given other
 * commands than the search had. */
typedef bool test_kind_matches_session_fn(const PB(Options) *options);

/* Checks the values of the kind's options, and copies those that all drivers must agree on into the
 * options of a new session, an owning message. Fails with a message that names the option.
 * Optional. */
typedef bool test_kind_configure_fn(const Tree__Commands *commands, PB(Options) *options,
                                    GError **error);

/* Changes how each build is run, such as what its output is searched for. Optional. */
typedef void test_kind_adjust_build_fn(const user_test *test, process_spec *build);

/* For a kind whose test happens within the build. It is called once the build has its verdict. It
 * makes the checks that follow any test, and fills in `tested` and `ended`. Fails if the verdict
 * cannot stand. Optional: without it, such a trial is recorded as not tested. */
typedef bool test_kind_accept_build_fn(local_trial *trial, const process_result *built,
                                       test_judgement *judgement, GError **error);

/* Runs the test on a build that has succeeded and matches the plan, and fills in all of
 * `judgement`. `hooks` has the callbacks that every command must run with. It may be called several
 * times in one trial. Fails if the test says nothing about the plan; see also
 * test_run_wants_another_try. It is NULL exactly if `build_is_test`. */
typedef bool test_kind_run_fn(const user_test *test, local_trial *trial, process_spec hooks,
                              test_judgement *judgement, GError **error);

struct test_kind {
  /* A build that fails is the bug. This becomes Options.build_is_test, which is all that the daemon
   * and the checks know of a kind. */
  bool build_is_test;
  /* Ended by one with no name, or NULL. --help shows them after --build. */
  const test_option *options;

  test_kind_is_requested_fn *is_requested;
  test_kind_matches_session_fn *matches_session;
  test_kind_configure_fn *configure;
  test_kind_adjust_build_fn *adjust_build;
  /* Gives the verdict of each trial in which `run` is not called: its build has failed, or the
   * daemon wants no test. The driver takes this one from the session's kind. */
  verdict_rule *build_rule;
  test_kind_accept_build_fn *accept_build;
  test_kind_run_fn *run;
};

#endif

#include "client/ctl/commands/by_hand.h"

#include "client/ctl/baseline/difference.h"
#include "client/ctl/check/baseline_check.h"
#include "client/ctl/check/build_check.h"
#include "client/ctl/check/build_report.h"
#include "client/ctl/check/test_check.h"
#include "client/ctl/driver/progress.h"
#include "client/ctl/judge/obstacles.h"
#include "client/ctl/judge/sightings.h"
#include "client/ctl/result/result.h"
#include "client/ctl/tree/tainted.h"
#include "client/ctl/tree/tree_baseline.h"
#include "client/ctl/trial/rerun.h"
#include "client/ctl/trial/trial_experiment.h"
#include "client/ctl/trial/trial_setup.h"

static PB(Trial) *open_trial(const work_tree *tree) {
  bytes packed = tree->state->trial;
  return packed.len ? message_unpack(&bisect__v1__trial__descriptor, packed.data, packed.len)
                    : NULL;
}

static bool lock_tree(named_session *named, bool create, GError **error) {
  named->tree = tree_find(named->session);
  if (named->tree)
    return tree_lock(named->tree, TREE_WAIT_MS, error);
  if (!create)
    return error_set(error,
                     "no work tree takes part in session '%s' yet; in the tree, run: eval "
                     "\"$(bisectctl session env %s)\"",
                     named->session->name, named->session->name);
  named->tree = tree_open(named->session, named->daemon->address, error);
  return named->tree != NULL;
}

bool by_hand_attach(named_session *named, local_trial *current, const PB(Options) *given,
                    GError **error) {
  if (named->session->options->compare.len)
    return error_set(error,
                     "session '%s' has --compare, so only bisectctl run can judge its trials",
                     named->session->name);
  if (!lock_tree(named, given != NULL, error) ||
      !tree_baseline_attach(named->tree, named->session, given, error))
    return false;
  named->tree->state->by_hand = true;
  *current = (local_trial){.tree = named->tree,
                           .daemon = named->daemon,
                           .session = named->session,
                           .record = open_trial(named->tree)};
  if (!current->record)
    return true;
  /* The daemon may have ended the trial since, as it does when a verdict is undone. */
  g_autoptr(GError) cause = NULL;
  if (local_trial_renew(current, &cause))
    return true;
  local_trial_clear(current);
  if (connection_failed_with(cause, RPC_ABORTED))
    return true;
  g_propagate_error(error, g_steal_pointer(&cause));
  return false;
}

void by_hand_instruct(const local_trial *current) {
  const char *name = current->session->name;
  cli_remark("Trial %u: %.*s.", current->record->number, BYTES_ARG(current->record->description));
  if (trial_experiment_has_checks(current))
    cli_remark("The program will be slow, and logs what its checks see. Test it on this machine, "
               "after the last link.");
  cli_remark("Next: %s and test, then run one of: bisectctl good|bad|skip %s",
             local_trial_is_census(current) ? "clean, build" : "build", name);
}

/* A trial that only lists a pipeline's steps needs no person if its compile can run by itself.
 * Nor does a comparison, or an experiment that cannot be set up. Otherwise this leaves the trial
 * open. */
static bool try_without_person(local_trial *current, GError **error) {
  if (difference_is_wanted(current))
    return difference_report_alone(current, (process_spec){0}, error);
  if (current->record->kind != PB_(TRIAL__KIND__KIND_DETAIL))
    return obstacles_skip_if_unready(current, error);
  const build_job *compile = rerun_find(current);
  if (!compile)
    return true;
  process_result ran;
  if (!rerun_compile(current, compile, (process_spec){0}, &ran, error))
    return false;
  if (process_failed(&ran))
    return true;
  AUTO_MESSAGE PB(ReportBuildRequest) *report = build_report_new_for_rerun(compile, &ran);
  return local_trial_report_build(current, report, error);
}

static bool conclude(named_session *named, local_trial *current, GError **error) {
  trial_setup_end(named->tree);
  tree_empty(named->tree, "saved");
  if (!named_session_refresh(named, error))
    return false;
  current->session = named->session;
  if (named->session->conclusion)
    result_print(named->session, named->tree);
  cli_remark("The search has ended. Next: build once more, which puts the tree back as it was.");
  return true;
}

/* `ahead` may be NULL. */
static bool hand_over(local_trial *current, const PB(Progress) *ahead, GError **error) {
  tainted_backdate_other_sessions(current->tree);
  if (!trial_setup_begin(current, error)) {
    trial_setup_end(current->tree);
    local_trial_abandon(current);
    return false;
  }
  if (current->record->kind == PB_(TRIAL__KIND__KIND_PROBE) && ahead) {
    g_autofree char *outlook = progress_describe_remaining(ahead);
    cli_remark("%s to go.", outlook);
  }
  if (ahead && ahead->found && !result_so_far(current->session))
    result_print_found(current->session, ahead->found, current->tree);
  by_hand_instruct(current);
  return true;
}

bool by_hand_advance(named_session *named, local_trial *current, PB(StartTrialRequest) *request,
                     GError **error) {
  for (;;) {
    AUTO_MESSAGE PB(StartTrialResponse) *reply = local_trial_start(current, request, error);
    if (!reply)
      return false;
    if (reply->conclusion)
      return conclude(named, current, error);
    if (!current->record) {
      trial_setup_end(named->tree);
      cli_remark(
          "Other drivers hold all the useful trials. Next: in a while, run bisectctl session "
          "env %s again.",
          named->session->name);
      return true;
    }
    if (!try_without_person(current, error))
      return false;
    if (local_trial_is_open(current))
      return hand_over(current, reply->progress, error);
  }
}

static bool refuse_verdict(const GError *problem, const char *next_step, GError **error) {
  return error_set(error, "%s.\nNo verdict was recorded. Next: %s.", problem->message, next_step);
}

static bool check_baseline(const local_trial *current, GError **error) {
  g_autoptr(GError) problem = NULL;
  return baseline_check_failure(current, false, &problem) ||
         error_set(error,
                   "%s\nNo verdict was recorded. Next: build and test again once that is mended, "
                   "or create a session with another baseline.",
                   problem->message);
}

/* Makes the checks that `run` would, and sets `build_failed`. A person may skip a trial for any
 * reason, a failed or stale build among them, but not if the tree can have no verdict at all. */
static bool check_trial(local_trial *current, PB(Verdict) verdict, bool *build_failed,
                        GError **error) {
  bool skipping = verdict == PB_(VERDICT__VERDICT_SKIP);
  if (skipping && local_trial_is_census(current))
    return error_set(error, "the first trial must show the failure, and cannot be skipped; build, "
                            "test, and say bad or good");
  /* The build's status is not known. That of a skipped trial is checked as if it had failed, since
   * it need not be complete. */
  g_autoptr(GError) problem = NULL;
  build_state state = build_check(current, !skipping, &problem);
  *build_failed = state != BUILD_MATCHES_PLAN;
  switch (state) {
  case BUILD_MATCHES_PLAN:
    return test_check(current, NULL, error);
  case BUILD_FAILED:
    if (!check_baseline(current, error))
      return false;
    return skipping || local_trial_build_is_test(current) ||
           refuse_verdict(problem, "say skip, since this trial does not build", error);
  case BUILD_HAS_STALE_LINKS:
    return skipping ||
           refuse_verdict(problem, "it has been marked as out of date, so build and test again",
                          error);
  case BUILD_HAS_STALE_OBJECTS:
  case BUILD_UNUSABLE:
    break;
  }
  return refuse_verdict(problem, "mend that, then build and test again", error);
}

/* `report` and `dump` need default timeouts. Nobody has timed the build or the test, but neither
 * can have taken longer than the whole census. */
static void estimate_durations(Tree__State *state) {
  int64_t census_ns = MAX(time_now_ns() - state->census_began_ns, 0);
  state->longest_build_ms = (uint64_t)census_ns / (NS_PER_SECOND / 1000);
  state->longest_test_ms = state->longest_build_ms;
}

bool by_hand_judge(local_trial *current, PB(Verdict) verdict, GError **error) {
  bool build_failed = false;
  if (!check_trial(current, verdict, &build_failed, error))
    return false;
  process_result built = {.status = build_failed ? EXIT_FAILURE : EXIT_SUCCESS};
  AUTO_MESSAGE PB(ReportBuildRequest) *report = build_report_new(current, &built, error);
  if (!report)
    return false;
  report->verdict_follows = true;
  /* Unless a job failed, nothing shows that a skipped trial's build did. */
  if (!report->build->n_failed_jobs)
    g_clear_pointer(&report->build->failure, message_free);
  if (local_trial_is_census(current))
    estimate_durations(current->tree->state);

  AUTO_MESSAGE PB(RecordVerdictRequest) *request =
      message_new(&bisect__v1__record_verdict_request__descriptor);
  request->verdict = verdict;
  request->tested = true;
  request->notes = message_new(&bisect__v1__test_notes__descriptor);
  if (verdict == PB_(VERDICT__VERDICT_BAD))
    test_check_note_unplanned(current, NULL, request->notes);
  if (verdict != PB_(VERDICT__VERDICT_SKIP) &&
      obstacles_spoiled_test(current, verdict == PB_(VERDICT__VERDICT_BAD)))
    request->verdict = PB_(VERDICT__VERDICT_SKIP);
  sightings_read(current->tree, request);
  return local_trial_report_build(current, report, error) &&
         local_trial_record_verdict(current, request, error);
}

void by_hand_abandon(daemon_connection *daemon, const work_tree *tree) {
  AUTO_MESSAGE PB(Trial) *record = open_trial(tree);
  if (record && daemon)
    connection_send_once(daemon, "AbandonTrial", record->id);
}

void by_hand_release_census(daemon_connection *daemon, const char *name) {
  g_autoptr(GPtrArray) trees = tree_list(name);
  for (guint i = 0; i < trees->len; i++) {
    work_tree *tree = trees->pdata[i];
    bool has_open_census = tree->state->trial.len && !tree->state->has_census;
    bool uses_this_daemon = bytes_equal(tree->state->server, bytes_of(daemon->address));
    if (has_open_census && uses_this_daemon && tree_lock(tree, 0, NULL)) {
      by_hand_abandon(daemon, tree);
      trial_setup_end(tree);
    }
  }
}

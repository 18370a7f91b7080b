#include "client/ctl/driver/driver.h"

#include "client/ctl/base/cli.h"
#include "client/ctl/baseline/difference.h"
#include "client/ctl/check/build_report.h"
#include "client/ctl/check/coverage.h"
#include "client/ctl/check/disk_full.h"
#include "client/ctl/check/job_check.h"
#include "client/ctl/check/test_check.h"
#include "client/ctl/compare/kept_output.h"
#include "client/ctl/driver/builder.h"
#include "client/ctl/judge/judge.h"
#include "client/ctl/judge/obstacles.h"
#include "client/ctl/judge/sightings.h"
#include "client/ctl/judge/test_kinds.h"
#include "client/ctl/judge/test_run.h"
#include "client/ctl/tree/stale.h"
#include "client/ctl/trial/rerun.h"
#include "client/ctl/trial/trial_checkpoints.h"
#include "client/ctl/trial/trial_setup.h"
#include "client/shared/static_programs.h"

enum { MAX_LOST_LEASES = 3, WAIT_US = 200000 };

/* ---- The steps of a trial ---- */

static PB(StartTrialResponse) *get_trial(driver *self, PB(StartTrialRequest) *request,
                                         GError **error) {
  return monitor_start_trial(&self->monitor, &self->current, request, error);
}

static bool clean_for_census(driver *self, GError **error) {
  bool cleans = self->clean && local_trial_is_census(&self->current);
  return !cleans || builder_clean(&self->monitor, self->clean, error);
}

static bool set_up_tree(driver *self, GError **error) {
  return trial_setup_begin(&self->current, error) && clean_for_census(self, error);
}

static bool build_and_check(driver *self, process_result *built, GError **error) {
  const test_kind *kind = self->test->kind;
  process_spec how = {.shell_command = self->build, .timeout_ms = self->build_timeout_ms};
  if (kind->adjust_build)
    kind->adjust_build(self->test, &how);
  unsigned builds = 0;
  bool done = builder_run_checked(&self->monitor, how, built, &builds, error);
  if (kind->build_is_test)
    self->tests_run += builds;
  return done;
}

/* A static program may hide its compilers. Shims can end up in a build's own files, so it gets them
 * only once a census has seen no compile without. */
static bool build_with_shims_if_needed(driver *self, process_result *built, GError **error) {
  if (!build_and_check(self, built, error))
    return false;
  if (!local_trial_is_census(&self->current) || !coverage_turn_to_shims(&self->current))
    return true;
  cli_remark("no compile was seen, so the build runs again with shims for its static programs");
  return clean_for_census(self, error) && trial_setup_for_build(&self->current, error) &&
         build_and_check(self, built, error);
}

static bool run_test(driver *self, test_judgement *judgement, GError **error) {
  local_trial *trial = &self->current;
  progress_update(&self->monitor.progress, "testing");
  /* Programs that the build ran may have checks in them too. */
  tree_empty(trial->tree, TREE_SIGHTINGS_FOLDER);
  bool done =
      self->test->kind->run(self->test, trial, monitor_hooks(&self->monitor), judgement, error);
  self->tests_run++;
  if (trial->tree->state->test_rebuilds)
    cleanup_process_renew(&self->monitor.cleanup, trial->tree);
  return done;
}

static PB(Verdict) verdict_of_build(const driver *self, const process_result *built,
                                    const PB(ReportBuildRequest) *report, GError **error) {
  const test_kind *kind = test_kinds_of_session(self->current.session->options);
  return judge_build(&self->current, kind->build_rule, built, report->build, error);
}

static bool record_verdict(driver *self, const test_judgement *judgement, GError **error) {
  AUTO_MESSAGE PB(RecordVerdictRequest) *request =
      message_new(&bisect__v1__record_verdict_request__descriptor);
  request->verdict = judgement->verdict;
  request->tested = judgement->tested;
  request->notes = judgement->notes ? message_copy(judgement->notes) : NULL;
  if (judgement->tested) {
    request->failure = process_failure(&judgement->ended);
    request->test_duration_ms = judgement->ended.duration_ms;
    sightings_read(self->current.tree, request);
  }
  request->drift = message_copy(judgement->drift);
  request->census = message_copy(judgement->census);
  request->activity = message_copy(judgement->activity);
  if (!local_trial_record_verdict(&self->current, request, error))
    return false;
  if (request->census)
    tree_remove_file(self->current.tree, KEPT_CENSUS);
  return true;
}

/* For a verdict that is known before the report. The report alone may finish the trial. */
static bool report_and_record(driver *self, const PB(ReportBuildRequest) *report,
                              const test_judgement *judgement, GError **error) {
  if (!local_trial_report_build(&self->current, report, error))
    return false;
  return !local_trial_is_open(&self->current) || record_verdict(self, judgement, error);
}

/* ---- One trial ---- */

static bool judge_by_test(driver *self, PB(ReportBuildRequest) *report, GError **error) {
  local_trial *trial = &self->current;
  /* The build is reported first, since the daemon may have a verdict on the same code already. */
  report->provisional = local_trial_is_census(trial);
  if (!local_trial_report_build(trial, report, error))
    return false;
  if (!local_trial_is_open(trial))
    return true;

  AUTO_MESSAGE PB(TestNotes) *notes = message_new(&bisect__v1__test_notes__descriptor);
  g_auto(test_judgement) judgement = {.notes = notes};
  if (!run_test(self, &judgement, error))
    return false;
  notes->reruns += self->uncounted_tests;
  self->uncounted_tests = 0;

  /* The test may have compiled too, and then the first report is not the whole story. */
  bool test_ran_jobs = build_report_add_test(trial, report);
  if (test_ran_jobs || report->provisional) {
    report->provisional = false;
    report->verdict_follows = true;
    if (!local_trial_report_build(trial, report, error))
      return false;
  }
  return record_verdict(self, &judgement, error);
}

static bool judge_by_build(driver *self, const process_result *built,
                           const PB(ReportBuildRequest) *report, GError **error) {
  local_trial *trial = &self->current;
  const test_kind *kind = self->test->kind;
  AUTO_MESSAGE PB(TestNotes) *notes = message_new(&bisect__v1__test_notes__descriptor);
  test_judgement judgement = {.verdict = verdict_of_build(self, built, report, error),
                              .notes = notes};
  if (!judgement.verdict)
    return false;
  if (kind->accept_build && !kind->accept_build(trial, built, &judgement, error))
    return false;
  if (judgement.verdict == PB_(VERDICT__VERDICT_BAD))
    test_check_note_unplanned(trial, NULL, notes);
  return report_and_record(self, report, &judgement, error);
}

/* An unnumbered trial gets no verdict, so its build just has to work. */
static bool report_without_verdict(driver *self, const PB(ReportBuildRequest) *report,
                                   GError **error) {
  if (!local_trial_report_build(&self->current, report, error))
    return false;
  return !report->build->failure || error_set(error, "the build failed");
}

static bool run_whole_build(driver *self, GError **error) {
  local_trial *trial = &self->current;
  if (!judge_fetch_reference(trial, error) || !set_up_tree(self, error))
    return false;
  process_result built;
  if (!build_with_shims_if_needed(self, &built, error))
    return false;
  AUTO_MESSAGE PB(ReportBuildRequest) *report = build_report_new(trial, &built, error);
  if (!report || !difference_add(trial, driver_limits(self), report->build, error))
    return false;
  if (!local_trial_is_numbered(trial))
    return report_without_verdict(self, report, error);
  /* That ends the search, whatever a test would say. */
  if (report->build->unmixable.len)
    return report_and_record(self, report, &(test_judgement){.verdict = PB_(VERDICT__VERDICT_SKIP)},
                             error);
  if (trial->record->needs_test && self->test->kind->run && !process_failed(&built))
    return judge_by_test(self, report, error);
  return judge_by_build(self, &built, report, error);
}

/* Leaves the trial open if the whole build is needed after all. */
static bool run_one_compile(driver *self, const build_job *compile, GError **error) {
  local_trial *trial = &self->current;
  tree_prune_logs(trial->tree, trial->record);
  if (difference_is_wanted(trial))
    return difference_report_alone(trial, driver_limits(self), error);
  test_judgement judgement = {.verdict = PB_(VERDICT__VERDICT_GOOD), .tested = true};
  if (!rerun_compile(trial, compile, driver_limits(self), &judgement.ended, error))
    return false;
  if (process_failed(&judgement.ended)) {
    /* Only a trial that locates a crash or a hang expects the compile to fail. */
    if (trial->record->kind != PB_(TRIAL__KIND__KIND_LOCATE))
      return true;
    if (!disk_full_check(trial, NULL, error))
      return false;
    judgement.verdict = PB_(VERDICT__VERDICT_BAD);
  }
  AUTO_MESSAGE PB(ReportBuildRequest) *report =
      build_report_new_for_rerun(compile, &judgement.ended);
  return report_and_record(self, report, &judgement, error);
}

/* `ahead` may be NULL. */
static bool run_trial(driver *self, const PB(Progress) *ahead, GError **error) {
  local_trial *trial = &self->current;
  progress_begin(&self->monitor.progress, trial->tree->jobs, trial->record, ahead);
  /* A trial that needs no test may be about one compile, which is quicker to run by itself. */
  bool needs_build = trial->record->needs_test || trial_checkpoints_slow_job(trial);
  const build_job *compile = needs_build ? NULL : rerun_find(trial);
  bool done = obstacles_skip_if_unready(trial, error);
  if (done && compile && local_trial_is_open(trial))
    done = run_one_compile(self, compile, error);
  if (done && local_trial_is_open(trial))
    done = run_whole_build(self, error);
  progress_end(&self->monitor.progress, trial->tree->jobs, done ? trial->record : NULL);
  return done;
}

/* ---- The search ---- */

/* A daemon from before --compare would answer an unjudged census with another one, for ever. */
static PB(StartTrialResponse) *get_next_trial(driver *self, GError **error) {
  const local_trial *trial = &self->current;
  bool awaits_reference = trial->record && local_trial_is_census(trial) &&
                          trial->record->verdict == PB_(VERDICT__VERDICT_SKIP);
  PB(StartTrialRequest) request = PB_(START_TRIAL_REQUEST__INIT);
  AUTO_MESSAGE PB(StartTrialResponse) *reply = get_trial(self, &request, error);
  if (!awaits_reference || !local_trial_is_census(trial))
    return g_steal_pointer(&reply);
  error_set(error, "the daemon asks for a second census and not for the baseline; if it is too old "
                   "for --compare, upgrade it");
  return NULL;
}

static bool run_trials(driver *self, GError **error) {
  unsigned lost_leases = 0;
  bool waiting = false, diagnosing = false;
  for (;;) {
    AUTO_MESSAGE PB(StartTrialResponse) *reply = get_next_trial(self, error);
    if (!reply)
      return false;
    if (reply->conclusion)
      return true;
    const PB(Conclusion) *found = reply->progress ? reply->progress->found : NULL;
    if (found)
      trial_checkpoints_end(&self->current);
    if (found && !diagnosing && self->begin_diagnosis)
      self->begin_diagnosis(self->current.session, found, self->current.tree);
    diagnosing = found != NULL;
    if (!self->current.record) {
      if (!waiting)
        cli_remark("waiting for the trials of other drivers");
      waiting = true;
      g_usleep(WAIT_US);
      continue;
    }
    waiting = false;

    g_autoptr(GError) cause = NULL;
    if (run_trial(self, reply->progress, &cause)) {
      lost_leases = 0;
    } else if (test_run_wants_another_try(cause)) {
      cli_remark("trial %u: %s, so it starts over", self->current.record->number, cause->message);
      self->uncounted_tests++;
    } else if (connection_failed_with(cause, RPC_ABORTED) && lost_leases + 1 < MAX_LOST_LEASES) {
      cli_remark("trial %u: the daemon has taken it back", self->current.record->number);
      lost_leases++;
    } else {
      g_propagate_error(error, g_steal_pointer(&cause));
      return false;
    }
  }
}

bool driver_search(driver *self, GError **error) {
  bool done = trial_checkpoints_begin(&self->current, error) && run_trials(self, error);
  trial_checkpoints_end(&self->current);
  return done;
}

/* ---- Trials outside the search ---- */

bool driver_begin_aside(driver *self, PB(Plan) *plan, GError **error) {
  /* The daemon gives a driver one trial at a time. Under another name, this one does not end a
   * trial that the tree has open by hand. */
  g_autofree char *name = g_strconcat("aside-", self->current.tree->state->driver, NULL);
  PB(StartTrialRequest) request = PB_(START_TRIAL_REQUEST__INIT);
  request.driver = name;
  request.want_case = PB_(START_TRIAL_REQUEST__WANT_ASIDE);
  request.aside = plan;
  AUTO_MESSAGE PB(StartTrialResponse) *reply = get_trial(self, &request, error);
  if (!reply)
    return false;
  return self->current.record || error_set(error, "the daemon gave no trial");
}

static bool test_has_jobs_to_run(const local_trial *trial) {
  g_autoptr(GPtrArray) stale = stale_jobs(trial->tree, trial->record->id);
  for (guint i = 0; i < stale->len; i++)
    if (!((const build_job *)stale->pdata[i])->by_build)
      return true;
  return false;
}

PB(Verdict) driver_try(driver *self, unsigned runs, GError **error) {
  local_trial *trial = &self->current;
  process_result built;
  if (!trial_setup_begin(trial, error) || !build_and_check(self, &built, error))
    return PB_(VERDICT__VERDICT_NONE);
  if (process_failed(&built) || !self->test->kind->run) {
    AUTO_MESSAGE PB(ReportBuildRequest) *report = build_report_new(trial, &built, error);
    return report ? verdict_of_build(self, &built, report, error) : PB_(VERDICT__VERDICT_NONE);
  }
  if (!runs && test_has_jobs_to_run(trial))
    runs = 1;
  for (unsigned i = 0; i < runs; i++) {
    AUTO_MESSAGE PB(TestNotes) *notes = message_new(&bisect__v1__test_notes__descriptor);
    g_auto(test_judgement) judgement = {.notes = notes};
    if (!run_test(self, &judgement, error))
      return PB_(VERDICT__VERDICT_NONE);
    if (judgement.verdict != PB_(VERDICT__VERDICT_GOOD))
      return judgement.verdict;
  }
  return PB_(VERDICT__VERDICT_GOOD);
}

void driver_end_aside(driver *self) {
  monitor_stop_renewing(&self->monitor);
  local_trial_abandon(&self->current);
  g_clear_pointer(&self->current.record, message_free);
  self->current.stand_in = NULL;
  self->current.variables = NULL;
}

process_spec driver_limits(driver *self) {
  process_spec hooks = monitor_hooks(&self->monitor);
  return (process_spec){.timeout_ms =
                            judge_build_timeout_ms(&self->current, self->build_timeout_ms),
                        .tick = local_trial_is_open(&self->current) ? hooks.tick : NULL,
                        .context = hooks.context};
}

bool driver_build_once(driver *self, process_result *built, GError **error) {
  PB(StartTrialRequest) request = PB_(START_TRIAL_REQUEST__INIT);
  AUTO_MESSAGE PB(StartTrialResponse) *reply = get_trial(self, &request, error);
  if (!reply)
    return false;
  if (!self->current.record)
    return error_set(error, "the daemon started no trial");
  return set_up_tree(self, error) &&
         builder_run_once(&self->monitor, (process_spec){.shell_command = self->build}, built,
                          error) &&
         job_check_faults(&self->current, error);
}

/* ---- Leaving the tree ---- */

static bool restore(driver *self, GError **error) {
  const work_tree *tree = self->current.tree;
  if (!tree->state->dirty || !jobs_any_tainted(tree->jobs))
    return true;
  /* Such a build is known to fail with everything on. */
  if (self->test->kind->build_is_test)
    return true;
  PB(Empty) nothing = PB_(EMPTY__INIT);
  PB(StartTrialRequest) request = PB_(START_TRIAL_REQUEST__INIT);
  request.want_case = PB_(START_TRIAL_REQUEST__WANT_RESTORE);
  request.restore = &nothing;
  AUTO_MESSAGE PB(StartTrialResponse) *reply = get_trial(self, &request, error);
  if (!reply)
    return false;
  return !self->current.record || run_trial(self, NULL, error);
}

/* A build tool may have kept the path at which it found a compiler. Whatever file holds a shim's
 * path was written after a clean, and so is written anew after the next. */
static bool rebuild_without_shims(driver *self, GError **error) {
  if (!static_programs_get_shims(self->current.tree->folder))
    return true;
  trial_setup_withdraw(self->current.tree);
  return builder_rebuild_outside(self->current.tree, self->clean, self->build,
                                 driver_limits(self).timeout_ms, error);
}

void driver_restore(driver *self) {
  g_autoptr(GError) cause = NULL;
  if (!restore(self, &cause) || !rebuild_without_shims(self, &cause))
    cli_remark("warning: the tree was not rebuilt, and its next build will mend it: %s",
               cause->message);
}

void driver_leave(driver *self) {
  progress_end(&self->monitor.progress, self->current.tree->jobs, NULL);
  trial_setup_end(self->current.tree);
  cleanup_process_dismiss(&self->monitor.cleanup);
  monitor_stop_renewing(&self->monitor);
  local_trial_abandon(&self->current);
  local_trial_clear(&self->current);
}

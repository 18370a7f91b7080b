/* A driver's calls about a trial that has started. */
#include "daemon/base/quota.h"
#include "daemon/rpc/handlers.h"
#include "daemon/session/census_check.h"
#include "daemon/session/option_check.h"
#include "daemon/session/session_summary.h"
#include "daemon/session/trial_lifecycle.h"
#include "daemon/session/trial_plan.h"

void *rpc_renew_trial(request *call, void *input) {
  session_trial *trial = request_open_trial(call, ((PB(TrialRequest) *)input)->trial);
  if (!trial)
    return NULL;
  trial_lifecycle_renew(trial);
  return rpc_empty();
}

void *rpc_get_jobs(request *call, void *input) {
  const PB(GetJobsRequest) *asked = input;
  const session_trial *trial = request_open_trial(call, asked->trial);
  if (!trial)
    return NULL;
  if (asked->n_jobs > QUOTA_JOBS)
    return status_fail(call->error, RPC_INVALID_ARGUMENT, "ask about at most %d jobs in one call",
                       QUOTA_JOBS);
  PB(GetJobsResponse) *reply = message_new(&bisect__v1__get_jobs_response__descriptor);
  reply->reported = g_hash_table_size(trial->reports.closed);
  for (size_t i = 0; i < asked->n_jobs; i++)
    MESSAGE_APPEND(reply, jobs, trial_plan_for_job(trial, asked->jobs[i]));
  return reply;
}

static void abandon_and_update(session_trial *trial) {
  trial_lifecycle_abandon(trial);
  session_summary_update(trial->owner);
}

/* A trial may have no test and still need a verdict, which is then about its build. */
static bool needs_no_verdict(const PB(Trial) *record) {
  bool only_builds = record->kind == PB_(TRIAL__KIND__KIND_DETAIL) || !record->number;
  return only_builds && !record->needs_test;
}

/* Returns the latest trial of the search whose test judged the same build as this one's, or NULL.
 */
static const PB(Trial) *find_reusable_verdict(const session_trial *trial) {
  bytes fingerprint = trial->record->build->fingerprint;
  if (!trial->record->may_reuse || !fingerprint.len)
    return NULL;
  for (guint i = trial->owner->finished->len; i-- > 0;) {
    const session_trial *done = trial->owner->finished->pdata[i];
    const PB(Trial) *earlier = done->record;
    bool was_tested = earlier->number && earlier->tested && session_trial_is_good_or_bad(done);
    if (was_tested && earlier->build && bytes_equal(earlier->build->fingerprint, fingerprint))
      return earlier;
  }
  return NULL;
}

/* Finishes a trial whose build succeeded, if no test need follow. Returns whether it did. */
static bool finish_without_test(session_trial *trial) {
  PB(Trial) *record = trial->record;
  const PB(Trial) *earlier = find_reusable_verdict(trial);
  if (earlier) {
    record->verdict = earlier->verdict;
    record->failure = message_copy(earlier->failure);
    record->drift = message_copy(earlier->drift);
    record->reused_from = earlier->number;
  } else if (!needs_no_verdict(record)) {
    return false;
  }
  trial_lifecycle_finish(trial);
  return true;
}

/* The test of a `provisional` census may still compile, so nothing counts as missing yet. */
static bool check_census_build(const session_trial *trial, bool provisional, GError **error) {
  if (!census_check_matches_session(trial, PB_(VERDICT__VERDICT_NONE), !provisional, error))
    return false;
  return provisional || option_check_names(trial, error);
}

void *rpc_report_build(request *call, void *input) {
  PB(ReportBuildRequest) *asked = input;
  session_trial *trial = request_trial(call, asked->trial);
  if (!trial)
    return NULL;
  PB(Trial) *record = trial->record;
  bool is_repeat = session_trial_is_finished(trial) && record->build;
  if (is_repeat)
    return message_copy(record);
  if (!session_trial_is_open(trial))
    return request_fail_ended(call, trial);
  if (!pipeline_reports_add_names(&trial->reports, NAMES_PROBE_JOBS, asked->probe_jobs,
                                  asked->n_probe_jobs, call->error))
    return NULL;
  message_free(record->build);
  record->build = g_steal_pointer(&asked->build);
  if (session_trial_is_census(trial) &&
      !check_census_build(trial, asked->provisional, call->error)) {
    abandon_and_update(trial);
    return NULL;
  }
  trial_lifecycle_renew(trial);
  bool may_finish = !asked->verdict_follows && !session_trial_build_failed(trial);
  if (!may_finish || !finish_without_test(trial))
    session_trial_write(trial);
  session_summary_update(trial->owner);
  return message_copy(record);
}

/* A locating trial learns where the compiler crashed or hung from its last ShouldRun, which a
 * restart forgets. With no pass to name, the search would conclude that the fault lies outside the
 * optimizer. */
static bool check_stop_is_known(const session_trial *trial, PB(Verdict) verdict, GError **error) {
  bool needs_stop =
      trial->record->kind == PB_(TRIAL__KIND__KIND_LOCATE) && verdict == PB_(VERDICT__VERDICT_BAD);
  if (needs_stop && trial->recovered && !pipeline_reports_any_asking(&trial->reports))
    return status_fail(error, RPC_ABORTED,
                       "a restart of the daemon may have lost the pass in which the compiler "
                       "stopped; start the next trial and build again");
  return true;
}

static bool check_verdict(const session_trial *trial, PB(Verdict) verdict, GError **error) {
  if (session_trial_is_census(trial) && verdict != PB_(VERDICT__VERDICT_SKIP))
    return census_check_matches_session(trial, verdict, true, error);
  return check_stop_is_known(trial, verdict, error);
}

/* A later census may be judged before the session's own. */
static bool passes_in_other_census(const session *owner) {
  for (guint i = 0; i < owner->finished->len; i++) {
    const session_trial *done = owner->finished->pdata[i];
    if (session_trial_is_census(done) && done->record->verdict == PB_(VERDICT__VERDICT_GOOD))
      return true;
  }
  return false;
}

static bool check_reference(const session_trial *trial, const PB(RecordVerdictRequest) *asked,
                            GError **error) {
  if (!session_trial_is_reference(trial))
    return true;
  PB(Verdict) verdict = asked->census ? asked->census->verdict : PB_(VERDICT__VERDICT_NONE);
  if (asked->verdict != PB_(VERDICT__VERDICT_GOOD) || verdict == PB_(VERDICT__VERDICT_NONE))
    return status_fail(error, RPC_INVALID_ARGUMENT,
                       "a reference trial must be good, and must give its census a verdict");
  const session *owner = trial->owner;
  if (verdict == PB_(VERDICT__VERDICT_BAD) && !owner->summary->options->flaky &&
      passes_in_other_census(owner))
    return status_fail(error, RPC_FAILED_PRECONDITION,
                       "the output differs here, but not for another driver of session '%s'; if it "
                       "differs only at times, start a session with --flaky",
                       owner->summary->name);
  return census_check_verdict(owner, verdict, error);
}

/* A census runs its test with the preload library, which can hide a bug, and a driver learns too
 * late that it has passed to run it again without. So the session's census then stays unjudged, and
 * the search tests with everything on once more. */
static void judge_census(const session_trial *reference, PB(CensusVerdict) *judged) {
  const session *owner = reference->owner;
  session_trial *own = session_find_census(owner, reference->record->driver);
  if (own == owner->census_trial && judged->verdict == PB_(VERDICT__VERDICT_GOOD) &&
      !owner->summary->options->flaky)
    judged->verdict = PB_(VERDICT__VERDICT_SKIP);
  trial_lifecycle_judge_census(own, judged);
}

/* What a program's checks report must never cost its verdict, so the excess is dropped. */
static void keep_sightings(PB(Trial) *record, const PB(RecordVerdictRequest) *asked) {
  size_t total_bytes = 0;
  for (size_t i = 0; i < MIN(asked->n_sightings, QUOTA_SIGHTINGS); i++) {
    PB(Sighting) *seen = message_copy(asked->sightings[i]);
    if (!seen->place)
      seen->place = message_new(&bisect__v1__place__descriptor);
    size_t size = bisect__v1__sighting__get_packed_size(seen);
    if (size > QUOTA_SIGHTING_BYTES || total_bytes + size > QUOTA_SIGHTINGS_BYTES) {
      message_free(seen);
      continue;
    }
    total_bytes += size;
    MESSAGE_APPEND(record, sightings, seen);
  }
}

void *rpc_record_verdict(request *call, void *input) {
  PB(RecordVerdictRequest) *asked = input;
  session_trial *trial = request_trial(call, asked->trial);
  if (!trial)
    return NULL;
  PB(Trial) *record = trial->record;
  bool is_repeat = session_trial_is_finished(trial) && record->verdict == asked->verdict;
  if (is_repeat)
    return message_copy(record);
  if (!session_trial_is_open(trial))
    return request_fail_ended(call, trial);
  if (asked->verdict == PB_(VERDICT__VERDICT_NONE) && !needs_no_verdict(record))
    return status_fail(call->error, RPC_INVALID_ARGUMENT,
                       "this trial needs a verdict: good, bad or skip");
  /* These are set before the checks, because the test counts even if the trial is abandoned. */
  record->tested = asked->tested;
  record->test_duration_ms = asked->test_duration_ms;
  if (!check_verdict(trial, asked->verdict, call->error) ||
      !check_reference(trial, asked, call->error)) {
    abandon_and_update(trial);
    return NULL;
  }
  record->verdict = asked->verdict;
  record->failure = g_steal_pointer(&asked->failure);
  record->notes = g_steal_pointer(&asked->notes);
  record->drift = g_steal_pointer(&asked->drift);
  keep_sightings(record, asked);
  if (session_trial_is_census(trial) ||
      (record->wants_activity && record->verdict == PB_(VERDICT__VERDICT_GOOD)))
    record->activity = g_steal_pointer(&asked->activity);
  if (session_trial_is_reference(trial))
    judge_census(trial, asked->census);
  trial_lifecycle_renew(trial);
  trial_lifecycle_finish(trial);
  session_summary_update(trial->owner);
  return message_copy(record);
}

void *rpc_abandon_trial(request *call, void *input) {
  session_trial *trial = request_trial(call, ((PB(TrialRequest) *)input)->trial);
  if (!trial)
    return NULL;
  if (session_trial_is_open(trial))
    abandon_and_update(trial);
  bool abandoned = trial->record->state == PB_(TRIAL__STATE__STATE_ABANDONED);
  return abandoned ? rpc_empty() : request_fail_ended(call, trial);
}

static const session_trial *find_latest_judged(request *call) {
  for (guint i = call->subject->finished->len; i-- > 0;) {
    const session_trial *done = call->subject->finished->pdata[i];
    const PB(Trial) *record = done->record;
    if (record->number && record->verdict != PB_(VERDICT__VERDICT_NONE) && !record->reused_from)
      return done;
  }
  return status_fail(call->error, RPC_FAILED_PRECONDITION, "session '%s' has no verdict to undo",
                     call->subject->summary->name);
}

static const session_trial *find_numbered(request *call, uint32_t number) {
  for (guint i = 0; i < call->subject->trials->len; i++) {
    const session_trial *next = call->subject->trials->pdata[i];
    if (next->record->number == number)
      return next;
  }
  return status_fail(call->error, RPC_NOT_FOUND, "session '%s' has no trial %u; see bisectctl log",
                     call->subject->summary->name, number);
}

void *rpc_undo_verdict(request *call, void *input) {
  const PB(UndoVerdictRequest) *asked = input;
  session *owner = request_loaded_session(call, asked->session);
  if (!owner)
    return NULL;
  const session_trial *trial =
      asked->number ? find_numbered(call, asked->number) : find_latest_judged(call);
  if (!trial)
    return NULL;
  if (session_trial_is_finished(trial)) {
    trial_lifecycle_undo(trial);
    session_summary_update(owner);
  }
  if (trial->record->state != PB_(TRIAL__STATE__STATE_RETRACTED))
    return status_fail(call->error, RPC_FAILED_PRECONDITION,
                       "trial %u has no verdict to undo; see bisectctl log", asked->number);
  return message_copy(trial->record);
}

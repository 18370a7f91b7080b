/* The calls that a compiler makes about one pipeline. */
#include <inttypes.h>

#include "daemon/base/quota.h"
#include "daemon/rpc/handlers.h"
#include "daemon/session/should_run.h"
#include "daemon/session/trial_plan.h"

static bool check_pipeline(request *call, const session_trial *trial,
                           const PB(Pipeline) *pipeline) {
  if (!pipeline->key.len)
    return status_fail(call->error, RPC_INVALID_ARGUMENT, "Pipeline.key must not be empty");
  const pipeline_reports *reports = &trial->reports;
  if (pipeline_reports_find_open(reports, pipeline->key) ||
      pipeline_reports_find_closed(reports, pipeline->key))
    return true;
  uint64_t count = g_hash_table_size(reports->open) + g_hash_table_size(reports->closed);
  return quota_check(&call->sessions->limits, LIMIT_PIPELINES, count + 1, call->error);
}

static bool check_step_quota(request *call, uint64_t steps) {
  return quota_check(&call->sessions->limits, LIMIT_STEPS, steps, call->error);
}

void *rpc_open_pipeline(request *call, void *input) {
  const PB(OpenPipelineRequest) *asked = input;
  session_trial *trial = request_open_trial(call, asked->trial);
  if (!trial || !check_pipeline(call, trial, asked->pipeline))
    return NULL;
  bool may_list = session_trial_is_census(trial) && !trial->owner->summary->options->audit;
  if (may_list && asked->pipeline->large_size) {
    pipeline_reports_list_if_largest(&trial->reports, asked->pipeline);
    session_trial_write(trial);
  }
  pipeline_reports_open(&trial->reports, asked->pipeline);
  return trial_plan_for_pipeline(trial, asked->pipeline);
}

/* OpenPipeline writes nothing to the disk, so after a restart a compiler may ask about a pipeline
 * that the daemon does not know to be open. The census then says what the pipeline is. If the
 * census lacks it, the key is enough unless the plan has a cut, which depends on the pipeline's
 * stage.
 *
 * No count of steps is lost here: a pipeline that the daemon was numbering has a row on the disk,
 * and was loaded as open. */
static open_pipeline *reopen_after_restart(request *call, session_trial *trial, bytes key) {
  const census *known = trial->owner->census;
  size_t index;
  bool in_census = known && census_find(known, key, &index);
  bool may_have_been_open = trial->recovered && !pipeline_reports_find_closed(&trial->reports, key);
  bool can_be_planned = in_census || !trial->record->plan->cut;
  if (!may_have_been_open || !can_be_planned)
    return status_fail(call->error, RPC_FAILED_PRECONDITION,
                       "pipeline '%.*s' is not open; call OpenPipeline first", BYTES_ARG(key));
  PB(Pipeline) key_only = PB_(PIPELINE__INIT);
  key_only.key = key;
  const PB(Pipeline) *pipeline = in_census ? census_at(known, index) : &key_only;
  if (!check_pipeline(call, trial, pipeline))
    return NULL;
  return pipeline_reports_resume(&trial->reports, pipeline);
}

static PB(ShouldRunResponse) *latest_decision(const open_pipeline *opened) {
  PB(ShouldRunResponse) *reply = message_new(&bisect__v1__should_run_response__descriptor);
  reply->run = opened->last_step_runs;
  reply->number = opened->last_step->number;
  return reply;
}

void *rpc_should_run(request *call, void *input) {
  PB(ShouldRunRequest) *asked = input;
  session_trial *trial = request_open_trial(call, asked->trial);
  if (!trial || !check_step_quota(call, asked->step->number))
    return NULL;
  open_pipeline *opened = pipeline_reports_find_open(&trial->reports, asked->pipeline);
  if (!opened)
    opened = reopen_after_restart(call, trial, asked->pipeline);
  if (!opened || !should_run_decide(trial, opened, asked, call->error))
    return NULL;
  /* The daemon may have given the step its number just now. */
  if (!check_step_quota(call, opened->last_step->number))
    return NULL;
  return latest_decision(opened);
}

/* An action is a pipeline of one step. */
static PB(ShouldRunRequest) *action_question_new(const PB(Pipeline) *pipeline) {
  PB(ShouldRunRequest) *question = message_new(&bisect__v1__should_run_request__descriptor);
  question->step = message_new(&bisect__v1__step__descriptor);
  question->step->id = message_new(&bisect__v1__step_id__descriptor);
  question->step->id->pass = bytes_copy(bytes_of("action"));
  question->step->id->symbol = bytes_copy(pipeline->source.len ? pipeline->source : pipeline->key);
  return question;
}

void *rpc_should_act(request *call, void *input) {
  const PB(OpenPipelineRequest) *asked = input;
  PB(Pipeline) *pipeline = asked->pipeline;
  session_trial *trial = request_open_trial(call, asked->trial);
  if (!trial || !check_pipeline(call, trial, pipeline))
    return NULL;
  AUTO_MESSAGE PB(ShouldRunRequest) *question = action_question_new(pipeline);
  open_pipeline *opened = pipeline_reports_open(&trial->reports, pipeline);
  if (!should_run_decide(trial, opened, question, call->error) ||
      !should_run_finish(trial, opened, pipeline, call->error))
    return NULL;
  PB(ShouldRunResponse) *reply = latest_decision(opened);
  pipeline_reports_close(&trial->reports, pipeline);
  return reply;
}

static bool wants_steps(const session_trial *trial, bytes key) {
  return key.len && bytes_equal(key, trial->record->plan->detail_pipeline);
}

/* In a census, a larger pipeline may have opened since this one was asked for its steps. */
static bool may_have_lost_listing(const session_trial *trial, bytes key) {
  return session_trial_is_census(trial) && trial->record->plan->detail_pipeline.len &&
         !wants_steps(trial, key);
}

void *rpc_report_steps(request *call, void *input) {
  const PB(ReportStepsRequest) *asked = input;
  const PB(StepBatch) *steps = asked->steps;
  session_trial *trial = request_open_trial(call, asked->trial);
  if (!trial)
    return NULL;
  if (!step_list_batch_valid(steps))
    return status_fail(call->error, RPC_INVALID_ARGUMENT,
                       "a StepBatch needs a first number from 1, columns of equal length, and "
                       "indexes and enum values in range");
  if (!check_step_quota(call, steps->first_number) ||
      !check_step_quota(call, steps->first_number - 1 + steps->n_pass))
    return NULL;
  if (may_have_lost_listing(trial, asked->pipeline))
    return rpc_empty();
  if (!wants_steps(trial, asked->pipeline) ||
      pipeline_reports_find_closed(&trial->reports, asked->pipeline))
    return status_fail(call->error, RPC_FAILED_PRECONDITION,
                       "the steps of '%.*s' are not wanted; send them only while it is open and "
                       "its plan has report_steps",
                       BYTES_ARG(asked->pipeline));
  if (!pipeline_reports_add_steps(&trial->reports, steps))
    return status_fail(call->error, RPC_FAILED_PRECONDITION,
                       "steps of '%.*s' before number %" PRIu64 " are missing; send them in order",
                       BYTES_ARG(asked->pipeline), steps->first_number);
  open_pipeline *opened = pipeline_reports_find_open(&trial->reports, asked->pipeline);
  if (opened)
    opened->client_reports_steps = true;
  return rpc_empty();
}

static bool check_report(request *call, const session_trial *trial, const PB(Pipeline) *report) {
  if (report->skippable > report->steps)
    return status_fail(call->error, RPC_INVALID_ARGUMENT,
                       "Pipeline.skippable must not exceed Pipeline.steps");
  uint64_t sent = trial->reports.steps ? step_list_count(trial->reports.steps) : 0;
  if (wants_steps(trial, report->key) && sent != report->steps)
    return status_fail(call->error, RPC_FAILED_PRECONDITION,
                       "'%.*s' has %" PRIu64 " steps but reported %" PRIu64
                       "; its plan has report_steps, so send them all before closing",
                       BYTES_ARG(report->key), report->steps, sent);
  return check_step_quota(call, report->steps);
}

void *rpc_close_pipeline(request *call, void *input) {
  const PB(ClosePipelineRequest) *asked = input;
  PB(Pipeline) *report = asked->pipeline;
  session_trial *trial = request_open_trial(call, asked->trial);
  if (!trial || !check_pipeline(call, trial, report))
    return NULL;
  /* A client that leaves the counting to the daemon sends zeros. If it repeats the call, those must
   * not replace the counts that the first call stored. */
  if (!report->steps && pipeline_reports_find_closed(&trial->reports, report->key))
    return rpc_empty();
  open_pipeline *opened = pipeline_reports_find_open(&trial->reports, report->key);
  if (opened && !should_run_finish(trial, opened, report, call->error))
    return NULL;
  if (!check_report(call, trial, report))
    return NULL;
  if (!pipeline_reports_add_names(&trial->reports, NAMES_PASSES, asked->passes, asked->n_passes,
                                  call->error) ||
      !pipeline_reports_add_names(&trial->reports, NAMES_RULES, asked->rules, asked->n_rules,
                                  call->error))
    return NULL;
  pipeline_reports_close(&trial->reports, report);
  return rpc_empty();
}

/* StartTrial: what a driver does next. Either the driver asks for a certain trial, or the search
 * chooses. Both give a draft, which is a Trial that has a plan and no id yet. */
#include <inttypes.h>

#include "daemon/base/quota.h"
#include "daemon/plan/plan.h"
#include "daemon/rpc/handlers.h"
#include "daemon/session/search_cache.h"
#include "daemon/session/session_summary.h"
#include "daemon/session/trial_lifecycle.h"

/* Takes `plan`. NULL runs everything. */
static PB(Trial) *draft_new(const session *owner, PB(Trial__Kind) kind, PB(Plan) *plan) {
  PB(Trial) *draft = message_new(&bisect__v1__trial__descriptor);
  draft->kind = kind;
  draft->plan = plan ?: message_new(&bisect__v1__plan__descriptor);
  draft->description = bytes_of(plan_describe(draft->plan, owner->census));
  draft->needs_test = !owner->summary->options->build_is_test &&
                      kind != PB_(TRIAL__KIND__KIND_INSPECT) &&
                      kind != PB_(TRIAL__KIND__KIND_RESTORE);
  return draft;
}

static PB(Trial) *draft_limit(request *call, const char *driver, uint64_t limit) {
  const census *known = request_census(call);
  if (!known)
    return NULL;
  if (limit > census_steps(known))
    return status_fail(call->error, RPC_OUT_OF_RANGE,
                       "limit %" PRIu64 " is past the last step; choose one from 0 to %" PRIu64,
                       limit, census_steps(known));
  /* The verdict will count in the search, so the driver must have shown by a census that it builds
   * the same program. */
  if (!session_has_joined(call->subject, driver))
    return status_fail(call->error, RPC_FAILED_PRECONDITION,
                       "this work tree has not joined session '%s'; build and judge its census "
                       "before choosing a limit",
                       call->subject->summary->name);
  return draft_new(call->subject, PB_(TRIAL__KIND__KIND_LIMIT), plan_at_limit(known, limit));
}

static PB(Trial) *draft_inspection(request *call, bytes key) {
  const PB(Pipeline) *pipeline = request_known_pipeline(call, key);
  if (!pipeline)
    return NULL;
  PB(Plan) *plan = message_new(&bisect__v1__plan__descriptor);
  plan->detail_pipeline = bytes_copy(key);
  PB(Trial) *draft = draft_new(call->subject, PB_(TRIAL__KIND__KIND_INSPECT), plan);
  draft->only_job = bytes_copy(pipeline_job_key(pipeline));
  return draft;
}

static PB(Trial) *draft_own_plan(request *call, const PB(Plan) *plan) {
  for (size_t i = 1; i < plan->n_overrides; i++)
    if (bytes_compare(plan->overrides[i - 1]->pipeline, plan->overrides[i]->pipeline) >= 0)
      return status_fail(call->error, RPC_INVALID_ARGUMENT,
                         "Plan.overrides must be sorted by pipeline, with one for each at most");
  if (plan->cut || plan->in_full.len)
    return status_fail(call->error, RPC_INVALID_ARGUMENT,
                       "a plan outside the search has no cut; use overrides, or ask for a limit");
  if (!request_census(call))
    return NULL;
  return draft_new(call->subject, PB_(TRIAL__KIND__KIND_INSPECT), message_copy(plan));
}

static PB(Trial) *draft_requested(request *call, const PB(StartTrialRequest) *asked) {
  switch (asked->want_case) {
  case PB_(START_TRIAL_REQUEST__WANT_LIMIT):
    return draft_limit(call, asked->driver, asked->limit);
  case PB_(START_TRIAL_REQUEST__WANT_INSPECT):
    return draft_inspection(call, asked->inspect);
  case PB_(START_TRIAL_REQUEST__WANT_ASIDE):
    return draft_own_plan(call, asked->aside);
  default:
    return draft_new(call->subject, PB_(TRIAL__KIND__KIND_RESTORE), NULL);
  }
}

static PB(Trial) *draft_reference(const session *owner) {
  PB(Trial) *draft = draft_new(owner, PB_(TRIAL__KIND__KIND_REFERENCE),
                               plan_of_baseline(owner->census, owner->summary->options));
  g_free(draft->description.data);
  draft->description = bytes_printf("the baseline%s", options_have_baseline(owner->summary->options)
                                                          ? ""
                                                          : ", with every step skipped");
  return draft;
}

/* Returns NULL when there is nothing for this driver to run. */
static PB(Trial) *draft_from_search(session *owner, const char *driver) {
  if (session_has_joined(owner, driver))
    return message_copy(search_cache_for_driver(owner, driver)->trial);
  if (session_find_census(owner, driver))
    return draft_reference(owner);
  /* A new driver begins with a census of its own, unless the search is over. */
  if (owner->census && search_cache_latest(owner)->conclusion)
    return NULL;
  return draft_new(owner, PB_(TRIAL__KIND__KIND_CENSUS), NULL);
}

static PB(StartTrialResponse) *response_new(const session *owner, const session_trial *started) {
  PB(StartTrialResponse) *reply = message_new(&bisect__v1__start_trial_response__descriptor);
  reply->trial = started ? message_copy(started->record) : NULL;
  reply->conclusion = started ? NULL : message_copy(owner->summary->conclusion);
  reply->progress = message_copy(owner->summary->progress);
  return reply;
}

static void *resume_trial(session_trial *held, uint32_t lease_ms) {
  if (held->lease_ms != lease_ms) {
    held->lease_ms = lease_ms;
    session_trial_write(held);
  }
  trial_lifecycle_renew(held);
  return response_new(held->owner, held);
}

static bool conclusion_came_or_went(session *owner) {
  bool concluded = search_cache_latest(owner)->conclusion != NULL;
  return concluded != (owner->summary->conclusion != NULL);
}

void *rpc_start_trial(request *call, void *input) {
  const PB(StartTrialRequest) *asked = input;
  session *owner = request_loaded_session(call, asked->session);
  if (!owner)
    return NULL;
  session_trial *held = session_find_open_trial(owner, asked->driver);
  if (held && g_str_equal(held->token, asked->token))
    return resume_trial(held, asked->lease_ms);
  if (!quota_check(&call->sessions->limits, LIMIT_TRIALS, owner->trials->len + 1, call->error))
    return NULL;

  /* A requested trial is drafted first, so that a refusal leaves the held trial open. The search
   * chooses afterwards, so that it may hand out the held trial's plan again. */
  PB(Trial) *draft = NULL;
  if (asked->want_case != PB_(START_TRIAL_REQUEST__WANT__NOT_SET)) {
    draft = draft_requested(call, asked);
    if (!draft)
      return NULL;
  }
  if (held)
    trial_lifecycle_abandon(held);
  if (!draft)
    draft = draft_from_search(owner, asked->driver);
  const session_trial *started = draft ? trial_lifecycle_start(owner, draft, asked) : NULL;
  if (session_has_joined(owner, asked->driver))
    session_mark_driver_alive(owner, asked->driver, asked->lease_ms);
  /* A driver that waits asks again and again, which must not cause a write each time. */
  if (held || started || conclusion_came_or_went(owner))
    session_summary_update(owner);
  return response_new(owner, started);
}

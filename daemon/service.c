#include "service.h"

#include "rpc.h"
#include "validate.h"

typedef struct method {
  const char *name;
  rpc_handler *handle;
  /* A success shows only the trial's plan, which was on disk before its id was given out. So the
   * reply need not wait for what other compilers have written. */
  bool shows_only_plan;
} method;

static const method methods[] = {
    {"ShouldRun", rpc_should_run, true},
    {"OpenPipeline", rpc_open_pipeline, true},
    {"ReportSteps", rpc_report_steps, false},
    {"ClosePipeline", rpc_close_pipeline, false},
    {"StartTrial", rpc_start_trial, false},
    {"RenewTrial", rpc_renew_trial, true},
    {"GetJobs", rpc_get_jobs, false},
    {"ReportBuild", rpc_report_build, false},
    {"RecordVerdict", rpc_record_verdict, false},
    {"AbandonTrial", rpc_abandon_trial, false},
    {"UndoVerdict", rpc_undo_verdict, false},
    {"CreateSession", rpc_create_session, false},
    {"GetSession", rpc_get_session, false},
    {"ListSessions", rpc_list_sessions, false},
    {"DeleteSession", rpc_delete_session, false},
    {"ListPipelines", rpc_list_pipelines, false},
    {"ListSteps", rpc_list_steps, false},
    {"ListTrials", rpc_list_trials, false},
};

typedef struct outcome {
  server_call *call;
  GBytes *reply;
  GError *error;
} outcome;

static const method *find_method(const char *path) {
  static const char prefix[] = "/bisect.v1.Bisect/";
  if (!g_str_has_prefix(path, prefix))
    return NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
    if (g_str_equal(path + sizeof prefix - 1, methods[i].name))
      return &methods[i];
  return NULL;
}

static void send_outcome(void *context, const GError *lost) {
  outcome *result = context;
  const GError *error = lost ?: result->error;
  if (error)
    server_refuse(result->call, (rpc_code)error->code, error->message);
  else
    server_reply(result->call, result->reply);
  g_clear_error(&result->error);
  g_clear_pointer(&result->reply, g_bytes_unref);
  g_free(result);
}

/* Returns the write that the outcome must wait for. */
static store_ticket run_method(registry *sessions, const method *chosen, bytes payload,
                               outcome *result) {
  const ProtobufCMethodDescriptor *types = protobuf_c_service_descriptor_get_method_by_name(
      &bisect__v1__bisect__descriptor, chosen->name);
  AUTO_MESSAGE void *input = validate_unpack(types->input, payload, &result->error);
  if (!input)
    return 0;
  request call = {.sessions = sessions, .error = &result->error};
  store_ticket before = store_latest(sessions->disk);
  AUTO_MESSAGE ProtobufCMessage *reply = chosen->handle(&call, input);
  g_assert(reply ? reply->descriptor == types->output : result->error != NULL);
  if (reply)
    result->reply = message_pack(reply);
  store_ticket latest = store_latest(sessions->disk);
  if (latest != before || !call.subject)
    return latest;
  return reply && chosen->shows_only_plan ? 0 : call.subject->ticket;
}

void service_handle(registry *sessions, server_call *call, const char *path, bytes payload) {
  outcome *result = g_new0(outcome, 1);
  result->call = call;
  const method *chosen = find_method(path);
  store_ticket ticket = 0;
  if (chosen)
    ticket = run_method(sessions, chosen, payload, result);
  else
    status_fail(&result->error, RPC_UNIMPLEMENTED,
                PACKAGE_STRING " has no method %s; the client may be newer than the daemon", path);
  store_wait(sessions->disk, ticket, send_outcome, result);
}

#include "client/ctl/trial/local_trial.h"

void local_trial_clear(local_trial *self) {
  g_clear_pointer(&self->record, message_free);
  g_clear_pointer(&self->external_jobs, g_ptr_array_unref);
}

PB(StartTrialResponse) *local_trial_start(local_trial *self, PB(StartTrialRequest) *request,
                                          GError **error) {
  g_autofree char *token = g_uuid_string_random();
  PB(StartTrialRequest) complete = *request;
  complete.session = self->session->name;
  complete.driver = *request->driver ? request->driver : self->tree->state->driver;
  complete.token = token;
  PB(StartTrialResponse) *reply = connection_call(self->daemon, "StartTrial", &complete, error);
  message_free(self->record);
  self->record = reply ? g_steal_pointer(&reply->trial) : NULL;
  return reply;
}

bool local_trial_is_census(const local_trial *self) {
  return self->record && self->record->kind == PB_(TRIAL__KIND__KIND_CENSUS);
}

bool local_trial_is_reference(const local_trial *self) {
  return self->record && self->record->kind == PB_(TRIAL__KIND__KIND_REFERENCE);
}

bool local_trial_renew(const local_trial *self, GError **error) {
  PB(TrialRequest) request = PB_(TRIAL_REQUEST__INIT);
  request.trial = self->record->id;
  return connection_send(self->daemon, "RenewTrial", &request, error);
}

bool local_trial_is_open(const local_trial *self) {
  return self->record && self->record->state == PB_(TRIAL__STATE__STATE_OPEN);
}

bool local_trial_is_numbered(const local_trial *self) { return self->record->number != 0; }

bool local_trial_holds_links(const local_trial *self) {
  const PB(Plan) *plan = self->record->plan;
  return plan && plan->mix && plan->mix->links;
}

bool local_trial_build_is_test(const local_trial *self) {
  return self->session->options->build_is_test;
}

bool local_trial_build_includes_test(const local_trial *self) {
  return self->tree->state->by_hand || local_trial_build_is_test(self);
}

char *local_trial_log_path(const local_trial *self, const char *phase) {
  return tree_log_path(self->tree, self->record, phase);
}

void local_trial_abandon(const local_trial *self) {
  if (local_trial_is_open(self))
    connection_send_once(self->daemon, "AbandonTrial", self->record->id);
}

static bool update(local_trial *self, const char *method, const void *request, GError **error) {
  PB(Trial) *record = connection_call(self->daemon, method, request, error);
  if (!record)
    return false;
  message_free(self->record);
  self->record = record;
  return true;
}

bool local_trial_report_build(local_trial *self, const PB(ReportBuildRequest) *report,
                              GError **error) {
  PB(ReportBuildRequest) complete = *report;
  complete.trial = self->record->id;
  return update(self, "ReportBuild", &complete, error);
}

bool local_trial_record_verdict(local_trial *self, PB(RecordVerdictRequest) *verdict,
                                GError **error) {
  PB(RecordVerdictRequest) complete = *verdict;
  complete.trial = self->record->id;
  /* The tree is saved first, so that after a crash the daemon never counts on a census that the
   * tree has not kept. */
  self->tree->state->has_census = true;
  return tree_save(self->tree, error) && update(self, "RecordVerdict", &complete, error);
}

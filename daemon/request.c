#include "request.h"

session *request_session(request *self, const char *name) {
  self->subject = g_tree_lookup(self->sessions->by_name, name);
  if (!self->subject)
    return status_fail(self->error, RPC_NOT_FOUND,
                       "there is no session named '%s'; see bisectctl session list", name);
  return self->subject;
}

session *request_loaded_session(request *self, const char *name) {
  session *found = request_session(self, name);
  return found && session_load(found, self->error) ? found : NULL;
}

trial *request_trial(request *self, const char *id) {
  trial *found = registry_find_trial(self->sessions, id, self->error);
  if (found)
    self->subject = found->owner;
  return found;
}

trial *request_open_trial(request *self, const char *id) {
  trial *found = request_trial(self, id);
  return !found || trial_is_open(found) ? found : request_fail_ended(self, found);
}

void *request_fail_ended(request *self, const trial *ended) {
  static const char *const endings[] = {
      [PB_(TRIAL__STATE__STATE_FINISHED)] = "has already finished",
      [PB_(TRIAL__STATE__STATE_ABANDONED)] = "was abandoned, or its lease ran out",
      [PB_(TRIAL__STATE__STATE_RETRACTED)] = "was undone",
  };
  return status_fail(self->error, RPC_ABORTED,
                     "this trial of session '%s' %s; start the next one and build again",
                     ended->owner->summary->name, endings[ended->record->state]);
}

const census *request_census(request *self) {
  if (!self->subject->known)
    return status_fail(self->error, RPC_FAILED_PRECONDITION,
                       "session '%s' has no census yet; build and judge its first trial",
                       self->subject->summary->name);
  return self->subject->known;
}

const PB(Pipeline) *request_known_pipeline(request *self, bytes key) {
  const census *known = request_census(self);
  size_t index;
  if (!known)
    return NULL;
  if (!census_find(known, key, &index))
    return status_fail(self->error, RPC_NOT_FOUND,
                       "session '%s' has no pipeline '%.*s'; bisectctl steps lists them",
                       self->subject->summary->name, BYTES_ARG(key));
  return census_at(known, index);
}

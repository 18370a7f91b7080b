#include "ctl/subject.h"

#include "ctl/result.h"

static bool fetch(subject *self, const char *name, GError **error) {
  AUTO_MESSAGE PB(Session) *latest = connection_get_session(self->daemon, name, error);
  if (!latest || !result_check(latest, error))
    return false;
  message_free(self->session);
  self->session = g_steal_pointer(&latest);
  return true;
}

bool subject_open(subject *self, invocation *call, const GOptionEntry *options, GError **error) {
  self->daemon = cli_parse(call, options, error) ? connection_open(call->server, error) : NULL;
  return self->daemon && fetch(self, call->operands[0], error);
}

void subject_find_tree(subject *self) {
  self->home = tree_find(self->session);
  if (self->home)
    tree_read_journal(self->home);
}

bool subject_refresh(subject *self, GError **error) {
  return fetch(self, self->session->name, error);
}

void subject_clear(subject *self) {
  g_clear_pointer(&self->home, tree_free);
  g_clear_pointer(&self->session, message_free);
  g_clear_pointer(&self->daemon, connection_free);
}

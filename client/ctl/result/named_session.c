#include "client/ctl/result/named_session.h"

#include "client/ctl/result/result.h"

static bool fetch(named_session *self, const char *name, GError **error) {
  AUTO_MESSAGE PB(Session) *latest = connection_get_session(self->daemon, name, error);
  if (!latest || !result_check(latest, error))
    return false;
  message_free(self->session);
  self->session = g_steal_pointer(&latest);
  return true;
}

bool named_session_open(named_session *self, invocation *call, const GOptionEntry *options,
                        GError **error) {
  return cli_parse(call, options, error) && named_session_connect(self, call, error);
}

bool named_session_connect(named_session *self, const invocation *call, GError **error) {
  self->daemon = connection_open(call->server, error);
  return self->daemon && fetch(self, call->operands[0], error);
}

void named_session_find_tree(named_session *self) {
  self->tree = tree_find(self->session);
  if (self->tree)
    tree_read_journal(self->tree);
}

bool named_session_refresh(named_session *self, GError **error) {
  return fetch(self, self->session->name, error);
}

void named_session_clear(named_session *self) {
  g_clear_pointer(&self->tree, tree_free);
  g_clear_pointer(&self->session, message_free);
  g_clear_pointer(&self->daemon, connection_free);
}

/* The session that a command names, with its daemon and its work tree. */
#ifndef CLIENT_CTL_RESULT_NAMED_SESSION_H
#define CLIENT_CTL_RESULT_NAMED_SESSION_H

#include "client/ctl/base/cli.h"
#include "client/ctl/base/connection.h"
#include "client/ctl/tree/tree.h"

typedef struct named_session {
  daemon_connection *daemon;
  PB(Session) *session;
  /* NULL until the command has found or opened one. */
  work_tree *tree;
} named_session;

/* Parses the command line, whose first operand is the session's name, and fetches the session. */
bool named_session_open(named_session *self, invocation *call, const GOptionEntry *options,
                        GError **error);
/* The same for a command line that has been parsed. */
bool named_session_connect(named_session *self, const invocation *call, GError **error);
/* Sets `tree`, if this user has one for the session, and reads its journal without locking it. */
void named_session_find_tree(named_session *self);
bool named_session_refresh(named_session *self, GError **error);

void named_session_clear(named_session *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(named_session, named_session_clear)

#endif

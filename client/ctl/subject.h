/* The session that a command names, with its daemon and its work tree. */
#ifndef BISECT_SUBJECT_H
#define BISECT_SUBJECT_H

#include "ctl/cli.h"
#include "ctl/connection.h"
#include "ctl/tree.h"

typedef struct subject {
  connection *daemon;
  PB(Session) *session;
  /* NULL until the command has found or opened one. */
  tree *home;
} subject;

/* Parses the command line, whose first operand is the session's name, and fetches the session. */
bool subject_open(subject *self, invocation *call, const GOptionEntry *options, GError **error);
/* Sets `home`, if this user has one for the session, and reads its journal without locking it. */
void subject_find_tree(subject *self);
bool subject_refresh(subject *self, GError **error);

void subject_clear(subject *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(subject, subject_clear)

#endif

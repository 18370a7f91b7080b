/* Going back to a session's work tree, for `report`, `dump` and `reduce`. The build and the test
 * come from the options or from what `run` kept in that tree, and never from the daemon. */
#ifndef CLIENT_CTL_REPORT_REOPENED_SESSION_H
#define CLIENT_CTL_REPORT_REOPENED_SESSION_H

#include "client/ctl/driver/driver.h"
#include "client/ctl/result/named_session.h"

typedef struct reopened_session {
  /* The options' values, or NULL. They are freed with the rest. */
  char *build;
  char *test;

  named_session named;
  driver work;
  /* What `run` kept, with --test in place of its test, and the test that this asks for. Both are
   * set only if there is a tree. */
  Tree__Commands *commands;
  user_test chosen_test;
  /* The tree's State.by_hand, which is off while `work` runs trials and is restored afterwards. */
  bool by_hand;
} reopened_session;

/* For `run`: keeps its build, test and timeouts in the tree. */
bool reopened_session_save_commands(const driver *work, GError **error);

/* Once `named` is open: locks the tree, if there is one, and sets up `work`. If there is a build,
 * the current folder becomes the tree's root. */
bool reopened_session_begin(reopened_session *self, GError **error);
/* After that: fails if the session needs a build and a test, and there is only one. */
bool reopened_session_check_commands(const reopened_session *self, GError **error);
/* Puts the tree back, and frees everything. */
void reopened_session_clear(reopened_session *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reopened_session, reopened_session_clear)

#endif

#include "client/ctl/report/reopened_session.h"

#include <errno.h>
#include <unistd.h>

#include "client/ctl/judge/test_kinds.h"
#include "client/ctl/tree/tainted.h"

#define COMMANDS_FILE "commands"

bool reopened_session_save_commands(const driver *work, GError **error) {
  g_autofree char *path = tree_path(work->current.tree, COMMANDS_FILE);
  return file_publish_message(path, work->test->commands, error);
}

static void recall_commands(reopened_session *self) {
  g_autofree char *path = tree_path(self->named.tree, COMMANDS_FILE);
  Tree__Commands *kept = file_read_message(path, &tree__commands__descriptor)
                             ?: message_new(&tree__commands__descriptor);
  self->commands = kept;
  if (!self->build && kept->build.len)
    self->build = bytes_to_text(kept->build);
  if (self->test) {
    g_free(kept->test.data);
    kept->test = bytes_of(g_strdup(self->test));
    g_clear_pointer(&kept->compare.data, g_free);
    g_clear_pointer(&kept->tolerance.data, g_free);
    kept->compare.len = kept->tolerance.len = 0;
  }
  user_test_init(&self->chosen_test, kept, NULL);
  self->work.build_timeout_ms = kept->build_timeout_ms;
}

/* As with a shell's cd, PWD follows, since a build may take its folder from there. */
static bool enter_folder(const char *root, GError **error) {
  if (chdir(root) != 0)
    return error_set(error, "cannot enter the work tree %s: %s", root, g_strerror(errno));
  g_setenv("PWD", root, TRUE);
  return true;
}

bool reopened_session_begin(reopened_session *self, GError **error) {
  named_session *named = &self->named;
  self->work.current = (local_trial){.daemon = named->daemon, .session = named->session};
  named->tree = tree_find(named->session);
  if (!named->tree)
    return true;
  if (!tree_lock(named->tree, TREE_WAIT_MS, error))
    return false;
  recall_commands(self);
  self->work.current.tree = named->tree;
  process_catch_interrupts();
  /* Building would disturb a trial that is open by hand, so `work` then gets no build. */
  if (!self->build || named->tree->state->trial.len)
    return true;
  if (!enter_folder(named->tree->root, error))
    return false;
  tainted_backdate_other_sessions(named->tree);
  self->by_hand = named->tree->state->by_hand;
  named->tree->state->by_hand = false;
  self->work.build = self->build;
  self->work.test = &self->chosen_test;
  return true;
}

static bool lacks_one_command(const reopened_session *self) {
  if (!self->named.tree || self->named.session->options->build_is_test)
    return false;
  bool has_build = self->build != NULL;
  bool has_test = !self->chosen_test.kind->build_is_test;
  return has_build != has_test;
}

bool reopened_session_check_commands(const reopened_session *self, GError **error) {
  return !lacks_one_command(self) ||
         error_set(error, "trials need both --build and --test; give both or neither");
}

void reopened_session_clear(reopened_session *self) {
  if (self->work.build) {
    if (process_check(NULL))
      driver_restore(&self->work);
    self->named.tree->state->by_hand = self->by_hand;
    driver_leave(&self->work);
    if (self->named.session->conclusion)
      tree_empty(self->named.tree, "saved");
  }
  local_trial_clear(&self->work.current);
  user_test_clear(&self->chosen_test);
  message_free(self->commands);
  g_free(self->build);
  g_free(self->test);
  named_session_clear(&self->named);
}

/* bisectctl session create, list, show, reset and delete */
#include <inttypes.h>

#include "client/ctl/commands/by_hand.h"
#include "client/ctl/commands/commands.h"
#include "client/ctl/commands/search_options.h"
#include "client/ctl/driver/progress.h"
#include "client/ctl/result/result.h"
#include "client/ctl/tree/tree_baseline.h"
#include "client/ctl/trial/trial_setup.h"

int cmd_session_create(invocation *call, GError **error) {
  AUTO_MESSAGE PB(Options) *options = search_options_parse(call, NULL, error);
  g_autoptr(daemon_connection) daemon = options ? connection_open(call->server, error) : NULL;
  AUTO_MESSAGE PB(Session) *session =
      daemon ? search_options_create(daemon, call->operands[0], options, false, error) : NULL;
  if (!session || !tree_baseline_remember(session, options, error))
    return EXIT_ERROR;
  cli_remark("Created session %s. Next, in the work tree, either of:\n"
             "  eval \"$(bisectctl session env %s)\"\n"
             "  bisectctl run --session %s --clean CMD --build CMD --test CMD",
             session->name, session->name, session->name);
  return EXIT_DONE;
}

static char *format_date(int64_t seconds) {
  g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(seconds);
  return time ? g_date_time_format(time, "%F %R") : g_strdup("?");
}

static const char *state_of(const PB(Session) *session) {
  return session->has_census ? result_status(session) : "new";
}

int cmd_session_list(invocation *call, GError **error) {
  g_autoptr(daemon_connection) daemon =
      cli_parse(call, NULL, error) ? connection_open(call->server, error) : NULL;
  PB(ListSessionsRequest) request = PB_(LIST_SESSIONS_REQUEST__INIT);
  g_autoptr(GPtrArray) sessions =
      daemon ? connection_list(daemon, "ListSessions", &request, &request.offset, error) : NULL;
  if (!sessions)
    return EXIT_ERROR;
  int width = (int)strlen("NAME");
  for (guint i = 0; i < sessions->len; i++)
    width = MAX(width, (int)strlen(((const PB(Session) *)sessions->pdata[i])->name));
  if (sessions->len)
    cli_print("%-*s  %-14s  %-16s  %9s  %6s", width, "NAME", "STATUS", "CREATED", "STEPS",
              "TRIALS");
  else
    cli_remark("There are no sessions. bisectctl run or bisectctl session create makes one.");
  for (guint i = 0; i < sessions->len; i++) {
    const PB(Session) *next = sessions->pdata[i];
    g_autofree char *date = format_date(next->created);
    cli_print("%-*s  %-14s  %-16s  %9" PRIu64 "  %6u", width, next->name, state_of(next), date,
              next->steps, next->trials);
  }
  return EXIT_DONE;
}

static void print_text(const char *label, bytes value) {
  if (value.len)
    cli_print("%-10s %.*s", label, BYTES_ARG(value));
}

static void print_options(const PB(Options) *options) {
  print_text("Clean:", options->clean);
  print_text("Build:", options->build);
  print_text("Test:", options->test);
  print_text("Compare:", options->compare);
  print_text("Tolerance:", options->tolerance);
  print_text("Expect:", options->expect);
  print_text("Good CC:", options->good_compiler);
  print_text("Good with:", options->good_flags);
  for (size_t i = 0; i < options->n_keep; i++)
    print_text("Keep:", options->keep[i]);
  for (size_t i = 0; i < options->n_only; i++)
    print_text("Only:", options->only[i]);
  g_autoptr(GString) flags = g_string_new(NULL);
  g_string_printf(flags, "%s%s%s%s", options->flaky ? " --flaky" : "", options->all ? " --all" : "",
                  options->minimize ? " --minimize" : "",
                  options->no_descent ? " --no-descent" : "");
  for (size_t i = 0; i < options->n_disabled_rules; i++)
    g_string_append_printf(flags, " --disable-rule %.*s", BYTES_ARG(options->disabled_rules[i]));
  if (flags->len)
    cli_print("Options:  %s", flags->str);
  if (options->diagnosis)
    cli_print("Diagnosis: on");
}

int cmd_session_show(invocation *call, GError **error) {
  g_autofree char *json = NULL;
  const GOptionEntry entries[] = {
      {"json", 0, 0, G_OPTION_ARG_FILENAME, &json, "Write the result here too", "FILE"},
      G_OPTION_ENTRY_NULL,
  };
  g_auto(named_session) named = {0};
  if (!named_session_open(&named, call, entries, error))
    return EXIT_ERROR;
  named_session_find_tree(&named);
  const PB(Session) *session = named.session;
  g_autofree char *date = format_date(session->created);
  cli_print("Session:   %s\nStatus:    %s\nCreated:   %s", session->name, state_of(session), date);
  print_text("Owner:", bytes_of(session->owner));
  for (size_t i = 0; i < session->n_shared_with; i++)
    print_text("Shared:", bytes_of(session->shared_with[i]));
  print_options(session->options);
  if (named.tree)
    cli_print("Work tree: %s\nLogs:      %s/logs", named.tree->root, named.tree->folder);
  if (session->has_census)
    cli_print("Census:    %" PRIu64 " steps in %" PRIu64 " pipeline%s", session->steps,
              session->pipelines, cli_plural(session->pipelines));
  cli_print("Trials:    %u finished, %u open", session->trials, session->open_trials);
  if (result_so_far(session)) {
    cli_print("%s", "");
    result_print(session, named.tree);
  } else if (session->has_census && session->progress) {
    g_autofree char *outlook = progress_describe_remaining(session->progress);
    cli_print("Progress:  %s to go", outlook);
  }
  return !json || result_write_json(json, session, named.tree, NULL, error) ? EXIT_DONE
                                                                            : EXIT_ERROR;
}

/* `daemon` may be NULL. */
static bool reset(daemon_connection *daemon, work_tree *tree, GError **error) {
  if (!tree_lock(tree, TREE_WAIT_MS, error))
    return false;
  by_hand_abandon(daemon, tree);
  unsigned count = trial_setup_end(tree);
  if (count)
    cli_remark("%s: %u output%s marked as out of date. Next: build, which puts the tree back.",
               tree->root, count, count == 1 ? " is" : "s are");
  else
    cli_remark("%s: no output is left with skipped steps.", tree->root);
  return true;
}

/* The trees know all that this needs, so it works when the daemon is gone. */
int cmd_session_reset(invocation *call, GError **error) {
  if (!cli_parse(call, NULL, error))
    return EXIT_ERROR;
  const char *name = call->operands[0];
  g_autoptr(GPtrArray) trees = tree_list(name);
  g_autoptr(daemon_connection) daemon = connection_open(call->server, trees->len ? NULL : error);
  for (guint i = 0; i < trees->len; i++)
    if (!reset(daemon, trees->pdata[i], error))
      return EXIT_ERROR;
  if (trees->len) {
    cli_remark("The verdicts are kept: bisectctl session env %s, or run --session %s, goes on.",
               name, name);
    return EXIT_DONE;
  }
  AUTO_MESSAGE PB(Session) *session = daemon ? connection_get_session(daemon, name, error) : NULL;
  if (session)
    cli_remark("No work tree of yours on this machine takes part in session %s.", name);
  return session ? EXIT_DONE : EXIT_ERROR;
}

/* Another daemon may have a session of the same name, whose trees must stay. `session` is NULL if
 * this daemon has none. */
static bool belongs_to(const work_tree *tree, const daemon_connection *daemon,
                       const PB(Session) *session) {
  return bytes_equal(tree->state->server, bytes_of(daemon->address)) ||
         (session && g_str_equal(tree->state->session_id, session->id));
}

int cmd_session_delete(invocation *call, GError **error) {
  g_autoptr(daemon_connection) daemon =
      cli_parse(call, NULL, error) ? connection_open(call->server, error) : NULL;
  if (!daemon)
    return EXIT_ERROR;
  PB(SessionRequest) request = PB_(SESSION_REQUEST__INIT);
  request.session = call->operands[0];
  g_autoptr(GError) cause = NULL;
  AUTO_MESSAGE PB(Session) *session = connection_get_session(daemon, request.session, &cause);
  g_autoptr(GPtrArray) trees = tree_list(request.session);
  for (guint i = trees->len; i-- > 0;)
    if (!belongs_to(trees->pdata[i], daemon, session))
      g_ptr_array_remove_index(trees, i);
  /* A session that has expired in the daemon may still have trees here. */
  bool only_trees_remain = trees->len && connection_failed_with(cause, RPC_NOT_FOUND);
  if (!session && !only_trees_remain) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return EXIT_ERROR;
  }
  for (guint i = 0; i < trees->len; i++)
    if (!reset(daemon, trees->pdata[i], error))
      return EXIT_ERROR;
  if (session && !connection_send(daemon, "DeleteSession", &request, error))
    return EXIT_ERROR;
  for (guint i = 0; i < trees->len; i++)
    tree_remove(trees->pdata[i]);
  if (session)
    tree_baseline_forget(session);
  cli_remark("Deleted session %s.", request.session);
  return EXIT_DONE;
}

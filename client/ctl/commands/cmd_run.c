/* bisectctl run */
#include "client/ctl/base/process.h"
#include "client/ctl/commands/by_hand.h"
#include "client/ctl/commands/commands.h"
#include "client/ctl/commands/search_options.h"
#include "client/ctl/diagnose/stock_check.h"
#include "client/ctl/driver/driver.h"
#include "client/ctl/judge/test_kinds.h"
#include "client/ctl/report/bundle.h"
#include "client/ctl/report/reopened_session.h"
#include "client/ctl/result/named_session.h"
#include "client/ctl/result/result.h"
#include "client/ctl/tree/census_sources.h"
#include "client/ctl/tree/tainted.h"
#include "client/ctl/tree/tree_baseline.h"

typedef struct run_command {
  /* The options' values, or NULL. */
  char *build;
  char *clean;
  char *name;
  char *json;
  char *bundle;
  char *expect;
  char *build_timeout;
  char *test_timeout;

  /* What they come to: for the daemon, and for the tree and the test. */
  PB(Options) *options;
  Tree__Commands *commands;
  user_test test;

  named_session named;
  /* The result has been given, and an error after that does not take it back. */
  bool answered;
} run_command;

static void run_clear(run_command *self) {
  char *texts[] = {self->build,  self->clean,  self->name,          self->json,
                   self->bundle, self->expect, self->build_timeout, self->test_timeout};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    g_free(texts[i]);
  message_free(self->options);
  user_test_clear(&self->test);
  message_free(self->commands);
  named_session_clear(&self->named);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_command, run_clear)

static bool parse_options(run_command *self, invocation *call, GError **error) {
  const GOptionEntry build = {
      "build", 0, 0, G_OPTION_ARG_FILENAME, &self->build, "Builds what is out of date", "CMD"};
  const GOptionEntry others[] = {
      {"clean", 0, 0, G_OPTION_ARG_FILENAME, &self->clean, "Runs once, before the first build",
       "CMD"},
      {"session", 0, 0, G_OPTION_ARG_FILENAME, &self->name, "Create, resume or join this session",
       "NAME"},
      {"json", 0, 0, G_OPTION_ARG_FILENAME, &self->json, "Write the result here too", "FILE"},
      {"bundle", 0, 0, G_OPTION_ARG_FILENAME, &self->bundle,
       "Write the evidence for a bug report, and a workaround, here", "DIR"},
      {"test-timeout", 0, 0, G_OPTION_ARG_FILENAME, &self->test_timeout,
       "Stop a test after this long (needed if the bug is a hang)", "SECONDS"},
      {"build-timeout", 0, 0, G_OPTION_ARG_FILENAME, &self->build_timeout,
       "Stop a build after this long (needed if the compiler hangs)", "SECONDS"},
      {"expect", 0, 0, G_OPTION_ARG_FILENAME, &self->expect,
       "A failure whose output does not match is skip", "REGEX"},
  };
  g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  g_array_append_vals(entries, &build, 1);
  test_kinds_add_options(entries, self->commands);
  g_array_append_vals(entries, others, G_N_ELEMENTS(others));
  self->options = search_options_parse(call, (const GOptionEntry *)entries->data, error);
  return self->options != NULL;
}

static bool parse(run_command *self, invocation *call, GError **error) {
  self->commands = message_new(&tree__commands__descriptor);
  if (!parse_options(self, call, error))
    return false;
  if (!self->build || cli_is_blank(self->build))
    return error_set(error, "--build needs a command, such as --build 'make -j8'");
  self->commands->build = bytes_copy(bytes_of(self->build));
  self->commands->expect = bytes_copy(bytes_of(self->expect));
  self->options->build = bytes_copy(bytes_of(self->build));
  self->options->clean = bytes_copy(bytes_of(self->clean));
  self->options->expect = bytes_copy(bytes_of(self->expect));
  if (!test_kinds_read_options(self->commands, self->options, error))
    return false;
  if (!user_test_init(&self->test, self->commands, error)) {
    g_prefix_error(error, "--expect: ");
    return false;
  }
  return true;
}

static bool read_timeouts(run_command *self, GError **error) {
  Tree__Commands *commands = self->commands;
  return cli_seconds("--build-timeout", self->build_timeout, &commands->build_timeout_ms, error) &&
         cli_seconds("--test-timeout", self->test_timeout, &commands->test_timeout_ms, error);
}

/* Empties the file at once. A path that cannot be written then fails before hours of work, and an
 * earlier result is never taken for this one. */
static bool claim_json(run_command *self, GError **error) {
  if (!self->json || file_write(self->json, bytes_of(""), false, error))
    return true;
  g_clear_pointer(&self->json, g_free);
  return false;
}

static char *invent_name(void) {
  g_autofree char *here = g_get_current_dir();
  g_autofree char *stem = g_strndup(path_name(here), 40);
  g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-", '-');
  return g_strdup_printf("%s-%06x", g_ascii_isalnum(stem[0]) ? stem : "run",
                         g_random_int() & 0xffffff);
}

static const char *describe_start(const named_session *named) {
  if (!named->session->has_census)
    return "starting";
  return named->tree->state->has_census ? "resuming" : "joining";
}

static bool open_session(run_command *self, const char *server, GError **error) {
  named_session *named = &self->named;
  bool may_exist = self->name != NULL;
  if (!self->name)
    self->name = invent_name();
  named->daemon = connection_open(server, error);
  if (!named->daemon)
    return false;
  /* A census that `session env` opened here would keep the session from taking our options. */
  if (may_exist)
    by_hand_release_census(named->daemon, self->name);
  named->session =
      search_options_create(named->daemon, self->name, self->options, may_exist, error);
  if (!named->session)
    return false;
  named->tree = tree_open(named->session, named->daemon->address, error);
  if (!named->tree || !census_sources_check(named->tree, error) ||
      !tree_baseline_set(named->tree, self->options, error))
    return false;
  named->tree->state->by_hand = false;
  tainted_backdate_other_sessions(named->tree);
  cli_remark("%s session %s; logs are in %s/logs", describe_start(named), self->name,
             named->tree->folder);
  return true;
}

static bool ends_in_error(const run_command *self) {
  return self->named.session->conclusion->status == PB_(CONCLUSION__STATUS__STATUS_ERROR);
}

static bool announce(run_command *self, GError **error) {
  if (!named_session_refresh(&self->named, error))
    return false;
  if (!self->named.session->conclusion)
    return error_set(error, "a verdict was undone just as the search ended; run it again");
  if (!ends_in_error(self))
    result_print(self->named.session, self->named.tree);
  return !self->json ||
         result_write_json(self->json, self->named.session, self->named.tree, NULL, error);
}

static bool check_conclusion(const run_command *self, GError **error) {
  bytes failure = result_failure_output(self->named.session, self->named.tree);
  return !ends_in_error(self) ||
         error_set(error, "%.*s%s%.*s", BYTES_ARG(self->named.session->conclusion->message),
                   failure.len ? "\n" : "", BYTES_ARG(failure));
}

/* The answer comes before the tree is put back, which may take as long as a build. */
static bool drive(run_command *self, driver *work, GError **error) {
  if (!reopened_session_save_commands(work, error) || !driver_search(work, error) ||
      !stock_check_result(work, error))
    return false;
  self->answered = announce(self, error);
  /* That has fetched the session anew, and freed the one that the driver had. */
  work->current.session = self->named.session;
  if (!self->answered || (self->bundle && !bundle_make(work, self->bundle, error)))
    return false;
  driver_restore(work);
  return true;
}

static bool search(run_command *self, const char *server, GError **error) {
  if (self->bundle && !output_folder_check(self->bundle, OUTPUT_BUNDLE, error))
    return false;
  if (!open_session(self, server, error))
    return false;
  process_catch_interrupts();
  const named_session *named = &self->named;
  driver work = {
      .current = {.tree = named->tree, .daemon = named->daemon, .session = named->session},
      .build = self->build,
      .clean = self->clean,
      .test = &self->test,
      .build_timeout_ms = self->commands->build_timeout_ms,
      .begin_diagnosis = result_print_found};
  bool done = drive(self, &work, error);
  driver_leave(&work);
  if (!done)
    return false;
  tree_empty(named->tree, "saved");
  return check_conclusion(self, error);
}

static bool can_resume(const named_session *named) {
  if (!named->session || !named->tree || named->session->conclusion)
    return false;
  return named->session->has_census || named->tree->state->has_census;
}

/* Writes the error to the JSON file, and adds how to resume. */
static void finish_with_error(run_command *self, GError **error) {
  if (self->named.session && !connection_failed_with(*error, RPC_UNAVAILABLE))
    named_session_refresh(&self->named, NULL);
  if (self->json && !self->answered)
    result_write_json(self->json, self->named.session, self->named.tree, *error, NULL);
  if (!can_resume(&self->named))
    return;
  bool diagnosing = result_so_far(self->named.session) != NULL;
  if (diagnosing)
    result_print(self->named.session, self->named.tree);
  g_autofree char *message = (*error)->message;
  (*error)->message = g_strdup_printf(
      "%s\nFinished trials are kept: the same command with --session %s goes on from here.%s",
      message, self->name, diagnosing ? " Add --no-diagnosis to end at the culprit." : "");
}

int cmd_run(invocation *call, GError **error) {
  g_auto(run_command) self = {0};
  if (!parse(&self, call, error) || !claim_json(&self, error) || !read_timeouts(&self, error) ||
      !search(&self, call->server, error)) {
    finish_with_error(&self, error);
    return EXIT_ERROR;
  }
  return self.named.session->conclusion->status == PB_(CONCLUSION__STATUS__STATUS_FOUND)
             ? EXIT_DONE
             : EXIT_NO_CULPRIT;
}

/* Prints a test's activity, with each hash as the name that has it among the lines of standard
 * input. Other hashes are left out.
 *
 *   activity-show run TIMEOUT-MS COMMAND    traces a command, for which new files are those written
 *                                           since ./began. Its output goes to ./log.
 *   activity-show stored SESSION            asks $BISECT_SERVER, and prints that of every trial */
#include <stdio.h>
#include <stdlib.h>

#include "client/ctl/activity/activity.h"
#include "lib/channel/channel.h"
#include "lib/common/variables.h"

static GHashTable *read_names(void) {
  GHashTable *names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  for (char name[256]; scanf("%255s", name) == 1;)
    g_hash_table_insert(names, GUINT_TO_POINTER(digest_function(bytes_of(name))), g_strdup(name));
  return names;
}

static void print_list(const char *title, const uint32_t *hashes, size_t count, GHashTable *names) {
  printf("%s:", title);
  for (size_t i = 0; i < count; i++) {
    const char *name = g_hash_table_lookup(names, GUINT_TO_POINTER(hashes[i]));
    if (name)
      printf(" %s", name);
  }
  putchar('\n');
}

static void print_activity(const PB(Activity) *activity, GHashTable *names) {
  if (!activity)
    return;
  print_list("entered", activity->entered, activity->n_entered, names);
  print_list("stack", activity->stack, activity->n_stack, names);
}

static bool run(const char *timeout_ms, const char *command, GHashTable *names) {
  Tree__Stamp began;
  if (!file_stamp("began", &began))
    return false;
  g_autoptr(activity_trace) trace = activity_trace_new(began.changed_ns);
  g_auto(GStrv) environment = g_get_environ();
  process_spec how = {.shell_command = command,
                      .environment = environment,
                      .log_path = "log",
                      .timeout_ms = strtoull(timeout_ms, NULL, 10),
                      .observer = activity_trace_observer(trace)};
  process_result ended;
  if (!process_run(&how, &ended, NULL))
    return false;
  printf("status: %u\nin doubt: %s\n", ended.status,
         activity_trace_may_have_interfered(trace, &ended) ? "yes" : "no");
  AUTO_MESSAGE PB(Activity) *activity = activity_trace_result(trace);
  print_activity(activity, names);
  return true;
}

static bool show_stored(char *session, GHashTable *names) {
  channel *daemon = channel_new(getenv(ENV_SERVER));
  PB(ListTrialsRequest) request = PB_(LIST_TRIALS_REQUEST__INIT);
  request.session = session;
  AUTO_MESSAGE ProtobufCMessage *reply = NULL;
  bool done = channel_call(daemon, "ListTrials", &request.base, &reply) == RPC_OK;
  channel_free(daemon);
  if (!done)
    return false;
  const PB(ListTrialsResponse) *listed = (void *)reply;
  for (size_t i = 0; i < listed->n_trials; i++) {
    const PB(Trial) *trial = listed->trials[i];
    if (i == 0)
      printf("reruns: %u\n", trial->notes ? trial->notes->reruns : 0);
    print_activity(trial->activity, names);
  }
  return true;
}

int main(int argc, char **argv) {
  g_autoptr(GHashTable) names = read_names();
  if (argc == 4 && g_str_equal(argv[1], "run"))
    return !run(argv[2], argv[3], names);
  return !(argc == 3 && g_str_equal(argv[1], "stored") && show_stored(argv[2], names));
}

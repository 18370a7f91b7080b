/* bisectd: reads its options, joins the parts, and runs the loop until it is told to stop. */
#include <event2/thread.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "listener.h"
#include "service.h"

enum { EXIT_USAGE = 2 };

typedef struct settings {
  char *address;
  char *state_dir;
  int idle_exit_s;
  gboolean version;
} settings;

typedef struct program {
  struct event_base *loop;
  registry *sessions;
  server *transport;
  /* NULL without --idle-exit. */
  struct event *idle;
  struct timeval idle_time;
} program;

static bool parse_settings(settings *chosen, int argc, char **argv, GError **error) {
  const GOptionEntry entries[] = {
      {"listen", 0, 0, G_OPTION_ARG_FILENAME, &chosen->address,
       "Where to listen (default: " SYSTEM_ADDRESS ")", "ADDR"},
      {"state-dir", 0, 0, G_OPTION_ARG_FILENAME, &chosen->state_dir,
       "Where to keep sessions (default: " SYSTEM_STATE_DIR ")", "DIR"},
      {"idle-exit", 0, 0, G_OPTION_ARG_INT, &chosen->idle_exit_s,
       "Exit after this long with no call and no open trial (default: 0, never)", "SECONDS"},
      {"version", 0, 0, G_OPTION_ARG_NONE, &chosen->version, "Show the version", NULL},
      G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
  g_option_context_set_summary(parser, "Holds bisection sessions. It stays in the foreground.");
  g_option_context_add_main_entries(parser, entries, NULL);
  if (!g_option_context_parse(parser, &argc, &argv, error))
    return false;
  if (argc > 1)
    return status_fail(error, RPC_INVALID_ARGUMENT, "unexpected argument '%s'", argv[1]);
  return chosen->idle_exit_s >= 0 ||
         status_fail(error, RPC_INVALID_ARGUMENT, "--idle-exit cannot be negative");
}

static void prepare_process(void) {
  umask(0077);
  /* Both must fail one write, not end the daemon. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  /* Every running compiler holds a connection. */
  struct rlimit descriptors;
  if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
  }
  evthread_use_pthreads();
}

static void restart_idle_time(program *self) {
  if (self->idle)
    evtimer_add(self->idle, &self->idle_time);
}

static void on_connection(void *context, int socket_fd, uid_t peer) {
  program *self = context;
  if (peer != geteuid() && peer != 0) {
    status_log("refused a connection from uid %u: this daemon serves only its own user", peer);
    close(socket_fd);
    return;
  }
  restart_idle_time(self);
  server_adopt(self->transport, socket_fd);
}

static void on_call(void *context, server_call *call, const char *path, bytes payload) {
  program *self = context;
  restart_idle_time(self);
  service_handle(self->sessions, call, path, payload);
}

static void on_signal(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short what, void *loop) {
  event_base_loopbreak(loop);
}

static void on_idle(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short what, void *context) {
  program *self = context;
  if (registry_has_open_trial(self->sessions))
    restart_idle_time(self);
  else
    event_base_loopbreak(self->loop);
}

static void serve(program *self, const char *address, GError **error) {
  listener *door = listener_new(self->loop, address, on_connection, self, error);
  if (!door)
    return;
  self->transport = server_new(self->loop, on_call, self);
  restart_idle_time(self);
  status_log("listening on %s", address);
  event_base_dispatch(self->loop);
  listener_free(door);
  server_free(self->transport);
}

static bool run(const settings *chosen) {
  g_autoptr(GError) error = NULL;
  program self = {.loop = event_base_new(), .idle_time = {.tv_sec = chosen->idle_exit_s}};
  struct event *signals[] = {evsignal_new(self.loop, SIGTERM, on_signal, self.loop),
                             evsignal_new(self.loop, SIGINT, on_signal, self.loop)};
  for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
    evsignal_add(signals[i], NULL);
  if (chosen->idle_exit_s)
    self.idle = evtimer_new(self.loop, on_idle, &self);
  self.sessions = registry_open(self.loop, chosen->state_dir ?: SYSTEM_STATE_DIR, &error);
  if (self.sessions) {
    serve(&self, chosen->address ?: SYSTEM_ADDRESS, &error);
    registry_close(self.sessions);
  }
  if (error)
    status_log("%s", error->message);
  g_clear_pointer(&self.idle, event_free);
  for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
    event_free(signals[i]);
  event_base_free(self.loop);
  return !error;
}

int main(int argc, char **argv) {
  setlocale(LC_CTYPE, "");
  g_autoptr(GError) error = NULL;
  settings chosen = {0};
  int status = EXIT_SUCCESS;
  if (!parse_settings(&chosen, argc, argv, &error)) {
    status_log("%s; see bisectd --help", error->message);
    status = EXIT_USAGE;
  } else if (chosen.version) {
    puts(PACKAGE_STRING);
  } else {
    prepare_process();
    status = run(&chosen) ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  g_free(chosen.address);
  g_free(chosen.state_dir);
  return status;
}

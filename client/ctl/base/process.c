#include "client/ctl/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/ctl/base/capture.h"
#include "client/ctl/base/cli.h"
#include "client/shared/adapter_wait.h"
#include "client/shared/command.h"
#include "lib/common/variables.h"

enum { TICK_MS = 200, GATHER_MS = 1, SHORT_READ_BYTES = 4096 };

static volatile sig_atomic_t interrupted;
static uint64_t excused_ms;

static void note_interrupt(G_GNUC_UNUSED int signal_number) { interrupted = 1; }

void process_catch_interrupts(void) {
  /* SIGPIPE is among them because a closed pager must not leave the tree half done. */
  const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
  for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
    struct sigaction before;
    sigaction(signals[i], NULL, &before);
    /* nohup ignores SIGHUP on purpose. */
    if (signals[i] != SIGHUP || before.sa_handler != SIG_IGN)
      sigaction(signals[i],
                &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART}, NULL);
  }
}

bool process_forget_interrupt(void) {
  bool was_interrupted = interrupted;
  interrupted = 0;
  return was_interrupted;
}

bool process_check(GError **error) { return !interrupted || error_set(error, "interrupted"); }

static uint64_t now_ms(void) { return (uint64_t)g_get_monotonic_time() / 1000; }

static void ask_to_stop(int lifeline, int signal_number) {
  unsigned char chosen = signal_number ? (unsigned char)signal_number : SIGTERM;
  send(lifeline, &chosen, 1, MSG_NOSIGNAL);
}

uint64_t process_excused_ms(void) { return excused_ms; }

/* Returns `elapsed_ms` if the command is waiting for an adapter to be built, and otherwise 0. */
static uint64_t excuse(const process_spec *self, uint64_t elapsed_ms) {
  const char *trial_file = g_environ_getenv(self->environment, ENV_TRIAL_FILE);
  if (!trial_file || !trial_file[0])
    return 0;
  g_autofree char *folder = g_path_get_dirname(trial_file);
  g_autofree char *compiler = NULL;
  if (!adapter_wait_poll(folder, &compiler))
    return 0;
  if (compiler) {
    cli_clear_line();
    cli_remark("building an adapter for %s; this is done once, and may take a minute", compiler);
  }
  excused_ms += elapsed_ms;
  return elapsed_ms;
}

typedef struct process_streams {
  /* For the log alone, for the reader too (or -1), and the lifeline. */
  struct pollfd sources[3];
  capture *sink;
  const process_reader *reader;
  process_flow flow;
  /* The command may have been waiting for the reader, so this time is not held against it. */
  int64_t reading_us;
  bool read_little;
} process_streams;

enum { SOURCE_LOGGED, SOURCE_READ, SOURCE_LIFELINE };

/* Returns whether there was any output. */
static bool take_output(process_streams *self, int source, GError **error) {
  char buffer[1 << 16];
  const struct pollfd *from = &self->sources[source];
  ssize_t size = from->revents ? read(from->fd, buffer, sizeof buffer) : 0;
  if (size <= 0)
    return false;
  self->read_little = size < SHORT_READ_BYTES;
  capture_add(self->sink, buffer, (size_t)size);
  if (source == SOURCE_READ && self->flow == FLOW_GO_ON) {
    int64_t began_us = g_get_monotonic_time();
    self->flow = self->reader->add(self->reader->context, buffer, (size_t)size, error);
    self->reading_us += g_get_monotonic_time() - began_us;
    if (self->flow != FLOW_GO_ON)
      ask_to_stop(self->sources[SOURCE_LIFELINE].fd, SIGTERM);
  }
  return true;
}

/* LLVM writes its log of steps a word at a time, and to wake for each word costs seconds in a large
 * compile. With a reader there are two pipes, whose order in the log a pause would upset. */
static void let_output_gather(process_streams *self) {
  if (self->read_little && !self->reader)
    poll(&self->sources[SOURCE_LIFELINE], 1, GATHER_MS);
  self->read_little = false;
}

/* The lifeline is a socket to the supervisor. This reads the output until the supervisor has gone
 * and so closed that. The end of the output is no such sign, since a command may hand its output to
 * a server that lives on, as ssh does. Returns false if the command had to be stopped for an
 * interrupt or an error. */
static bool follow(const process_spec *self, process_streams *streams, process_result *result,
                   GError **error) {
  struct pollfd *sources = streams->sources;
  int lifeline = sources[SOURCE_LIFELINE].fd;
  uint64_t began = now_ms();
  uint64_t last_tick = began;
  for (bool ended = false;;) {
    let_output_gather(streams);
    if (poll(sources, G_N_ELEMENTS(streams->sources), ended ? 0 : TICK_MS) < 0)
      sources[SOURCE_LOGGED].revents = sources[SOURCE_READ].revents =
          sources[SOURCE_LIFELINE].revents = 0;
    bool took = take_output(streams, SOURCE_READ, error);
    took |= take_output(streams, SOURCE_LOGGED, error);
    if (!took && ended)
      break;
    ended |= sources[SOURCE_LIFELINE].revents != 0;
    if (ended || streams->flow != FLOW_GO_ON || result->timed_out)
      continue;

    uint64_t now = now_ms();
    bool ticks = now - last_tick >= TICK_MS;
    if (ticks) {
      began += excuse(self, now - last_tick);
      last_tick = now;
    }
    if (self->timeout_ms &&
        now - began >= self->timeout_ms + (uint64_t)streams->reading_us / 1000) {
      result->timed_out = true;
      result->timed_out_ns = time_now_ns();
      ask_to_stop(lifeline, self->timeout_signal);
    } else if (interrupted || ticks) {
      if (process_check(error) && (!self->tick || self->tick(self->context, error)))
        continue;
      streams->flow = FLOW_FAILED;
      ask_to_stop(lifeline, SIGTERM);
    }
  }
  result->duration_ms = now_ms() - began;
  return streams->flow != FLOW_FAILED && process_check(error);
}

static bool supervise(const process_spec *self, capture *sink, process_result *result,
                      GError **error) {
  int output[2] = {-1, -1};
  int for_reader[2] = {-1, -1};
  int lifeline[2] = {-1, -1};
  signal(SIGCHLD, SIG_DFL);
  bool ready = pipe2(output, O_CLOEXEC) == 0 &&
               (!self->reader || pipe2(for_reader, O_CLOEXEC) == 0) &&
               socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) == 0;
  pid_t supervisor = ready ? fork() : -1;
  if (supervisor == 0) {
    close(output[0]);
    close(for_reader[0]);
    close(lifeline[0]);
    char *const shell[] = {"sh", "-c", (char *)self->shell_command, NULL};
    supervisor_run(self->shell_command ? "/bin/sh" : self->program,
                   self->shell_command ? shell : (char **)self->arguments->pdata, self->environment,
                   self->folder, self->reader ? for_reader[1] : output[1], output[1], lifeline[1],
                   self->observer);
  }
  bool done = supervisor > 0 || error_set(error, "cannot start a process: %s", g_strerror(errno));
  close(output[1]);
  close(for_reader[1]);
  close(lifeline[1]);
  if (done) {
    process_streams streams = {
        .sources = {{output[0], POLLIN, 0}, {for_reader[0], POLLIN, 0}, {lifeline[0], POLLIN, 0}},
        .sink = sink,
        .reader = self->reader};
    done = follow(self, &streams, result, error);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(supervisor, &status, 0));
    result->status = (uint32_t)WEXITSTATUS(status);
    if (done && WIFSIGNALED(status))
      done = error_set(error, "the process that watched over the command was killed (%s)",
                       g_strsignal(WTERMSIG(status)));
  }
  close(output[0]);
  close(for_reader[0]);
  close(lifeline[0]);
  return done;
}

bool process_run(const process_spec *self, process_result *result, GError **error) {
  *result = (process_result){0};
  g_autofree char *title =
      self->shell_command ? g_strdup(self->shell_command) : arguments_quote(self->arguments);
  const process_reader *reader = self->reader;
  if (!process_check(error) || (reader && !reader->begin(reader->context, error)))
    return false;
  capture sink;
  if (!capture_begin(&sink, self->log_path, title, self->expected, error))
    return false;
  bool done = supervise(self, &sink, result, error);
  if (self->ended)
    self->ended(self->context);
  result->output = capture_end(&sink);
  result->matched = !self->expected || sink.matched;
  return done && (!reader || reader->end(reader->context, result, error));
}

bool process_failed(const process_result *result) {
  return result->timed_out || (result->compared ? result->differs : result->status != 0);
}

PB(Failure) *process_failure(const process_result *result) {
  if (!process_failed(result))
    return NULL;
  PB(Failure) *failure = message_new(&bisect__v1__failure__descriptor);
  failure->timed_out = result->timed_out;
  /* A command that was cut short has no status or output of its own to compare. */
  if (!result->timed_out) {
    failure->status = result->status;
    failure->output_digest = bytes_copy(digest_to_bytes(&result->output));
  }
  return failure;
}

#include "client/reduce/interest/sandbox.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/ctl/base/process.h"
#include "client/ctl/tree/environment.h"

#define MIB(count) ((uint64_t)(count) << 20)
#define TOOL_ADDRESS_SPACE MIB(8192)
#define TOOL_FILE_SIZE MIB(512)
#define PROGRAM_MEMORY MIB(1024)
#define PROGRAM_FILE_SIZE MIB(16)

#define NOT_STARTED "not started"

enum { LOOK_EVERY_MS = 10, LOOK_WITHOUT_PIDFD_MS = 1, SPARE_SECONDS = 3 };
/* What only waits spends no processor time, so the clock on the wall is a last resort. */
enum { WALL_FACTOR = 20, WALL_EXTRA_MS = 10000 };
/* Above any that is duplicated onto. */
enum { FIRST_SPARE_FD = 10 };

static bool was_disturbed;

typedef struct sandboxed {
  const sandbox_spec *spec;
  int messages, report;
  pid_t pid;
} sandboxed;

static char **make_environment(const sandbox_spec *spec) {
  const char *libraries = g_getenv("LD_LIBRARY_PATH");
  char **environment = spec->is_tool ? environment_outside() : g_new0(char *, 1);
  if (libraries)
    environment = g_environ_setenv(environment, "LD_LIBRARY_PATH", libraries, TRUE);
  for (char *const *entry = spec->variables; entry && *entry; entry++) {
    g_auto(GStrv) pair = g_strsplit(*entry, "=", 2);
    if (pair[0] && pair[1])
      environment = g_environ_setenv(environment, pair[0], pair[1], TRUE);
  }
  return environment_add(environment,
                         (const char *[]){"TMPDIR", spec->folder, "LC_ALL", "C", NULL});
}

static void limit(int resource, uint64_t soft, uint64_t hard) {
  struct rlimit now;
  if (getrlimit(resource, &now) == 0)
    setrlimit(resource, &(struct rlimit){MIN(soft, now.rlim_max), MIN(hard, now.rlim_max)});
}

static uint64_t limit_seconds(const sandbox_spec *spec) { return (spec->limit_ms + 999) / 1000; }

static void set_limits(const sandbox_spec *spec) {
  /* A limit of 1 also keeps a core from a handler such as systemd's, which ignores 0. */
  limit(RLIMIT_CORE, 1, 1);
  /* The soft limit sends SIGXCPU, to which clang answers with the pass that is running. */
  uint64_t seconds = limit_seconds(spec) + !spec->is_tool;
  limit(RLIMIT_CPU, seconds, seconds + SPARE_SECONDS);
  uint64_t file_size = spec->is_tool ? TOOL_FILE_SIZE : PROGRAM_FILE_SIZE;
  limit(RLIMIT_FSIZE, file_size, file_size);
  if (spec->is_tool)
    limit(RLIMIT_AS, TOOL_ADDRESS_SPACE, TOOL_ADDRESS_SPACE);
}

static _Noreturn void become(const sandboxed *self, char **environment) {
  const sandbox_spec *spec = self->spec;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  set_limits(spec);
  int nothing = open("/dev/null", O_RDWR);
  if (dup2(nothing, STDIN_FILENO) >= 0 &&
      dup2(spec->is_tool ? self->messages : nothing, STDOUT_FILENO) >= 0 &&
      dup2(self->messages, STDERR_FILENO) >= 0 && dup2(self->report, SANDBOX_REPORT_FD) >= 0 &&
      chdir(spec->folder) == 0) {
    closefrom(SANDBOX_REPORT_FD + 1);
    /* execvpe would hand a program for another machine to the shell. */
    (strchr(spec->argv[0], '/') ? execve : execvpe)(spec->argv[0], spec->argv, environment);
  }
  G_GNUC_UNUSED ssize_t written = write(SANDBOX_REPORT_FD, NOT_STARTED, strlen(NOT_STARTED));
  _exit(PROCESS_NOT_FOUND);
}

static uint64_t processor_ms(pid_t pid) {
  clockid_t clock;
  struct timespec spent;
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &spent) != 0)
    return 0;
  return (uint64_t)(spent.tv_sec * 1000 + spent.tv_nsec / 1000000);
}

/* A sanitizer reserves terabytes, so a limit on the address space cannot serve. */
static uint64_t resident_bytes(pid_t pid) {
  g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid);
  g_autofree char *text = NULL;
  const char *second = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;
  return second ? g_ascii_strtoull(second, NULL, 10) * (uint64_t)getpagesize() : 0;
}

/* It stays a zombie, so that its group's number cannot pass to another. */
static bool has_ended(pid_t pid) {
  siginfo_t info = {0};
  return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* Returns SANDBOX_EXITED while it is within its limits. */
static sandbox_ending check_limits(const sandboxed *self, int64_t began_us) {
  const sandbox_spec *spec = self->spec;
  uint64_t waited_ms = (uint64_t)(g_get_monotonic_time() - began_us) / 1000;
  if (!process_check(NULL) || waited_ms > spec->limit_ms * WALL_FACTOR + WALL_EXTRA_MS)
    return SANDBOX_STOPPED;
  if (spec->is_tool)
    return SANDBOX_EXITED;
  if (resident_bytes(self->pid) > PROGRAM_MEMORY)
    return SANDBOX_STOPPED;
  return processor_ms(self->pid) > spec->limit_ms ? SANDBOX_OUT_OF_TIME : SANDBOX_EXITED;
}

static sandbox_ending watch(const sandboxed *self) {
  int64_t began_us = g_get_monotonic_time();
  struct pollfd ended = {.fd = (int)syscall(SYS_pidfd_open, self->pid, 0), .events = POLLIN};
  sandbox_ending ending = SANDBOX_EXITED;
  while (ending == SANDBOX_EXITED) {
    poll(&ended, 1, ended.fd >= 0 ? LOOK_EVERY_MS : LOOK_WITHOUT_PIDFD_MS);
    if (has_ended(self->pid))
      break;
    ending = check_limits(self, began_us);
  }
  if (ended.fd >= 0)
    close(ended.fd);
  return ending;
}

static uint64_t milliseconds(struct timeval time) {
  return (uint64_t)(time.tv_sec * 1000 + time.tv_usec / 1000);
}

static void await(const sandboxed *self, sandbox_result *result) {
  result->ending = watch(self);
  kill(-self->pid, SIGKILL);
  int status = 0;
  struct rusage usage = {0};
  TEMP_FAILURE_RETRY(wait4(self->pid, &status, 0, &usage));
  result->spent_ms = milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime);
  result->status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  if (result->ending != SANDBOX_EXITED)
    return;
  bool was_killed = WIFSIGNALED(status) && (result->status == SIGTERM || result->status == SIGKILL);
  /* A driver hides how its compiler ended, and the kernel's two clocks differ by a few ticks. */
  if (self->spec->is_tool && status && result->spent_ms >= limit_seconds(self->spec) * 900)
    result->ending = SANDBOX_OUT_OF_TIME;
  else if (WIFSIGNALED(status))
    result->ending = was_killed || result->status == SIGXFSZ ? SANDBOX_STOPPED : SANDBOX_SIGNALLED;
  was_disturbed |= was_killed && result->ending == SANDBOX_STOPPED;
}

static int open_capture(void) {
  int first = memfd_create("output", MFD_CLOEXEC);
  int moved = fcntl(first, F_DUPFD_CLOEXEC, FIRST_SPARE_FD);
  close(first);
  return moved;
}

static GString *close_capture(int fd) {
  GString *text = g_string_new(NULL);
  char buffer[BUFSIZ];
  for (ssize_t got; (got = pread(fd, buffer, sizeof buffer, (off_t)text->len)) > 0;)
    g_string_append_len(text, buffer, got);
  close(fd);
  return text;
}

sandbox_result sandbox_run(const sandbox_spec *spec) {
  sandbox_result result = {.ending = SANDBOX_STOPPED};
  sandboxed self = {.spec = spec, .messages = open_capture(), .report = open_capture()};
  g_auto(GStrv) environment = make_environment(spec);
  self.pid = process_check(NULL) ? fork() : -1;
  if (self.pid == 0)
    become(&self, environment);
  if (self.pid > 0) {
    setpgid(self.pid, self.pid);
    await(&self, &result);
  }
  result.messages = g_string_free(close_capture(self.messages), FALSE);
  result.report = close_capture(self.report);
  if (result.status == PROCESS_NOT_FOUND && g_str_equal(result.report->str, NOT_STARTED))
    result.ending = SANDBOX_NOT_STARTED;
  return result;
}

bool sandbox_succeeded(const sandbox_result *result) {
  return result->ending == SANDBOX_EXITED && result->status == 0;
}

bool sandbox_was_disturbed(void) { return was_disturbed; }

void sandbox_result_clear(sandbox_result *self) {
  g_free(self->messages);
  if (self->report)
    g_string_free(self->report, TRUE);
  *self = (sandbox_result){0};
}

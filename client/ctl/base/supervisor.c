#include "client/ctl/base/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/ctl/base/descendants.h"
#include "lib/checkpoint/checkpoint_set.h"

/* Build tools need the time between the first signal and SIGKILL to delete half-written files. */
enum { GRACE_US = 3000000, POLL_NS = 5000000 };

/* A process group is not enough: ninja, timeout and shells make their own. */
static void signal_descendants(int signal_number) {
  g_autoptr(GArray) all = descendants_list();
  for (guint i = 0; i < all->len; i++)
    if (!g_array_index(all, descendant, i).is_checkpoint)
      kill(g_array_index(all, descendant, i).pid, signal_number);
}

/* Returns whether any child is left. *status stays negative until the command has ended. */
static bool reap(pid_t command, const supervisor_observer *observer, int *status) {
  enum { MAX_AT_ONCE = 256 };
  for (int i = 0; i < MAX_AT_ONCE; i++) {
    int raw;
    pid_t child = waitpid(-1, &raw, WNOHANG | __WALL);
    if (child <= 0)
      return child == 0;
    if (observer)
      observer->changed(observer->context, child, raw);
    if (child == command && !WIFSTOPPED(raw))
      *status = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
  }
  /* Busy children must not keep the caller from its lifeline. This brings it back for the rest. */
  raise(SIGCHLD);
  return true;
}

/* Like fork, but the child goes on only once the observer has been told of it. */
static pid_t fork_observed(const supervisor_observer *observer) {
  int gate[2];
  if (pipe(gate) != 0)
    return -1;
  pid_t child = fork();
  if (child > 0)
    observer->started(observer->context, child);
  close(gate[1]);
  char nothing;
  if (child == 0)
    TEMP_FAILURE_RETRY(read(gate[0], &nothing, 1));
  close(gate[0]);
  return child;
}

/* Checkpoints outlive the build, and pass to bisectctl when the supervisor ends. A child stays in
 * /proc until it is reaped, so none can be missed while it starts another and ends. */
static bool has_work_left(pid_t command, const supervisor_observer *observer, int *status) {
  if (!reap(command, observer, status))
    return false;
  g_autoptr(GArray) all = descendants_list();
  for (guint i = 0; i < all->len; i++)
    if (!g_array_index(all, descendant, i).is_checkpoint)
      return true;
  return all->len == 0;
}

static _Noreturn void execute(const char *program, char *const *argv, char *const *environment,
                              const char *folder, int output, int errors) {
  setpgid(0, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  if (folder && chdir(folder) != 0) {
    perror(folder);
    _exit(127);
  }
  execve(program, argv, environment);
  perror(program);
  _exit(127);
}

/* Waits until the command has ended or is to be stopped. Returns the signal to send to whatever is
 * still running. */
static int watch(pid_t command, const supervisor_observer *observer, int lifeline,
                 const sigset_t *signals, int *status) {
  struct pollfd sources[] = {{lifeline, POLLIN, 0}, {signalfd(-1, signals, 0), POLLIN, 0}};
  while (reap(command, observer, status) && *status < 0) {
    poll(sources, G_N_ELEMENTS(sources), -1);
    unsigned char chosen;
    struct signalfd_siginfo received;
    if (sources[0].revents)
      return read(lifeline, &chosen, 1) == 1 ? chosen : SIGTERM;
    if (sources[1].revents && read(sources[1].fd, &received, sizeof received) > 0 &&
        received.ssi_signo != SIGCHLD)
      break;
  }
  return SIGTERM;
}

void supervisor_run(const char *program, char *const *argv, char *const *environment,
                    const char *folder, int output, int errors, int lifeline,
                    const supervisor_observer *observer) {
  /* In a session of its own, it survives a kill of bisectctl's whole process group. */
  setsid();
  prctl(PR_SET_NAME, SUPERVISOR_PROCESS_NAME);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  pid_t command = observer ? fork_observed(observer) : fork();
  if (command == 0)
    execute(program, argv, environment, folder, output, errors);
  if (command < 0) {
    dprintf(errors, "fork: %m\n");
    _exit(126);
  }

  int status = -1;
  int signal_number = watch(command, observer, lifeline, &signals, &status);
  if (observer && status < 0)
    observer->stopping(observer->context);
  if (has_work_left(command, observer, &status))
    signal_descendants(signal_number);
  for (int64_t deadline = g_get_monotonic_time() + GRACE_US;
       has_work_left(command, observer, &status);) {
    if (g_get_monotonic_time() > deadline)
      signal_descendants(SIGKILL);
    sigtimedwait(&signals, NULL, &(struct timespec){.tv_nsec = POLL_NS});
  }
  if (observer)
    observer->ended(observer->context);
  _exit(status);
}

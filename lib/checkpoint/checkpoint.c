#include "lib/checkpoint/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/checkpoint/checkpoint_set.h"
#include "lib/checkpoint/system_files.h"

typedef struct checkpoint {
  const checkpoint_spec *spec;
  int listener;
  /* It becomes readable when the owner ends. */
  int owner;
  struct sigaction compilers_own_on_term;
} checkpoint;

static int watch_process(pid_t pid) { return (int)syscall(SYS_pidfd_open, pid, 0); }

/* Waits until one of the two is readable. Returns false if that is `stop`. */
static bool await_either(int wanted, int stop) {
  struct pollfd sources[] = {{wanted, POLLIN, 0}, {stop, POLLIN, 0}};
  return TEMP_FAILURE_RETRY(poll(sources, 2, -1)) > 0 && !sources[1].revents;
}

/* ---- Leaving the build ---- */

/* Any other process that adopts orphans, such as the first one of a sandbox, would wait for this
 * one, and the build would never end. */
static bool is_adopted_by_supervisor(pid_t owner) {
  char parent[32], name[32] = "";
  snprintf(parent, sizeof parent, "/proc/%d", (int)getppid());
  FILE *file = system_files_read(parent, "comm");
  if (!file)
    return false;
  bool has_name = fgets(name, sizeof name, file) && !strcmp(name, SUPERVISOR_PROCESS_NAME "\n");
  fclose(file);
  return has_name && system_files_number(parent, "status", "PPid:", 0) == (uint64_t)owner;
}

/* If memory runs out, the kernel then kills checkpoints before anything else. */
static void volunteer_for_killing(void) {
  int fd = system_files_open(O_WRONLY, "/proc/self/oom_score_adj");
  if (fd < 0)
    return;
  dprintf(fd, "1000");
  close(fd);
}

/* On these signals the compiler would remove its output, which by then is another trial's. */
static void forget_signal_handlers(void) {
  const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR2, SIGCHLD};
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
    signal(signals[i], SIG_DFL);
}

/* Only the grandchild of the compiler returns. */
static void leave_build(checkpoint *self) {
  sigaction(SIGTERM, NULL, &self->compilers_own_on_term);
  forget_signal_handlers();
  prctl(PR_SET_NAME, CHECKPOINT_PROCESS_NAME);
  int parent = watch_process(getpid());
  if (parent < 0 || setsid() < 0 || fork() != 0)
    _exit(0);
  await_either(parent, -1);
  close(parent);
  self->owner = watch_process(self->spec->owner);
  if (self->owner < 0 || !is_adopted_by_supervisor(self->spec->owner) ||
      !descriptors_detach(self->spec->files) || chdir("/") != 0)
    _exit(0);
  volunteer_for_killing();
}

/* ---- Serving requests ---- */

static bool take_variables(checkpoint_request *request) {
  for (char *entry = request->variables, *next; entry < request->variables + request->size;
       entry = next) {
    next = entry + strlen(entry) + 1;
    const char *name = strsep(&entry, "=");
    if ((entry ? setenv(name, entry, 1) : unsetenv(name)) != 0)
      return false;
  }
  return true;
}

static void become_compiler(const checkpoint *self, const checkpoint_request *request,
                            pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent || fchdir(request->folder) != 0 ||
      !descriptors_attach(self->spec->files, request->output))
    _exit(EXIT_FAILURE);
  close(self->listener);
  close(self->owner);
  /* A linker writes a temporary file beside its output, and removes that if it is stopped. */
  if (self->spec->files->output < 0)
    sigaction(SIGTERM, &self->compilers_own_on_term, NULL);
}

/* The caller sends nothing more, so its socket becomes readable only when it has gone. */
static checkpoint_outcome await_compiler(pid_t child, int caller) {
  enum { CLEANUP_MS = 1000 };
  int ending = watch_process(child);
  if (ending < 0 || !await_either(ending, caller)) {
    kill(child, SIGTERM);
    poll(&(struct pollfd){ending, POLLIN, 0}, 1, CLEANUP_MS);
    kill(child, SIGKILL);
  }
  if (ending >= 0)
    close(ending);
  int status = -1;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status == 0 ? CHECKPOINT_SUCCEEDED : CHECKPOINT_FAILED;
}

/* Returns true in the child that is to go on compiling. */
static bool serve_caller(const checkpoint *self, int caller) {
  checkpoint_request request;
  if (!checkpoint_request_receive(&request, caller))
    _exit(0);
  uint8_t outcome = CHECKPOINT_REFUSED;
  pid_t parent = getpid(), child = -1;
  if (take_variables(&request) && self->spec->accept(self->spec->data))
    child = fork();
  if (child == 0)
    become_compiler(self, &request, parent);
  if (child > 0)
    outcome = await_compiler(child, caller);
  if (child != 0)
    send(caller, &outcome, 1, MSG_NOSIGNAL);
  checkpoint_request_clear(&request);
  close(caller);
  return child == 0;
}

/* Only children return. */
static void serve(const checkpoint *self) {
  for (;;) {
    int caller = await_either(self->listener, self->owner)
                     ? accept4(self->listener, NULL, NULL, SOCK_CLOEXEC)
                     : -1;
    if (caller < 0)
      _exit(0);
    if (serve_caller(self, caller))
      return;
  }
}

/* The compiler waits until the checkpoint has copied the output, and has said so on a pipe. */
checkpoint_return checkpoint_plant(const checkpoint_spec *spec) {
  int ready[2];
  if (pipe2(ready, O_CLOEXEC) != 0)
    return RETURN_NOT_PLANTED;
  checkpoint self = {.spec = spec, .listener = checkpoint_set_add(spec->set, spec->steps)};
  pid_t child = self.listener < 0 ? -1 : fork();
  if (child == 0) {
    close(ready[0]);
    leave_build(&self);
    if (write(ready[1], "", 1) != 1)
      _exit(0);
    close(ready[1]);
    serve(&self);
    return RETURN_RESUMED;
  }
  if (self.listener >= 0)
    close(self.listener);
  close(ready[1]);
  if (child > 0)
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
  char unused;
  bool stays = TEMP_FAILURE_RETRY(read(ready[0], &unused, 1)) == 1;
  close(ready[0]);
  return stays ? RETURN_PLANTED : RETURN_NOT_PLANTED;
}

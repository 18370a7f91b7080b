#include "client/ctl/activity/hazards.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "client/ctl/activity/proc_files.h"
#include "client/shared/files.h"

static bool lost_privileges(pid_t process, const char *path, const struct stat *file) {
  bool sets_user = file->st_mode & S_ISUID;
  bool sets_group = file->st_mode & S_ISGID;
  bool sets_capabilities = getxattr(path, "security.capability", NULL, 0) > 0;
  proc_status status;
  if (!(sets_user || sets_group || sets_capabilities) || !proc_read_status(process, &status))
    return false;
  return (sets_user && status.user != file->st_uid) ||
         (sets_group && status.group != file->st_gid) ||
         (sets_capabilities && !status.has_capabilities);
}

/* These read the program's code as data, so they would copy a breakpoint and never reach it. */
static bool is_emulator(const char *path) {
  g_autofree char *target = g_file_read_link(path, NULL);
  const char *name = target ? path_name(target) : "";
  return g_str_has_prefix(name, "qemu-") || g_str_has_prefix(name, "valgrind");
}

static bool asks_for_tracer(pid_t process) {
  static const char field[] = "TracerPid";
  size_t size;
  g_autofree char *arguments = proc_read(process, "cmdline", &size);
  return arguments && memmem(arguments, size, field, strlen(field));
}

hazard hazard_of_program(pid_t process, code_files *files) {
  g_autofree char *path = proc_path(process, "exe");
  struct stat status;
  /* The kernel hides a program that may be run but not read, which is usual for a setuid one. */
  if (stat(path, &status) != 0)
    return errno == EACCES ? HAZARD_LOST_PRIVILEGES : HAZARD_SENSITIVE;
  if (lost_privileges(process, path, &status))
    return HAZARD_LOST_PRIVILEGES;
  const code_file *program = code_files_get(files, path, &status);
  if (program->calls_ptrace)
    return HAZARD_DEBUGGER;
  bool is_sensitive =
      !program->native || program->inspects_itself || is_emulator(path) || asks_for_tracer(process);
  return is_sensitive ? HAZARD_SENSITIVE : HAZARD_NONE;
}

/* Some of the system's libraries offer ptrace to many programs that never use it. */
hazard hazard_of_library(const code_file *library) {
  if (library->built && library->calls_ptrace)
    return HAZARD_DEBUGGER;
  return library->inspects_itself ? HAZARD_SENSITIVE : HAZARD_NONE;
}

bool hazard_names_process(pid_t process, GHashTable *ids) {
  size_t size;
  g_autofree char *arguments = proc_read(process, "cmdline", &size);
  for (char *at = arguments; at && at < arguments + size; at++)
    if (g_ascii_isdigit(*at) &&
        g_hash_table_contains(ids, GINT_TO_POINTER(g_ascii_strtoll(at, &at, 10))))
      return true;
  return false;
}

bool hazard_signal_broke_call(pid_t thread, int signal_number) {
  proc_status status;
  if (!processor_call_was_interrupted(thread) || !proc_read_status(thread, &status) ||
      proc_has_signal(status.caught, signal_number))
    return false;
  return proc_has_signal(status.ignored, signal_number) || signal_number == SIGCHLD ||
         signal_number == SIGURG || signal_number == SIGWINCH || signal_number == SIGCONT;
}

bool hazard_ptrace_is_fatal(void) {
  if (prctl(PR_GET_SECCOMP) <= 0)
    return false;
  pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_DUMPABLE, 0);
    /* No process has this id. */
    ptrace(PTRACE_SEIZE, 0, NULL, NULL);
    _exit(0);
  }
  int status = 0;
  return child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status != 0;
}

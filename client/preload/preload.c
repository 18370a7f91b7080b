/* Puts the wrapper in front of every compiler and linker that a build runs, however it is named.
 *
 * LD_PRELOAD brings this library into each process of the build, where it redirects exec and
 * posix_spawn. A tool whose parent escaped that (a static program, or the user's own shell) is
 * caught by the constructor, at the price of loading twice. The hooks may run between vfork and
 * exec, so they use only the stack. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/compiler/tools.h"
#include "client/preload/hook.h"
#include "client/preload/kept_environment.h"
#include "client/preload/run_listing.h"
#include "client/shared/preload_variables.h"
#include "lib/common/variables.h"

typedef int exec_fn(const char *, char *const[], char *const[]);
typedef int spawn_fn(pid_t *, const char *, const posix_spawn_file_actions_t *,
                     const posix_spawnattr_t *, char *const[], char *const[]);

/* A call of exec, or of posix_spawn if `spawn` is set. */
typedef struct launch {
  bool search_path;
  bool spawn;
  pid_t *pid;
  const posix_spawn_file_actions_t *actions;
  const posix_spawnattr_t *attributes;
} launch;

static exec_fn *real_exec[2];
static spawn_fn *real_spawn[2];

static size_t count(char *const *list) {
  size_t length = 0;
  while (list && list[length])
    length++;
  return length;
}

static void find_real_functions(void) {
  real_exec[false] = (exec_fn *)dlsym(RTLD_NEXT, "execve");
  real_exec[true] = (exec_fn *)dlsym(RTLD_NEXT, "execvpe");
  real_spawn[false] = (spawn_fn *)dlsym(RTLD_NEXT, "posix_spawn");
  real_spawn[true] = (spawn_fn *)dlsym(RTLD_NEXT, "posix_spawnp");
}

static int launch_really(const launch *how, const char *file, char *const argv[],
                         char *const envp[]) {
  /* Another library's constructor may run before ours. */
  if (!real_exec[false])
    find_real_functions();
  if (how->spawn)
    return real_spawn[how->search_path](how->pid, file, how->actions, how->attributes, argv, envp);
  return real_exec[how->search_path](file, argv, envp);
}

static const char *search_path(const char *file, char found[PATH_MAX]) {
  const char *folders = getenv("PATH");
  for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
    int length = (int)strcspn(at, ":");
    snprintf(found, PATH_MAX, "%.*s/%s", length ? length : 1, length ? at : ".", file);
    if (access(found, X_OK) == 0)
      return found;
    at += length;
    if (!*at)
      return "";
  }
}

/* Setting either variable to nothing turns us off for a process and all that it starts. */
static bool active(char *const envp[]) {
  return kept_environment_get_or_kept(envp, ENV_WRAPPER)[0] &&
         kept_environment_get_or_kept(envp, ENV_TRIAL_FILE)[0];
}

/* Returns what follows the id in ENV_WRAPPED if that names this process, or else NULL. */
static const char *wrapped_as(char *const envp[]) {
  const char *wrapped = kept_environment_get(envp, ENV_WRAPPED);
  char *rest = NULL;
  return wrapped && strtol(wrapped, &rest, 10) == getpid() ? rest : NULL;
}

/* Whether this process is the wrapper turning into the real tool, or is that tool. */
static bool is_wrapped(char *const envp[]) {
  const char *rest = wrapped_as(envp);
  return rest && !*rest;
}

/* The same for the program at `path`, which the wrapper has found to be no tool. */
static bool is_passed_on(const char *path, char *const envp[]) {
  const char *rest = wrapped_as(envp);
  return rest && *rest && strcmp(rest + 1, path) == 0;
}

/* Whether this process is a program that the build made, and that a test runs. */
static bool under_test;

static bool is_under_test(const char *path, char *const envp[]) {
  long long since_ns = strtoll(kept_environment_get_or_kept(envp, ENV_BUILT_SINCE), NULL, 10);
  struct stat status;
  return since_ns && stat(path, &status) == 0 &&
         status.st_ctim.tv_sec * 1000000000LL + status.st_ctim.tv_nsec >= since_ns;
}

/* Such a path as /proc/self/exe would mean something else to the wrapper. */
static bool depends_on_process(const char *path) {
  return strncmp(path, "/proc/", strlen("/proc/")) == 0 ||
         strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

/* Of a program whose name says nothing. A static one may need shims. One that cannot be run is left
 * to fail in its own way. */
static bool needs_closer_look(const char *path, bool preloadable, char *const argv[],
                              char *const envp[]) {
  program_form form = under_test || depends_on_process(path) ? FORM_NONE : tool_form(path);
  bool is_candidate = (form == FORM_STATIC && preloadable) ||
                      (form != FORM_NONE && tool_is_called_like_compiler(argv));
  return is_candidate && access(path, X_OK) == 0 && !is_under_test(path, envp);
}

static const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* However a script is started, it ends up as an argument of its interpreter, after any options. */
static bool runs_configure(char *const argv[]) {
  const char *program = file_name(argv[0]);
  const char *script = argv[1] && argv[1][0] == '-' && argv[2] ? argv[2] : argv[1];
  bool interpreter = strcmp(program + strcspn(program, "s"), "sh") == 0 ||
                     strncmp(program, "perl", 4) == 0 || strncmp(program, "python", 6) == 0;
  if (!interpreter || !script || strcmp(argv[1], "-c") == 0)
    return false;
  const char *name = file_name(script);
  return strncasecmp(name, "configure", 9) == 0 && (name[9] == '\0' || name[9] == '.');
}

static int launch_wrapper(launch how, const char *path, char *const argv[], char *const envp[]) {
  size_t length = count(argv);
  char *wrapped[length + 3];
  wrapped[0] = (char *)kept_environment_get_or_kept(envp, ENV_WRAPPER);
  wrapped[1] = (char *)path;
  memcpy(wrapped + 2, argv, (length + 1) * sizeof *argv);
  how.search_path = false;
  return launch_really(&how, wrapped[0], wrapped, envp);
}

static int intercept(launch how, const char *file, char *const argv[], char *const envp[]) {
  if (!active(envp) || !argv || !argv[0] || (!how.spawn && is_wrapped(envp)))
    return launch_really(&how, file, argv, envp);
  char found[PATH_MAX];
  const char *path = how.search_path && !strchr(file, '/') ? search_path(file, found) : file;
  bool preloadable = run_listing_start(path, argv);
  /* A test may check what such a program gets, or hands on, in an environment of its own making. */
  if (!kept_environment_has_library(envp) && (under_test || is_under_test(path, envp)))
    return launch_really(&how, file, argv, envp);
  bool wants_wrapper =
      (how.spawn || !is_passed_on(path, envp)) &&
      (tool_at(path).kind != TOOL_NONE || needs_closer_look(path, preloadable, argv, envp));
  char *environment[kept_environment_entries(envp)];
  char text[kept_environment_text(envp)];
  kept_environment_complete(envp, preloadable || wants_wrapper, environment, text);
  return wants_wrapper ? launch_wrapper(how, path, argv, environment)
                       : launch_really(&how, file, argv, environment);
}

/* It is not if it is a script's interpreter, or was started through the dynamic loader. */
static bool is_own_program(const char *path) {
  struct stat named;
  struct stat own;
  return stat(path, &named) == 0 && stat("/proc/self/exe", &own) == 0 &&
         named.st_dev == own.st_dev && named.st_ino == own.st_ino;
}

static bool has_escaped_wrapper(const char *path, char *const argv[], char *const envp[]) {
  if (is_wrapped(envp) || is_passed_on(path, envp))
    return false;
  return tool_at("/proc/self/exe").kind != TOOL_NONE ||
         (!under_test && tool_is_called_like_compiler(argv) && !depends_on_process(path) &&
          is_own_program(path));
}

/* The C library passes main's arguments to constructors. */
__attribute__((constructor)) static void begin(int argc, char **argv, char **envp) {
  int saved = errno;
  find_real_functions();
  kept_environment_keep(envp);
  if (argc > 0 && active(envp)) {
    under_test = is_under_test("/proc/self/exe", envp);
    if (runs_configure(argv))
      kept_environment_mark_configure();
    /* What a configure script runs are its probes. */
    if (!kept_environment_get_or_kept(envp, ENV_CONFIGURE)[0])
      run_listing_begin(kept_environment_get(envp, ENV_TRIAL_FILE), argv);
    const char *path = (const char *)getauxval(AT_EXECFN);
    if (has_escaped_wrapper(path, argv, envp))
      launch_wrapper((launch){0}, path, argv, envp);
  }
  errno = saved;
}

/* These two start a shell by ways of the C library's own, with this process's environment. */
EXPORTED int system(const char *command) {
  if (active(environ) && !under_test)
    kept_environment_repair();
  return REAL(system)(command);
}

EXPORTED FILE *popen(const char *command, const char *modes) {
  if (active(environ) && !under_test)
    kept_environment_repair();
  return REAL(popen)(command, modes);
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[]) {
  return intercept((launch){0}, path, argv, envp);
}

EXPORTED int execv(const char *path, char *const argv[]) {
  return intercept((launch){0}, path, argv, environ);
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[]) {
  return intercept((launch){.search_path = true}, file, argv, envp);
}

EXPORTED int execvp(const char *file, char *const argv[]) {
  return intercept((launch){.search_path = true}, file, argv, environ);
}

static int intercept_list(launch how, const char *file, const char *first, va_list rest,
                          bool has_environment) {
  va_list counting;
  va_copy(counting, rest);
  size_t length = 0;
  for (const char *word = first; word; word = va_arg(counting, const char *))
    length++;
  va_end(counting);
  char *argv[length + 1];
  argv[0] = (char *)first;
  for (size_t i = 1; i <= length; i++)
    argv[i] = va_arg(rest, char *);
  return intercept(how, file, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_EXEC_LIST(name, file, searches, has_environment)                                    \
  EXPORTED int name(const char *(file), const char *arg, ...) {                                    \
    va_list rest;                                                                                  \
    va_start(rest, arg);                                                                           \
    int result =                                                                                   \
        intercept_list((launch){.search_path = (searches)}, file, arg, rest, has_environment);     \
    va_end(rest);                                                                                  \
    return result;                                                                                 \
  }

DEFINE_EXEC_LIST(execl, path, false, false)
DEFINE_EXEC_LIST(execle, path, false, true)
DEFINE_EXEC_LIST(execlp, file, true, false)

EXPORTED int posix_spawn(pid_t *pid, const char *path,
                         const posix_spawn_file_actions_t *file_actions,
                         const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
  return intercept((launch){false, true, pid, file_actions, attrp}, path, argv, envp);
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file,
                          const posix_spawn_file_actions_t *file_actions,
                          const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
  return intercept((launch){true, true, pid, file_actions, attrp}, file, argv, envp);
}

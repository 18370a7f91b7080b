#include "client/compiler/adapter_kit.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/shared/ways.h"
#include "lib/common/variables.h"
#include "lib/support/text.h"

/* A build's own PATH may lead to a cross compiler, or to ccache or distcc. */
#define SYSTEM_PATH "/usr/bin:/bin"

/* No build timeout runs meanwhile, so each program has a limit of its own. */
enum { BUILD_CPU_SECONDS = 900, SAMPLE_CPU_SECONDS = 30, WALL_CLOCK_FACTOR = 4 };

char *adapter_kit_path(const tool_call *call, const char *name) {
  return g_strdup_printf("%.*s/adapter-kit/%s", BYTES_ARG(call->current.trial->modules), name);
}

/* Only one that the system has released will do. The compiler that is being searched may be a
 * debug build, or broken. Returns the default one, or else the newest, or NULL. */
static char *find_system_clang(void) {
  glob_t found = {0};
  glob("/usr/bin/clang++{-[1-9][0-9],}", GLOB_BRACE, NULL, &found);
  char *chosen = found.gl_pathc ? g_strdup(found.gl_pathv[found.gl_pathc - 1]) : NULL;
  globfree(&found);
  return chosen;
}

static char *find_usual_cxx(void) {
  static const char *const names[] = {"/usr/bin/g++", "/usr/bin/c++", "g++", "c++", "clang++"};
  char *found = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(names) && !found; i++)
    found = g_find_program_in_path(names[i]);
  return found;
}

GPtrArray *adapter_kit_find_cxx(const adapter_request *request) {
  GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *chosen = bytes_to_text(request->call->current.trial->adapter_cxx);
  char *usual = chosen[0] ? g_find_program_in_path(chosen) : find_usual_cxx();
  bool wants_clang = !chosen[0] && (request->kind->is_quicker_with_clang || !usual);
  char *clang = wants_clang ? find_system_clang() : NULL;
  if (clang)
    g_ptr_array_add(found, clang);
  if (usual)
    g_ptr_array_add(found, usual);
  return found;
}

/* ---- Running a program ---- */

typedef struct kit_command {
  GPtrArray *arguments;
  char **environment;
  const char *folder;
  rlim_t cpu_seconds;
} kit_command;

static void limit_child(void *data) {
  rlim_t seconds = ((const kit_command *)data)->cpu_seconds;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + 1});
  alarm((unsigned)seconds * WALL_CLOCK_FACTOR);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

/* Replaces the log with the command and its output. Returns the wait status, or -1. */
static int run_logged(kit_command *self, const char *log_path) {
  g_autofree char *line = arguments_quote(self->arguments);
  g_autofree char *title = g_strconcat("$ ", line, "\n", NULL);
  file_write(log_path, bytes_of(title), false, NULL);
  int log = open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (log < 0)
    return -1;
  signal(SIGCHLD, SIG_DFL);
  GPid child;
  int status = -1;
  if (g_spawn_async_with_fds(self->folder, (char **)self->arguments->pdata, self->environment,
                             G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDIN_FROM_DEV_NULL, limit_child,
                             self, &child, -1, log, log, NULL))
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  close(log);
  return status;
}

static char *find_in_log(const char *log_path, const char *pattern) {
  g_autofree char *text = NULL;
  g_file_get_contents(log_path, &text, NULL, NULL);
  return text_first_match(pattern, text ? strchr(text, '\n') : NULL);
}

/* Whether the machine is to blame, or something that the user may yet install. */
static bool may_pass(int status, const char *log_path) {
  int ended_by = status > 0 && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (status < 0 || ended_by == SIGKILL || ended_by == SIGTERM || ended_by == SIGINT ||
      ended_by == SIGHUP || ended_by == SIGALRM)
    return true;
  g_autofree char *sign =
      find_in_log(log_path, "(?i)(Killed|Terminated signal|Interrupt|No space left|quota exceeded|"
                            "out of memory|memory exhausted|Cannot allocate|temporarily unavail|"
                            "fatal error: '?gmp\\.h|cannot execute)");
  return sign != NULL;
}

static kit_result describe_failure(const char *what, int status, const char *log_path) {
  g_autofree char *error = find_in_log(log_path, "\\berror: (.{1,100})");
  return (kit_result){g_strdup_printf("%s%s%s%s; see %s", what, error ? " (" : "", error ?: "",
                                      error ? ")" : "", log_path),
                      !may_pass(status, log_path)};
}

/* ---- Building ---- */

/* It has nothing of the user's build: no flags, no jobserver and no preload library. */
static char **build_environment(const char *scratch) {
  g_autofree char *path = g_strconcat(SYSTEM_PATH ":", getenv("PATH"), NULL);
  char **environment = g_environ_setenv(NULL, "PATH", path, TRUE);
  environment = g_environ_setenv(environment, "TMPDIR", scratch, TRUE);
  environment = g_environ_setenv(environment, "CCACHE_DISABLE", "1", TRUE);
  return g_environ_setenv(environment, ENV_TRIAL_FILE, "", TRUE);
}

kit_result adapter_kit_build(const adapter_request *request, const char *cxx,
                             const GPtrArray *headers, const char *output, kit_place place) {
  g_autofree char *kit = adapter_kit_path(request->call, "");
  g_autofree char *libraries = adapter_kit_path(request->call, "adapter-libraries.so");
  g_autofree char *flags = g_strdup_printf("@%s.flags", request->kind->stem);
  g_autofree char *source = g_strdup_printf("%s.cc", request->kind->stem);
  /* With -z now, a compiler that lacks a symbol refuses the adapter at once, and not in the middle
   * of a search. */
  const char *words[] = {cxx,
                         flags,
                         "-O0",
                         "-w",
                         "-pipe",
                         "-fPIC",
                         "-shared",
                         "-I.",
                         source,
                         "libbisect_core.a",
                         "libknown_warnings.a",
                         "-Wl,-z,now,-S,--no-as-needed",
                         libraries,
                         "-o",
                         output,
                         NULL};
  g_autoptr(GPtrArray) arguments = arguments_copy((char **)words);
  for (guint i = 0; i < headers->len; i++)
    arguments_add(arguments, "-I", headers->pdata[i]);
  g_auto(GStrv) environment = build_environment(place.scratch);
  int status =
      run_logged(&(kit_command){arguments, environment, kit, BUILD_CPU_SECONDS}, place.log_path);
  return status == 0 ? (kit_result){NULL, true}
                     : describe_failure("the adapter did not build", status, place.log_path);
}

/* ---- Checking ---- */

/* Outside a session an adapter allows every step, and with ENV_VERBOSE it does all its work. */
static char **sample_environment(void) {
  static const char *const unset[] = {ENV_TRIAL,
                                      ENV_JOB,
                                      ENV_INPUTS_FILE,
                                      ENV_DUMP_FOLDER,
                                      "MAKEFLAGS",
                                      "MFLAGS",
                                      "CARGO_MAKEFLAGS",
                                      "CCC_OVERRIDE_OPTIONS",
                                      "DEPENDENCIES_OUTPUT",
                                      "SUNPRO_DEPENDENCIES"};
  static const char *const set[] = {ENV_VERBOSE, "LLVM_DISABLE_SYMBOLIZATION", "RUSTC_BOOTSTRAP"};
  char **environment = g_environ_setenv(g_get_environ(), ENV_TRIAL_FILE, "", TRUE);
  environment = g_environ_setenv(environment, "LC_ALL", "C", TRUE);
  for (size_t i = 0; i < G_N_ELEMENTS(unset); i++)
    environment = g_environ_unsetenv(environment, unset[i]);
  for (size_t i = 0; i < G_N_ELEMENTS(set); i++)
    environment = g_environ_setenv(environment, set[i], "1", TRUE);
  return environment;
}

/* Returns as run_logged does. `object` gets the digest of the output. */
static int compile_sample(const adapter_request *request, const char *adapter, kit_place place,
                          digest *object) {
  g_autoptr(GPtrArray) arguments = arguments_copy((char *[]){(char *)request->program, NULL});
  if (!request->add_sample(request, place.scratch, adapter, arguments))
    return -1;
  g_auto(GStrv) environment = sample_environment();
  int status = run_logged(&(kit_command){arguments, environment, place.scratch, SAMPLE_CPU_SECONDS},
                          place.log_path);
  g_autofree char *output = g_build_filename(place.scratch, ADAPTER_SAMPLE_OUTPUT, NULL);
  if (status == 0 && !file_digest(output, object))
    status = -1;
  unlink(output);
  return status;
}

kit_result adapter_kit_check(const adapter_request *request, const char *adapter, kit_place place) {
  digest stock = {0}, adapted = {0};
  file_write(place.log_path, bytes_of("There is no sample that it reads.\n"), false, NULL);
  if (compile_sample(request, NULL, place, &stock) != 0)
    return describe_failure("the sample that checks the adapter did not compile", -1,
                            place.log_path);
  int status = compile_sample(request, adapter, place, &adapted);
  /* Some programs only warn of a plugin that they cannot open. */
  g_autofree char *step = find_in_log(place.log_path, "^BISECT: running (pass)");
  if (status != 0 || !step)
    return describe_failure(step ? "the adapter failed on a sample" : "the adapter did not load",
                            status, place.log_path);
  if (!digest_equal(stock, adapted))
    return describe_failure("the adapter changed the object of a sample", status, place.log_path);
  return (kit_result){NULL, true};
}

#include "client/wrapper/distcc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include "client/compiler/compiler.h"
#include "client/compiler/family.h"
#include "client/shared/notices.h"
#include "client/wrapper/compile.h"
#include "client/wrapper/ticket.h"
#include "client/wrapper/worker.h"
#include "lib/common/variables.h"
#include "lib/support/text.h"

enum {
  /* distcc's own exit statuses. */
  DISTCC_FIRST_STATUS = 100,
  DISTCC_COMPILER_CRASHED = 104,
  DISTCC_LAST_STATUS = 119,
  ATTEMPTS = 3,
};

/* distcc is called with the compiler as its first argument, under the compiler's name, or with no
 * compiler, which means cc. */
static GPtrArray *compiler_arguments(char *const *argv) {
  GPtrArray *arguments = arguments_copy(argv);
  if (tool_named(path_name(argv[0])).kind != TOOL_DISTCC)
    return arguments;
  g_ptr_array_remove_index(arguments, 0);
  if (!argv[1] || argv[1][0] == '-' || g_str_has_suffix(argv[1], ".c"))
    g_ptr_array_insert(arguments, 0, g_strdup("cc"));
  return arguments;
}

/* What one run of distcc left. The texts are never NULL. */
typedef struct distcc_attempt {
  int status;
  char *messages;
  char *log;
} distcc_attempt;

static char *take_file(const char *path) {
  char *text = NULL;
  g_file_get_contents(path, &text, NULL, NULL);
  unlink(path);
  return text ? text : g_strdup("");
}

/* Only distcc's log tells which host did the work. */
static distcc_attempt try_once(const tool_call *outer, char *const *argv) {
  g_autofree char *log_path = g_strdup_printf("%s/scratch/%d.log", outer->folder, getpid());
  g_autofree char *messages_path = g_strconcat(log_path, ".err", NULL);
  int messages = open(messages_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  int original = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (messages < 0) {
    GError *error = NULL;
    error_set(&error, "cannot write %s: %s", messages_path, g_strerror(errno));
    call_fail(error);
  }
  setenv("DISTCC_LOG", log_path, 1);
  dup2(messages, STDERR_FILENO);
  int status = call_run(outer, argv);
  dup2(original, STDERR_FILENO);
  close(original);
  close(messages);
  return (distcc_attempt){status, take_file(messages_path), take_file(log_path)};
}

static bool was_not_distributed(int status) {
  int code = WIFEXITED(status) ? WEXITSTATUS(status) : DISTCC_FIRST_STATUS;
  return code >= DISTCC_FIRST_STATUS && code <= DISTCC_LAST_STATUS &&
         code != DISTCC_COMPILER_CRASHED;
}

static void pass_messages_on(const distcc_attempt *ran, GPtrArray *workers_files) {
  g_auto(GStrv) lines = g_strsplit(ran->messages, "\n", -1);
  for (char **line = lines; *line; line++)
    if ((line[1] || **line) && !worker_take_report(*line, workers_files))
      fprintf(stderr, "%s\n", *line);
  g_autofree char *complaint = text_last_match("^(.* (?:ERROR|Warning): .*)$", ran->log);
  if (complaint)
    fprintf(stderr, "%s\n", complaint);
}

/* Returns the last host that distcc tried, for g_free. */
static char *find_host(const distcc_attempt *ran) {
  return text_last_match(" exec on (?!localhost:)(\\S+): ", ran->log) ?: g_strdup("localhost");
}

/* The preprocessor runs here, and if it fails no worker gets the job. */
static bool failed_to_preprocess(const distcc_attempt *ran) {
  g_autofree char *preprocessed = text_last_match("( cpp .* completed ok)$", ran->log);
  return ran->status != 0 && !preprocessed;
}

/* Returns why a worker that got the job did not follow its ticket, for g_free. Returns NULL if it
 * did, or if that is for check_worker to say. */
static char *why_declined(const distcc_attempt *ran, const Tree__Compiler *compiler) {
  g_autofree char *answer = text_last_match("^" WORKER_ANSWER "(.*)$", ran->messages);
  if (answer)
    return bytes_equal(bytes_of(answer), compiler->name)
               ? text_last_match("^" WORKER_DECLINES "(.*)$", ran->messages)
               : NULL;
  if (compiler->adapter.len || was_not_distributed(ran->status) || failed_to_preprocess(ran))
    return NULL;
  return g_strdup("it is not set up for bisectd, or its bisectd-tools is of release 0.1.0");
}

static bool check_worker(const distcc_attempt *ran, const Tree__Compiler *compiler,
                         GError **error) {
  g_autofree char *answer = text_last_match("^" WORKER_ANSWER "(.*)$", ran->messages);
  g_autofree char *reason = text_last_match("bisectd: error: (.*)$", ran->messages);
  g_autofree char *declined = why_declined(ran, compiler);
  g_autofree char *host = find_host(ran);
  if (was_not_distributed(ran->status)) {
    g_autofree char *cause = text_last_match(" ERROR: (?!failed to distribute)(.*)$", ran->log);
    return error_set(error,
                     "distcc could not have the compile done (last worker: %s; %s). Check that the "
                     "workers are up and allow this compiler",
                     host, cause ? cause : "none is available");
  }
  if (!answer && failed_to_preprocess(ran))
    return true;
  if (!answer)
    return error_set(
        error,
        "the worker %s is not set up for bisectd: its distccd does not run our wrapper "
        "for this compiler. Set it up, or take it out of DISTCC_HOSTS",
        host);
  if (!bytes_equal(bytes_of(answer), compiler->name))
    return error_set(
        error,
        "the worker %s has %s, but this machine has %.*s. Install the same version, or "
        "take it out of DISTCC_HOSTS",
        host, answer, BYTES_ARG(compiler->name));
  if (declined || (WIFEXITED(ran->status) && WEXITSTATUS(ran->status) == EX_TEMPFAIL))
    return error_set(error, "the worker %s could not take part: %s", host,
                     declined ?: reason ?: "see the build's log");
  return true;
}

static distcc_attempt try_until_distributed(const tool_call *outer, char *const *argv) {
  distcc_attempt ran = {0};
  for (int tries = 0; tries < ATTEMPTS && (!tries || was_not_distributed(ran.status)); tries++) {
    g_autofree char *earlier_log = ran.log;
    g_free(ran.messages);
    ran = try_once(outer, argv);
    g_autofree char *log = ran.log;
    ran.log = g_strconcat(earlier_log ? earlier_log : "", log, NULL);
  }
  return ran;
}

static void attempt_clear(distcc_attempt *ran) {
  g_free(ran->messages);
  g_free(ran->log);
}

/* A job that a worker declines still goes through distcc, which limits how many run here. */
static distcc_attempt try_workers_then_here(const tool_call *outer, char *const *argv,
                                            const Tree__Compiler *compiler) {
  distcc_attempt ran = try_until_distributed(outer, argv);
  g_autofree char *why = why_declined(&ran, compiler);
  if (!why)
    return ran;
  g_autofree char *host = find_host(&ran);
  g_autofree char *notice = g_strdup_printf(
      "the worker %s cannot search %.*s as this machine does, so its jobs are compiled here. On "
      "the worker: %s",
      host, BYTES_ARG(compiler->name), why);
  notices_add(outer->folder, notice);
  attempt_clear(&ran);
  setenv("DISTCC_HOSTS", "localhost", 1);
  return try_once(outer, argv);
}

/* A compile_remote_fn. It fails the job, naming the worker, unless the same compiler has followed
 * the ticket. */
static int run_on_worker(const tool_call *self, GPtrArray *arguments,
                         const Tree__Compiler *compiler, bytes key, GPtrArray *workers_files) {
  const tool_call *outer = self->distcc;
  bool named = tool_named(path_name(outer->argv[0])).kind == TOOL_DISTCC && outer->argv[1] &&
               g_str_equal(path_name(outer->argv[1]), path_name(self->argv[0]));
  ticket_add(arguments, self->current.trial, key, compiler);
  g_ptr_array_remove_index(arguments, 0);
  if (named)
    g_ptr_array_insert(arguments, 0, g_strdup(outer->argv[1]));
  g_ptr_array_insert(arguments, 0, g_strdup(outer->argv[0]));

  distcc_attempt ran = try_workers_then_here(outer, (char **)arguments->pdata, compiler);
  pass_messages_on(&ran, workers_files);
  GError *error = NULL;
  if (!check_worker(&ran, compiler, &error))
    call_fail(error);
  attempt_clear(&ran);
  return ran.status;
}

/* Whatever distcc does not distribute, it runs here, where the compiler is caught as usual. */
int distcc_intercept(const tool_call *self) {
  g_autoptr(GPtrArray) arguments = compiler_arguments(self->argv);
  bool masquerading = tool_named(path_name(self->argv[0])).kind != TOOL_DISTCC;
  const char *name = masquerading ? path_name(arguments->pdata[0]) : arguments->pdata[0];
  g_autofree char *program = getenv(ENV_JOB) ? NULL : worker_find_compiler(name);
  if (!program)
    call_pass_on(self, self->argv);
  g_free(arguments->pdata[0]);
  arguments->pdata[0] = g_strdup(program);

  tool_call inner = *self;
  family_set_program(&inner, program, (char **)arguments->pdata);
  inner.distcc = self;
  g_autoptr(command) compile = family_read_command(inner.family, inner.argv);
  AUTO_MESSAGE Tree__Compiler *compiler =
      compile->kind == COMMAND_COMPILE && !compile->frontend ? compiler_identify(&inner) : NULL;
  if (!compiler || !compiler_is_searched(compiler) || g_str_equal(compile->output, "-") ||
      g_str_equal(compile->source, "-"))
    call_pass_on(self, self->argv);
  return compile_intercept(&inner, run_on_worker);
}

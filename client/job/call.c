#include "client/job/call.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include "client/shared/inputs.h"
#include "client/shared/journal.h"
#include "lib/common/variables.h"
#include "lib/support/text.h"

void call_pass_on(const tool_call *self, char *const *argv) {
  g_autofree char *wrapped = self->tool_name
                                 ? g_strdup_printf("%d", (int)getpid())
                                 : g_strdup_printf("%d %s", (int)getpid(), self->program);
  setenv(ENV_WRAPPED, wrapped, 1);
  execv(self->program, argv);
  perror(self->program);
  _exit(127);
}

void call_stand_aside(const tool_call *self) {
  setenv(ENV_TRIAL_FILE, "", 1);
  call_pass_on(self, self->argv);
}

static _Noreturn void fail_to_run(const tool_call *self) {
  GError *error = NULL;
  error_set(&error, "cannot run %s: %s", self->program, g_strerror(errno));
  call_fail(error);
}

static pid_t start_tool(const tool_call *self, char *const *argv, int output, int messages) {
  /* An ignored SIGCHLD is inherited, and would cost us the status. */
  signal(SIGCHLD, SIG_DFL);
  pid_t child = fork();
  if (child == 0) {
    /* A build tool that stops us means to stop the compiler. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(output, STDOUT_FILENO);
    dup2(messages, STDERR_FILENO);
    call_pass_on(self, argv);
  }
  if (child < 0)
    fail_to_run(self);
  return child;
}

static int wait_for_tool(const tool_call *self, pid_t child) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
    fail_to_run(self);
  return status;
}

int call_run(const tool_call *self, char *const *argv) {
  return wait_for_tool(self, start_tool(self, argv, STDOUT_FILENO, STDERR_FILENO));
}

int call_run_silently(const tool_call *self, char *const *argv) {
  int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (nowhere < 0)
    fail_to_run(self);
  pid_t child = start_tool(self, argv, nowhere, nowhere);
  close(nowhere);
  return wait_for_tool(self, child);
}

int call_run_filtered(const tool_call *self, char *const *argv, call_line_fn *take_line,
                      void *data) {
  int ends[2];
  FILE *messages = pipe2(ends, O_CLOEXEC) == 0 ? fdopen(ends[0], "r") : NULL;
  if (!messages)
    fail_to_run(self);
  pid_t child = start_tool(self, argv, STDOUT_FILENO, ends[1]);
  close(ends[1]);
  g_autofree char *line = NULL;
  size_t room = 0;
  for (ssize_t length; (length = getline(&line, &room, messages)) > 0;)
    if (!take_line((bytes){(size_t)length, (uint8_t *)line}, data))
      fwrite(line, 1, (size_t)length, stderr);
  fclose(messages);
  return wait_for_tool(self, child);
}

void call_exit(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(wait_status), SIG_DFL);
    raise(WTERMSIG(wait_status));
    _exit(128 + WTERMSIG(wait_status));
  }
  _exit(WEXITSTATUS(wait_status));
}

void call_fail(const GError *error) {
  g_autofree char *message = text_printable(bytes_of(error->message));
  fprintf(stderr, "bisectd: error: %s\n", message);
  g_autofree char *path = g_strconcat(getenv(ENV_TRIAL_FILE), TRIAL_FAULTS_SUFFIX, NULL);
  FILE *faults = fopen(path, "a");
  if (faults) {
    fprintf(faults, "%s\n", message);
    fclose(faults);
  }
  _exit(EX_TEMPFAIL);
}

Tree__Record *call_record(const tool_call *self, Tree__Record__Kind kind, char *key,
                          const char *output) {
  Tree__Record *record = message_new(&tree__record__descriptor);
  record->kind = kind;
  record->key = bytes_of(key);
  record->trial = g_strdup(self->current.trial->trial);
  record->output = bytes_copy(bytes_of(output));
  record->by_test = self->current.trial->testing;
  record->by_configure = getenv(ENV_CONFIGURE) != NULL;
  return record;
}

void call_journal(const tool_call *self, Tree__Record *record) {
  GError *error = NULL;
  if (!journal_append(self->folder, record, &error))
    call_fail(error);
}

void call_finish(const tool_call *self, Tree__Record *record, int wait_status) {
  record->event = TREE__RECORD__EVENT__FINISHED;
  record->status = WIFSIGNALED(wait_status) ? 128 + (uint32_t)WTERMSIG(wait_status)
                                            : (uint32_t)WEXITSTATUS(wait_status);
  g_clear_pointer(&record->command, message_free);
  g_autofree char *output = bytes_to_text(record->output);
  Tree__Stamp stamp;
  digest sum;
  if (record->status == 0 && file_stamp(output, &stamp) && file_digest(output, &sum)) {
    record->stamp = message_copy(&stamp);
    record->output_digest = bytes_copy(digest_to_bytes(&sum));
  }
  call_journal(self, record);
}

bool call_note_inputs(const tool_call *self, const command *compile, const char *dependency_file,
                      const GPtrArray *traced, Tree__Record *record, digest *of_list) {
  AUTO_MESSAGE Tree__Inputs *inputs = inputs_collect(compile, dependency_file, traced);
  g_autofree char *key = bytes_to_text(record->key);
  if (!self->current.trial->census) {
    AUTO_MESSAGE Tree__Inputs *earlier = inputs_load(self->folder, key);
    inputs_inherit(inputs, earlier);
  }
  GError *error = NULL;
  if (!inputs_store(self->folder, key, inputs, &error))
    call_fail(error);
  digest input;
  bool complete = inputs_digest(compile, inputs, &input);
  digest recorded = inputs_digest_for_record(compile, inputs, input);
  record->input_digest = bytes_copy(digest_to_bytes(&recorded));
  if (of_list)
    *of_list = input;
  return complete;
}

void call_leave_out(const tool_call *self, const char *source, const char *output, bytes why) {
  g_autofree char *from = path_absolute(source);
  g_autofree char *to = path_absolute(output);
  AUTO_MESSAGE Tree__Record *record = call_record(
      self, TREE__RECORD__KIND__UNSEARCHED, g_strconcat("unsearched ", from, " -> ", to, NULL), to);
  record->source = bytes_copy(bytes_of(from));
  record->why = bytes_copy(why);
  call_journal(self, record);
}

bool call_program_is_new(const tool_call *self) {
  Tree__Stamp stamp;
  return file_stamp(self->program, &stamp) && stamp.changed_ns >= self->current.trial->began_ns;
}

bool call_came_with_system(const tool_call *self, const char *path) {
  Tree__Stamp stamp;
  return path_is_system(path) && file_stamp(path, &stamp) &&
         stamp.changed_ns < self->current.trial->began_ns;
}

bool call_is_probe(const tool_call *self, const char *path) {
  static const char *const patterns[] = {
      "*/conftest",
      "*/conftest.*",
      "*/CMakeFiles/CMakeTmp/*",
      "*/CMakeFiles/CMakeScratch/*",
      "*/CMakeFiles/*/CompilerId*/*",
      "*/meson-private/*",
      "*/.sconf_temp/*",
      "*/.conf_check_*/*",
  };
  g_autofree char *absolute = path_absolute(path);
  g_autofree char *relative = path_relative(absolute, self->root);
  g_autofree char *rooted = g_build_filename("/", relative, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
    if (g_pattern_match_simple(patterns[i], rooted))
      return true;
  return g_str_equal(absolute, "/dev/null");
}

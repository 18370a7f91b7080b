#include "client/job/repeated_run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct repeated_run {
  const tool_call *call;
  bool rewinds_input;
  /* Of the latest run: a file with its standard output, and the lines to show. */
  int output;
  GString *messages;
  repeated_line_fn *take_line;
  void *data;
  bool is_ending;
};

static int check(int result) {
  if (result >= 0)
    return result;
  GError *error = NULL;
  error_set(&error, "cannot hold a compiler's input or output: %s", g_strerror(errno));
  call_fail(error);
}

static int new_file(void) { return check(memfd_create("bisectd", MFD_CLOEXEC)); }

static void copy_rest(int from, int to) {
  char block[1 << 16];
  for (int size; (size = check((int)TEMP_FAILURE_RETRY(read(from, block, sizeof block))));)
    for (int done = 0; done < size;)
      done += check((int)TEMP_FAILURE_RETRY(write(to, block + done, (size_t)(size - done))));
}

repeated_run *repeated_run_new(const tool_call *call, bool reads_standard_input) {
  if (reads_standard_input) {
    int input = new_file();
    copy_rest(STDIN_FILENO, input);
    check(dup2(input, STDIN_FILENO));
    close(input);
  }
  repeated_run *self = g_new(repeated_run, 1);
  *self = (repeated_run){.call = call,
                         .rewinds_input = reads_standard_input,
                         .output = new_file(),
                         .messages = g_string_new(NULL)};
  return self;
}

void repeated_run_free(repeated_run *self) {
  close(self->output);
  g_string_free(self->messages, TRUE);
  g_free(self);
}

/* A driver does not pass a signal on to its front end. The tool has no process group of its own,
 * since whoever stops the build must reach it. */
static void end_descendants(void) {
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(pid_t));
  g_array_append_val(found, (pid_t){getpid()});
  for (guint i = 0; i < found->len; i++) {
    pid_t parent = g_array_index(found, pid_t, i);
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/children", parent, parent);
    g_autofree char *list = NULL;
    g_file_get_contents(path, &list, NULL, NULL);
    char *at = list;
    for (pid_t child; at && (child = (pid_t)strtol(at, &at, 10)) > 0;)
      g_array_append_val(found, child);
    if (i > 0)
      kill(parent, SIGTERM);
  }
}

static bool hold_line(bytes line, void *data) {
  repeated_run *self = data;
  line_fate fate = self->is_ending ? LINE_DROPPED : self->take_line(line, self->data);
  if (fate == LINE_SHOWN)
    g_string_append_len(self->messages, (const char *)line.data, (gssize)line.len);
  if (fate == LINE_ENDS_RUN) {
    self->is_ending = true;
    end_descendants();
  }
  return true;
}

int repeated_run_again(repeated_run *self, char *const *argv, repeated_line_fn *take_line,
                       void *data) {
  self->take_line = take_line;
  self->data = data;
  self->is_ending = false;
  g_string_truncate(self->messages, 0);
  check(ftruncate(self->output, 0));
  lseek(self->output, 0, SEEK_SET);
  if (self->rewinds_input)
    lseek(STDIN_FILENO, 0, SEEK_SET);
  int builds_output = check(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  check(dup2(self->output, STDOUT_FILENO));
  int status = call_run_filtered(self->call, argv, hold_line, self);
  check(dup2(builds_output, STDOUT_FILENO));
  close(builds_output);
  return status;
}

void repeated_run_show(const repeated_run *self) {
  lseek(self->output, 0, SEEK_SET);
  copy_rest(self->output, STDOUT_FILENO);
  fwrite(self->messages->str, 1, self->messages->len, stderr);
}

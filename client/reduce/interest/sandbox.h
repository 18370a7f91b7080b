/* Runs generated code, or a compiler on it, under limits of time, memory, output and processes. It
 * gets no input, leaves no core file, and nothing that it starts outlives it. The limits stop a
 * runaway. What keeps a program from the user's files is imports_check. */
#ifndef CLIENT_REDUCE_INTEREST_SANDBOX_H
#define CLIENT_REDUCE_INTEREST_SANDBOX_H

#include "client/shared/files.h"

/* A descriptor on which a program may write its results. */
#define SANDBOX_REPORT_FD 3

/* All is borrowed. */
typedef struct sandbox_spec {
  /* The first is a path, or a name on PATH. */
  char *const *argv;
  /* It runs here, and this is its TMPDIR. */
  const char *folder;
  /* NULL, or NAME=VALUE to add. A tool also has our own variables, and a program hardly any. */
  char *const *variables;
  /* Processor time, so that a busy machine makes no difference. A tool's is rounded up to seconds.
   */
  uint64_t limit_ms;
  /* It is such as a compiler, which starts processes and writes large files. */
  bool is_tool;
} sandbox_spec;

typedef enum sandbox_ending {
  SANDBOX_EXITED,
  SANDBOX_SIGNALLED,
  SANDBOX_OUT_OF_TIME,
  /* It took too much memory or wrote too much, or there was an interrupt. */
  SANDBOX_STOPPED,
  /* It is missing, or is for another machine. */
  SANDBOX_NOT_STARTED,
} sandbox_ending;

typedef struct sandbox_result {
  sandbox_ending ending;
  /* The exit status, or else the signal. */
  int status;
  uint64_t spent_ms;
  /* Its standard error, and a tool's standard output. A program's is dropped. */
  char *messages;
  /* What it wrote to SANDBOX_REPORT_FD. It ends with a NUL that is not counted. */
  GString *report;
} sandbox_result;

sandbox_result sandbox_run(const sandbox_spec *spec);
bool sandbox_succeeded(const sandbox_result *result);
/* Whether something else has ever ended a command that this process ran. */
bool sandbox_was_disturbed(void);
void sandbox_result_clear(sandbox_result *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sandbox_result, sandbox_result_clear)

#endif

/* Running a user's command, or a compile that their build ran, with a timeout and a log. Each runs
 * under a supervisor (supervisor.h). This forks, and is for the main thread only. */
#ifndef CLIENT_CTL_BASE_PROCESS_H
#define CLIENT_CTL_BASE_PROCESS_H

#include "client/ctl/base/supervisor.h"
#include "client/shared/files.h"

/* The shell's exit statuses for a command that it could not start. */
enum { PROCESS_CANNOT_RUN = 126, PROCESS_NOT_FOUND = 127 };

typedef struct process_result {
  /* 128 plus the signal, if there was one. */
  uint32_t status;
  bool timed_out;
  /* When the timeout struck, on the journal's clock. */
  int64_t timed_out_ns;
  /* The output matched `expected`, or there was no pattern. */
  bool matched;
  /* As output_digest gives it. */
  digest output;
  uint64_t duration_ms;
  /* A reader has judged the run, so that it has failed if it `differs`, whatever its status. */
  bool compared;
  bool differs;
} process_result;

typedef enum process_flow { FLOW_GO_ON, FLOW_ENOUGH, FLOW_FAILED } process_flow;

/* Takes a command's standard output, without its standard error. The log still gets both. Its time
 * does not count for the timeout. */
typedef struct process_reader {
  bool (*begin)(void *context, GError **error);
  /* Any answer but FLOW_GO_ON stops the command, and this is not called again. */
  process_flow (*add)(void *context, const char *data, size_t size, GError **error);
  /* Called unless there has been an error. It may change the result. */
  bool (*end)(void *context, process_result *result, GError **error);
  void *context;
} process_reader;

/* Everything in it is borrowed. */
typedef struct process_spec {
  /* Either a line for sh -c, or a program with its arguments and folder. */
  const char *shell_command;
  const char *program;
  const GPtrArray *arguments;
  const char *folder;

  char **environment;
  const char *log_path;
  /* Searched for in the output, or NULL. */
  const GRegex *expected;
  /* Or NULL. */
  const process_reader *reader;
  /* Or NULL. */
  const supervisor_observer *observer;
  /* 0 means none. */
  uint64_t timeout_ms;
  /* What a timeout sends first. 0 means SIGTERM. */
  int timeout_signal;
  /* Called a few times a second, if set. Returning false, with an error, stops the command. */
  bool (*tick)(void *context, GError **error);
  /* Called when the command has ended, if set. */
  void (*ended)(void *context);
  void *context;
} process_spec;

/* From now on SIGINT, SIGQUIT, SIGTERM, SIGHUP and SIGPIPE only make process_run and process_check
 * fail. */
void process_catch_interrupts(void);
/* Fails if there has been an interrupt. */
bool process_check(GError **error);
/* Lets commands run again, until the next interrupt. Returns whether there had been one. */
bool process_forget_interrupt(void);

/* Returns once the command and all that it started have ended. A command that fails shows in
 * `result`. This itself fails if no process can be started, on an interrupt, or if `tick` or the
 * reader does. */
bool process_run(const process_spec *self, process_result *result, GError **error);

/* While an adapter is built on demand, a command's clock stands still: that time counts neither
 * for its timeout nor for its duration. This is the total of it so far. */
uint64_t process_excused_ms(void);

bool process_failed(const process_result *result);
/* Returns a message to free, or NULL if the command succeeded. */
PB(Failure) *process_failure(const process_result *result);

#endif

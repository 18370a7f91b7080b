/* Follows a command and all its descendants with ptrace, and notes which of the build's functions
 * they enter. Each function has a breakpoint until it is first entered. This runs in the command's
 * supervisor, and if that dies the kernel kills every process that is still traced. */
#ifndef CLIENT_CTL_ACTIVITY_TRACER_H
#define CLIENT_CTL_ACTIVITY_TRACER_H

#include "client/ctl/activity/code_file.h"

/* As the protocol's Activity allows. */
enum { TRACE_MAX_ENTERED = 100000, TRACE_MAX_STACK = 64 };

typedef struct trace_report {
  /* Tracing may have changed what the command did. */
  bool interfered;
  /* For that reason the command was stopped before its end. */
  bool cut_short;
  /* A program of the build got the signal of a limit on time that the command had set. */
  bool met_own_limit;
  /* How much processor time the tracer had taken when the command ended or was stopped. */
  uint64_t cost_ms;
  size_t n_stack;
  uint32_t stack[TRACE_MAX_STACK];
  size_t n_entered;
  uint32_t entered[TRACE_MAX_ENTERED];
} trace_report;

typedef struct tracer tracer;

/* `command` is a child that has yet to exec. If it may not be traced, the other calls do nothing.
 * Takes `files`, and borrows `report`, which is all zeros. */
tracer *tracer_new(pid_t command, code_files *files, trace_report *report);
/* Call it with every result of waitpid. It lets a stopped thread go on. If the command's result has
 * become worthless, the supervisor gets a SIGTERM some seconds later. */
void tracer_take_event(tracer *self, pid_t thread, int wait_status);
/* Call it before stopping a command that has not ended. */
void tracer_note_hang(tracer *self);
/* Completes the report, and frees the tracer. */
void tracer_finish(tracer *self);

#endif

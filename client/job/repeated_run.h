/* Runs a tool as often as it takes, while the build sees only the last run. */
#ifndef CLIENT_JOB_REPEATED_RUN_H
#define CLIENT_JOB_REPEATED_RUN_H

#include "client/job/call.h"

typedef struct repeated_run repeated_run;

typedef enum line_fate {
  LINE_SHOWN,
  LINE_DROPPED,
  /* The tool is ended, with the processes that it has started. */
  LINE_ENDS_RUN,
} line_fate;

/* Gets each line of standard error while the tool runs, with its newline if it has one. */
typedef line_fate repeated_line_fn(bytes line, void *data);

/* If the tool `reads_standard_input`, this reads it all first, and each run gets the same. These
 * fail the job on an error. */
repeated_run *repeated_run_new(const tool_call *call, bool reads_standard_input);
void repeated_run_free(repeated_run *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(repeated_run, repeated_run_free)

/* Returns the wait status. */
int repeated_run_again(repeated_run *self, char *const *argv, repeated_line_fn *take_line,
                       void *data);

/* Prints what the latest run has printed. */
void repeated_run_show(const repeated_run *self);

#endif

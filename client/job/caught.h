/* Runs a program and learns whether it did its work itself, or through a tool that the wrapper
 * caught among its descendants. */
#ifndef CLIENT_JOB_CAUGHT_H
#define CLIENT_JOB_CAUGHT_H

#include "client/job/call.h"

typedef enum caught_work {
  /* To preprocess or assemble is not to compile: a compiler may have another do that for it. */
  CAUGHT_COMPILE = 1 << 0,
  CAUGHT_LINK = 1 << 1,
} caught_work;

/* Tells every wrapper that watches an ancestor of this process. `work` is of caught_work. */
void caught_note(unsigned work);

typedef struct watched_run {
  int status;
  /* Of caught_work. */
  unsigned caught;
  bool wrote_output;
} watched_run;

/* Such as call_run. */
typedef int caught_run_fn(const tool_call *self, char *const *argv);

/* `output` is the file that the program is expected to write. */
watched_run caught_watch(const tool_call *self, char *const *argv, const char *output,
                         caught_run_fn *run);

#endif

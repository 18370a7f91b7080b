/* Makes any program with LLVM inside it follow a plan, with LLVM's own -opt-bisect-limit. */
#ifndef CLIENT_COMPILER_LLVM_LIMIT_H
#define CLIENT_COMPILER_LLVM_LIMIT_H

#include "client/job/own_pipeline.h"

/* The bits of Compiler.features. */
typedef enum limit_feature {
  /* -opt-bisect=1-4,6-9 */
  LIMIT_HAS_INTERVALS = 1 << 0,
  LIMIT_PRINTS_CHANGES = 1 << 1,
  LIMIT_HAS_OLDER_VARIABLE_TRACKING = 1 << 2,
  /* Those from here on are for the callers to define. */
  LIMIT_FIRST_OWN_FEATURE = 1 << 8,
} limit_feature;

/* The option of LLVM's that makes it list them all, and exit. */
#define LIMIT_HELP_OPTION "--help-hidden"

/* Sets `features` and `limit_only` from that list, which may be NULL. Returns whether it has the
 * stock limit. */
bool limit_read_help(const char *help, Tree__Compiler *compiler);

typedef struct limit_job limit_job;

/* Adds one of LLVM's options to a copy of the job's arguments, as its program takes them. */
typedef void limit_add_option_fn(const limit_job *job, GPtrArray *arguments, const char *option);

struct limit_job {
  const tool_call *call;
  const Tree__Compiler *compiler;
  bisect_stage stage;
  /* They must make LLVM run on one thread, in one process. */
  const GPtrArray *arguments;
  limit_add_option_fn *add_option;
  const char *output;
  /* Optional. For `add_option`. */
  const command *compile;
  /* Optional. A folder for the program's cache, which is emptied before each run. */
  const char *cache;
  /* Outside the session it has threads, and then the stock limit gives other numbers. */
  bool has_threads;
  bool reads_standard_input;
  /* It is at -O0, and so has no steps. */
  bool unoptimized;
};

/* Whether the arguments have an option of LLVM's that cannot be combined with a plan. */
bool limit_is_overridden(const GPtrArray *arguments);
#define LIMIT_WHY_OVERRIDDEN "the command chooses among LLVM's passes itself"

/* Opens the job's pipeline, runs the program and reports its steps. The program may run several
 * times, and only the last run's messages are shown. Returns the wait status. */
int limit_run(const limit_job *job);

#endif

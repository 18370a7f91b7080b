/* One run of a GCC that has no adapter, which tells us the functions that it went through. */
#ifndef CLIENT_COMPILER_GCC_ATTEMPT_H
#define CLIENT_COMPILER_GCC_ATTEMPT_H

#include "client/compiler/gcc/passes.h"
#include "client/job/repeated_run.h"

typedef struct gcc_function {
  /* GCC's cgraph_uid, by which -fdisable- can take ranges of functions. */
  uint32_t uid;
  /* These are interned. The file is relative to the work tree, or NULL if it is not known. */
  const char *symbol;
  const char *file;
} gcc_function;

/* For each stage, an array of gcc_function in the order of execution, or NULL if it is not known.
 */
typedef struct gcc_functions {
  GArray *of_stage[GCC_MAX_STAGES];
} gcc_functions;

void gcc_functions_clear(gcc_functions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gcc_functions, gcc_functions_clear)

/* Loading leaves `self` as it is if there is no such file. */
void gcc_functions_store(const gcc_functions *self, const char *path);
void gcc_functions_load(gcc_functions *self, const char *path);

typedef struct gcc_attempt {
  int wait_status;
  /* After a crash, the last function is the one that it died in. */
  gcc_functions functions;
  /* Its standard error, without what our options caused. */
  GString *messages;
} gcc_attempt;

/* Runs the driver with `arguments`, and hands `options` straight to the compiler proper, as the
 * text of a response file. `passes` may be NULL, and then no function is listed. With the work
 * tree's `root`, functions get their files. */
gcc_attempt gcc_attempt_run(repeated_run *run, const GPtrArray *arguments, const GArray *passes,
                            const char *options, const char *root);
void gcc_attempt_clear(gcc_attempt *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gcc_attempt, gcc_attempt_clear)

#endif

/* Runs opt and llc on the IR of a reduced program, and the programs that they make, under limits
 * and in a folder of their own. The IR is always that folder's reduced.ll. */
#ifndef CLIENT_REDUCE_SHRINK_IR_RUNS_H
#define CLIENT_REDUCE_SHRINK_IR_RUNS_H

#include "client/ctl/report/reduction.h"
#include "client/reduce/base/subject.h"

#define IR_FILE "reduced.ll"

/* Its strings belong to the subject's draft, and commands are quoted for a shell. */
typedef struct ir_runner {
  const reduce_subject *subject;
  const reduction *reduced;
  const char *folder;
  /* With the build's options for LLVM. */
  const char *opt, *llc;
  /* The driver with what a link needs. */
  const char *linker;
  /* A tool that takes this long hangs. */
  unsigned hang_seconds;
  int64_t deadline_us;
} ir_runner;

/* One way from the IR to a program. */
typedef struct ir_way {
  /* For opt, which does not run if this is empty. */
  const char *passes;
  /* For llc, such as "-O0". */
  const char *level;
} ir_way;

/* For a crash or a hang only `bad` counts, and of it only opt, or else llc. */
typedef struct ir_recipe {
  ir_way good, bad;
} ir_recipe;

bool ir_runner_init(ir_runner *self, const reduce_subject *subject, const reduction *reduced,
                    GError **error);
/* Returns 0 once the time is up, or after an interrupt. */
unsigned ir_seconds_left(const ir_runner *self);
/* Returns NULL if the tool is not installed. */
const char *ir_find_tool(const ir_runner *self, const char *name);

/* Runs a command in the folder, and returns whether it succeeded. `output` may be NULL. */
bool ir_run(const ir_runner *self, unsigned seconds, const char *command_line, const char **output);

/* Returns lines of sh that exit with 0 if the failure shows with the current folder's IR, and for
 * wrong code only in the bad way. */
const char *ir_test(const ir_runner *self, ir_recipe recipe);
/* Runs those, unless the time is up. */
bool ir_shows(const ir_runner *self, ir_recipe recipe);

/* Returns the lines for the user, or NULL unless they show the failure. */
const char *ir_confirm(const ir_runner *self, ir_recipe recipe);

#endif

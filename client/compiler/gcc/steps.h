/* What a plan means for the functions of one compile, and how -fdisable- says it. */
#ifndef CLIENT_COMPILER_GCC_STEPS_H
#define CLIENT_COMPILER_GCC_STEPS_H

#include "client/compiler/gcc/attempt.h"
#include "lib/bisect.h"

typedef struct gcc_step {
  /* An index into the passes. */
  guint pass;
  /* Borrowed. NULL for the module. */
  const gcc_function *function;
  bool runs;
  bool kept;
} gcc_step;

/* All that stays the same while a compile is repeated. */
typedef struct gcc_planning {
  const GArray *passes;
  /* For each pass, its gcc_pass_aliases. */
  const GPtrArray *aliases;
  const PB(PipelinePlan) *plan;
  /* The command is a link's stage, or a compile with -flto. */
  bool link_time;
} gcc_planning;

typedef struct gcc_steps {
  const gcc_planning *planning;
  /* Of gcc_step, in the order of execution. */
  GArray *list;
  /* For each pass, the ranges of functions for which it is off. */
  GPtrArray *ranges;
  /* All the steps are known and run, so there are no ranges. */
  bool all_run;
} gcc_steps;

/* Applies the plan, and tells nobody. It borrows both. Where `functions` are not known, neither are
 * the numbers of the steps, and so a limit turns them off. */
gcc_steps *gcc_steps_decide(const gcc_planning *planning, const gcc_functions *functions);
void gcc_steps_free(gcc_steps *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gcc_steps, gcc_steps_free)

/* Appends the options that turn off what the plan skips, as in a response file. */
void gcc_steps_spell(const gcc_steps *self, GString *options);
/* The same for all of one pass. */
void gcc_steps_spell_pass(const gcc_pass *pass, GString *options);

/* Returns the first of the steps for which the options of `spelled` do otherwise, or NULL. */
const gcc_step *gcc_steps_first_difference(const gcc_steps *self, const gcc_steps *spelled);

/* As the adapter describes it. The result borrows from both. */
bisect_step gcc_step_describe(const gcc_planning *planning, const gcc_step *step);

#endif

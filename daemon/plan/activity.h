/* Which functions and pipelines the census's test entered, and in what order. */
#ifndef DAEMON_PLAN_ACTIVITY_H
#define DAEMON_PLAN_ACTIVITY_H

#include <glib.h>

#include "lib/common/protocol.h"

typedef struct entered_function {
  uint32_t hash;
  /* Its index in the activity's `functions`. */
  size_t index;
  /* Of guint: the pipelines that have it. An inline function is in many. */
  GArray *pipelines;
} entered_function;

/* It is immutable, and has only functions that some pipeline has. */
typedef struct activity {
  /* Of entered_function, in the order in which they were first entered. */
  GPtrArray *functions;
  GHashTable *by_hash;
  /* Those of them on the stack of a crash or hang, the innermost first. */
  GPtrArray *stack;
  /* The run failed by itself. One that passed, or is only compared with another, goes on to its end
   * whatever has gone wrong. */
  bool ends_at_failure;

  size_t n_pipelines;
  /* For a pipeline that does not name its functions: its share of the pipelines or of the steps,
   * whichever is more. For the others it is 0. */
  double *unnamed;
  /* A bitmap, as Plan.in_full, of the compiles in which the test entered no function. It is empty
   * if they are too small a part of the build to be worth sparing. */
  bytes idle;
} activity;

/* `pipelines` holds the census's PB(Pipeline) in their order, and `trial` is the one that made it.
 * Returns NULL unless its test was seen to enter a function of one of them. */
activity *activity_new(const GPtrArray *pipelines, const PB(Trial) *trial);
void activity_free(activity *self);

/* Returns NULL if the function was not entered. */
entered_function *activity_find(const activity *self, uint32_t hash);

/* Frees Pipeline.functions, which only activity_new needs. */
void activity_drop_functions(PB(Pipeline) *pipeline);

#endif

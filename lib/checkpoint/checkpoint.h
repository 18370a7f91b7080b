/* A checkpoint is a paused copy of a compiler's process. For each request it forks a child, which
 * finishes the compile under another plan. So the child has every cached analysis and counter that
 * an ordinary compile would have at that step. */
#ifndef LIB_CHECKPOINT_CHECKPOINT_H
#define LIB_CHECKPOINT_CHECKPOINT_H

#include <stdint.h>

#include "lib/checkpoint/descriptors.h"

/* Called in a checkpoint, once the environment is that of a request. Returns whether the compile
 * can go on from here in the trial that this names. */
typedef bool checkpoint_accept_fn(void *data);

typedef struct checkpoint_spec {
  const char *set;
  uint64_t steps;
  /* bisectctl. The checkpoint ends when that does. */
  pid_t owner;
  const descriptors *files;
  checkpoint_accept_fn *accept;
  void *data;
} checkpoint_spec;

typedef enum checkpoint_return {
  RETURN_NOT_PLANTED,
  RETURN_PLANTED,
  /* This is a child of the checkpoint, and `accept` has just returned true. */
  RETURN_RESUMED,
} checkpoint_return;

/* Like fork, it may return in more than one process. The caller must have no other thread. */
checkpoint_return checkpoint_plant(const checkpoint_spec *spec);

#endif

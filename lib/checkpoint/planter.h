/* Decides when a compiler leaves a checkpoint. They are spread evenly over its CPU time, whose end
 * is not known: once the set is full, every other one is dropped and the interval doubles. */
#ifndef LIB_CHECKPOINT_PLANTER_H
#define LIB_CHECKPOINT_PLANTER_H

#include "lib/checkpoint/checkpoint.h"

/* The wrapper asks for checkpoints with this variable. It has four numbers, each followed by a
 * space: bisectctl's process id, the wrapper's, the first interval in microseconds, and how many
 * files the compiler has open for writing, which is 0 or 1. Then comes the set's folder. */
#define ENV_PLANT "BISECT_PLANT"
/* If this is set too, it names that file. A process that writes another is not the last stage. */
#define ENV_PLANT_OUTPUT "BISECT_PLANT_OUTPUT"

typedef struct planter planter;

/* Returns NULL unless this process is to plant checkpoints. */
planter *planter_new(checkpoint_accept_fn *accept, void *data);
/* The checkpoints stay. */
void planter_free(planter *self);

/* Call it between two steps. Returns true in a process that has resumed from this point. */
bool planter_visit(planter *self, uint64_t steps);

#endif

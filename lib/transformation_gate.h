/* Does for the transformations within a step what a gate does for steps. It numbers those that a
 * pass guards, applies the plan's limit and disabled rules, and gathers each step's sequences for
 * the report. It serves one pipeline, and belongs to one thread. */
#ifndef LIB_TRANSFORMATION_GATE_H
#define LIB_TRANSFORMATION_GATE_H

#include "lib/bisect.h"
#include "lib/common/batch.h"

enum { MAX_RULE_BYTES = 200 };

typedef struct transformation_gate transformation_gate;

/* Borrows both. `unreported` is NULL unless the plan reports steps, and must hold the running step.
 * Returns NULL when out of memory. */
transformation_gate *transformation_gate_new(const PB(PipelinePlan) *plan, batch *unreported);
void transformation_gate_free(transformation_gate *self);
/* Goes on under another plan, which reports no steps. Call it between two steps. */
void transformation_gate_change_plan(transformation_gate *self, const PB(PipelinePlan) *plan);
void transformation_gate_observe(transformation_gate *self, bisect_observer_fn *observer,
                                 void *data);

/* For a numbered step that is about to run. */
void transformation_gate_start_step(transformation_gate *self, const PB(Step) *step);
/* Commits what is still open. Returns false if memory has run out, now or earlier. */
bool transformation_gate_end_step(transformation_gate *self);

/* Returns 1 if the transformation may be made, else 0. */
int transformation_gate_begin(transformation_gate *self, bytes rule);
/* Returns false if none is open. */
bool transformation_gate_finish(transformation_gate *self, bool committed);

/* Returns the plan's limit if it is on the running step, else NULL. */
const PB(TransformationLimit) *transformation_gate_limit(const transformation_gate *self);
/* Copies a sequence of the running step. */
void transformation_gate_add(transformation_gate *self, const PB(Sequence) *sequence);

/* Returns what became of the limited sequence, or NULL before its step has reported it. */
PB(Sequence) *transformation_gate_limited(transformation_gate *self);
/* The rules that passes asked about. It owns them. */
const bytes *transformation_gate_rules(const transformation_gate *self, size_t *count);

#endif

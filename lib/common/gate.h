/* Numbers one pipeline's steps and applies its part of the plan. libbisect and the daemon's
 * ShouldRun share it, so both modes give the same answers. A gate belongs to one thread. */
#ifndef LIB_COMMON_GATE_H
#define LIB_COMMON_GATE_H

#include "lib/common/protocol.h"

typedef struct gate gate;

/* Borrows `plan`, which must outlive the gate. Returns NULL when out of memory. */
gate *gate_new(const PB(PipelinePlan) *plan);
void gate_free(gate *self);

/* Returns 1 to run the step, 0 to skip it and -1 when out of memory. Unless the step is required,
 * this sets `kept`, and counts `number` and `id->occurrence` where they are 0. Occurrences cost a
 * table, so they are counted only if the plan names steps, reports them or asks. `step->id` must
 * not be NULL. */
int gate_decide(gate *self, PB(Step) *step, const bytes *aliases, size_t n_aliases);

/* Whether `plan`, which may be the gate's own, would have run every step so far in full and counted
 * it as this gate has. The gate's own plan must report steps. */
bool gate_is_untouched_by(const gate *self, const PB(PipelinePlan) *plan);
/* Goes on under another plan, with the counts so far. Returns false when out of memory. */
bool gate_change_plan(gate *self, const PB(PipelinePlan) *plan);

/* Sets `steps`, `skippable` and `steps_digest` from the steps so far. */
void gate_summarize(const gate *self, PB(Pipeline) *pipeline);

/* Pipeline.functions, if the plan has `report_functions`. The gate owns them. */
uint32_t *gate_functions(const gate *self, size_t *count);

/* The distinct spellings seen, if the plan has `report_passes`. The gate owns them. */
const bytes *gate_passes(const gate *self, size_t *count);

#endif

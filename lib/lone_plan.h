/* A plan for one command, with no daemon. `bisectctl reduce` compiles thousands of candidates this
 * way, many at once. */
#ifndef LIB_LONE_PLAN_H
#define LIB_LONE_PLAN_H

#include "lib/common/protocol.h"

/* The path of a packed PipelinePlan for every pipeline. It counts only where no trial and no trial
 * file is named. If the plan names a step to `run` and is not `limited`, its `limit` counts from
 * that step: 0 ends the pipeline just before it, and 1 just after. */
#define ENV_PLAN_FILE "BISECT_PLAN_FILE"

/* Returns NULL unless the file holds a plan that needs no daemon. */
PB(PipelinePlan) *lone_plan_read(const char *path);

/* Is told of each step that the gate has numbered, and sets the limit if it counts from that one.
 * Returns false if the step is beyond it. */
bool lone_plan_allows(PB(PipelinePlan) *plan, const PB(Step) *step);

#endif

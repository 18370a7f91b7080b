#include "lib/lone_plan.h"

#include <stdio.h>

enum { MAX_PLAN_BYTES = 16384 };

PB(PipelinePlan) *lone_plan_read(const char *path) {
  FILE *file = fopen(path, "re");
  if (!file)
    return NULL;
  uint8_t packed[MAX_PLAN_BYTES];
  size_t size = fread(packed, 1, sizeof packed, file);
  bool is_whole = feof(file);
  fclose(file);
  PB(PipelinePlan) *plan = is_whole
                               ? (PB(PipelinePlan) *)protobuf_c_message_unpack(
                                     &bisect__v1__pipeline_plan__descriptor, NULL, size, packed)
                               : NULL;
  if (!plan || !(plan->ask || plan->report_steps || plan->audit))
    return plan;
  protobuf_c_message_free_unpacked(&plan->base, NULL);
  return NULL;
}

static bool is_same_step(const PB(StepId) *a, const PB(StepId) *b) {
  return a->occurrence == b->occurrence && a->unit == b->unit && bytes_equal(a->pass, b->pass) &&
         bytes_equal(a->symbol, b->symbol);
}

bool lone_plan_allows(PB(PipelinePlan) *plan, const PB(Step) *step) {
  if (plan->limited || !plan->n_run || !is_same_step(plan->run[0], step->id))
    return true;
  plan->limited = true;
  plan->limit += step->number - 1;
  return step->number <= plan->limit;
}

/* A transformation takes its number when it is committed, so one that is undone never has one. It
 * may begin if that number would be within the limit. Stopping it halfway could leave invalid code,
 * so those begun within it count as its parts, and the limit refuses neither them nor its undo. */
#include "lib/transformation_gate.h"

#include <stdlib.h>

#include "lib/common/names.h"

struct transformation_gate {
  const PB(PipelinePlan) *plan;
  batch *unreported;
  bisect_observer_fn *observer;
  void *observer_data;
  names rules;
  bool out_of_memory;

  /* The running step's number, or 0. */
  uint64_t step;
  bool step_is_limited;
  PB(Sequence) guarded;
  /* By rule: its commits in this step. */
  digest_map applications;
  /* How many are open, and the rule of the outermost. */
  size_t depth;
  char open_rule[MAX_RULE_BYTES + 1];

  /* Its names are borrowed from the plan and from `rules`. */
  PB(Sequence) limited;
};

static const PB(Sequence) no_sequence = PB_(SEQUENCE__INIT);

transformation_gate *transformation_gate_new(const PB(PipelinePlan) *plan, batch *unreported) {
  transformation_gate *self = malloc(sizeof *self);
  if (self)
    *self = (transformation_gate){
        .plan = plan, .unreported = unreported, .guarded = no_sequence, .limited = no_sequence};
  return self;
}

void transformation_gate_free(transformation_gate *self) {
  if (!self)
    return;
  names_clear(&self->rules);
  digest_map_clear(&self->applications);
  free(self);
}

void transformation_gate_change_plan(transformation_gate *self, const PB(PipelinePlan) *plan) {
  self->plan = plan;
  self->unreported = NULL;
}

void transformation_gate_observe(transformation_gate *self, bisect_observer_fn *observer,
                                 void *data) {
  self->observer = observer;
  self->observer_data = data;
}

static void notify(const transformation_gate *self, bisect_event event) {
  if (self->observer)
    self->observer(self->observer_data, event, self->open_rule);
}

static bool same_step(const PB(StepId) *a, const PB(StepId) *b) {
  return a->occurrence == b->occurrence && a->unit == b->unit && bytes_equal(a->pass, b->pass) &&
         bytes_equal(a->symbol, b->symbol);
}

void transformation_gate_start_step(transformation_gate *self, const PB(Step) *step) {
  const PB(TransformationLimit) *limit = self->plan->inside;
  self->step = step->number;
  self->step_is_limited = limit && limit->step && same_step(limit->step, step->id);
}

const PB(TransformationLimit) *transformation_gate_limit(const transformation_gate *self) {
  return self->step_is_limited ? self->plan->inside : NULL;
}

void transformation_gate_add(transformation_gate *self, const PB(Sequence) *sequence) {
  PB(Sequence) numbered = *sequence;
  numbered.step = self->step;
  if (self->step && self->unreported && numbered.count)
    self->out_of_memory |= !batch_add_sequence(self->unreported, &numbered);
  if (self->step_is_limited && bytes_equal(numbered.name, self->plan->inside->sequence)) {
    self->limited = numbered;
    self->limited.name = self->plan->inside->sequence;
  }
}

bool transformation_gate_end_step(transformation_gate *self) {
  if (!self->step && !self->depth)
    return !self->out_of_memory;
  while (self->depth)
    transformation_gate_finish(self, true);
  if (self->guarded.count || self->step_is_limited)
    transformation_gate_add(self, &self->guarded);
  self->guarded = no_sequence;
  digest_map_clear(&self->applications);
  self->step = 0;
  self->step_is_limited = false;
  return !self->out_of_memory;
}

/* Returns a copy that lasts as long as `self`. */
static bytes remember(transformation_gate *self, bytes rule) {
  int64_t index = names_intern(&self->rules, rule);
  self->out_of_memory |= index < 0;
  return index < 0 ? bytes_of(NULL) : self->rules.items[index];
}

static bool is_disabled(const transformation_gate *self, bytes rule) {
  for (size_t i = 0; i < self->plan->n_disabled_rules; i++)
    if (bytes_equal(self->plan->disabled_rules[i], rule))
      return true;
  return false;
}

int transformation_gate_begin(transformation_gate *self, bytes rule) {
  if (self->plan->report_passes)
    remember(self, rule);
  if (is_disabled(self, rule))
    return 0;
  if (self->depth) {
    self->depth++;
    return 1;
  }
  const PB(TransformationLimit) *limit = transformation_gate_limit(self);
  if (limit && !limit->sequence.len && self->guarded.count >= limit->limit)
    return 0;
  self->depth = 1;
  memcpy(self->open_rule, rule.data, rule.len);
  self->open_rule[rule.len] = '\0';
  notify(self, BISECT_EVENT_BEGIN);
  return 1;
}

static void count_commit(transformation_gate *self) {
  bytes rule = remember(self, bytes_of(self->open_rule));
  uint32_t *applications = digest_map_slot(&self->applications, digest_of(rule.data, rule.len));
  self->out_of_memory |= !applications;
  self->guarded.count++;
  self->guarded.last_rule = rule;
  self->guarded.last_index = applications ? ++*applications : 0;
}

bool transformation_gate_finish(transformation_gate *self, bool committed) {
  if (!self->depth)
    return false;
  if (--self->depth)
    return true;
  bool is_counted = self->step && (self->unreported || self->step_is_limited);
  if (committed && is_counted)
    count_commit(self);
  notify(self, committed ? BISECT_EVENT_COMMIT : BISECT_EVENT_UNDO);
  return true;
}

PB(Sequence) *transformation_gate_limited(transformation_gate *self) {
  return self->limited.step ? &self->limited : NULL;
}

const bytes *transformation_gate_rules(const transformation_gate *self, size_t *count) {
  *count = self->rules.count;
  return self->rules.items;
}

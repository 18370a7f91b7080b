/* A flag that cures the test may only hide a bug of the compiler. So nothing here is ever shown,
 * and the program is not blamed for what the sanitizers would have seen. */
#include "daemon/diagnosis/cures.h"

#include "daemon/diagnosis/back_end.h"
#include "daemon/diagnosis/program.h"

static const struct promise_row {
  PB(Promise) promise;
  bool sanitizers_see_it;
} promises[] = {
    {PROMISE(RESTRICT), false},   {PROMISE(ALIASING), false}, {PROMISE(INITIALIZED), false},
    {PROMISE(NO_OVERFLOW), true}, {PROMISE(NOT_NULL), true},  {PROMISE(BOUNDS), true},
};

static void say_what_an_adapter_adds(inquiry *self, const char *addition) {
  inquiry_add_caveat(self, "An adapter for %s, if its headers allow one, would %s.",
                     state_printable(self->search, self->unchecked->compiler), addition);
}

static stage_end blame_promise(inquiry *self, PB(Promise) promise, experiment_outcome cure,
                               pipeline_set covered) {
  inquiry_set_cure(self, cure, covered);
  inquiry_add_caveat(self,
                     "No check saw this, and the cure could be hiding a bug of the compiler.");
  say_what_an_adapter_adds(self, "check it and give the line");
  self->cause->blame = BLAME(PROGRAM);
  self->cause->certainty = LIKELY;
  self->cause->kind = CAUSE_KIND(PROMISE);
  self->cause->promise = promise;
  return STAGE_ANSWERED;
}

/* Zeroing the locals also moves them, and so hides a stack slot that the compiler shares wrongly.
 */
static stage_end blame_unwritten_local(inquiry *self, experiment_outcome zeroed,
                                       pipeline_set covered) {
  experiment_outcome apart = inquiry_try_switch(self, SWITCH(NO_STACK_REUSE), covered);
  if (apart.verdict == PENDING)
    return STAGE_PENDING;
  inquiry_add_evidence(self, apart, apart.verdict == GOOD);
  if (apart.verdict != GOOD)
    return blame_promise(self, PROMISE(INITIALIZED), zeroed, covered);
  inquiry_set_cure(self, zeroed, covered);
  inquiry_add_caveat(self, "Either the program reads a local that it has not set, or the compiler "
                           "lets two live ones share a stack slot.");
  say_what_an_adapter_adds(self, "tell which");
  return STAGE_ANSWERED;
}

static stage_end try_promises(inquiry *self) {
  pipeline_set covered = self->culprit ? inquiry_pipelines_near(self, NO_SIGHTINGS) : ALL_PIPELINES;
  for (size_t i = 0; i < G_N_ELEMENTS(promises); i++) {
    PB(Switch) against = terms_switch_against(promises[i].promise);
    if ((promises[i].sanitizers_see_it && self->sanitized) ||
        !terms_has_switch(self->compilers, against))
      continue;
    experiment_outcome tried = inquiry_try_switch(self, against, covered);
    if (tried.verdict == PENDING)
      return STAGE_PENDING;
    inquiry_add_evidence(self, tried, tried.verdict == GOOD);
    if (tried.verdict == GOOD && promises[i].promise == PROMISE(INITIALIZED))
      return blame_unwritten_local(self, tried, covered);
    if (tried.verdict == GOOD)
      return blame_promise(self, promises[i].promise, tried, covered);
  }
  return STAGE_OPEN;
}

/* No flag takes back a promise such as that of a shift's range. */
static sighting_list find_incurable(const inquiry *self) {
  sighting_list found = NO_SIGHTINGS;
  for (size_t i = 0; i < self->in_program.count; i++) {
    sighting_list one = {&self->in_program.items[i], 1};
    PB(Promise) promise = one.items[0]->promise;
    bool has_cure = terms_has_switch(self->compilers, terms_switch_against(promise)) &&
                    !terms_depends_on_layout(promise);
    if (sightings_is_checked(one.items[0]) && !has_cure && inquiry_is_at_culprit(self, one))
      found = sightings_join(self->search, found, one);
  }
  return found;
}

stage_end cures_examine_program(inquiry *self) {
  sighting_list incurable = find_incurable(self);
  if (!incurable.count)
    return try_promises(self);
  inquiry_add_caveat(self, "No flag makes the compiler allow for this, so it may be harmless.");
  say_what_an_adapter_adds(self, "test whether the failure needs it");
  return program_blame(self, incurable, LIKELY);
}

stage_end cures_examine_compiler(inquiry *self) {
  if (!self->sanitized) {
    say_what_an_adapter_adds(self, "check the program, and the code after each step");
    return STAGE_OPEN;
  }
  stage_end end = program_blame_corruption(self);
  if (end != STAGE_OPEN)
    return end;
  bool is_late = back_end_has_step(self->culprit->step);
  if (!is_late && pipeline_way(self->culprit->pipeline) != WAY(FILE))
    end = back_end_try_switches_at_culprit(self);
  if (end == STAGE_OPEN)
    end = inquiry_blame_step(self, self->culprit,
                             is_late ? CAUSE_KIND(CODE_GENERATION) : CAUSE_KIND(UNKNOWN), LIKELY);
  inquiry_add_caveat(self, "An earlier step may have misled the culprit, and the sanitizers do not "
                           "see every fault of a program.");
  say_what_an_adapter_adds(self, "check both");
  return end;
}

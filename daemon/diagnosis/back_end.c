/* If the culprit is a step of the back end, it is the likely cause. If it is not, it only gave a
 * required pass its input. Such a pass cannot be skipped, but a stock switch may change it, and
 * LLVM's instruction selection can be kept from combining an instruction with others. */
#include "daemon/diagnosis/back_end.h"

#include <inttypes.h>

#include "daemon/diagnosis/program.h"
#include "lib/support/message.h"

static const struct required_pass {
  compiler_set compiler;
  PB(Switch) flags;
  const char *pass;
} required_passes[] = {
    {GCC, SWITCH(NO_STACK_REUSE), "rtl-expand"},
    {GCC, SWITCH(NO_EXPRESSION_REPLACEMENT), "rtl-expand"},
    {GCC, SWITCH(NO_COALESCING), "rtl-expand"},
    {GCC, SWITCH(NO_SHRINK_WRAP), "rtl-pro_and_epilogue"},
    {GCC, SWITCH(FRAME_POINTER), "rtl-reload"},
    {CLANG, SWITCH(OTHER_ALLOCATOR), "Register Allocator"},
    {CLANG, SWITCH(FRAME_POINTER), "Prologue/Epilogue Insertion & Frame Finalization"},
    {CLANG, SWITCH(OTHER_SELECTOR), "Instruction Selection"},
};

bool back_end_has_step(const PB(Step) *step) {
  return step->back_end || step->id->unit == PB_(UNIT__UNIT_MACHINE_FUNCTION);
}

static const PB(Culprit) *name_required_pass(const inquiry *self, size_t pipeline,
                                             const char *pass) {
  PB(StepId) id = PB_(STEP_ID__INIT);
  id.pass = bytes_of(pass);
  id.unit = PB_(UNIT__UNIT_MACHINE_FUNCTION);
  id.occurrence = 1;
  PB(Step) step = PB_(STEP__INIT);
  step.id = &id;
  step.required = step.back_end = true;
  if (self->culprit) {
    id.symbol = self->culprit->step->id->symbol;
    step.file = self->culprit->step->file;
    step.line = self->culprit->step->line;
  }
  return inquiry_name_step(self, pipeline, &step);
}

/* Returns the instruction selection of the culprit's function, or NULL. */
static const PB(Culprit) *find_selection(const inquiry *self, const step_list *steps) {
  bytes symbol = self->culprit->step->id->symbol;
  for (uint64_t number = self->limit - 1;
       (number = step_list_next_on_symbol(steps, number, symbol));) {
    const PB(Step) *step = state_get_step(self->search, steps, number);
    if (step->downgradable && back_end_has_step(step))
      return inquiry_name_step(self, self->pipeline, step);
  }
  return NULL;
}

static experiment_outcome isolate(const inquiry *self, uint64_t count) {
  search_state *search = self->search;
  bytes symbol = self->culprit->step->id->symbol;
  const char *which =
      count == UINT32_MAX ? "all" : state_printf(search, "the first %" PRIu64, count);
  experiment wanted = {
      state_printf(search, "the steps up to the culprit, with %s instructions of %s kept apart",
                   which, symbol.len ? state_printable(search, symbol) : "the module"),
      inquiry_up_to_culprit(self),
      experiment_one_pipeline(search, self->pipeline),
      .check = CHECK(ISOLATE),
      .symbol = symbol,
      .isolated = count};
  return experiment_run(self->log, wanted);
}

/* Bisects for an instruction that cures the test when it is kept apart. Returns GOOD if it has
 * added one to the cause. */
static PB(Verdict) find_instruction(inquiry *self) {
  experiment_outcome cured = isolate(self, UINT32_MAX);
  if (cured.verdict != GOOD) {
    if (cured.verdict != PENDING)
      inquiry_add_evidence(self, cured, false);
    return cured.verdict;
  }
  experiment_outcome failed = {0};
  uint64_t too_few = 0;
  for (uint64_t enough = cured.trial->focus->examined->instructions; too_few + 1 < enough;) {
    uint64_t count = too_few + (enough - too_few) / 2;
    experiment_outcome next = isolate(self, count);
    if (next.verdict == PENDING || next.verdict == SKIP)
      return next.verdict;
    *(next.verdict == GOOD ? &cured : &failed) = next;
    *(next.verdict == GOOD ? &enough : &too_few) = count;
  }
  if (failed.trial)
    inquiry_add_evidence(self, failed, true);
  inquiry_add_evidence(self, cured, true);
  const PB(Examined) *examined = cured.trial->focus->examined;
  MESSAGE_APPEND(self->cause, instructions, bytes_copy(examined->last_instruction));
  inquiry_add_place(self, examined->last_place);
  return GOOD;
}

/* Returns the row whose switch cures the test, or NULL. */
static const struct required_pass *find_switch(inquiry *self, PB(Verdict) *verdict) {
  for (size_t i = 0; i < G_N_ELEMENTS(required_passes); i++) {
    const struct required_pass *row = &required_passes[i];
    if (!(row->compiler & self->compilers))
      continue;
    experiment_outcome tried = self->culprit ? inquiry_try_switch_at_culprit(self, row->flags)
                                             : inquiry_try_switch(self, row->flags, ALL_PIPELINES);
    *verdict = tried.verdict;
    if (tried.verdict == PENDING)
      return NULL;
    inquiry_add_evidence(self, tried, tried.verdict == GOOD);
    if (tried.verdict == GOOD)
      return row;
  }
  return NULL;
}

static bool try_as_cure(inquiry *self, PB(Switch) flags) {
  pipeline_set covered = inquiry_pipelines_near(self, NO_SIGHTINGS);
  experiment_outcome tried = inquiry_try_switch(self, flags, covered);
  if (tried.verdict == GOOD)
    inquiry_set_cure(self, tried, covered);
  else if (tried.verdict != PENDING)
    inquiry_add_evidence(self, tried, false);
  return tried.verdict != PENDING;
}

static stage_end examine_required_passes(inquiry *self, const step_list *steps) {
  PB(Verdict) verdict = BAD;
  const struct required_pass *row = find_switch(self, &verdict);
  if (verdict == PENDING || (row && !try_as_cure(self, row->flags)))
    return STAGE_PENDING;
  const char *pass = row ? row->pass : NULL;
  const PB(Culprit) *step = NULL;
  if (self->compilers == CLANG && (!row || row->flags == SWITCH(OTHER_SELECTOR))) {
    verdict = find_instruction(self);
    if (verdict == PENDING)
      return STAGE_PENDING;
    if (verdict == GOOD || row) {
      step = find_selection(self, steps);
      pass = "Instruction Selection";
    }
  }
  if (!pass) {
    inquiry_add_caveat(self, "The code after the culprit passed all checks, and no switch of the "
                             "back end cures the test.");
    return STAGE_OPEN;
  }
  return inquiry_blame_step(self, step ?: name_required_pass(self, self->pipeline, pass),
                            CAUSE_KIND(CODE_GENERATION), LIKELY);
}

stage_end back_end_examine(inquiry *self, const step_list *steps) {
  const PB(Step) *step = self->culprit->step;
  if (!back_end_has_step(step))
    return examine_required_passes(self, steps);
  PB(Verdict) named =
      self->compilers == CLANG && step->downgradable ? find_instruction(self) : SKIP;
  if (named == PENDING)
    return STAGE_PENDING;
  if (named != GOOD)
    inquiry_add_caveat(self, "The back end's own code cannot be checked, so the culprit may have "
                             "been misled by an earlier pass of it.");
  return inquiry_blame_step(self, self->culprit, CAUSE_KIND(CODE_GENERATION),
                            named == GOOD && !program_may_race(self) ? SHOWN : LIKELY);
}

stage_end back_end_try_switches_at_culprit(inquiry *self) {
  PB(Verdict) verdict = BAD;
  const struct required_pass *row = find_switch(self, &verdict);
  if (verdict == PENDING || (row && !try_as_cure(self, row->flags)))
    return STAGE_PENDING;
  return row ? inquiry_blame_step(self, name_required_pass(self, self->pipeline, row->pass),
                                  CAUSE_KIND(CODE_GENERATION), LIKELY)
             : STAGE_OPEN;
}

/* Bisects for a file that must have the switch, with all those before it. */
static PB(Verdict) find_pipeline(inquiry *self, PB(Switch) flags, size_t *found) {
  size_t enough = census_size(self->search->census);
  size_t *indexes = g_new(size_t, enough);
  g_ptr_array_add(self->search->arena, indexes);
  for (size_t i = 0; i < enough; i++)
    indexes[i] = i;
  for (size_t too_few = 0; too_few + 1 < enough;) {
    size_t count = too_few + (enough - too_few) / 2;
    PB(Verdict) verdict = inquiry_try_switch(self, flags, (pipeline_set){indexes, count}).verdict;
    if (verdict == PENDING || verdict == SKIP)
      return verdict;
    *(verdict == GOOD ? &enough : &too_few) = count;
  }
  *found = enough - 1;
  return GOOD;
}

stage_end back_end_try_switches(inquiry *self) {
  PB(Verdict) verdict = BAD;
  const struct required_pass *row = find_switch(self, &verdict);
  size_t pipeline = 0;
  if (row)
    verdict = find_pipeline(self, row->flags, &pipeline);
  if (verdict == PENDING)
    return STAGE_PENDING;
  if (!row || verdict != GOOD)
    return STAGE_OPEN;
  inquiry_set_cure(self, inquiry_try_switch(self, row->flags, ALL_PIPELINES), ALL_PIPELINES);
  return inquiry_blame_step(self, name_required_pass(self, pipeline, row->pass),
                            CAUSE_KIND(CODE_GENERATION), LIKELY);
}

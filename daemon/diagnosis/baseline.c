#include "daemon/diagnosis/baseline.h"

#include "lib/support/message.h"

#define FINDING(name) PB_(DIFFERENCE__FINDING__KIND__KIND_##name)

/* A licence such as -ffast-math also links code that flushes tiny numbers to zero. */
stage_end baseline_examine_links(inquiry *self) {
  if (!terms_has_switch(self->compilers, SWITCH(EXACT_FLOAT)))
    return STAGE_OPEN;
  experiment_outcome exact = inquiry_try_switch(self, SWITCH(EXACT_FLOAT), ALL_PIPELINES);
  if (exact.verdict == PENDING)
    return STAGE_PENDING;
  inquiry_add_evidence(self, exact, false);
  if (exact.verdict != GOOD)
    return STAGE_OPEN;
  inquiry_set_cure(self, exact, ALL_PIPELINES);
  self->cause->blame = BLAME(FLAG);
  self->cause->certainty = LIKELY;
  self->cause->kind = CAUSE_KIND(PROMISE);
  self->cause->promise = PROMISE(FLOAT_LICENCE);
  return STAGE_ANSWERED;
}

/* With a group, the culprit has only the findings in that, and those in no function. */
static size_t count_findings(const PB(Difference) *difference, PB(Difference__Finding__Kind) kind) {
  size_t count = 0;
  for (size_t i = 0; i < difference->n_findings; i++)
    count += difference->findings[i]->kind == kind && difference->findings[i]->symbol.len;
  return count;
}

/* Most files have calls whose order does no harm, so it counts only in the function at fault. */
stage_end baseline_examine_difference(inquiry *self, const PB(Culprit) *culprit) {
  const PB(Difference) *difference = culprit->difference;
  if (!culprit->group || !count_findings(difference, FINDING(CALL_ORDER)) ||
      count_findings(difference, FINDING(MACRO))) {
    inquiry_add_caveat(self,
                       "No step is needed for the failure, and checks of the program found no "
                       "cause. It lies in how the two compiles differ.");
    return STAGE_OPEN;
  }
  for (size_t i = 0; i < difference->n_findings; i++)
    if (difference->findings[i]->kind == FINDING(CALL_ORDER))
      inquiry_add_place(self, difference->findings[i]->place);
  inquiry_add_caveat(self, "No experiment changed the order alone, so the two compiles may differ "
                           "in another way that matters.");
  self->cause->blame = BLAME(PROGRAM);
  self->cause->certainty = LIKELY;
  self->cause->kind = CAUSE_KIND(EVALUATION_ORDER);
  return STAGE_ANSWERED;
}

static pipeline_set cured_pipelines(const inquiry *self) {
  size_t *indexes = g_new(size_t, self->cause->n_cured + 1);
  g_ptr_array_add(self->search->arena, indexes);
  for (size_t i = 0; i < self->cause->n_cured; i++)
    census_find(self->search->census, self->cause->cured[i]->key, &indexes[i]);
  return (pipeline_set){indexes, self->cause->n_cured};
}

/* Other files may need the same flags. */
static bool try_cure_in_whole_build(inquiry *self) {
  PB(Cause) *cause = self->cause;
  inquiry whole = *self;
  whole.adjustments = NO_ADJUSTMENTS;
  experiment_outcome narrow = inquiry_try_switch(&whole, cause->cure, cured_pipelines(self));
  bool widens = narrow.verdict == BAD && cause->n_cured;
  experiment_outcome last =
      widens ? inquiry_try_switch(&whole, cause->cure, ALL_PIPELINES) : narrow;
  if (last.verdict == PENDING)
    return false;
  inquiry_add_evidence(self, narrow, false);
  inquiry_add_evidence(self, last, last.verdict == GOOD);
  if (last.verdict != GOOD)
    inquiry_add_caveat(self, "The cure passed only with the other files held at the baseline, so "
                             "the whole build has another fault as well. --all looks for it.");
  while (widens && last.verdict == GOOD && cause->n_cured)
    message_free(cause->cured[--cause->n_cured]);
  return true;
}

/* The search may have seen the culprit's file fail only with its later steps skipped. */
bool baseline_check_cause(inquiry *self) {
  PB(Cause) *cause = self->cause;
  if (!cause->cure && cause->blame != BLAME(PROGRAM))
    return true;
  experiment_outcome control = experiment_run(
      self->log, (experiment){.words = "everything on", .steps = inquiry_all_on(self)});
  if (control.verdict == PENDING)
    return false;
  if (control.verdict == BAD)
    return !cause->cure || try_cure_in_whole_build(self);
  *self = inquiry_begin_again(self);
  inquiry_add_evidence(self, control, true);
  inquiry_add_caveat(self, "With every step on and the other files held, the test does not fail, "
                           "so no cure can be tested. Search without a baseline for the cause.");
  return true;
}

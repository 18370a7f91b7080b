#include "daemon/diagnosis/licence.h"

#include "daemon/diagnosis/withdrawal.h"

/* One that others depend on comes after them: GCC reorders no sums once it honours signed zeros. */
static const PB(Switch) licences[] = {
    SWITCH(NO_CONTRACTION),   SWITCH(NO_FINITE_MATH),     SWITCH(NO_REASSOCIATION),
    SWITCH(NO_RECIPROCALS),   SWITCH(SIGNED_ZEROS),       SWITCH(MATH_ERRNO),
    SWITCH(NO_APPROXIMATION), SWITCH(FULL_COMPLEX_RANGE),
};

/* Returns the trial of the one licence that cures the test, or else `exact`. */
static experiment_outcome find_licence(inquiry *self, experiment_outcome exact,
                                       pipeline_set covered) {
  for (size_t i = 0; i < G_N_ELEMENTS(licences); i++) {
    experiment_outcome tried = inquiry_try_switch(self, licences[i], covered);
    if (tried.verdict == PENDING || tried.verdict == GOOD)
      return tried;
    inquiry_add_evidence(self, tried, false);
  }
  inquiry_add_caveat(self, "No one licence could be taken back alone to cure the test.");
  return exact;
}

static bool find_lines(inquiry *self, sighting_list arithmetic) {
  if (!arithmetic.count)
    return true;
  /* Output may drift at many places, of which only the culprit's is wanted. */
  bool has_others = self->search->options->compare.len && self->culprit &&
                    self->culprit->cures_alone != PB_(CULPRIT__CURE__CURE_YES);
  withdrawal found = withdrawal_find(
      self, arithmetic, has_others ? inquiry_up_to_culprit(self) : inquiry_all_on(self));
  if (found.result.verdict == PENDING)
    return false;
  inquiry_add_evidence(self, found.result, found.result.verdict == GOOD);
  if (found.result.verdict == GOOD)
    inquiry_set_sightings(self, found.needed);
  return true;
}

stage_end licence_examine(inquiry *self) {
  sighting_list arithmetic =
      sightings_with_promise(self->search, self->in_program, PROMISE(FLOAT_LICENCE));
  /* With no culprit, the front end may have used the licence, and left no arithmetic to see. */
  if (self->culprit && !arithmetic.count && !self->unchecked)
    return STAGE_OPEN;
  pipeline_set covered = self->culprit ? inquiry_pipelines_near(self, arithmetic) : ALL_PIPELINES;
  experiment_outcome exact = inquiry_try_switch(self, SWITCH(EXACT_FLOAT), covered);
  if (exact.verdict == PENDING)
    return STAGE_PENDING;
  inquiry_add_evidence(self, exact, false);
  if (exact.verdict != GOOD)
    return STAGE_OPEN;
  experiment_outcome cure = find_licence(self, exact, covered);
  if (cure.verdict == PENDING || !find_lines(self, arithmetic))
    return STAGE_PENDING;
  inquiry_set_cure(self, cure, covered);
  inquiry_set_harmless(self, NO_SIGHTINGS);
  self->cause->blame = BLAME(FLAG);
  self->cause->certainty = LIKELY;
  self->cause->kind = CAUSE_KIND(PROMISE);
  self->cause->promise = PROMISE(FLOAT_LICENCE);
  return STAGE_ANSWERED;
}

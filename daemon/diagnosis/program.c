/* Undefined behaviour that a check saw is only a suspect: many programs have some that does no
 * harm. A promise whose withdrawal cures the test is only a suspect too: a compiler's bug may need
 * a promise that is kept. The program's fault is shown when both hold of one line.
 *
 * Some faults cannot be withdrawn, such as a write past an array, or an overflow that GCC's front
 * end has folded away. Others cannot be seen, such as a read by inline assembly. Those are
 * "likely". */
#include "daemon/diagnosis/program.h"

#include "daemon/diagnosis/withdrawal.h"

static bool is_unchecked_assembly(const PB(Sighting) *seen) {
  return seen->unchecked && seen->promise == PROMISE(ASM);
}

static bool is_in_other_language(const PB(Sighting) *seen) {
  return seen->unchecked && seen->promise == PROMISE(OTHER);
}

/* An unchecked promise of unreachable code is an assumption that must not be evaluated. */
static bool can_only_be_withdrawn(const PB(Sighting) *seen) {
  return is_unchecked_assembly(seen) || (seen->unchecked && seen->promise == PROMISE(UNREACHABLE));
}

static bool depends_on_layout(const PB(Sighting) *seen) {
  return sightings_is_checked(seen) && terms_depends_on_layout(seen->promise);
}

static bool corrupts_memory(const PB(Sighting) *seen) {
  return depends_on_layout(seen) && seen->writes;
}

static bool any_has_adapter(const inquiry *self) {
  for (size_t i = 0; i < census_size(self->search->census); i++)
    if (pipeline_way(census_at(self->search->census, i)) == WAY(ADAPTER))
      return true;
  return false;
}

/* Tries the switch against the promise, and then no optimization of those files. */
static bool find_cure(inquiry *self, sighting_list faults) {
  pipeline_set covered = inquiry_pipelines_near(self, faults);
  const PB(Switch) cures[] = {terms_switch_against(faults.items[0]->promise), SWITCH(UNOPTIMIZED)};
  for (size_t i = 0; i < G_N_ELEMENTS(cures); i++) {
    if (!terms_has_switch(self->compilers, cures[i]))
      continue;
    experiment_outcome tried = inquiry_try_switch(self, cures[i], covered);
    if (tried.verdict == PENDING)
      return false;
    if (tried.verdict == GOOD) {
      inquiry_set_cure(self, tried, covered);
      break;
    }
    inquiry_add_evidence(self, tried, false);
  }
  return true;
}

stage_end program_blame(inquiry *self, sighting_list faults, PB(Cause__Certainty) certainty) {
  faults = sightings_nearest_first(self->search, faults, self->culprit);
  if (!find_cure(self, faults))
    return STAGE_PENDING;
  self->cause->blame = BLAME(PROGRAM);
  self->cause->certainty = certainty;
  self->cause->kind = CAUSE_KIND(PROMISE);
  inquiry_set_sightings(self, faults);
  /* The others are known to be harmless only if the test passed with them as they are. */
  if (certainty == SHOWN)
    inquiry_set_harmless(self, faults);
  return STAGE_ANSWERED;
}

/* Blames those of `seen` whose withdrawal cures the test. */
static stage_end blame_if_needed(inquiry *self, experiment_outcome checked, sighting_list seen,
                                 PB(Cause__Certainty) certainty) {
  if (!seen.count || !any_has_adapter(self))
    return STAGE_OPEN;
  withdrawal found = withdrawal_find(self, seen, inquiry_all_on(self));
  /* A second fault, in a later step, would keep the test failing. */
  bool may_be_hidden = found.result.verdict == BAD && certainty == SHOWN &&
                       inquiry_is_near_culprit(self, seen) &&
                       self->culprit->cures_alone != PB_(CULPRIT__CURE__CURE_YES);
  if (may_be_hidden) {
    inquiry_add_evidence(self, found.result, false);
    found = withdrawal_find(self, seen, inquiry_up_to_culprit(self));
  }
  if (found.result.verdict == PENDING)
    return STAGE_PENDING;
  self->in_doubt |= found.result.verdict == SKIP;
  checked.seen = found.needed;
  if (found.result.verdict != GOOD) {
    inquiry_add_evidence(self, found.result, false);
    return STAGE_OPEN;
  }
  inquiry_add_evidence(self, checked, true);
  inquiry_add_evidence(self, found.result, true);
  if (may_be_hidden)
    inquiry_add_caveat(self, "With everything on, the test still fails when the compiler allows "
                             "for this, so there is another fault as well.");
  if (certainty == LIKELY)
    inquiry_add_caveat(self, "No check can see whether the program keeps this promise.");
  return program_blame(self, found.needed, may_be_hidden ? LIKELY : certainty);
}

/* Returns the result with only what no earlier check saw. */
static experiment_outcome add_sightings(inquiry *self, experiment_outcome checked) {
  checked.seen = sightings_without(self->search, checked.seen, self->in_program);
  self->in_program = sightings_join(self->search, self->in_program, checked.seen);
  checked.seen = sightings_where(self->search, checked.seen, sightings_is_checked);
  return checked;
}

stage_end program_consider(inquiry *self, experiment_outcome checked) {
  if (checked.verdict == PENDING)
    return STAGE_PENDING;
  experiment_outcome fresh = add_sightings(self, checked);
  checked.seen = sightings_where(self->search, checked.seen, sightings_is_checked);
  inquiry_add_evidence(self, checked, false);
  return blame_if_needed(self, checked, fresh.seen, SHOWN);
}

/* With no adapter, nothing else tells a harmless fault in the culprit's file from its cause. */
static bool may_be_needed(const inquiry *self, sighting_list seen) {
  return self->unchecked ? inquiry_is_at_culprit(self, seen) : inquiry_is_near_culprit(self, seen);
}

/* Where the adapter's checks saw no such fault, there was nothing for it to withdraw. */
static stage_end blame_by_switch(inquiry *self, experiment_outcome sanitized, sighting_list left) {
  search_state *search = self->search;
  for (left = sightings_nearest_first(search, left, self->culprit); left.count;) {
    PB(Promise) promise = left.items[0]->promise;
    sighting_list alike = sightings_with_promise(search, left, promise);
    left = sightings_without(search, left, alike);
    if (!terms_has_switch(self->compilers, terms_switch_against(promise)) ||
        (self->culprit && !may_be_needed(self, alike)))
      continue;
    experiment_outcome tried = inquiry_try_switch(self, terms_switch_against(promise),
                                                  inquiry_pipelines_near(self, alike));
    if (tried.verdict == PENDING)
      return STAGE_PENDING;
    inquiry_add_evidence(self, tried, tried.verdict == GOOD);
    if (tried.verdict == GOOD) {
      inquiry_add_evidence(self, sanitized, true);
      inquiry_add_caveat(self, "The cure changes more than this line.");
      return program_blame(self, alike, LIKELY);
    }
  }
  return STAGE_OPEN;
}

/* A checked build has other bytes in memory that the program has no right to read. If the test
 * fails there, those bytes matter to it. */
static stage_end blame_by_layout(inquiry *self, experiment_outcome checked,
                                 experiment_outcome sanitized) {
  sighting_list faults = sightings_where(self->search, self->in_program, depends_on_layout);
  if (!faults.count || (checked.verdict != BAD && sanitized.verdict != BAD))
    return STAGE_OPEN;
  if (checked.trial)
    inquiry_add_evidence(self, checked, true);
  inquiry_add_evidence(self, sanitized, true);
  inquiry_add_caveat(self, "What such code does depends on what happens to lie in memory, so no "
                           "experiment can take the fault away.");
  return program_blame(self, faults, LIKELY);
}

static void note_what_is_unchecked(inquiry *self, experiment_outcome checked,
                                   experiment_outcome sanitized) {
  self->in_doubt |= checked.verdict == SKIP || sanitized.verdict == SKIP;
  if (checked.verdict == SKIP)
    inquiry_add_caveat(self, "The checked program could not be judged; see the log of trial %u.",
                       checked.trial->number);
  if (sanitized.verdict == SKIP)
    inquiry_add_caveat(self,
                       "The program could not be judged with the sanitizers; see the log of "
                       "trial %u.",
                       sanitized.trial->number);
  sighting_list unchecked = sightings_where(self->search, self->in_program, is_unchecked_assembly);
  if (inquiry_is_near_culprit(self, unchecked)) {
    self->in_doubt = true;
    inquiry_add_caveat(self,
                       "The culprit's file has inline assembly, which no check can see into.");
  }
  if (inquiry_is_near_culprit(
          self, sightings_where(self->search, self->in_program, is_in_other_language))) {
    self->in_doubt = true;
    inquiry_add_caveat(self, "The culprit's file is not C or C++, so only some rules of its "
                             "language were checked.");
  }
  sighting_list memory = sightings_where(self->search, self->in_program, depends_on_layout);
  if (inquiry_is_near_culprit(self, memory)) {
    self->in_doubt = true;
    inquiry_add_caveat(self, "The program has %s, which could not be ruled out.",
                       sightings_describe(self->search, sightings_nearest_first(
                                                            self->search, memory, self->culprit)));
  }
}

/* A held file may be what gives the culprit's file a bad pointer, so it is sanitized too if the
 * project can be built that way. */
static experiment_outcome sanitize(const inquiry *self) {
  inquiry whole = *self;
  if (self->culprit)
    whole.adjustments = adjustments_unmixed(self->search->arena, self->adjustments);
  experiment wanted = {"the whole build with sanitizers and no optimization",
                       inquiry_all_off(&whole), .flags = SWITCH(SANITIZERS)};
  if (!whole.adjustments.mix) {
    experiment_outcome sanitized = experiment_run(self->log, wanted);
    if (sanitized.verdict != SKIP || !self->adjustments.mix)
      return sanitized;
  }
  wanted.words = "with sanitizers and no optimization";
  wanted.steps = inquiry_all_off(self);
  return experiment_run(self->log, wanted);
}

stage_end program_examine(inquiry *self) {
  search_state *search = self->search;
  experiment_outcome checked = {.verdict = GOOD};
  stage_end end = STAGE_OPEN;
  if (any_has_adapter(self)) {
    checked = experiment_run(self->log,
                             (experiment){"everything off, with checks for undefined behaviour",
                                          inquiry_all_off(self), .check = CHECK(PROGRAM)});
    end = program_consider(self, checked);
  }
  if (end != STAGE_OPEN)
    return end;
  experiment_outcome sanitized = sanitize(self);
  /* A compiler that we do not know may accept their flags and do nothing. */
  self->sanitized = sanitized.verdict != SKIP && !(self->compilers & OTHER_CC);
  if (sanitized.verdict != GOOD || self->sanitized || sanitized.seen.count)
    end = program_consider(self, sanitized);
  if (end == STAGE_OPEN)
    end = blame_by_switch(self, sanitized, sightings_without(search, sanitized.seen, checked.seen));
  if (end == STAGE_OPEN)
    end = blame_by_layout(self, checked, sanitized);
  if (end == STAGE_OPEN)
    end = blame_if_needed(self, checked,
                          sightings_where(search, checked.seen, can_only_be_withdrawn), LIKELY);
  if (end == STAGE_OPEN)
    note_what_is_unchecked(self, checked, sanitized);
  return end;
}

stage_end program_blame_corruption(inquiry *self) {
  sighting_list faults = sightings_where(self->search, self->in_program, corrupts_memory);
  sighting_list dead = sightings_with_promise(self->search, self->in_program, PROMISE(LIFETIME));
  dead = sightings_nearest_first(self->search, dead, self->culprit);
  if (self->culprit && dead.count &&
      sightings_touch_symbol(dead.items[0], self->culprit->step->id->symbol))
    faults = sightings_join(self->search, faults, (sighting_list){dead.items, 1});
  return faults.count && (!self->culprit || inquiry_is_near_culprit(self, faults))
             ? program_blame(self, faults, LIKELY)
             : STAGE_OPEN;
}

bool program_may_race(inquiry *self) {
  sighting_list shared = sightings_with_promise(self->search, self->in_program, PROMISE(NO_RACE));
  if (!inquiry_is_near_culprit(self, shared))
    return false;
  inquiry_add_caveat(self, "The culprit's file shares memory between threads or with a signal "
                           "handler, and no check can see every data race.");
  return true;
}

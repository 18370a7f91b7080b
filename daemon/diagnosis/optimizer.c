/* The code just before the culprit is judged first. If it is sound, the fault is the culprit's or
 * the back end's, and judging the code just after it tells which. If it is not, the culprit only
 * acted on an earlier fault, and a bisection finds the step that brought that in.
 *
 * Compilers leave false facts that do no harm, so a step whose fault is only seen by a check must
 * also be needed: with it skipped, the culprit must no longer make the test fail. */
#include "daemon/diagnosis/optimizer.h"

#include "daemon/diagnosis/back_end.h"
#include "daemon/diagnosis/omission.h"
#include "daemon/diagnosis/program.h"
#include "daemon/plan/step_prior.h"

/* How many faults that turn out not to be needed are looked past. */
enum { MAX_HARMLESS_FAULTS = 3 };

/* A step after which the code is unsound, and before which it is not. */
typedef struct first_fault {
  const PB(Culprit) *step;
  size_t pipeline;
  soundness before;
  soundness after;
} first_fault;

static PB(Cause__Kind) kind_of(const first_fault *fault) {
  sighting_list seen = fault->after.result.seen;
  if (!seen.count)
    return CAUSE_KIND(WRONG_REWRITE);
  switch (seen.items[0]->promise) {
  case PROMISE(RANGE):
  case PROMISE(EFFECTS):
  case PROMISE(POINTS_TO):
  case PROMISE(NOT_NULL):
  case PROMISE(ALIGNMENT):
  case PROMISE(ALIASING):
  case PROMISE(RESTRICT):
    return CAUSE_KIND(FALSE_FACT);
  default:
    return CAUSE_KIND(UNDEFINED_CODE);
  }
}

static stage_end blame(inquiry *self, const first_fault *fault, PB(Cause__Certainty) certainty) {
  inquiry_add_evidence(self, fault->before.result, true);
  inquiry_add_evidence(self, fault->after.result, true);
  inquiry_set_sightings(self, fault->after.result.seen);
  return inquiry_blame_step(self, fault->step, kind_of(fault), certainty);
}

/* The checks do not cover every fact. So a step's rewrite is shown to be wrong only if it also goes
 * wrong when no step has recorded facts, and without the aliasing that types and scopes imply. */
static stage_end blame_rewrite(inquiry *self, const soundness_search *code,
                               const first_fault *fault) {
  omission recorders = omission_of_recorders(code, fault->after.limit);
  experiment_outcome no_facts = {.verdict = BAD};
  if (recorders.count)
    no_facts = omission_try(code, recorders);
  if (no_facts.verdict == PENDING)
    return STAGE_PENDING;
  experiment_outcome no_types = {.verdict = BAD};
  if (no_facts.verdict == BAD)
    no_types = inquiry_try_switch_at_culprit(self, SWITCH(NO_ALIAS_MARKS));
  if (no_types.verdict == PENDING)
    return STAGE_PENDING;
  stage_end end = program_blame_corruption(self);
  if (end != STAGE_OPEN)
    return end;
  if (no_facts.trial)
    inquiry_add_evidence(self, no_facts, false);
  if (no_types.trial)
    inquiry_add_evidence(self, no_types, false);
  bool needs_nothing = no_facts.verdict == BAD && no_types.verdict == BAD;
  bool may_race = program_may_race(self);
  end = blame(self, fault, needs_nothing && !may_race ? SHOWN : LIKELY);
  if (no_types.verdict == GOOD)
    inquiry_add_caveat(self, "The step relies on types or scopes to tell accesses apart. No check "
                             "saw a false one, but not all can be checked.");
  if (no_facts.verdict != GOOD)
    return end;
  inquiry_add_caveat(self, "The step relies on facts that earlier steps recorded. No check saw a "
                           "false one, but not all can be checked.");
  for (size_t i = 0; i < recorders.count; i++) {
    uint64_t number = step_list_find(code->steps, recorders.skips[i].step);
    if (step_prior_is_suspect(code->steps, number))
      inquiry_add_suspect(self,
                          inquiry_name_step(self, code->pipeline,
                                            state_get_step(self->search, code->steps, number)));
  }
  return end;
}

static first_fault fault_between(const soundness_search *code, soundness before, soundness after) {
  const PB(Step) *step = state_get_step(code->owner->search, code->steps, after.limit);
  return (first_fault){inquiry_name_step(code->owner, code->pipeline, step), code->pipeline, before,
                       after};
}

static stage_end give_up(inquiry *self, soundness last) {
  if (last.verdict == PENDING)
    return STAGE_PENDING;
  inquiry_add_evidence(self, last.result, false);
  if (last.verdict == SKIP)
    inquiry_add_caveat(self, "The optimized code could not be judged; see the log of trial %u.",
                       last.result.trial->number);
  else
    inquiry_add_caveat(self,
                       "With checks, the culprit's file fails before any of its steps. So the "
                       "fault may be in other code, or depend on how memory is laid out.");
  return STAGE_OPEN;
}

/* For code that is sound just before the culprit. */
static stage_end examine_culprit(inquiry *self, const soundness_search *code, soundness before) {
  soundness after =
      back_end_has_step(self->culprit->step) ? before : soundness_at(code, self->limit);
  if (after.verdict == PENDING || after.verdict == SKIP)
    return give_up(self, after);
  if (after.verdict == GOOD) {
    stage_end end = program_blame_corruption(self);
    if (end != STAGE_OPEN)
      return end;
    inquiry_add_evidence(self, after.result, true);
    return back_end_examine(self, code->steps);
  }
  first_fault fault = fault_between(code, before, after);
  return after.result.seen.count ? blame(self, &fault, SHOWN) : blame_rewrite(self, code, &fault);
}

/* A link's code was optimized by the compiles before it. Returns the one in which to go on. */
static bool find_compile(const inquiry *self, sighting_list seen, size_t *found) {
  const census *known = self->search->census;
  for (size_t i = 0; i < seen.count; i++)
    for (*found = 0; *found < self->pipeline; ++*found)
      if (census_at(known, *found)->stage == PB_(STAGE__STAGE_COMPILE) &&
          sightings_in_source(seen.items[i]->other ?: seen.items[i]->place,
                              census_at(known, *found)))
        return true;
  return false;
}

/* Bisects below `unsound`. `fault->step` is left NULL if no step was found; `before` is then
 * pending or unjudged, or else the code is unsound from the start. */
static first_fault find_first_fault(soundness_search *code, soundness unsound) {
  const inquiry *self = code->owner;
  soundness before = soundness_bisect(code, &unsound);
  if (before.verdict == GOOD)
    return fault_between(code, before, unsound);
  size_t compile;
  bool is_link = census_at(self->search->census, code->pipeline)->stage == PB_(STAGE__STAGE_LINK);
  if (before.verdict != BAD || !is_link || !find_compile(self, unsound.result.seen, &compile))
    return (first_fault){.before = before};
  sighting_list ignored = code->ignored;
  if (!soundness_begin(code, self, compile))
    return (first_fault){.before = {.verdict = PENDING}};
  code->ignored = ignored;
  soundness last = code->steps ? soundness_at(code, step_list_count(code->steps)) : before;
  if (!code->steps || last.verdict != BAD)
    return (first_fault){.before = last.verdict == PENDING ? last : before};
  return find_first_fault(code, last);
}

/* What a check saw before any step had run is the program's own doing. */
static stage_end examine_start(inquiry *self, soundness_search *code, soundness start) {
  if (start.verdict != BAD || !start.result.seen.count)
    return give_up(self, start) == STAGE_PENDING ? STAGE_PENDING : STAGE_OPEN;
  code->ignored = sightings_join(self->search, code->ignored, start.result.seen);
  return program_consider(self, start.result);
}

/* Blames a fault from before the culprit if the failure needs it. */
static stage_end weigh_fault(inquiry *self, const soundness_search *code,
                             const first_fault *fault) {
  omission step = omission_of_step(code, fault->after.limit);
  experiment_outcome without = omission_try(code, step);
  if (without.verdict == PENDING)
    return STAGE_PENDING;
  inquiry_add_evidence(self, without, without.verdict == GOOD);
  if (without.verdict == GOOD)
    return fault->after.result.seen.count ? blame(self, fault, SHOWN)
                                          : blame_rewrite(self, code, fault);

  /* The fault is harmless only if the skip took it away. A later step may have made it again. */
  soundness left = omission_soundness(code, step);
  if (left.verdict == PENDING)
    return STAGE_PENDING;
  inquiry_add_evidence(self, fault->after.result, false);
  inquiry_add_evidence(self, left.result, false);
  if (fault->after.result.verdict == BAD && left.verdict != GOOD)
    return blame(self, fault, LIKELY);
  if (!fault->after.result.seen.count) {
    inquiry_add_caveat(
        self,
        "An earlier step's code fails with checks, so the culprit's own could not be judged.");
    bool is_late = back_end_has_step(self->culprit->step);
    return inquiry_blame_step(self, self->culprit,
                              is_late ? CAUSE_KIND(CODE_GENERATION) : CAUSE_KIND(WRONG_REWRITE),
                              LIKELY);
  }
  bool remains = sightings_among(self->search, left.result.seen, fault->after.result.seen).count;
  omission pass = omission_of_pass(code, fault->after.limit);
  if (remains && pass.count > 1) {
    experiment_outcome without_pass = omission_try(code, pass);
    if (without_pass.verdict == PENDING)
      return STAGE_PENDING;
    inquiry_add_evidence(self, without_pass, without_pass.verdict == GOOD);
    if (without_pass.verdict == GOOD) {
      inquiry_add_caveat(self, "A later step makes the same fault if this one is skipped.");
      return blame(self, fault, LIKELY);
    }
  }
  self->in_doubt |= remains || without.verdict == SKIP || left.verdict == SKIP;
  return STAGE_OPEN;
}

/* The search skips a step after which the test cannot be judged. If it hangs there, say, that step
 * may be the first to go wrong. */
static void doubt_skipped_steps(inquiry *self, const soundness_search *code) {
  const PB(Conclusion) *found = state_conclusion(self->search);
  for (size_t i = 0; i < self->adjustments.count; i++) {
    const adjustment *skip = &self->adjustments.items[i];
    if (skip->kind != ADJUST_SKIP || skip->pipeline != self->pipeline)
      continue;
    uint64_t number = step_list_find(code->steps, skip->step);
    if (!number || number >= self->limit)
      continue;
    const PB(Culprit) *step =
        inquiry_name_step(self, self->pipeline, state_get_step(self->search, code->steps, number));
    bool is_culprit = false;
    for (size_t j = 0; j < found->n_culprits; j++)
      is_culprit |= inquiry_same_step(step, found->culprits[j]);
    if (is_culprit)
      continue;
    if (!self->cause->n_suspects)
      inquiry_add_caveat(self, "The search had to skip an earlier step, which may be wrong too.");
    self->in_doubt = true;
    inquiry_add_suspect(self, step);
  }
}

stage_end optimizer_examine(inquiry *self) {
  soundness_search code;
  if (!soundness_begin(&code, self, self->pipeline))
    return STAGE_PENDING;
  if (!code.steps || step_list_count(code.steps) < self->limit) {
    inquiry_add_caveat(self, "The steps before the culprit could not be listed.");
    return STAGE_OPEN;
  }
  doubt_skipped_steps(self, &code);
  const PB(Culprit) *unneeded[MAX_HARMLESS_FAULTS] = {0};
  stage_end end = STAGE_OPEN;
  for (unsigned round = 0; end == STAGE_OPEN; round++) {
    soundness before = soundness_at(&code, self->limit - 1);
    if (before.verdict != BAD) {
      end = before.verdict == GOOD ? examine_culprit(self, &code, before) : give_up(self, before);
      break;
    }
    if (round == MAX_HARMLESS_FAULTS) {
      inquiry_add_caveat(self, "Checks saw more faults in the code than could be followed.");
      break;
    }
    soundness_search where = code;
    first_fault fault = find_first_fault(&where, before);
    if (!fault.step) {
      end = examine_start(self, &code, fault.before);
      if (fault.before.verdict != BAD || !fault.before.result.seen.count)
        break;
      continue;
    }
    end = weigh_fault(self, &where, &fault);
    unneeded[round] = fault.step;
    code.ignored = sightings_join(self->search, code.ignored, fault.after.result.seen);
  }
  for (size_t i = 0; i < MAX_HARMLESS_FAULTS && self->cause->certainty != SHOWN; i++)
    if (unneeded[i] && self->cause->blame != BLAME(PROGRAM))
      inquiry_add_suspect(self, unneeded[i]);
  return end;
}

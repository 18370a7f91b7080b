/* Finds the steps that a culprit needs, from the last to the first.
 *
 * The chain starts as the culprit alone. With the chain always on, an ordinary bisection finds
 * the lowest limit that still fails, and that limit's last step joins the chain. This repeats
 * until the chain fails with everything else off. Then each step is left out in turn, to check
 * that it is needed.
 *
 * Example: the culprit is step 70, and it goes wrong only after steps 12 and 45. With 70 always
 * on, limit 44 passes and 45 fails, so 45 joins. With both on, limit 11 passes and 12 fails, so
 * 12 joins. With all three on, limit 0 fails, and the chain is complete. */
#include "daemon/search/minimize.h"

#include <math.h>

#include "daemon/bisection/confirm.h"
#include "daemon/search/boundary_search.h"
#include "daemon/search/boundary_step.h"
#include "daemon/search/file_subsets.h"
#include "daemon/search/min_limit_report.h"
#include "lib/support/message.h"

enum {
  MAX_CHAIN_STEPS = 24,
  /* A step may join on the strength of a reused failure, so after every few the failure is
   * tested for real. */
  STEPS_PER_REAL_TEST = 4,
};

/* For an `except` parameter, to leave none out. */
#define NO_MEMBER SIZE_MAX

typedef struct chain_member {
  /* The cut just before its step. */
  cut_point below;
  const PB(Culprit) *step;
  /* The chain without it could not be judged. */
  bool unjudged;
} chain_member;

typedef struct chain_search {
  search_state *search;
  /* The minimum limits and skips under which the chain fails. */
  adjustment_set base;
  /* The culprit comes first. */
  chain_member members[MAX_CHAIN_STEPS];
  size_t count;
} chain_search;

static adjustment_set with_members_on(const chain_search *self, size_t except) {
  adjustment_set adjustments = self->base;
  for (size_t i = 0; i < self->count; i++)
    if (i != except)
      adjustments = adjustments_with_step(self->search->arena, adjustments, ADJUST_RUN,
                                          cut_pipeline(self->members[i].below),
                                          self->members[i].step->step->id);
  return adjustments;
}

/* Judges the chain without the member `except`. The pipelines before `first_off` run in full,
 * and the rest run only the chain's steps. */
static PB(Verdict) judge(const chain_search *self, PB(Trial__Kind) kind, size_t except,
                         size_t first_off) {
  adjustment_set adjustments = with_members_on(self, except);
  return state_judge(self->search, kind, adjustments,
                     adjustments_first_cut(adjustments, self->search->census, first_off));
}

/* Returns the boundary at the next step that the chain needs. Two guesses are tried first,
 * because they save most of a bisection: that the chain is complete, and that its next step is
 * in the same pipeline as the one that joined last. */
static boundary find_next_member(const chain_search *self) {
  cut_point top = self->members[self->count - 1].below;
  if (self->count % STEPS_PER_REAL_TEST == 0 &&
      state_judge(self->search, CONFIRM, with_members_on(self, NO_MEMBER), top) == PENDING)
    return PENDING_BOUNDARY;
  PB(Verdict) verdict = judge(self, CONFIRM, NO_MEMBER, 0);
  if (verdict == GOOD || verdict == SKIP)
    verdict = judge(self, PROBE, NO_MEMBER, cut_pipeline(top));
  if (verdict == PENDING)
    return PENDING_BOUNDARY;
  /* A plan that cannot be judged does not show the failure. Counting it as a pass makes a step
   * that the build needs join the chain too. */
  self->search->unjudged_passes = true;
  boundary found = boundary_search(self->search, with_members_on(self, NO_MEMBER),
                                   &(boundary_goal){.failing = top, .for_chain = true});
  self->search->unjudged_passes = false;
  return found;
}

/* Adds steps while there are any to find. The result is SEARCH_ALL_BAD if the chain is complete. */
static boundary grow(chain_search *self) {
  for (;;) {
    boundary found = find_next_member(self);
    const PB(Culprit) *step =
        found.status == SEARCH_FOUND ? boundary_step_name(self->search, &found) : NULL;
    if (!step)
      return found;
    if (self->count == MAX_CHAIN_STEPS)
      return narrow_stuck(found,
                          state_printf(self->search, "It needs over %d steps.", MAX_CHAIN_STEPS));
    self->members[self->count++] = (chain_member){found.steps.low, step, false};
  }
}

static adjusted_cut only_members(const chain_search *self, size_t except) {
  adjustment_set adjustments = with_members_on(self, except);
  return (adjusted_cut){adjustments, adjustments_first_cut(adjustments, self->search->census, 0)};
}

/* Drops members until each is needed. The culprit is tried last. Returns false if a trial is
 * pending. */
static bool prune(chain_search *self) {
  bool pending = false;
  for (size_t i = self->count; i-- > 0;) {
    PB(Verdict) without = judge(self, CONFIRM, i, 0);
    pending |= without == PENDING;
    self->members[i].unjudged = without == SKIP;
    if (without == BAD && !pending) {
      self->count--;
      memmove(&self->members[i], &self->members[i + 1], (self->count - i) * sizeof(chain_member));
      return prune(self);
    }
  }
  return !pending;
}

/* Requires the whole chain to fail once more, after the passes that show each member to be
 * needed. */
static search_status confirm_chain(const chain_search *self) {
  adjusted_cut passing[MAX_CHAIN_STEPS];
  size_t count = 0;
  for (size_t i = 0; i < self->count; i++)
    if (!self->members[i].unjudged)
      passing[count++] = only_members(self, i);
  return count ? confirm_order(self->search, only_members(self, NO_MEMBER), passing, count)
               : SEARCH_FOUND;
}

static int compare_members(const void *a, const void *b) {
  cut_point left = ((const chain_member *)a)->below;
  cut_point right = ((const chain_member *)b)->below;
  return (left > right) - (left < right);
}

static const char *describe_member(search_state *search, const chain_member *member) {
  return state_describe_step(search, member->step->pipeline, member->step->step->id);
}

static const char *list_members(chain_search *self) {
  qsort(self->members, self->count, sizeof(chain_member), compare_members);
  const char *list = "";
  for (size_t i = 0; i < self->count; i++)
    list = state_printf(self->search, "%s%s%s", list, i ? "; " : "",
                        describe_member(self->search, &self->members[i]));
  return list;
}

/* What is known is that the members so far fail together with all steps before the earliest of
 * them. */
static void report_unfinished(chain_search *self, const char *pass, const char *why) {
  const char *list = list_members(self);
  state_say(self->search,
            "The chain for %s is not complete. %s The %s fails with the steps before %s on, and "
            "after those only these: %s.",
            pass, why, state_test_noun(self->search),
            describe_member(self->search, &self->members[0]), list);
}

static void report_complete(chain_search *self, PB(Culprit) *culprit) {
  min_limit_report_all(self->search, self->base);
  qsort(self->members, self->count, sizeof(chain_member), compare_members);
  for (size_t i = 0; i < self->count; i++) {
    MESSAGE_APPEND(culprit, chain, message_copy(self->members[i].step));
    if (self->members[i].unjudged)
      state_say(self->search,
                "The chain keeps %s only because the trial without it could not be judged.",
                describe_member(self->search, &self->members[i]));
  }
}

bool minimize_culprit(search_state *search, const boundary *found, PB(Culprit) *culprit) {
  AUTO_MESSAGE PB(Culprit) *last = message_copy(culprit);
  const char *pass = state_printable(search, culprit->step->id->pass);
  if (pipeline_is_limit_only(culprit->pipeline)) {
    state_say(search, "%s has no chain. %s", pass,
              state_describe_limit_only(search, culprit->pipeline));
    return true;
  }
  chain_search self = {search, found->adjustments, {{found->steps.low, last, false}}, 1};
  state_set_progress(search, found->last, log2((double)found->last) + USUAL_CONFIRMATIONS);
  if (file_subsets_least_needed(search, found->adjustments, found->steps.low, &self.base) ==
      PENDING)
    return false;
  boundary end = grow(&self);
  state_set_progress(search, end.status == SEARCH_PENDING ? found->last : self.count, 1);
  PB(Verdict) whole = end.status == SEARCH_ALL_BAD ? judge(&self, CONFIRM, NO_MEMBER, 0) : SKIP;
  if (end.status == SEARCH_PENDING || whole == PENDING)
    return false;
  if (whole != BAD) {
    report_unfinished(&self, pass, end.why ?: "Its steps did not fail by themselves.");
    return true;
  }
  if (!prune(&self))
    return false;
  if (confirm_chain(&self) == SEARCH_PENDING)
    return false;
  bool needs_culprit = self.count && self.members[0].step == last;
  if (needs_culprit)
    report_complete(&self, culprit);
  else
    state_say(search,
              "%s has no chain, because with all else off the %s fails without it. It fails with "
              "just these steps: %s.",
              pass, state_test_noun(search), self.count ? list_members(&self) : "none");
  return true;
}

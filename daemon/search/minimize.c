#include "search/minimize.h"

#include <math.h>

#include "search/culprit.h"
#include "search/floors.h"
#include "search/mixes.h"
#include "support/message.h"

enum { MAX_LINKS = 64 };

typedef struct chain_link {
  point below;
  const PB(Culprit) *step;
} chain_link;

typedef struct chain {
  replay *search;
  /* The floors and skips under which it fails. */
  context base;
  /* The culprit comes first. */
  chain_link links[MAX_LINKS];
  size_t count;
} chain;

static context running(const chain *self, size_t except) {
  context setting = self->base;
  for (size_t i = 0; i < self->count; i++)
    if (i != except)
      setting =
          context_with_step(self->search->arena, setting, ADJUST_RUN,
                            point_pipeline(self->links[i].below), self->links[i].step->step->id);
  return setting;
}

/* Judges the chain but for one link, with every pipeline from `first_off` on turned off. */
static PB(Verdict) judge(const chain *self, PB(Trial__Kind) kind, size_t except, size_t first_off) {
  context setting = running(self, except);
  return replay_judge(self->search, kind, setting,
                      context_start(setting, self->search->known, first_off));
}

/* Two guesses save most of a search: the chain may be whole, and if not its next link is most
 * likely in the same pipeline as its last. */
static boundary next_link(const chain *self) {
  point top = self->links[self->count - 1].below;
  PB(Verdict) verdict = judge(self, CONFIRM, SIZE_MAX, 0);
  if (verdict == GOOD)
    verdict = judge(self, PROBE, SIZE_MAX, point_pipeline(top));
  if (verdict == PENDING)
    return (boundary){.outcome = OUTCOME_PENDING};
  return floors_search(self->search, running(self, SIZE_MAX),
                       &(quest){.top = top, .for_chain = true});
}

/* The outcome is all-bad once the chain is whole. */
static boundary grow(chain *self) {
  for (;;) {
    boundary found = next_link(self);
    const PB(Culprit) *step =
        found.outcome == OUTCOME_FOUND ? culprit_name(self->search, &found) : NULL;
    self->base = context_without_runs(self->search->arena, found.setting);
    if (!step)
      return found;
    if (self->count == MAX_LINKS)
      return narrow_stuck(found, replay_printf(self->search, "It needs over %d steps.", MAX_LINKS));
    self->links[self->count++] = (chain_link){found.steps.low, step};
  }
}

/* Drops links until each is needed. Returns false if pending, and else sets `why` if it failed. */
static bool prune(chain *self, const char **why) {
  PB(Verdict) whole = judge(self, CONFIRM, SIZE_MAX, 0);
  bool pending = whole == PENDING;
  *why = whole == BAD ? NULL : "Its steps did not fail by themselves.";
  for (size_t i = self->count; i-- > 0;) {
    PB(Verdict) without = judge(self, CONFIRM, i, 0);
    pending |= without == PENDING;
    if (without == SKIP) {
      *why = "A trial without one of its steps could not be judged.";
    } else if (without == BAD && i == 0) {
      *why = "With all else off, the failure remains without the culprit.";
    } else if (without == BAD && !pending) {
      memmove(&self->links[i], &self->links[i + 1], (--self->count - i) * sizeof(chain_link));
      return prune(self, why);
    }
  }
  return !pending;
}

static int compare_links(const void *a, const void *b) {
  point left = ((const chain_link *)a)->below;
  point right = ((const chain_link *)b)->below;
  return (left > right) - (left < right);
}

bool minimize_culprit(replay *search, const boundary *found, PB(Culprit) *culprit) {
  AUTO_MESSAGE PB(Culprit) *last = message_copy(culprit);
  chain self = {search, found->setting, {{found->steps.low, last}}, 1};
  replay_progress(search, found->last, log2((double)found->last) + USUAL_CONFIRMATIONS);
  if (mixes_ground(search, found->setting, found->steps.low, &self.base) == PENDING)
    return false;
  boundary end = grow(&self);
  const char *why = end.why;
  replay_progress(search, end.outcome == OUTCOME_PENDING ? found->last : self.count, 1);
  if (end.outcome == OUTCOME_PENDING || (end.outcome == OUTCOME_ALL_BAD && !prune(&self, &why)))
    return false;
  if (why) {
    replay_say(search, "No minimal chain was found for %s. %s",
               replay_name(search, culprit->step->id->pass), why);
    return true;
  }
  floors_report(search, self.base);
  qsort(self.links, self.count, sizeof(chain_link), compare_links);
  for (size_t i = 0; i < self.count; i++)
    MESSAGE_APPEND(culprit, chain, message_copy(self.links[i].step));
  return true;
}

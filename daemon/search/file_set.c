/* Files are put in their global order, and a bisection finds the shortest run of them, from the
 * first, that fails as the build's own. Its last file is needed. If that file fails alone, it is
 * the set. Otherwise it stays the build's own, and the files before it are bisected again.
 *
 * Example: the files are a to h, and the failure needs c and f. The run a to e passes and a to f
 * fails, so f joins. It passes alone. With f, the run a to b passes and a to c fails, so c joins.
 * The two fail alone.
 *
 * The links are the build's own throughout, so they come before the first file. */
#include "daemon/search/file_set.h"

#include "daemon/plan/plan.h"
#include "daemon/search/boundary_search.h"
#include "lib/support/message.h"

/* One file is usually enough, and a failure at any of its limits shows that. So it gets a trial
 * of its own only once this many of its limits have been tried, and none has failed. */
enum { LIMITS_BEFORE_WHOLE_FILE = 4 };
enum { PASSES_FOR_A_MEMBER = 2 };

#define NO_MEMBER SIZE_MAX

static bool is_member(const search_state *search, const file_set *self, size_t except,
                      size_t index) {
  size_t count;
  size_t first =
      *census_job(search->census, pipeline_job_key(census_at(search->census, index)), &count);
  for (size_t i = 0; i < self->count; i++)
    if (self->files[i] == first)
      return i != except;
  return first < self->all_before;
}

adjustment_set file_set_without(search_state *search, const file_set *self, size_t member) {
  const census *known = search->census;
  build_mix mix = {.links = self->links_held};
  for (size_t i = 0; i < census_size(known); i++)
    if (census_at(known, i)->stage == PB_(STAGE__STAGE_COMPILE) &&
        !is_member(search, self, member, i))
      plan_set_bit(&mix.held, known, i);
  g_ptr_array_add(search->arena, mix.held.data);
  return adjustments_with_mix(search->arena, self->base, mix);
}

adjustment_set file_set_alone(search_state *search, const file_set *self) {
  return file_set_without(search, self, NO_MEMBER);
}

adjusted_cut file_set_all_held(search_state *search) {
  return (adjusted_cut){file_set_alone(search, &(file_set){.links_held = true}),
                        cut_all_on(search->census)};
}

/* Returns the adjustments under which the cut divides the files that are not yet members. */
static adjustment_set by_file(search_state *search, const file_set *self) {
  adjustment_set adjustments = adjustments_with_mix(
      search->arena, self->base, (build_mix){.grain = GRAIN(FILES), .links = self->links_held});
  for (size_t i = 0; i < self->count; i++)
    adjustments =
        adjustments_with_min_limit(search->arena, adjustments, self->files[i], RUN_IN_FULL);
  return adjustments;
}

/* A bisection climbs away from mixes that cannot be judged. If the lowest cut passes, it goes
 * round them instead. */
static boundary bisect_files(search_state *search, const file_set *self, cut_point failing) {
  adjustment_set adjustments = by_file(search, self);
  boundary found =
      boundary_search_plainly(search, adjustments, &(boundary_goal){.failing = failing});
  cut_point lowest = adjustments_first_cut(adjustments, search->census, 0);
  if (found.status == SEARCH_UNJUDGED_BELOW &&
      state_judge(search, PROBE, adjustments, lowest) == PENDING)
    return PENDING_BOUNDARY;
  return found;
}

/* Whether every file held fails as the census does. */
static bool links_are_enough(search_state *search, const boundary *found) {
  const PB(Failure) *failure = state_runs_at(search, found->adjustments, found->steps.low).failure;
  return found->status == SEARCH_ALL_BAD && !state_statuses_differ(failure, search->failure);
}

static boundary cannot_be_mixed(search_state *search, boundary found) {
  if (found.status == SEARCH_STUCK && !found.in_unjudged_range)
    return found;
  if (!census_size(search->census))
    return narrow_stuck(found, "The build could not be judged. The trials' logs say why.");
  size_t index = MIN(cut_pipeline(found.steps.low), census_size(search->census) - 1);
  return narrow_stuck(
      found,
      state_printf(search,
                   "The baseline's objects cannot be mixed with the build's own: each build works "
                   "by itself, but mixes around %s do not link or run. The trials' logs say why. "
                   "Choose a baseline with the same ABI and libraries, or search without one.",
                   state_printable(search, plan_pipeline_label(search->census, index))));
}

/* Finds the last file of the set, with the build's own links if they will do. */
static boundary find_last(search_state *search, file_set *self) {
  cut_point top = cut_all_on(search->census);
  boundary found = bisect_files(search, self, top);
  if (found.status == SEARCH_FOUND || found.status == SEARCH_PENDING ||
      links_are_enough(search, &found))
    return found;
  if (found.low_passes)
    return cannot_be_mixed(search, found);
  self->links_held = true;
  PB(Verdict) verdict = state_judge(search, PROBE, by_file(search, self), top);
  if (verdict == PENDING)
    return PENDING_BOUNDARY;
  boundary again = verdict == BAD ? bisect_files(search, self, top) : found;
  if (again.status == SEARCH_FOUND || again.status == SEARCH_PENDING)
    return again;
  return cannot_be_mixed(search, found);
}

static bool may_assume_failure(search_state *search, adjustment_set alone) {
  g_auto(search_space) space;
  space_init(&space, search, alone, cut_all_on(search->census));
  size_t tried = 0;
  for (size_t i = 0; i + 1 < space.n_samples; i++) {
    if (space.samples[i].runs.verdict == BAD)
      return true;
    tried += space.samples[i].runs.verdict != PENDING;
  }
  return space.n_samples > 1 && tried < LIMITS_BEFORE_WHOLE_FILE;
}

/* Few failures need several files, so a pass that makes a set larger may well be a test that has
 * missed the bug. */
static PB(Verdict) judge_set(search_state *search, adjustment_set set) {
  cut_point top = cut_all_on(search->census);
  PB(Verdict) verdict = state_judge(search, PROBE, set, top);
  plan_runs runs = state_runs_at(search, set, top);
  if (verdict != GOOD || runs.good + runs.unjudged >= PASSES_FOR_A_MEMBER)
    return verdict;
  state_request(search, CONFIRM, set, top);
  return PENDING;
}

static PB(Verdict) judge_alone(search_state *search, const file_set *self) {
  adjustment_set alone = file_set_alone(search, self);
  cut_point top = cut_all_on(search->census);
  bool is_untried = state_runs_at(search, alone, top).verdict == PENDING;
  if (is_untried && self->count == 1 && !search->options->flaky &&
      may_assume_failure(search, alone))
    return BAD;
  return judge_set(search, alone);
}

/* Adds files until the set fails alone. Returns false if a trial is pending. */
static bool grow(search_state *search, file_set *self, boundary found) {
  for (;;) {
    size_t added = self->files[self->count++] = cut_pipeline(found.steps.low);
    PB(Verdict) alone = judge_alone(search, self);
    if (alone == PENDING || alone == BAD)
      return alone == BAD;
    /* A failure by chance would have every file join. */
    plan_runs runs = state_runs_at(search, found.adjustments, found.steps.high);
    if (runs.bad < 2 && !runs.unjudged && !search->options->flaky) {
      state_request(search, CONFIRM, found.adjustments, found.steps.high);
      return false;
    }
    if (self->count < MAX_SET_FILES)
      found = bisect_files(search, self, cut_at(added, 0));
    if (found.status == SEARCH_PENDING)
      return false;
    bool has_file = found.status == SEARCH_FOUND || found.status == SEARCH_UNJUDGED_BELOW;
    if (!has_file || self->count == MAX_SET_FILES) {
      self->all_before = added;
      return true;
    }
  }
}

/* A file was needed together with all those before it, and may not be with only the set. The
 * one that joined last is known to be. Returns false if a trial is pending. */
static bool prune(search_state *search, file_set *self) {
  for (size_t i = 0; i + 1 < self->count && !self->all_before;) {
    PB(Verdict) without = judge_set(search, file_set_without(search, self, i));
    if (without == PENDING)
      return false;
    if (without == BAD)
      memmove(&self->files[i], &self->files[i + 1], (--self->count - i) * sizeof *self->files);
    else
      i++;
  }
  return true;
}

file_set file_set_find(search_state *search, adjustment_set base) {
  file_set self = {.base = base};
  self.end = find_last(search, &self);
  if (self.end.status == SEARCH_ALL_BAD)
    self.end.status = SEARCH_FOUND;
  else if (self.end.status == SEARCH_FOUND &&
           !(grow(search, &self, self.end) && prune(search, &self)))
    self.end = PENDING_BOUNDARY;
  return self;
}

void file_set_describe(search_state *search, const file_set *self, PB(Culprit) *culprit) {
  culprit->rest_held = true;
  for (size_t i = self->count; i-- > 0;) {
    const PB(Pipeline) *member = census_at(search->census, self->files[i]);
    if (!bytes_equal(pipeline_job_key(member), pipeline_job_key(culprit->pipeline)))
      MESSAGE_APPEND(culprit, together_with, message_copy(member));
  }
  if (self->all_before)
    state_say(search, "No small set of files fails alone, so those before %s were not held either.",
              state_printable(search, plan_pipeline_label(search->census, self->all_before)));
  if (self->links_held)
    state_say(search, "The build's own links cannot take the baseline's objects, so the links "
                      "were held too.");
}

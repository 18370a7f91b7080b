/* Tells a test that always fails from a bug that is hidden by its own file.
 *
 * A file may need one step in order to work, and have a bug in another, and fail in the same way
 * for both reasons. Only a plan that runs the first and skips the second can pass. So every
 * file's steps are listed, and twelve or more plans each skip a third of the steps that changed
 * the code. For any two steps of a file, one of those plans runs the first and skips the second.
 *
 * Example: a.c needs step 40, and has a bug in step 60. Some plan skips 60 and runs 40, and
 * passes. Bisecting its skips shows that step 60 is the one that matters, so limit 59 is tried.
 * It passes, and the next call's ordinary bisection goes on from there. Had the bug been in step
 * 30, no limit could pass, and the conclusion would name both passes. */
#include "daemon/search/step_subsets.h"

#include "daemon/plan/separating_sets.h"
#include "daemon/plan/step_prior.h"

enum {
  /* Larger builds are not checked. Each pipeline costs a trial that lists its steps. And each
   * plan names a third of the changing steps, which the daemon's one thread goes through on
   * every call. */
  MOST_PIPELINES = 256,
  MOST_STEPS = 200000,
  MOST_NAME_BYTES = 3 << 20,
  /* A file often needs several steps, and a plan passes only if it runs them all. So each plan
   * skips only a third, and there are more plans than a small file's pairs of steps call for. */
  SKIPPED_ONE_IN = 3,
  FEWEST_SUBSETS = 12,
  FINEST_DIVISION = 16,
};

/* A step that can be skipped, and may have changed the code. */
typedef struct changing_step {
  size_t pipeline;
  const PB(Step) *step;
  /* A bit for each subset that it is in. */
  uint64_t skipped_in;
} changing_step;

typedef struct step_subset_search {
  search_state *search;
  /* The space with no adjustments. */
  const search_space *plain;
  /* Of changing_step, in their global order. */
  GArray *steps;
  unsigned n_subsets;
} step_subset_search;

/* The steps that one plan skips. The two fields have the same order. */
typedef struct skipped_subset {
  /* Of changing_step, borrowed. */
  GPtrArray *steps;
  adjustment_set skips;
} skipped_subset;

static PB(Verdict) give_up(boundary *doubt, const char *why) {
  doubt->why = why;
  return SKIP;
}

static PB(Verdict) too_large(boundary *doubt) {
  return give_up(doubt, "The build has too many steps to rule that out.");
}

/* Returns GOOD once every pipeline's steps are known. */
static PB(Verdict) list_steps(const search_space *plain, boundary *doubt) {
  const census *known = plain->search->census;
  if (census_size(known) > MOST_PIPELINES || census_steps(known) > MOST_STEPS)
    return too_large(doubt);
  for (size_t i = 0; i < census_size(known); i++)
    if (census_at(known, i)->skippable && pipeline_is_limit_only(census_at(known, i)))
      return give_up(doubt, state_describe_limit_only(plain->search, census_at(known, i)));
  bool pending = false;
  bool missing = false;
  for (size_t i = 0; i < census_size(known) && !state_has_trial(plain->search); i++) {
    if (!census_at(known, i)->skippable)
      continue;
    state_set_progress(plain->search, census_steps(known), (double)(census_size(known) - i));
    pending |= space_request_step_list(plain, i);
    missing |= !space_step_list(plain, i);
  }
  if (pending || state_has_trial(plain->search))
    return PENDING;
  return missing ? give_up(doubt, "A compiler did not list its steps, so that was not ruled out.")
                 : GOOD;
}

/* Collects the changing steps, and chooses how many subsets they need. Returns their names' size
 * in bytes. */
static size_t find_changing_steps(step_subset_search *self) {
  size_t name_bytes = 0;
  for (size_t i = 0; i < census_size(self->search->census); i++) {
    const step_list *steps = space_step_list(self->plain, i);
    size_t count = 0;
    for (uint64_t number = 1; steps && number <= step_list_count(steps); number++) {
      if (!step_prior_is_suspect(steps, number))
        continue;
      changing_step next = {i, state_get_step(self->search, steps, number), 0};
      name_bytes += next.step->id->pass.len + next.step->id->symbol.len;
      g_array_append_val(self->steps, next);
      count++;
    }
    self->n_subsets = MAX(self->n_subsets, separating_sets_needed(count, SKIPPED_ONE_IN));
  }
  return name_bytes;
}

/* Returns every mask, shuffled in the same way on each call. Masks that are neighbours in their
 * natural order share most bits. So without the shuffle, a step with a bug would mostly be
 * skipped together with the steps near it, which its file may need. */
static GArray *shuffled_masks(unsigned n_subsets) {
  GArray *masks = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (uint64_t next = separating_sets_first_mask(n_subsets, SKIPPED_ONE_IN); !(next >> n_subsets);
       next = separating_sets_next_mask(next)) {
    g_array_append_val(masks, next);
    uint64_t *other = &g_array_index(masks, uint64_t, g_rand_int(random) % masks->len);
    g_array_index(masks, uint64_t, masks->len - 1) = *other;
    *other = next;
  }
  return masks;
}

/* Steps of different pipelines may share a mask, because file_subsets.c has separated those
 * already. */
static void assign_masks(const step_subset_search *self) {
  g_autoptr(GArray) masks = shuffled_masks(self->n_subsets);
  for (guint i = 0; i < self->steps->len; i++)
    g_array_index(self->steps, changing_step, i).skipped_in =
        g_array_index(masks, uint64_t, i % masks->len);
}

/* Skipping one step of code generation can crash a later one. So a subset that cannot be judged
 * is made again without `in_machine_code`, which leaves those steps on. */
static skipped_subset make_subset(const step_subset_search *self, unsigned index,
                                  bool in_machine_code) {
  skipped_subset made = {g_ptr_array_new(), {0}};
  g_autoptr(GArray) skips = g_array_new(FALSE, FALSE, sizeof(adjustment));
  for (guint i = 0; i < self->steps->len; i++) {
    changing_step *next = &g_array_index(self->steps, changing_step, i);
    if (!(next->skipped_in >> index & 1) ||
        (!in_machine_code && next->step->id->unit == PB_(UNIT__UNIT_MACHINE_FUNCTION)))
      continue;
    adjustment skip = {next->pipeline, ADJUST_SKIP, .step = next->step->id};
    g_array_append_val(skips, skip);
    g_ptr_array_add(made.steps, next);
  }
  made.skips = adjustments_with(self->search->arena, NO_ADJUSTMENTS,
                                (const adjustment *)skips->data, skips->len);
  return made;
}

static adjustment_set from_index(adjustment_set skips, size_t first) {
  return (adjustment_set){.items = skips.items + first, .count = skips.count - first};
}

/* The test passes with all these skips and fails with none. Bisects for the step that brings the
 * failure back when it and those before it run. Returns its index, or SIZE_MAX if a trial is
 * pending. */
static size_t find_cure(search_state *search, adjustment_set skips) {
  size_t passes = 0;
  for (size_t fails = skips.count; fails - passes > 1;) {
    size_t middle = passes + (fails - passes) / 2;
    PB(Verdict) verdict =
        state_judge(search, PROBE, from_index(skips, middle), cut_all_on(search->census));
    if (verdict == PENDING)
      return SIZE_MAX;
    if (verdict == GOOD)
      passes = middle;
    else
      fails = middle;
  }
  return passes;
}

/* These skips remove the bug, so the pipeline's limits fail only until the step that it needs
 * has run. Bisects for that step. Returns GOOD and sets `*need`, or returns SKIP or PENDING. */
static PB(Verdict) find_needed_step(search_state *search, adjustment_set skips, size_t pipeline,
                                    const PB(StepId) **need) {
  g_auto(search_space) space;
  space_init(&space, search, skips, cut_all_on(search->census));
  if (space_request_step_list(&space, pipeline))
    return PENDING;
  const step_list *steps = space_step_list(&space, pipeline);
  uint64_t passes = steps ? step_list_count(steps) + 1 : 0;
  for (uint64_t fails = 0; passes - fails > 1;) {
    uint64_t middle = fails + (passes - fails) / 2;
    PB(Verdict) verdict = state_judge(search, PROBE, skips, space_cut(&space, pipeline, middle));
    if (verdict == PENDING)
      return PENDING;
    if (verdict == GOOD)
      passes = middle;
    else
      fails = middle;
  }
  if (!steps || passes > step_list_count(steps))
    return SKIP;
  *need = state_get_step(search, steps, passes)->id;
  return GOOD;
}

/* Returns true if a limit in the pipeline has no verdict yet, and so has been requested. */
static bool request_limit(const step_subset_search *self, size_t pipeline, uint64_t limit) {
  return state_judge(self->search, PROBE, NO_ADJUSTMENTS,
                     space_cut(self->plain, pipeline, limit)) == PENDING;
}

/* The same for the limits that divide the range's prior in halves, then in quarters, and so on. */
static bool request_limits_within(const step_subset_search *self, cut_range steps) {
  double low = space_prior(self->plain, steps.low);
  double width = space_prior(self->plain, steps.high) - low;
  for (unsigned parts = 2; steps.low < steps.high && parts <= FINEST_DIVISION; parts *= 2)
    for (unsigned part = 1; part < parts; part += 2) {
      cut_point at = space_step_at(self->plain, steps, low + width * part / parts).low;
      if (request_limit(self, cut_pipeline(at), cut_limit(at)))
        return true;
    }
  return false;
}

/* A subset passed, but the search needs a limit that passes. Three places are likely: just
 * before the step whose skipping cures the test, at the step that the pipeline needs, and
 * between those two. If one passes, the next call never gets here. So once all have verdicts,
 * this gives up. */
static PB(Verdict) seek_passing_limit(const step_subset_search *self, skipped_subset passing,
                                      boundary *doubt) {
  search_state *search = self->search;
  size_t index = find_cure(search, passing.skips);
  if (index == SIZE_MAX)
    return PENDING;
  const changing_step *cure = passing.steps->pdata[index];
  if (request_limit(self, cure->pipeline, cure->step->number - 1))
    return PENDING;
  const PB(StepId) *need = NULL;
  if (find_needed_step(search, from_index(passing.skips, index), cure->pipeline, &need) == PENDING)
    return PENDING;
  uint64_t number = need ? step_list_find(space_step_list(self->plain, cure->pipeline), need) : 0;
  cut_range between = {space_cut(self->plain, cure->pipeline, cure->step->number),
                       space_cut(self->plain, cure->pipeline, number ?: UINT32_MAX)};
  if (number && request_limit(self, cure->pipeline, number))
    return PENDING;
  if (request_limits_within(self, between))
    return PENDING;
  const PB(Pipeline) *pipeline = census_at(search->census, cure->pipeline);
  doubt->first = pipeline->first_number;
  doubt->last = pipeline->first_number + pipeline->steps - 1;
  return give_up(
      doubt,
      state_printf(search,
                   "That seems to be so here: the %s passed when only some steps were skipped, "
                   "among them %s, but no limit passed.%s",
                   state_test_noun(search), state_describe_step(search, pipeline, cure->step->id),
                   need ? state_printf(search, " One pass that it needs is %s.",
                                       state_printable(search, need->pass))
                        : ""));
}

/* Makes a subset in `*tried`, and returns its verdict. An empty one is the census's plan, which
 * failed. */
static PB(Verdict) judge_subset(const step_subset_search *self, unsigned index,
                                bool in_machine_code, skipped_subset *tried) {
  g_clear_pointer(&tried->steps, g_ptr_array_unref);
  *tried = make_subset(self, index, in_machine_code);
  if (!tried->skips.count)
    return BAD;
  return state_judge(self->search, PROBE, tried->skips, cut_all_on(self->search->census));
}

static PB(Verdict) try_subsets(const step_subset_search *self, boundary *doubt) {
  search_state *search = self->search;
  skipped_subset tried = {0};
  PB(Verdict) verdict = BAD;
  bool pending = false;
  bool unjudged = false;
  for (unsigned i = 0; i < self->n_subsets && verdict != GOOD && !state_has_trial(search); i++) {
    state_set_progress(search, census_steps(search->census), self->n_subsets - i);
    verdict = judge_subset(self, i, true, &tried);
    if (verdict == SKIP)
      verdict = judge_subset(self, i, false, &tried);
    pending |= verdict == PENDING;
    unjudged |= verdict == SKIP;
  }
  if (pending)
    verdict = PENDING;
  else if (verdict == GOOD)
    verdict = seek_passing_limit(self, tried, doubt);
  else if (unjudged)
    verdict = give_up(doubt, "Some of the trials that would rule that out could not be judged.");
  g_clear_pointer(&tried.steps, g_ptr_array_unref);
  return verdict;
}

PB(Verdict) step_subsets_judge(search_state *search, boundary *doubt) {
  *doubt = (boundary){.status = SEARCH_STUCK, .first = 1, .last = census_steps(search->census)};
  g_auto(search_space) plain;
  space_init(&plain, search, NO_ADJUSTMENTS, cut_all_on(search->census));
  PB(Verdict) listed = list_steps(&plain, doubt);
  if (listed != GOOD)
    return listed;
  g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(changing_step));
  step_subset_search self = {search, &plain, steps, FEWEST_SUBSETS};
  if (find_changing_steps(&self) > MOST_NAME_BYTES)
    return too_large(doubt);
  assign_masks(&self);
  return try_subsets(&self, doubt);
}

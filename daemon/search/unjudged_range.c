/* Sometimes no limit in a range can be judged, and the failure starts somewhere in that range.
 * The usual reason is that the range's first step leaves code that is of no use until its last
 * step has run, as instruction selection may until stack coloring. So the range is searched
 * again with its last step always on. If that does not help, it is searched with its first step
 * skipped.
 *
 * Example: limit 99 passes, limits 100 to 109 crash the compiler, and limit 110 fails the test.
 * The culprit is one of steps 100 to 110. With step 110 always on, limit 99 still passes and
 * limit 109 fails, so the limits between them can be bisected as usual. */
#include "daemon/search/unjudged_range.h"

#include "daemon/search/descend.h"

/* Returns the step that follows the cut, or NULL if it was not listed. The state owns it. */
static const PB(StepId) *step_after(const search_space *space, cut_point at) {
  const step_list *steps = space_step_list(space, cut_pipeline(at));
  if (!steps || cut_limit(at) >= step_list_count(steps))
    return NULL;
  return state_get_step(space->search, steps, cut_limit(at) + 1)->id;
}

/* Returns GOOD if the lower end passes and the upper end fails, and otherwise SKIP or PENDING. */
static PB(Verdict) judge_ends(search_state *search, adjustment_set adjustments, cut_range steps) {
  PB(Verdict) low = state_judge(search, PROBE, adjustments, steps.low);
  if (low != GOOD)
    return low == PENDING ? PENDING : SKIP;
  PB(Verdict) high = state_judge(search, PROBE, adjustments, steps.high);
  if (high != BAD)
    return high == PENDING ? PENDING : SKIP;
  return GOOD;
}

/* As judge_ends, with the range's first step skipped. That shifts the numbers of later steps, so
 * the range's last step is looked up in a new listing. */
static PB(Verdict) judge_skipping(search_state *search, adjustment_set adjustments, cut_point low,
                                  size_t pipeline, const PB(StepId) *last, cut_point *top) {
  if (adjustments_find_unable(adjustments, search->census))
    return SKIP;
  g_auto(search_space) space;
  space_init(&space, search, adjustments, cut_all_on(search->census));
  if (space_request_step_list(&space, pipeline))
    return PENDING;
  const step_list *steps = space_step_list(&space, pipeline);
  uint64_t number = steps ? step_list_find(steps, last) : 0;
  *top = space_cut(&space, pipeline, number);
  return number && *top > low ? judge_ends(search, adjustments, (cut_range){low, *top}) : SKIP;
}

PB(Verdict) unjudged_range_make_judgeable(search_state *search, const boundary *range,
                                          adjustment_set *adjustments, cut_point *top) {
  g_auto(search_space) space;
  space_init(&space, search, range->adjustments, cut_all_on(search->census));
  cut_range ends = {range->steps.low, space_previous(&space, range->steps.high)};
  if (space_request_step_list(&space, cut_pipeline(ends.low)) ||
      space_request_step_list(&space, cut_pipeline(ends.high)))
    return PENDING;
  const PB(StepId) *first = step_after(&space, ends.low);
  const PB(StepId) *last = step_after(&space, ends.high);
  if (!first || !last)
    return SKIP;
  *adjustments = adjustments_with_step(search->arena, range->adjustments, ADJUST_RUN_RANGE_END,
                                       cut_pipeline(ends.high), last);
  *top = ends.high;
  PB(Verdict) verdict = judge_ends(search, *adjustments, ends);
  if (verdict != SKIP)
    return verdict;
  *adjustments = adjustments_with_step(search->arena, range->adjustments, ADJUST_SKIP,
                                       cut_pipeline(ends.low), first);
  return judge_skipping(search, *adjustments, ends.low, cut_pipeline(ends.high), last, top);
}

/* Returns the name of the pass that always runs because it ends a range, or NULL. */
static const char *pass_always_on(search_state *search, adjustment_set adjustments) {
  for (size_t i = adjustments.count; i-- > 0;)
    if (adjustments.items[i].kind == ADJUST_RUN_RANGE_END)
      return state_printable(search, adjustments.items[i].step->pass);
  return NULL;
}

bool unjudged_range_allows_blame(search_state *search, boundary *found,
                                 const PB(Culprit) *culprit) {
  if (!found->range_last_step)
    return true;
  PB(Verdict) emptied = descend_judge_emptied(search, found, culprit->step);
  if (emptied == GOOD)
    return true;
  if (emptied == PENDING) {
    found->status = SEARCH_PENDING;
    return false;
  }
  found->last = found->range_last_step;
  *found = narrow_stuck(
      *found, state_printf(search,
                           "It is either %s, or %s after it: the %s fails when both run, and "
                           "cannot be judged with only the first.",
                           state_describe_step(search, culprit->pipeline, culprit->step->id),
                           pass_always_on(search, found->adjustments), state_test_noun(search)));
  return false;
}

void unjudged_range_report(search_state *search, const boundary *found,
                           const PB(Culprit) *culprit) {
  if (!found->in_unjudged_range)
    return;
  const char *later = pass_always_on(search, found->adjustments);
  state_say(search, "The limits next to %s could be judged only with %s.",
            state_printable(search, culprit->step->id->pass),
            later ? state_printf(search, "a later step, %s, always on", later)
                  : "an earlier step skipped");
}

/* Turns a boundary into a culprit.
 *
 * A boundary is only a position. The listing of its pipeline gives the step's identity: its
 * pass, its function and its occurrence. A user needs its number in an ordinary build too, and
 * skipping a step shifts the numbers after it. So if the boundary was found with steps skipped,
 * the step is looked up by identity in a listing without them.
 *
 * Example: with an earlier culprit skipped, limit 71 of b.c passes and limit 72 fails. That
 * listing says that step 72 is the second GVN on f. In the listing without the skip, the second
 * GVN on f is step 70. The files before b.c have 500 steps, so the culprit is global step 570. */
#include "daemon/search/boundary_step.h"

#include "daemon/bisection/confirm.h"
#include "daemon/bisection/outlook.h"
#include "daemon/plan/plan.h"
#include "lib/support/message.h"

/* Returns a listing that reaches the boundary's step, or NULL. If the pipeline has no full
 * listing, the trial that ends with that step is asked for one. */
static const step_list *steps_upto(const search_space *space, boundary *found) {
  search_state *search = space->search;
  size_t pipeline = cut_pipeline(found->steps.low);
  const step_list *steps = space_step_list(space, pipeline);
  if (steps)
    return steps;
  plan_key key = plan_key_at(found->adjustments, search->census, found->steps.high);
  for (size_t i = 0; i < search->n_finished; i++) {
    const observation *seen = &search->finished[i];
    if (seen->trial->kind == CONFIRM && plan_keys_equal(seen->key, key) &&
        bytes_equal(seen->trial->plan->detail_pipeline, census_at(search->census, pipeline)->key))
      return seen->steps;
  }
  state_request_listing(search, CONFIRM, found->adjustments, found->steps.high, pipeline);
  found->status = SEARCH_PENDING;
  return NULL;
}

static const step_list *listing_in(search_state *search, adjustment_set adjustments,
                                   size_t pipeline) {
  g_auto(search_space) space;
  space_init(&space, search, adjustments, cut_all_on(search->census));
  return space_step_list(&space, pipeline);
}

static bool on_one_function(const adjustment *a, const adjustment *b) {
  return a->pipeline == b->pipeline && a->step && b->step &&
         bytes_equal(a->step->symbol, b->step->symbol);
}

/* Gives the step the numbers that it has without skips, or 0 if no listing shows them. Skips
 * that cannot renumber this pipeline do no harm, so the listings made under those are looked at
 * too. */
static void renumber(search_state *search, adjustment_set adjustments, size_t pipeline,
                     PB(Step) *step) {
  g_autoptr(GPtrArray) arena = g_ptr_array_new_with_free_func(g_free);
  adjustment_set skips = NO_ADJUSTMENTS;
  step->number = step->stock_number = 0;
  for (size_t i = 0; i <= adjustments.count; i++) {
    if (adjustments_may_renumber(skips, search->census, pipeline))
      return;
    /* The rest of a function is skipped all at once. No listing has only some of those hundreds
     * of skips, so looking for one would waste time. */
    bool amid_skips = i > 0 && i < adjustments.count &&
                      on_one_function(&adjustments.items[i - 1], &adjustments.items[i]);
    const step_list *steps = amid_skips ? NULL : listing_in(search, skips, pipeline);
    if (steps) {
      step->number = step_list_find(steps, step->id);
      AUTO_MESSAGE PB(Step) *same = step->number ? step_list_get(steps, step->number) : NULL;
      step->stock_number = same ? same->stock_number : 0;
      return;
    }
    if (i < adjustments.count && adjustments.items[i].kind == ADJUST_SKIP)
      skips = adjustments_with(arena, skips, &adjustments.items[i], 1);
  }
}

PB(Culprit) *boundary_step_name(search_state *search, boundary *found) {
  g_auto(search_space) space;
  space_init(&space, search, found->adjustments, cut_all_on(search->census));
  size_t index = cut_pipeline(found->steps.low);
  const PB(Pipeline) *pipeline = census_at(search->census, index);
  uint64_t number = cut_limit(found->steps.low) + 1;
  const step_list *steps = steps_upto(&space, found);
  if (found->status == SEARCH_PENDING)
    return NULL;
  if (!steps || number > step_list_count(steps)) {
    *found =
        narrow_stuck(*found, state_printf(search,
                                          "The failure starts in %s, but its compiler did "
                                          "not report the step. The trials' logs may say why.",
                                          state_printable(search, plan_pipeline_name(pipeline))));
    return NULL;
  }
  PB(Culprit) *culprit = message_new(&bisect__v1__culprit__descriptor);
  g_ptr_array_add(search->messages, culprit);
  culprit->pipeline = message_copy(pipeline);
  culprit->step = step_list_get(steps, number);
  if (adjustments_may_renumber(found->adjustments, search->census, index))
    renumber(search, found->adjustments, index, culprit->step);
  if (culprit->step->number && culprit->step->number <= pipeline->steps)
    culprit->number = pipeline->first_number + culprit->step->number - 1;
  return culprit;
}

adjustment_set boundary_step_leave_out(search_state *search, adjustment_set base,
                                       const boundary *found, const PB(Culprit) *culprit) {
  adjustment_set whole = adjustments_unmixed(search->arena, base);
  if (culprit->difference)
    return adjustments_holding(search->arena, whole, search->census, culprit->pipeline);
  return adjustments_with_step(search->arena, whole, ADJUST_SKIP, cut_pipeline(found->steps.low),
                               culprit->step->id);
}

PB(Verdict) boundary_step_try_cures(search_state *search, const boundary *found,
                                    PB(Culprit) *culprit, adjusted_cut cures[2]) {
  const census *known = search->census;
  cut_point top = cut_all_on(known);
  cures[0] =
      (adjusted_cut){boundary_step_leave_out(search, found->adjustments, found, culprit), top};
  cures[1] = (adjusted_cut){boundary_step_leave_out(search, NO_ADJUSTMENTS, found, culprit), top};
  bool are_same = plan_keys_equal(plan_key_at(cures[0].adjustments, known, top),
                                  plan_key_at(cures[1].adjustments, known, top));
  PB(Verdict) cured = state_judge(search, CONFIRM, cures[0].adjustments, top);
  PB(Verdict) alone = are_same ? cured : state_judge(search, CONFIRM, cures[1].adjustments, top);
  culprit->cures_alone = state_cure_of(alone);
  return alone == PENDING ? PENDING : cured;
}

PB(Verdict) boundary_step_confirm(search_state *search, boundary *found, PB(Culprit) *culprit) {
  size_t pipeline = cut_pipeline(found->steps.low);
  adjusted_cut passing[3] = {{found->adjustments, found->steps.low}};
  adjusted_cut high = {found->adjustments, found->steps.high};
  outlook_of_confirmation(search, pipeline,
                          state_runs_at(search, high.adjustments, found->steps.low).confirmations +
                              state_runs_at(search, high.adjustments, high.at).confirmations);
  PB(Verdict) cured = boundary_step_try_cures(search, found, culprit, passing + 1);
  search_status end = confirm_odds(search, found, cured);
  if (cured == PENDING)
    end = SEARCH_PENDING;
  if (end == SEARCH_FOUND)
    end = confirm_ordinary(search, passing[0]);
  if (end == SEARCH_FOUND)
    end = confirm_order(search, high, passing, G_N_ELEMENTS(passing));
  if (end == SEARCH_FOUND)
    end = confirm_ordinary(search, high);
  found->status = end;
  if (end == SEARCH_STUCK)
    found->why =
        "The trials that were to confirm the step could not be judged. Their logs say why.";
  culprit->fails_differently = state_statuses_differ(
      state_runs_at(search, high.adjustments, high.at).failure, search->failure);
  culprit->plain_limit =
      !adjustments_name_steps(found->adjustments, pipeline) && !state_keeps_passes(search);
  return cured;
}

/* Many passes can exploit the same undefined behaviour or false fact. Skipping one step then
 * only moves the failure to the next, dozens of times. So when a function has a second culprit
 * that fails in the same way, the rest of its steps are skipped, and the search moves on to
 * other code.
 *
 * Example: step 30 on f is a culprit. With it skipped, step 44 on f fails in the same way, so
 * all later steps on f are skipped too. The next culprit is step 200, on g in the same file, and
 * it fails in that way again. Since f may have been inlined into g, the rest of g is skipped at
 * once. */
#include "daemon/search/common_cause.h"

#include "daemon/plan/plan.h"
#include "daemon/search/boundary_step.h"

/* Two culprits are related if they are on the same function of the same file. A function may be
 * inlined into others of its file, or copied into other files from a header. So once a function
 * has been skipped, sharing either its file or its name is enough. */
static bool is_in_related_code(const known_culprit *next, const known_culprit *earlier) {
  bool same_pipeline = bytes_equal(next->culprit->pipeline->key, earlier->culprit->pipeline->key);
  bool same_function =
      bytes_equal(next->culprit->step->id->symbol, earlier->culprit->step->id->symbol);
  return earlier->function_skipped ? same_pipeline || same_function
                                   : same_pipeline && same_function;
}

static adjustment_set skip_rest_of_function(search_state *search, const boundary *found,
                                            bytes symbol, adjustment_set adjustments) {
  g_auto(search_space) space;
  space_init(&space, search, found->adjustments, cut_all_on(search->census));
  size_t pipeline = cut_pipeline(found->steps.low);
  const step_list *steps = space_step_list(&space, pipeline);
  g_autoptr(GArray) skips = g_array_new(FALSE, FALSE, sizeof(adjustment));
  uint64_t number = cut_limit(found->steps.low) + 1;
  while (steps && (number = step_list_next_on_symbol(steps, number, symbol))) {
    adjustment skip = {pipeline, ADJUST_SKIP, .step = state_get_step(search, steps, number)->id};
    g_array_append_val(skips, skip);
  }
  return adjustments_with(search->arena, adjustments, (const adjustment *)skips->data, skips->len);
}

static bool shares_a_cause(const culprit_history *self, const known_culprit *next,
                           bool output_is_steady) {
  for (size_t i = 0; i < self->count; i++) {
    const known_culprit *earlier = &self->culprits[i];
    bool differs = output_is_steady ? state_failures_differ(next->failure, earlier->failure)
                                    : state_statuses_differ(next->failure, earlier->failure);
    if (!differs && is_in_related_code(next, earlier))
      return true;
  }
  return false;
}

adjustment_set common_cause_skip(culprit_history *self, search_state *search, const boundary *found,
                                 const PB(Culprit) *culprit) {
  plan_runs runs = state_runs_at(search, found->adjustments, found->steps.high);
  /* The output can tell two failures apart only if two runs of one plan gave the same output. */
  bool output_is_steady = !state_failures_differ(runs.failure, runs.last_failure);
  known_culprit next = {.culprit = culprit, .failure = runs.failure};
  /* Drift is ranked by its places, so there one step stands for its function. */
  bool is_place = search->options->compare.len && culprit->step->id->symbol.len;
  next.function_skipped =
      !culprit->difference && !is_place && shares_a_cause(self, &next, output_is_steady);
  self->culprits[self->count++] = next;
  adjustment_set adjustments = boundary_step_leave_out(search, found->adjustments, found, culprit);
  if (culprit->difference || (!next.function_skipped && !is_place))
    return adjustments;
  self->n_functions_skipped += next.function_skipped;
  return skip_rest_of_function(search, found, culprit->step->id->symbol, adjustments);
}

void common_cause_report(const culprit_history *self, search_state *search, PB(Verdict) cured) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (size_t i = 0; i < self->count; i++) {
    const PB(Culprit) *culprit = self->culprits[i].culprit;
    bytes symbol = culprit->step->id->symbol;
    if (self->culprits[i].function_skipped)
      g_string_append_printf(names, "%s%s in %s", names->len ? ", " : "",
                             symbol.len ? state_printable(search, symbol) : "the module",
                             state_printable(search, plan_pipeline_name(culprit->pipeline)));
  }
  if (names->len)
    state_say(search,
              "One step after another made the %s fail in the same way, which points to one "
              "cause, such as undefined behaviour. So the later steps on these were skipped and "
              "not searched: %s.%s",
              state_test_noun(search), names->str,
              cured == GOOD ? " With those skipped too, it passes." : "");
}

/* The drift at a culprit's limit is only that of the first step to pass the tolerance, and later
 * steps on the same function may add much more. So places are ranked by trials of their own. */
#include "daemon/search/drift.h"

#include "lib/support/message.h"

typedef struct drift_place {
  const census *known;
  const PB(Culprit) *culprit;
} drift_place;

void drift_of_build(search_state *search) {
  if (search->response->conclusion)
    search->response->conclusion->drift =
        message_copy(state_drift_at(search, NO_ADJUSTMENTS, cut_all_on(search->census)));
}

static bool leaves_out_place(const adjustment *item, const void *context) {
  const drift_place *place = context;
  const PB(Culprit) *culprit = place->culprit;
  if (item->kind == ADJUST_LINKS_HELD)
    return culprit->difference && !culprit->pipeline->key.len;
  const PB(Pipeline) *pipeline = census_at(place->known, item->pipeline);
  if (culprit->difference)
    return item->kind == ADJUST_HELD &&
           bytes_equal(pipeline_job_key(pipeline), pipeline_job_key(culprit->pipeline));
  return item->kind == ADJUST_SKIP && bytes_equal(pipeline->key, culprit->pipeline->key) &&
         bytes_equal(item->step->symbol, culprit->step->id->symbol);
}

void drift_measure_each(search_state *search, adjustment_set all_left_out) {
  PB(Conclusion) *conclusion = state_conclusion(search);
  if (!search->options->compare.len || conclusion->n_culprits < 2)
    return;
  cut_point top = cut_all_on(search->census);
  for (size_t i = 0; i < conclusion->n_culprits; i++) {
    PB(Culprit) *culprit = conclusion->culprits[i];
    adjustment_set alone = adjustments_without(search->arena, all_left_out, leaves_out_place,
                                               &(drift_place){search->census, culprit});
    state_set_progress(search, 0, (double)(conclusion->n_culprits - i));
    if (state_judge(search, PROBE, alone, top) != BAD || !state_drift_at(search, alone, top))
      continue;
    message_free(culprit->drift);
    culprit->drift = message_copy(state_drift_at(search, alone, top));
  }
}

static double drift_size(const PB(Culprit) *culprit) {
  return culprit->drift && culprit->drift->largest ? culprit->drift->largest->error : 0;
}

static void swap_with_previous(PB(Conclusion) *conclusion, size_t index) {
  PB(Culprit) *culprit = conclusion->culprits[index];
  conclusion->culprits[index] = conclusion->culprits[index - 1];
  conclusion->culprits[index - 1] = culprit;
  if (index >= conclusion->n_causes)
    return;
  PB(Cause) *cause = conclusion->causes[index];
  conclusion->causes[index] = conclusion->causes[index - 1];
  conclusion->causes[index - 1] = cause;
}

/* Equal ones keep their order. */
void drift_rank(search_state *search) {
  PB(Conclusion) *conclusion = search->response->conclusion;
  for (size_t i = 1; conclusion && i < conclusion->n_culprits; i++)
    for (size_t j = i;
         j > 0 && drift_size(conclusion->culprits[j]) > drift_size(conclusion->culprits[j - 1]);
         j--)
      swap_with_previous(conclusion, j);
}

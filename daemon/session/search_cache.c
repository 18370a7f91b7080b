#include "daemon/session/search_cache.h"

#include "daemon/diagnosis/diagnosis.h"
#include "daemon/session/left_out.h"

static PB(StartTrialResponse) *await_reference(const session *owner) {
  PB(StartTrialResponse) *result = message_new(&bisect__v1__start_trial_response__descriptor);
  result->progress = message_new(&bisect__v1__progress__descriptor);
  result->progress->candidates = census_steps(owner->census);
  result->progress->trials_left = 1 + g_bit_storage(result->progress->candidates);
  return result;
}

static PB(StartTrialResponse) *run_search(const session *owner, unsigned drivers) {
  if (!session_has_joined(owner, NULL))
    return await_reference(owner);
  g_autofree finished_trial *finished = g_new(finished_trial, owner->finished->len);
  g_autofree const PB(Trial) **open = g_new(const PB(Trial) *, owner->trials->len);
  search_input input = {.options = owner->summary->options,
                        .known = owner->census,
                        .finished = finished,
                        .open = open,
                        .drivers = drivers};
  for (guint i = 0; i < owner->finished->len; i++) {
    const session_trial *trial = owner->finished->pdata[i];
    if (trial == owner->census_trial || session_trial_is_searched(trial))
      finished[input.n_finished++] = (finished_trial){trial->record, trial->reports.steps};
  }
  for (guint i = 0; i < owner->trials->len; i++) {
    const session_trial *trial = owner->trials->pdata[i];
    if (session_trial_is_open(trial) && session_trial_is_searched(trial))
      open[input.n_open++] = trial->record;
  }
  PB(StartTrialResponse) *result = diagnosis_next(&input);
  if (result->conclusion)
    left_out_complete(owner, result->conclusion);
  if (result->progress->found)
    left_out_complete(owner, result->progress->found);
  return result;
}

const PB(StartTrialResponse) *search_cache_for_driver(session *owner, const char *driver) {
  unsigned drivers = session_count_drivers(owner, driver);
  if (!owner->search_result || owner->search_result_drivers != drivers) {
    search_cache_clear(owner);
    owner->search_result = run_search(owner, drivers);
    owner->search_result_drivers = drivers;
  }
  return owner->search_result;
}

const PB(StartTrialResponse) *search_cache_latest(session *owner) {
  return owner->search_result ?: search_cache_for_driver(owner, NULL);
}

/* There is always at least one driver, so search_cache_for_driver will not match 0. */
void search_cache_note_trial_started(session *owner) { owner->search_result_drivers = 0; }

void search_cache_clear(session *owner) { g_clear_pointer(&owner->search_result, message_free); }

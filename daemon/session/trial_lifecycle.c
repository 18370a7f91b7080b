#include "daemon/session/trial_lifecycle.h"

#include "daemon/base/log.h"
#include "daemon/base/random_id.h"
#include "daemon/base/wall_clock.h"
#include "daemon/session/events.h"
#include "daemon/session/left_out.h"
#include "daemon/session/search_cache.h"
#include "daemon/session/session_summary.h"

static void on_lease_end(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short what,
                         void *context) {
  session_trial *trial = context;
  log_warning("session '%s': the lease of driver '%s' ran out", trial->owner->summary->name,
              trial->record->driver);
  trial_lifecycle_abandon(trial);
  session_summary_update(trial->owner);
}

session_trial *trial_lifecycle_add(session *owner, PB(Trial) *record, char *token,
                                   uint32_t lease_ms) {
  session_trial *trial = session_trial_new(&owner->storage, record, token);
  trial->lease_ms = lease_ms;
  trial->lease_timer = evtimer_new(owner->loop, on_lease_end, trial);
  session_add_trial(owner, trial);
  return trial;
}

static uint32_t next_trial_number(const session *owner) {
  for (guint i = owner->trials->len; i-- > 0;) {
    const session_trial *earlier = owner->trials->pdata[i];
    if (earlier->record->number)
      return earlier->record->number + 1;
  }
  return 1;
}

static void write_with_event(session_trial *trial) {
  session_trial_write(trial);
  events_add_trial(trial->owner, trial->record);
}

session_trial *trial_lifecycle_start(session *owner, PB(Trial) *draft,
                                     const PB(StartTrialRequest) *asked) {
  bool outside_search = draft->kind == PB_(TRIAL__KIND__KIND_INSPECT) ||
                        draft->kind == PB_(TRIAL__KIND__KIND_RESTORE);
  draft->id = random_id_new();
  draft->number = outside_search ? 0 : next_trial_number(owner);
  draft->driver = g_strdup(asked->driver);
  draft->started = wall_clock_now_s();
  session_trial *trial = trial_lifecycle_add(owner, draft, g_strdup(asked->token), asked->lease_ms);
  if (session_trial_is_searched(trial))
    search_cache_note_trial_started(owner);
  trial_lifecycle_renew(trial);
  write_with_event(trial);
  return trial;
}

void trial_lifecycle_renew(session_trial *trial) {
  session_mark_driver_alive(trial->owner, trial->record->driver, trial->lease_ms);
  struct timeval lease = {trial->lease_ms / 1000, (suseconds_t)(trial->lease_ms % 1000) * 1000};
  /* libevent times from the start of the loop's turn, so a long callback would shorten the lease.
   */
  event_base_update_cache_time(trial->owner->loop);
  if (trial->lease_ms)
    evtimer_add(trial->lease_timer, &lease);
  else
    evtimer_del(trial->lease_timer);
}

static void end_trial(session_trial *trial, PB(Trial__State) state) {
  trial->record->state = state;
  evtimer_del(trial->lease_timer);
  if (trial->record->number)
    search_cache_clear(trial->owner);
  write_with_event(trial);
}

void trial_lifecycle_finish(session_trial *trial) {
  session *owner = trial->owner;
  const GPtrArray *finished = owner->finished;
  const session_trial *previous = finished->len ? finished->pdata[finished->len - 1] : NULL;
  trial->finish_order = previous ? previous->finish_order + 1 : 1;
  pipeline_reports_summarize(&trial->reports);
  /* An experiment's flags may change which pipelines a job has. */
  if (session_trial_is_searched(trial) && !trial->record->plan->experiment)
    left_out_note_new_pipelines(trial);
  session_add_finished(owner, trial);
  pipeline_reports_trim(&trial->reports, trial == owner->census_trial);
  end_trial(trial, PB_(TRIAL__STATE__STATE_FINISHED));
}

void trial_lifecycle_judge_census(session_trial *trial, PB(CensusVerdict) *judged) {
  PB(Trial) *record = trial->record;
  record->verdict = judged->verdict;
  message_free(record->failure);
  record->failure = g_steal_pointer(&judged->failure);
  message_free(record->drift);
  record->drift = g_steal_pointer(&judged->drift);
  write_with_event(trial);
}

static void discard_trial(session_trial *trial, PB(Trial__State) state) {
  pipeline_reports_drop_all(&trial->reports);
  end_trial(trial, state);
}

void trial_lifecycle_abandon(session_trial *trial) {
  discard_trial(trial, PB_(TRIAL__STATE__STATE_ABANDONED));
}

/* A reference trial has given the census its verdict, so the two count as one. */
static const session_trial *origin_of(const session_trial *trial) {
  return session_trial_is_reference(trial)
             ? session_find_census(trial->owner, trial->record->driver)
             : trial;
}

void trial_lifecycle_undo(const session_trial *first) {
  session *owner = first->owner;
  first = origin_of(first);
  /* `first` may be earlier than the session's census: it may be a census that was skipped. */
  bool undoes_census =
      owner->census_trial && first->finish_order <= owner->census_trial->finish_order;
  for (guint i = 0; i < owner->trials->len; i++)
    if (session_trial_is_open(owner->trials->pdata[i]))
      trial_lifecycle_abandon(owner->trials->pdata[i]);
  for (guint i = owner->finished->len; i-- > 0;) {
    session_trial *trial = owner->finished->pdata[i];
    /* A trial outside the search, such as one that fetched steps for the user, depends on no
     * verdict. It stays for as long as the census does. */
    bool stays = !trial->record->number && !undoes_census;
    if (stays || origin_of(trial)->finish_order < first->finish_order)
      continue;
    g_ptr_array_remove_index(owner->finished, i);
    discard_trial(trial, PB_(TRIAL__STATE__STATE_RETRACTED));
  }
  /* A stock check may rest on a verdict that is now retracted, so it loses its own. It stays in the
   * list, because the tests that it ran still count. */
  for (size_t i = 0; i < owner->summary->n_stock_checks; i++)
    owner->summary->stock_checks[i]->verdict = PB_(VERDICT__VERDICT_NONE);
  if (undoes_census)
    session_forget_census(owner);
}

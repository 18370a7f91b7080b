#include "daemon/session/session_summary.h"

#include "daemon/base/wall_clock.h"
#include "daemon/session/events.h"
#include "daemon/session/search_cache.h"

enum { MAX_COMPILERS = 16 };

void session_summary_write(session *owner) {
  PB(Session) *summary = owner->summary;
  summary->updated = wall_clock_now_s();
  SESSION_STORAGE_WRITE(&owner->storage, SQL_PUT_SESSION, STORE_TEXT(summary->id),
                        STORE_TEXT(summary->name), STORE_TEXT(owner->token),
                        STORE_MESSAGE(summary));
}

void session_summary_touch(session *owner) {
  if (owner->summary->updated != wall_clock_now_s())
    session_summary_write(owner);
}

static void count_trial(PB(Session) *summary, const session_trial *trial) {
  const PB(Trial) *record = trial->record;
  if (session_trial_is_finished(trial) && record->number)
    summary->trials++;
  if (session_trial_is_open(trial))
    summary->open_trials++;
  if (record->tested)
    summary->tests++;
  if (record->notes)
    summary->tests += record->notes->reruns;
  if (record->build && record->kind != PB_(TRIAL__KIND__KIND_RESTORE))
    summary->compiles += record->build->compiles;
}

static void update_counts(session *owner) {
  PB(Session) *summary = owner->summary;
  summary->trials = summary->tests = summary->open_trials = 0;
  summary->compiles = 0;
  for (guint i = 0; i < owner->trials->len; i++)
    count_trial(summary, owner->trials->pdata[i]);
  for (size_t i = 0; i < summary->n_stock_checks; i++) {
    summary->tests += summary->stock_checks[i]->tests;
    summary->compiles += summary->stock_checks[i]->compiles;
  }
  summary->has_census = owner->census != NULL;
  summary->pipelines = owner->census ? census_size(owner->census) : 0;
  summary->steps = owner->census ? census_steps(owner->census) : 0;
}

static void count_compiler(PB(Session) *summary, const PB(Pipeline) *pipeline) {
  for (size_t i = 0; i < summary->n_compilers; i++) {
    PB(CompilerUse) *use = summary->compilers[i];
    if (bytes_equal(use->compiler, pipeline->compiler) &&
        way_kind(use->way) == pipeline_way(pipeline)) {
      use->pipelines++;
      return;
    }
  }
  if (summary->n_compilers == MAX_COMPILERS)
    return;
  PB(CompilerUse) *use = message_new(&bisect__v1__compiler_use__descriptor);
  use->compiler = bytes_copy(pipeline->compiler);
  use->way = message_copy(pipeline->way);
  use->pipelines = 1;
  MESSAGE_APPEND(summary, compilers, use);
}

static void update_compilers(session *owner) {
  PB(Session) *summary = owner->summary;
  while (summary->n_compilers)
    message_free(summary->compilers[--summary->n_compilers]);
  g_clear_pointer(&summary->compilers, g_free);
  for (size_t i = 0; i < summary->pipelines; i++)
    count_compiler(summary, census_at(owner->census, i));
}

static void attach_stock_checks(const PB(Session) *summary, PB(Culprit) *culprit) {
  for (size_t i = 0; i < summary->n_stock_checks; i++) {
    const PB(StockCheck) *check = summary->stock_checks[i];
    if (check->verdict && bytes_equal(check->pipeline, culprit->pipeline->key))
      MESSAGE_APPEND(culprit, stock_checks, message_copy(check));
  }
}

static void update_progress_or_conclusion(session *owner) {
  PB(Session) *summary = owner->summary;
  g_clear_pointer(&summary->progress, message_free);
  g_clear_pointer(&summary->conclusion, message_free);
  if (!owner->census)
    return;
  const PB(StartTrialResponse) *latest = search_cache_latest(owner);
  if (!latest->conclusion) {
    summary->progress =
        message_copy(latest->progress) ?: message_new(&bisect__v1__progress__descriptor);
    return;
  }
  summary->conclusion = message_copy(latest->conclusion);
  for (size_t i = 0; i < summary->conclusion->n_culprits; i++)
    attach_stock_checks(summary, summary->conclusion->culprits[i]);
}

void session_summary_update(session *owner) {
  bool was_concluded = owner->summary->conclusion != NULL;
  update_counts(owner);
  update_compilers(owner);
  update_progress_or_conclusion(owner);
  if (owner->summary->conclusion && !was_concluded)
    events_add_conclusion(owner);
  session_summary_write(owner);
}

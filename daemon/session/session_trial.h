/* A trial as its session holds it: the record that clients see, the driver's lease on it, and what
 * the compilers have reported. trial_lifecycle.h takes it from one state to the next. */
#ifndef DAEMON_SESSION_SESSION_TRIAL_H
#define DAEMON_SESSION_SESSION_TRIAL_H

#include "daemon/session/pipeline_reports.h"

typedef struct session_trial {
  /* session.h includes this header, so the type is incomplete here. Only other modules use it. */
  struct session *owner;
  PB(Trial) *record;
  /* Of the StartTrial that made it, so that a repeat of that call gets the same trial. */
  char *token;
  /* The trial is abandoned unless its driver renews it within this time. 0 means never. */
  uint32_t lease_ms;
  struct event *lease_timer;
  /* Of two finished trials of a session, the one that finished later has the higher number. */
  uint64_t finish_order;
  /* It was read from disk, so its compilers may have pipelines open that memory lacks. */
  bool recovered;
  pipeline_reports reports;
} session_trial;

/* Takes `record` and `token`, and borrows `storage`. The caller sets `owner` and the lease. */
session_trial *session_trial_new(session_storage *storage, PB(Trial) *record, char *token);
/* Frees the lease's timer too. */
void session_trial_free(session_trial *self);

/* Queues its row for the disk. Its reports write themselves. */
void session_trial_write(session_trial *self);

static inline bool session_trial_is_open(const session_trial *self) {
  return self->record->state == PB_(TRIAL__STATE__STATE_OPEN);
}

static inline bool session_trial_is_finished(const session_trial *self) {
  return self->record->state == PB_(TRIAL__STATE__STATE_FINISHED);
}

static inline bool session_trial_is_census(const session_trial *self) {
  return self->record->kind == PB_(TRIAL__KIND__KIND_CENSUS);
}

static inline bool session_trial_is_good_or_bad(const session_trial *self) {
  return self->record->verdict == PB_(VERDICT__VERDICT_GOOD) ||
         self->record->verdict == PB_(VERDICT__VERDICT_BAD);
}

static inline bool session_trial_is_reference(const session_trial *self) {
  return self->record->kind == PB_(TRIAL__KIND__KIND_REFERENCE);
}

/* Whether it is one of the search's trials after the census. A trial outside the search, such as
 * one that inspects a pipeline or restores the tree, has no number. */
static inline bool session_trial_is_searched(const session_trial *self) {
  return self->record->number && !session_trial_is_census(self);
}

static inline bool session_trial_build_failed(const session_trial *self) {
  return self->record->build && self->record->build->failure;
}

#endif

/* One session in memory: its summary, trials, census, drivers and counters.
 *
 * The summary is always there. The trials are there only while the session is "loaded": from
 * session_load until it has been idle for a while. Like all of this folder, a session belongs to
 * the event loop's thread. */
#ifndef DAEMON_SESSION_SESSION_H
#define DAEMON_SESSION_SESSION_H

#include "daemon/plan/census.h"
#include "daemon/session/counters.h"
#include "daemon/session/session_trial.h"

typedef struct session {
  /* Both are borrowed from the registry. The session keeps its loaded trials in the index. */
  struct event_base *loop;
  GHashTable *trial_index; /* id -> session_trial */

  session_storage storage;
  /* What GetSession shows. session_summary.h keeps it up to date. */
  PB(Session) *summary;
  /* Of the CreateSession that made it, so that a repeat of that call succeeds. */
  char *token;
  /* On the monotonic clock. */
  gint64 last_used_us;
  /* NULL until they are used. */
  counters *counters;

  /* The rest is NULL unless the session is loaded. */

  /* Owns the trials, in the order in which they started. */
  GPtrArray *trials;
  /* Those in STATE_FINISHED, in the order in which they finished. */
  GPtrArray *finished;
  /* Every driver begins with a census, and the first to be judged good or bad is the session's.
   * With Options.compare it is the first to finish. Both are NULL until then. */
  const session_trial *census_trial;
  census *census;
  /* For each driver, the monotonic time until which it counts as alive. */
  GHashTable *alive_until_us;
  /* For search_cache.c: the search's latest result, and how many drivers it was worked out for. */
  PB(StartTrialResponse) *search_result;
  unsigned search_result_drivers;
} session;

/* Takes `summary` and `token`, and borrows the rest. The session is not loaded. */
session *session_new(struct event_base *loop, store *disk, GHashTable *trial_index,
                     PB(Session) *summary, char *token);
void session_free(session *self);

static inline bool session_is_loaded(const session *self) { return self->trials != NULL; }
/* Makes it a loaded session that has no trials. */
void session_init_trials(session *self);
void session_unload(session *self);
/* Frees the counters and the trials, unless that would lose something that the disk lacks. */
void session_unload_if_idle(session *self);

/* Returns its counters, which are read on first use, or NULL with `error` set. */
counters *session_counters(session *self, GError **error);

/* Whether it has an open trial with a lease, which means that a driver is at work on it. */
bool session_has_lease(const session *self);

/* The rest needs a loaded session. */

/* Takes the trial. */
void session_add_trial(session *self, session_trial *trial);
/* Lists one of its trials as the latest to finish. That may give the session its census. */
void session_add_finished(session *self, session_trial *trial);
void session_forget_census(session *self);

/* A driver has at most one. Returns NULL if it has none. */
session_trial *session_find_open_trial(const session *self, const char *driver);
/* The driver's finished census, or NULL. */
session_trial *session_find_census(const session *self, const char *driver);
/* A driver joins the search by finishing a census of its own, and with Options.compare a reference
 * trial too. NULL asks whether any has. */
bool session_has_joined(const session *self, const char *driver);
void session_mark_driver_alive(session *self, const char *driver, uint32_t duration_ms);
/* How many drivers have joined and are alive, or 1 if none is. `asking`, which may be NULL, counts
 * as alive. */
unsigned session_count_drivers(const session *self, const char *asking);

#endif

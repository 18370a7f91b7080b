/* Takes the trials of a loaded session from state to state:
 *
 *     start --> open --> finished --> retracted, if a verdict is undone
 *                 |
 *                 +----> abandoned, if the driver gives up or its lease runs out
 *
 * Each change of state is queued for the disk, with an event for watchers. The caller follows its
 * changes with one session_summary_update. */
#ifndef DAEMON_SESSION_TRIAL_LIFECYCLE_H
#define DAEMON_SESSION_TRIAL_LIFECYCLE_H

#include "daemon/session/session.h"

/* Opens a new trial, which the session owns. Takes `draft`, which has the fields that search_next
 * sets. */
session_trial *trial_lifecycle_start(session *owner, PB(Trial) *draft,
                                     const PB(StartTrialRequest) *asked);
/* Adds a trial as it is, such as one from the disk. Takes `record` and `token`. It writes nothing,
 * and does not start the lease. */
session_trial *trial_lifecycle_add(session *owner, PB(Trial) *record, char *token,
                                   uint32_t lease_ms);

/* Starts the lease over, and counts the driver as alive for as long. */
void trial_lifecycle_renew(session_trial *trial);

/* The record must have its verdict by now, if it needs one. */
void trial_lifecycle_finish(session_trial *trial);
/* Gives a finished census the verdict that it had to wait for, and takes that one's parts. */
void trial_lifecycle_judge_census(session_trial *trial, PB(CensusVerdict) *judged);
void trial_lifecycle_abandon(session_trial *trial);
/* Retracts a finished trial and those that finished after it, and abandons the open ones. A
 * reference trial stays or goes with its driver's census. */
void trial_lifecycle_undo(const session_trial *first);

#endif

/* bisectctl's part in checkpoints: it owns their processes, and tells the wrapper when to plant and
 * to use them. docs/internals/checkpoints.md has the whole story. */
#ifndef CLIENT_CTL_TRIAL_TRIAL_CHECKPOINTS_H
#define CLIENT_CTL_TRIAL_TRIAL_CHECKPOINTS_H

#include "client/ctl/trial/local_trial.h"

/* Trials have checkpoints only between these two calls, and only if the session and the user's
 * setting allow them. The first fails if that setting is malformed. The second may be repeated. */
bool trial_checkpoints_begin(local_trial *trial, GError **error);
void trial_checkpoints_end(local_trial *trial);

/* Ends all checkpoints, and waits for them. */
void trial_checkpoints_drop(const local_trial *trial);

/* Returns the job that is to plant checkpoints while this trial lists its steps, or NULL. The build
 * must start that job, so that it has the command that later trials give it. */
const build_job *trial_checkpoints_slow_job(const local_trial *trial);

/* Returns a message to free, or NULL if there are to be none. */
Tree__Checkpoints *trial_checkpoints_orders(const local_trial *trial);

#endif

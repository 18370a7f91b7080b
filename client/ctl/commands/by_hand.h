/* Trials that a person builds and judges. No bisectctl runs while such a trial is open, so the
 * trial is kept in the tree's state from one command to the next. */
#ifndef CLIENT_CTL_COMMANDS_BY_HAND_H
#define CLIENT_CTL_COMMANDS_BY_HAND_H

#include "client/ctl/result/named_session.h"
#include "client/ctl/trial/local_trial.h"

/* Locks the session's tree, and sets up `current` with the trial that is open by hand, if any.
 * `given` is NULL except for `session env`, where it has the baseline's options from the command
 * line. The current folder then becomes the tree if there is none. */
bool by_hand_attach(named_session *named, local_trial *current, const PB(Options) *given,
                    GError **error);

/* Opens the next trial that needs a person, or the one that `request` asks for, and says what to
 * do. If the search has ended it puts the tree back and prints the answer. */
bool by_hand_advance(named_session *named, local_trial *current, PB(StartTrialRequest) *request,
                     GError **error);

/* Says what to do for the open trial. */
void by_hand_instruct(const local_trial *current);

/* Checks the build as `run` would, and records the verdict. */
bool by_hand_judge(local_trial *current, PB(Verdict) verdict, GError **error);

/* Gives up the trial that a locked tree has open by hand, if the daemon is there. */
void by_hand_abandon(daemon_connection *daemon, const work_tree *tree);

/* Gives up the census that any of this user's trees has open by hand in that session, and puts that
 * tree back. */
void by_hand_release_census(daemon_connection *daemon, const char *name);

#endif

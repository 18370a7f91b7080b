/* What the experiment in a trial's plan asks of the work tree. Only a diagnosis has experiments. */
#ifndef CLIENT_CTL_TRIAL_TRIAL_EXPERIMENT_H
#define CLIENT_CTL_TRIAL_TRIAL_EXPERIMENT_H

#include "client/ctl/trial/local_trial.h"

/* Returns NULL if the trial has none. */
const PB(Experiment) *trial_experiment(const local_trial *trial);

/* Whether the program is built with checks or sanitizers. It then logs sightings, and is slow. */
bool trial_experiment_has_checks(const local_trial *trial);
bool trial_experiment_has_sanitizers(const local_trial *trial);
/* Whether those look at the program as it was written, and not at optimized code. */
bool trial_experiment_checks_program(const local_trial *trial);

/* The switch whose flags every link gets, or SWITCH_NONE. */
PB(Switch) trial_experiment_link_switch(const local_trial *trial);

/* Takes the environment of a build or a test, which may be NULL, and returns it with the user's
 * options for the sanitizers replaced if the experiment adds those. */
char **trial_experiment_environment(const local_trial *trial, char **environment);

/* Whether bisectd's own files that it needs are in order, and a compiler has its switch. */
bool trial_experiment_is_ready(const local_trial *trial, GError **error);

/* If the experiment covers a link's pipeline, this brings that link's compiles into it too. Call it
 * once the jobs have their plans, and again when jobs_resolve has traced more links. */
void trial_experiment_add_linked_jobs(const local_trial *trial);

/* Returns the wrapper's part, for message_free, having made the object that it names. The trial
 * must have an experiment. */
Tree__Experiment *trial_experiment_prepare(const local_trial *trial, GError **error);

/* Returns the object with the run-time checks, or NULL. It carries the log's path, since a test may
 * run its programs with no environment. */
GBytes *trial_experiment_checks_object(const char *log_path, GError **error);

#endif

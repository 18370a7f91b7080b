/* The trial that a work tree is on, and the calls to the daemon about it. One local_trial serves
 * for one trial after another, whether `run` or a person drives them.
 *
 * A call fails with RPC_ABORTED (see connection_failed_with) if the daemon has taken the trial
 * back. */
#ifndef CLIENT_CTL_TRIAL_LOCAL_TRIAL_H
#define CLIENT_CTL_TRIAL_LOCAL_TRIAL_H

#include "client/ctl/base/connection.h"
#include "client/ctl/tree/tree.h"

typedef struct local_trial {
  /* The caller sets these five, and owns them. */
  work_tree *tree;
  daemon_connection *daemon;
  const PB(Session) *session;
  /* A file that one compile gives as its output in this trial, or NULL. */
  Tree__StandIn *stand_in;
  /* Or NULL. Further variables for the trial's build, test and compiles, as environment_add takes
   * them. */
  const char *const *variables;

  /* The current trial, or NULL. */
  PB(Trial) *record;
  /* From trial_checkpoints_begin: how long a job must take to leave checkpoints, or 0 for never. */
  uint32_t checkpoint_threshold_ms;

  /* job_plans_fetch sets the rest. How many pipelines had closed under the trial: */
  uint64_t reported;
  /* The keys of the census's jobs that the journal does not know, such as a JIT's actions during
   * the test. NULL until they have been looked up. */
  GPtrArray *external_jobs;
  /* One digest of all their plans, and whether any of them has reported in this trial. */
  digest external_plans;
  bool external_job_reported;
} local_trial;

void local_trial_clear(local_trial *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(local_trial, local_trial_clear)

/* Fills in who is asking and calls StartTrial. Returns the reply, for message_free. Its trial, if
 * it has one, has moved to `record`. */
PB(StartTrialResponse) *local_trial_start(local_trial *self, PB(StartTrialRequest) *request,
                                          GError **error);

bool local_trial_is_census(const local_trial *self);
bool local_trial_is_reference(const local_trial *self);
bool local_trial_is_open(const local_trial *self);
/* Whether it is one of the session's numbered trials. The others, such as the build that puts the
 * tree back, get no verdict. */
bool local_trial_is_numbered(const local_trial *self);

/* Whether its plan holds the links at the session's baseline. */
bool local_trial_holds_links(const local_trial *self);

/* Whether a build that fails is the bug that the session searches for. */
bool local_trial_build_is_test(const local_trial *self);
/* Whether the test cannot be watched apart from the build, because the build is the test or a
 * person runs both in one shell. */
bool local_trial_build_includes_test(const local_trial *self);

/* As tree_log_path, for the current trial. */
char *local_trial_log_path(const local_trial *self, const char *phase);

bool local_trial_renew(const local_trial *self, GError **error);

/* Gives the trial up if it is open, without waiting for a daemon that is away. */
void local_trial_abandon(const local_trial *self);

/* These fill in the request's trial, and replace `record` with the daemon's. A report can finish
 * the trial, if it needs no test or an earlier verdict is reused. */
bool local_trial_report_build(local_trial *self, const PB(ReportBuildRequest) *report,
                              GError **error);
bool local_trial_record_verdict(local_trial *self, PB(RecordVerdictRequest) *verdict,
                                GError **error);

#endif

/* A work tree's side of one trial after another: getting one, readying the tree for its build, and
 * putting the tree back. `run` and the commands by hand share this. */
#ifndef BISECT_TRIAL_H
#define BISECT_TRIAL_H

#include "ctl/connection.h"
#include "ctl/tree.h"

typedef struct trial {
  /* The caller's. */
  tree *home;
  connection *daemon;
  const PB(Session) *session;
  /* Or NULL. It counts as that job's plan, so it is checked and mended as skipped steps are. */
  Tree__StandIn *stand_in;

  /* The current trial, or NULL. */
  PB(Trial) *record;
  /* How many pipelines had closed under it at the latest trial_fetch_jobs. */
  uint64_t reported;

  /* The census's jobs that the journal does not know, such as a JIT's actions during the test;
   * their plans as a set; and whether any has reported. */
  GPtrArray *outsiders;
  digest outside_plans;
  bool outsider_reported;
} trial;

void trial_clear(trial *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(trial, trial_clear)

/* Fills in who is asking and calls StartTrial. Returns the reply, to free, whose trial has moved to
 * `record`. */
PB(StartTrialResponse) *trial_start(trial *self, PB(StartTrialRequest) *request, GError **error);

bool trial_is_census(const trial *self);

/* Fails with RPC_ABORTED if the daemon has taken the trial back. */
bool trial_renew(const trial *self, GError **error);

bool trial_is_open(const trial *self);
/* Gives the trial up if it is open, without waiting for a daemon that is away. */
void trial_abandon(const trial *self);

/* Gives the wrapper its orders, and backdates the outputs whose part of the plan has changed. */
bool trial_prepare(trial *self, GError **error);

/* The part of that which each further build in the same trial needs. */
bool trial_prepare_build(trial *self, GError **error);

/* Whether the test, if there is one, runs in the build's environment and is not told from it. */
bool trial_build_includes_test(const trial *self);

/* Gives the wrapper its orders for a test that builds. */
bool trial_prepare_test(trial *self, GError **error);

/* Sets each job's `searched`, `wanted`, `must_run` and `reported`. */
bool trial_fetch_jobs(trial *self, GError **error);

/* Whether pipelines that belong to no job of the journal take part in the search. */
bool trial_has_outsiders(const trial *self);

/* Returns why a compile gave up on the trial, for g_free, or NULL. A fault is told once, so that a
 * build by hand can be tried again. */
char *trial_take_fault(const trial *self);

/* These replace `record` with the daemon's. */
bool trial_report_build(trial *self, const PB(ReportBuildRequest) *report, GError **error);
bool trial_record_verdict(trial *self, PB(RecordVerdictRequest) *verdict, GError **error);

/* Whether guarded actions have touched outputs that the journal does not know of yet. */
bool trial_has_new_actions(const tree *home);

/* Makes builds in the tree ordinary ones again. */
void trial_withdraw(const tree *home);
/* The same, and backdates what they need to mend. Returns how many outputs that is. It needs no
 * daemon. */
unsigned trial_leave(tree *home);

#endif

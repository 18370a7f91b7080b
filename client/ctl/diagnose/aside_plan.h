/* The plans under which one culprit's file is tried in other ways, outside the search. */
#ifndef CLIENT_CTL_DIAGNOSE_ASIDE_PLAN_H
#define CLIENT_CTL_DIAGNOSE_ASIDE_PLAN_H

#include "client/ctl/result/answer.h"
#include "client/ctl/trial/local_trial.h"

typedef enum aside_scope {
  /* The user's own build, less the other culprits: steps are skipped, and files are held. */
  ASIDE_WHOLE_BUILD,
  /* All that the search held when it found the culprit is held too. */
  ASIDE_REST_HELD,
  /* The pipelines after the culprit's run no step, as when the search found it. That is for a build
   * in which those fail too, as other compiles of the same file do. */
  ASIDE_LATER_SKIPPED,
} aside_scope;

/* The scope in which the test can tell two limits of the culprit's file apart. The whole build may
 * fail for other files, unless a change to this one is known to cure it. */
aside_scope aside_scope_for_limits(const PB(Culprit) *culprit);

/* Returns the plan for message_free, or NULL if the daemon could not be asked. */
PB(Plan) *aside_plan_new(const local_trial *current, const session_answer *answer,
                         aside_scope scope, GError **error);

#endif

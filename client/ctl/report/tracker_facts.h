/* What the compilers' trackers ask a report for, beside the test case: the compiler's own account
 * of itself, the command and its messages, and what came of the checks that rule out the program.
 * Only what was run is claimed. */
#ifndef CLIENT_CTL_REPORT_TRACKER_FACTS_H
#define CLIENT_CTL_REPORT_TRACKER_FACTS_H

#include "client/ctl/diagnose/experiment.h"
#include "client/ctl/report/reduction.h"

/* Its strings belong to the draft. */
typedef struct tracker_facts {
  /* The output of -v, or NULL if nothing was gathered. */
  const char *compiler;
  const char *command;
  /* What the compile prints with the build's warnings. NULL if it was not run to its end. */
  const char *messages;
  /* Prose, or NULL: on more warnings, on the sanitizers, and on the family's `tracker_flags`. */
  const char *on_warnings, *on_sanitizers, *on_flags;
  /* What those warnings are, or NULL. */
  const char *warnings;
} tracker_facts;

/* `reduced` is NULL, or a program that is in the draft with its script. The checks are then of that
 * program. */
void tracker_facts_gather(tracker_facts *self, const standalone_compile *compile,
                          const session_answer *answer, const reduction *reduced);

/* Without such a program, `tracker_flags` take a trial. Call this first. */
void tracker_facts_try_flags(tracker_facts *self, experiment_runner *runner);

#endif

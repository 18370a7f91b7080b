/* The scripts that show a culprit with the stock compiler alone. Each is run before it is kept. */
#ifndef CLIENT_CTL_REPORT_REPRODUCER_H
#define CLIENT_CTL_REPORT_REPRODUCER_H

#include "client/ctl/diagnose/experiment.h"
#include "client/ctl/report/pass_replay.h"

typedef struct reproducer {
  /* reproduce.sh is in the bundle, and adds these flags for its two compiles. */
  bool written;
  const char *bad;
  /* NULL if no flag was found with which the compiler survives. */
  const char *good;
  /* Trials have shown that the test fails with the one and passes with the other. */
  bool confirmed;
  /* Those trials held or skipped the files that the search did. */
  bool rest_held;
  /* For a link: the script's commands, a line each. Otherwise NULL. */
  const char *commands;
  /* What the compiler prints as it crashes. */
  const char *crash_output;
  /* interesting.sh is in the bundle. */
  bool interesting;
  /* It also sees the failure in the step's input. */
  bool interesting_takes_dump;
} reproducer;

/* Writes reproduce.sh, or else a note. The runner's compile has its preprocessed source. `cure`
 * has flags with which the test passes, or is NULL. */
void reproducer_write(reproducer *self, experiment_runner *runner, const PB(Culprit) *culprit,
                      const char *cure);

/* Writes interesting.sh, the test for a reducer, or else a note. It is for a crash or a hang, once
 * reproduce.sh is written. */
void reproducer_write_interesting(reproducer *self, const standalone_compile *compile,
                                  const PB(Culprit) *culprit, const step_dump *step,
                                  const pass_replay *replayed);

#endif

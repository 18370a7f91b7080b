/* Looks for a command that runs the culprit's pass by itself on the step's input, and does to it
 * what the compiler did. The compiler's family proposes the commands. */
#ifndef CLIENT_CTL_REPORT_PASS_REPLAY_H
#define CLIENT_CTL_REPORT_PASS_REPLAY_H

#include "client/ctl/diagnose/step_dump.h"

/* From worst to best. */
typedef enum replay_result {
  REPLAY_FAILS,
  REPLAY_CHANGES_NOTHING,
  REPLAY_DIFFERS,
  /* It gives the same code, or crashes or hangs as the compiler did. */
  REPLAY_MATCHES,
} replay_result;

/* The best attempt. Its strings belong to the draft. */
typedef struct pass_replay {
  /* NULL if nothing was run. */
  const char *program;
  /* Quoted for a shell, and without the input. */
  const char *options;
  replay_result result;
  /* What it printed. */
  const char *output;
} pass_replay;

/* Fills in a zeroed `self`, and writes replay.sh if a command matches. Where the family has such
 * tools but none can be run, it leaves a note. If only the whole module replays, that becomes the
 * dump's input. */
void pass_replay_find(pass_replay *self, step_dump *dump, const PB(Culprit) *culprit);

#endif

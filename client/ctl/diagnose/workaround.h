/* The narrowest stock flags for the blamed file with which the test passes. */
#ifndef CLIENT_CTL_DIAGNOSE_WORKAROUND_H
#define CLIENT_CTL_DIAGNOSE_WORKAROUND_H

#include "client/ctl/diagnose/experiment.h"
#include "client/ctl/result/answer.h"

typedef struct workaround {
  /* Quoted for a shell, or NULL if none was found. */
  const char *flags;
  /* Prose that says what they do, and follows the word "It". */
  const char *effect;
  /* The file no longer crashes or hangs the compiler, but the build still fails. */
  bool compiles_only;
  /* How many sets of flags were tried. */
  unsigned tried;
  /* Other files fail too, so it was tried while those after the culprit's were not optimized. */
  bool later_skipped;
  /* Then: prose that lists the other compiles of the same file, or NULL. */
  const char *copies;
} workaround;

/* Tries the flags of cure_options.h until some cure the failure, less those that the session has
 * already checked. `self` starts zeroed, and its strings belong to the draft. */
void workaround_find(workaround *self, experiment_runner *runner, const session_answer *answer);

#endif

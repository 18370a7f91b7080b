/* The checks that stand between a build and its verdict. */
#ifndef BISECT_TRUST_H
#define BISECT_TRUST_H

#include "ctl/trial.h"

typedef enum trust {
  /* The tree is as the plan says. */
  TRUST_SOUND,
  /* The build failed, or a job of it did. The error names the job if the build hid that. */
  TRUST_FAILED,
  /* Links are stale and have been backdated. The error names one, in case building again is in
   * vain. */
  TRUST_BUILD_AGAIN,
  /* There can be no verdict. The error says why. */
  TRUST_BROKEN,
} trust;

/* Call it after every build. `built` says whether the build command succeeded. */
trust trust_check_build(trial *self, bool built, GError **error);

/* Fails if the test cannot have seen what the build left. */
bool trust_check_test(trial *self, GError **error);

/* Fails if a compile gave up on the daemon. Both of the above begin with this. */
bool trust_check_faults(const trial *self, GError **error);

#endif

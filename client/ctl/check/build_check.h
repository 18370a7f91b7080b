/* Checking that a build has left the tree as the trial's plan says. A verdict on any other tree
 * would send the search the wrong way. */
#ifndef CLIENT_CTL_CHECK_BUILD_CHECK_H
#define CLIENT_CTL_CHECK_BUILD_CHECK_H

#include "client/ctl/trial/local_trial.h"

typedef enum build_state {
  BUILD_MATCHES_PLAN,
  /* The build failed, or a job of it did. If the build hid that, there is an error that names the
   * job. */
  BUILD_FAILED,
  /* Links are stale and have been backdated, so building again may help. The error names one, in
   * case it does not. */
  BUILD_HAS_STALE_LINKS,
  /* The build did not run a compile whose plan has changed. The error names one. */
  BUILD_HAS_STALE_OBJECTS,
  /* There can be no verdict. The error says why. */
  BUILD_UNUSABLE,
} build_state;

/* Call it after every build, since it also brings the tree's table of jobs up to date. `built` says
 * whether the build command succeeded. */
build_state build_check(local_trial *trial, bool built, GError **error);

/* After BUILD_HAS_STALE_OBJECTS or BUILD_HAS_STALE_LINKS, returns an array of the jobs in question,
 * for g_ptr_array_unref. */
GPtrArray *build_check_missed(const local_trial *trial, build_state state);

#endif

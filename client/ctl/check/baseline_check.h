/* Whether the session's baseline can be built, and its objects mixed with the build's own. */
#ifndef CLIENT_CTL_CHECK_BASELINE_CHECK_H
#define CLIENT_CTL_CHECK_BASELINE_CHECK_H

#include "client/ctl/trial/local_trial.h"

/* Call these after build_check. */

/* For a trial whose build has failed. That is an error, and no verdict, if it was the build that
 * must pass or if the good compiler rejects a flag. */
bool baseline_check_failure(const local_trial *trial, bool timed_out, GError **error);

/* Returns Build.unmixable, for g_free, or NULL. */
char *baseline_check_unmixable(const local_trial *trial);

#endif

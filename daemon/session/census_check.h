/* Checks that a driver who joins a session builds the same program as the first one did. Otherwise
 * a step's number would mean something else in its tree, and its verdicts would mislead the search.
 */
#ifndef DAEMON_SESSION_CENSUS_CHECK_H
#define DAEMON_SESSION_CENSUS_CHECK_H

#include "daemon/session/session.h"

/* Compares an open census with its session's, if the session has one. Fails with
 * RPC_FAILED_PRECONDITION, naming the first difference. `verdict` is VERDICT_NONE while it is
 * unknown. Unless the census is `complete`, a pipeline that it lacks is no difference. */
bool census_check_matches_session(const session_trial *later, PB(Verdict) verdict, bool complete,
                                  GError **error);

/* The part of that which is about the verdict. The session must have its census. */
bool census_check_verdict(const session *owner, PB(Verdict) verdict, GError **error);

#endif

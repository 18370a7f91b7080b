/* The conclusions that name no culprit. */
#ifndef DAEMON_SEARCH_NO_CULPRIT_H
#define DAEMON_SEARCH_NO_CULPRIT_H

#include "daemon/bisection/narrow.h"

/* Returns true if the search can go on: the test fails with everything on, it has not
 * contradicted itself, it depends on the build, and there are steps to skip or a baseline that
 * passes. Otherwise this requests a trial or concludes. */
bool no_culprit_check_preconditions(search_state *search);

/* Concludes from a boundary that is neither found nor pending, or requests a trial first. */
void no_culprit_conclude(search_state *search, const boundary *end);

#endif

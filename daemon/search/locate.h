/* Finds the pass in which a compiler crashes or hangs. */
#ifndef DAEMON_SEARCH_LOCATE_H
#define DAEMON_SEARCH_LOCATE_H

#include "daemon/bisection/state.h"

/* Requests a trial or concludes, and returns true. Returns false, having done neither, if no job
 * of the census crashed, hung or reported a fatal error inside a pass. With a baseline it also
 * does if no step is to blame. */
bool locate_failure(search_state *search);

#endif

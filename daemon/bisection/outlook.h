/* Estimates what is left of the search for one step, as the response's Progress. As with
 * state_set_progress, nothing is set once the response has its trial. */
#ifndef DAEMON_BISECTION_OUTLOOK_H
#define DAEMON_BISECTION_OUTLOOK_H

#include "daemon/bisection/space.h"

/* For probes that narrow down `steps`, and so many trials after them. */
void outlook_of_bracket(const search_space *space, cut_range steps, unsigned confirmations);

/* For the confirmation of a step in this pipeline, of which so many trials are done. */
void outlook_of_confirmation(search_state *search, size_t pipeline, unsigned done);

/* For the search among so many transformations of a step in this pipeline. */
void outlook_of_transformations(search_state *search, size_t pipeline, uint64_t candidates);

#endif

/* Reduces a culprit to a chain: steps that fail together with all else off, and pass without any
 * one of them. */
#ifndef DAEMON_SEARCH_MINIMIZE_H
#define DAEMON_SEARCH_MINIMIZE_H

#include "daemon/bisection/narrow.h"

/* Sets the culprit's `chain`, or says in the conclusion why it has none and what was learned.
 * Returns false if a trial is pending. */
bool minimize_culprit(search_state *search, const boundary *found, PB(Culprit) *culprit);

#endif

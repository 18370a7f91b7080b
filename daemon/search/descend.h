/* Narrows a confirmed step down to one transformation inside it. */
#ifndef DAEMON_SEARCH_DESCEND_H
#define DAEMON_SEARCH_DESCEND_H

#include "daemon/bisection/narrow.h"

/* Sets the culprit's `transformation`, or else the reason why it has none. Returns false if a
 * trial is pending. */
bool descend_into(search_state *search, const boundary *found, PB(Culprit) *culprit);

/* Returns GOOD if the test passes when the step runs with one of its sequences limited to 0, and
 * otherwise BAD or PENDING. */
PB(Verdict) descend_judge_emptied(search_state *search, const boundary *found,
                                  const PB(Step) *step);

/* Gives a reason to each of the conclusion's culprits that has neither. Those are crashes and
 * hangs. */
void descend_explain_crashes(search_state *search);

#endif

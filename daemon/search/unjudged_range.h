/* Finds the culprit among limits that cannot be judged, between a pass and a failure. */
#ifndef DAEMON_SEARCH_UNJUDGED_RANGE_H
#define DAEMON_SEARCH_UNJUDGED_RANGE_H

#include "daemon/bisection/narrow.h"

/* Looks for adjustments under which the range's lower end still passes, and some higher cut
 * fails. Returns GOOD and sets them and that cut, `*top`. Returns SKIP if there are none, or
 * PENDING. */
PB(Verdict) unjudged_range_make_judgeable(search_state *search, const boundary *range,
                                          adjustment_set *adjustments, cut_point *top);

/* Returns whether the step at a found boundary may be blamed. If not, it changes the boundary to
 * pending or stuck.
 *
 * The range's last step cannot be left out, so a bug in it that needs the first step looks just
 * like a bug in the first. The first is therefore blamed only if the test passes when that step
 * runs without its transformations. */
bool unjudged_range_allows_blame(search_state *search, boundary *found, const PB(Culprit) *culprit);

/* If the culprit was in such a range, says in the conclusion how it was told from the rest. */
void unjudged_range_report(search_state *search, const boundary *found, const PB(Culprit) *culprit);

#endif

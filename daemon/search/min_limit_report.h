/* Tells the user which files were left out of the search because they had to stay optimized. */
#ifndef DAEMON_SEARCH_MIN_LIMIT_REPORT_H
#define DAEMON_SEARCH_MIN_LIMIT_REPORT_H

#include "daemon/bisection/narrow.h"

/* Adds each minimum limit to the conclusion's `left_out`, in place of any entry for its file. */
void min_limit_report_all(search_state *search, adjustment_set adjustments);

/* The same for a boundary's adjustments, but omits each presumed minimum limit that no trial
 * shows to be needed. Returns false if it requested a trial to find out. */
bool min_limit_report_needed(search_state *search, const boundary *found);

#endif

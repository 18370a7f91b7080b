/* With a baseline: the answer where no step explains the failure. */
#ifndef DAEMON_SEARCH_FILE_CULPRIT_H
#define DAEMON_SEARCH_FILE_CULPRIT_H

#include "daemon/search/boundary_step.h"
#include "daemon/search/file_set.h"

/* `steps` is how the search of the set's steps ended. The culprit has a `difference`. Its
 * boundary has the adjustments of file_set_alone, and ends with everything on. */
culprit_result file_culprit_find(search_state *search, const file_set *files,
                                 const boundary *steps);

#endif

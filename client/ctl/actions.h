/* Guarded actions: jobs that tools other than compilers announce in a file beside the trial's. */
#ifndef BISECT_ACTIONS_H
#define BISECT_ACTIONS_H

#include "ctl/tree.h"

/* Moves the announcements into the journal. Unless the build has `finished`, their outputs are put
 * down as unknown. */
bool actions_take(tree *home, const char *trial, bool finished, GError **error);

#endif

/* Compares the types in the debug info of the two compiles, as far as other files can share them:
 * those from headers, and those that external functions and data use. */
#ifndef CLIENT_CTL_BASELINE_LAYOUTS_H
#define CLIENT_CTL_BASELINE_LAYOUTS_H

#include "client/ctl/baseline/notes.h"

/* Adds sentences on the ABI. `objects` are the paths of the sides' objects. */
void layouts_compare(difference_notes *notes, char *const objects[N_SIDES]);
/* The same for the file's own types and static functions too. */
void layouts_compare_all(difference_notes *notes, char *const objects[N_SIDES]);

#endif

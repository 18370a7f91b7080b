/* What keeps two objects from working together although their types are laid out alike: the way
 * that calls are made, exceptions, and the libraries whose types and names they use. */
#ifndef CLIENT_CTL_BASELINE_CONVENTIONS_H
#define CLIENT_CTL_BASELINE_CONVENTIONS_H

#include "client/ctl/baseline/notes.h"
#include "client/ctl/baseline/preprocessed.h"

/* These add sentences on the ABI. */
void conventions_compare_flags(difference_notes *notes);
/* `objects` are the paths of the sides' objects, and may be NULL. */
void conventions_compare_macros(difference_notes *notes,
                                preprocessed_source *const sources[N_SIDES],
                                char *const objects[N_SIDES]);

#endif

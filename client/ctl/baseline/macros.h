/* Finds the project's own lines that the two preprocessors treat differently, and the predefined
 * macros that make them. */
#ifndef CLIENT_CTL_BASELINE_MACROS_H
#define CLIENT_CTL_BASELINE_MACROS_H

#include "client/ctl/baseline/front_ends.h"
#include "client/ctl/baseline/notes.h"
#include "client/ctl/baseline/preprocessed.h"

void macros_compare(difference_notes *notes, preprocessed_source *const sources[N_SIDES],
                    const front_ends *functions);

#endif

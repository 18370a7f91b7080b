/* What the assembly of the two compiles shows: which functions differ, and some defaults that no
 * macro tells of. */
#ifndef CLIENT_CTL_BASELINE_CODE_H
#define CLIENT_CTL_BASELINE_CODE_H

#include "client/ctl/baseline/notes.h"

void code_compare(difference_notes *notes);

#endif

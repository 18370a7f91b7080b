/* Compares the links: the start files, libraries and linker that each side's driver would use. */
#ifndef CLIENT_CTL_BASELINE_LINKS_H
#define CLIENT_CTL_BASELINE_LINKS_H

#include "client/ctl/baseline/notes.h"

/* The pair is a link's. Nothing is linked. */
void links_compare(difference_notes *notes);

#endif

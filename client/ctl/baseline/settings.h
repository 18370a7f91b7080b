/* The flags and defaults in which the two sides differ. */
#ifndef CLIENT_CTL_BASELINE_SETTINGS_H
#define CLIENT_CTL_BASELINE_SETTINGS_H

#include "client/ctl/baseline/notes.h"
#include "client/ctl/baseline/preprocessed.h"

/* Adds the good flags, if there are any. */
void settings_note_flags(difference_notes *notes);

/* Adds the settings that predefined macros give away. */
void settings_compare(difference_notes *notes, preprocessed_source *const sources[N_SIDES]);

#endif

/* Showing names that came from a build or a peer. */
#ifndef BISECT_TEXT_H
#define BISECT_TEXT_H

#include <glib.h>

#include "common/protocol.h"

/* Returns valid UTF-8, for g_free, that is safe on a terminal and in a log: control characters
 * and stray bytes become \xNN. */
char *text_printable(bytes value);

/* The same, but newlines and tabs stay. */
char *text_printable_lines(bytes value);

/* Sorts an array of strings by their bytes. */
void text_sort(GPtrArray *texts);

#endif

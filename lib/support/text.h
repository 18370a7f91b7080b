/* Showing and taking apart text that came from a build or a peer. */
#ifndef LIB_SUPPORT_TEXT_H
#define LIB_SUPPORT_TEXT_H

#include <glib.h>

#include "lib/common/protocol.h"

/* Returns valid UTF-8, for g_free, that is safe on a terminal and in a log: control characters
 * and stray bytes become \xNN. */
char *text_printable(bytes value);

/* The same, but newlines and tabs stay. */
char *text_printable_lines(bytes value);

/* Sorts an array of strings by their bytes. */
void text_sort(GPtrArray *texts);

/* Takes `item` out of a list separated by colons, which may be NULL, then appends it if `wanted`.
 * The result is for g_free. */
char *text_edit_list(const char *list, const char *item, bool wanted);

/* These return the first group of a match, for g_free, or NULL. `text` may be any bytes, or NULL.
 * In `pattern`, ^ and $ match at each line. */
char *text_first_match(const char *pattern, const char *text);
char *text_last_match(const char *pattern, const char *text);

/* Whether a regular expression is found in the text, which may be any bytes. */
bool text_matches(const char *pattern, const char *text);

#endif

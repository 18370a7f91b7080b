/* Replacements in a text, which are gathered in any order and then made at once. */
#ifndef CLIENT_REDUCE_SOURCE_EDITS_H
#define CLIENT_REDUCE_SOURCE_EDITS_H

#include <glib.h>

typedef struct text_edit {
  unsigned start, end;
  char *replacement;
} text_edit;

/* Returns an empty array of text_edit. */
GArray *edits_new(void);
/* Copies `replacement`. An edit is void if it begins within another, or repeats one. */
void edits_add(GArray *edits, unsigned start, unsigned end, const char *replacement);
/* Returns the new text, for g_free. */
char *edits_apply(GArray *edits, const char *text);

#endif

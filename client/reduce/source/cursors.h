/* Small questions about libclang's cursors. */
#ifndef CLIENT_REDUCE_SOURCE_CURSORS_H
#define CLIENT_REDUCE_SOURCE_CURSORS_H

#include <clang-c/Index.h>
#include <glib.h>
#include <stdbool.h>

/* Returns an empty array of CXCursor. */
GArray *cursors_new(void);
/* Adds one unless it is there. */
void cursors_add(GArray *cursors, CXCursor cursor);
GArray *cursor_children(CXCursor parent);

/* Loops over an array of CXCursor, with `name` pointing to each. */
#define CURSORS_EACH(array, name)                                                                  \
  for (const CXCursor *(name) = (const CXCursor *)(array)->data;                                   \
       (name) && (name) < (const CXCursor *)(array)->data + (array)->len; (name)++)

/* Disposes of the string, and returns a copy that lives as long as the process. */
const char *cursor_intern(CXString string);
const char *cursor_name(CXCursor cursor);
/* The offsets of its first character and of the one after its last. */
unsigned cursor_start(CXCursor cursor);
unsigned cursor_end(CXCursor cursor);

/* These two count templates too. */
bool cursor_is_function(CXCursor cursor);
bool cursor_is_class(CXCursor cursor);
bool cursor_is_main(CXCursor cursor);
/* Whether it is a template, or a member of one. */
bool cursor_is_templated(CXCursor cursor);
/* Returns its name as code at the file's end spells it, for g_free. */
char *cursor_qualified_name(CXCursor cursor);

#endif

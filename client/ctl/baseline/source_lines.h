/* A source file as the preprocessor first sees it: in logical lines, each with the names in it. */
#ifndef CLIENT_CTL_BASELINE_SOURCE_LINES_H
#define CLIENT_CTL_BASELINE_SOURCE_LINES_H

#include <glib.h>

typedef enum line_kind {
  LINE_TEXT,
  /* #if, #ifdef or #ifndef. */
  LINE_IF,
  /* #else, or any form of #elif. */
  LINE_ELSE,
  LINE_ENDIF,
  LINE_OTHER_DIRECTIVE,
} line_kind;

typedef struct source_line {
  line_kind kind;
  /* From 1. A backslash or a comment may make it longer than one line. */
  unsigned first, last;
  /* The identifiers outside comments and strings, but for a directive's own name. */
  GPtrArray *names;
} source_line;

/* Returns an array of source_line, which is empty if the file cannot be read. Lines without any
 * name are left out. */
GArray *source_lines_read(const char *path);

/* Returns an array that owns the identifiers of a text. */
GPtrArray *source_lines_names(const char *text);

#endif

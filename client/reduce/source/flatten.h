/* Makes one text of a compile's source and the project's headers. */
#ifndef CLIENT_REDUCE_SOURCE_FLATTEN_H
#define CLIENT_REDUCE_SOURCE_FLATTEN_H

#include "client/ctl/diagnose/standalone.h"

/* Where one line of the text comes from. */
typedef struct line_origin {
  unsigned offset;
  /* As the compiler spells it. */
  GQuark file;
  unsigned line;
} line_origin;

typedef struct flat_source {
  char *text;
  /* Of line_origin, in the text's order. */
  GArray *origins;
} flat_source;

/* The project's macros are expanded. The system's headers are included by name, and its macros for
 * anything but plain constants stay names, as far as the text then compiles. */
bool flatten_compile(const standalone_compile *compile, flat_source *result, GError **error);
void flat_source_clear(flat_source *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(flat_source, flat_source_clear)

#endif

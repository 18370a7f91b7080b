/* The macros of the system's headers, and which of them are better left as names. */
#ifndef CLIENT_REDUCE_SOURCE_SYSTEM_MACROS_H
#define CLIENT_REDUCE_SOURCE_SYSTEM_MACROS_H

#include <glib.h>
#include <stdbool.h>

/* Whether a project defines such a macro for the system's headers to see. */
bool macro_selects_features(const char *name);

/* `definition` is what follows the name in a #define. These two take a table from the names of the
 * system's macros to such definitions. */

/* Whether it is more than a name for an integer or a string, so that its expansion may be for one
 * compiler only, or be hard to read. */
bool macro_stays_a_name(GHashTable *macros, const char *name);
/* Whether its expansion holds its own name and more, and so would grow if it were read again. */
bool macro_expands_again(GHashTable *macros, const char *name);

/* Whether any machine with a compiler for this system has the header. */
bool header_is_standard(const char *name, const char *path);

#endif

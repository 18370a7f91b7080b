/* Arrays of arguments, which own their strings and end with NULL. */
#ifndef CLIENT_SHARED_ARGUMENTS_H
#define CLIENT_SHARED_ARGUMENTS_H

#include <glib.h>
#include <stdbool.h>

/* Returns `argv` with its @FILE arguments expanded. */
GPtrArray *arguments_expand(char *const *argv);
/* Returns `argv` as it is. */
GPtrArray *arguments_copy(char *const *argv);
/* Returns the arguments as a shell would read them back, for g_free. */
char *arguments_quote(const GPtrArray *arguments);
/* Whether a regular expression matches in any but the first, which is the program. */
bool arguments_match(const GPtrArray *arguments, const char *pattern);
/* Appends copies. `value` may be NULL. */
void arguments_add(GPtrArray *arguments, const char *option, const char *value);

#endif

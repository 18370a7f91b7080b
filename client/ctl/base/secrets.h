/* Keeps credentials out of a bundle. Nothing from the environment is written on purpose, but a
 * build may pass a token to the compiler, and so into a command, a source or a dump. A secret is
 * known by its name, such as API_TOKEN. */
#ifndef CLIENT_CTL_BASE_SECRETS_H
#define CLIENT_CTL_BASE_SECRETS_H

#include <glib.h>
#include <stdbool.h>

/* Returns an array that owns the secret values in this process's environment. */
GPtrArray *secrets_new(void);
/* Adds the secret strings that a compiler's arguments define with -D. */
void secrets_add_macros(GPtrArray *secrets, char **words);
/* Overwrites each with as many x's, so that code keeps its layout. Returns whether it found any. */
bool secrets_blank(const GPtrArray *secrets, char *text, size_t size);

#endif

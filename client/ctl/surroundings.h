/* The environments that commands run in. Each is for g_strfreev. */
#ifndef BISECT_SURROUNDINGS_H
#define BISECT_SURROUNDINGS_H

#include "ctl/tree.h"

/* The variables that surroundings_for_build sets, ended by NULL. */
extern const char *const surroundings_variables[];

/* Ours, but outside any session that `session env` has brought it into. */
char **surroundings_outside(void);

/* A tool that uses libbisect by itself takes part, but no compiler is wrapped. */
char **surroundings_for_test(const tree *home, const char *server);

char **surroundings_for_build(const tree *home, const char *server, GError **error);

/* As for the build, but the programs that it made get the environment that the test gives them. */
char **surroundings_for_wrapped_test(const tree *home, const char *server, GError **error);

#endif

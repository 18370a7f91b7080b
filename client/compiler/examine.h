/* What the families use to learn about a compiler by running it. Strings are for g_free. */
#ifndef CLIENT_COMPILER_EXAMINE_H
#define CLIENT_COMPILER_EXAMINE_H

#include "client/job/call.h"
#include "client/shared/ways.h"

/* Runs a program outside the session. Returns its standard output, or NULL if it failed. `variable`
 * is set to 1 for it, and `complaint` gets its standard error. Either may be NULL. */
char *examine_run(const char *const *argv, const char *variable, char **complaint);
char *examine_output(const char *const *argv);
bool examine_succeeds(const char *const *argv, const char *variable, char **complaint);

/* Returns 19 for "19.1.7". */
int examine_major(const char *version);

/* Returns the first group of `pattern` in what --version prints, and names the compiler by it. If
 * there is none it returns NULL, and sets `why_not`. */
char *examine_version(Tree__Compiler *compiler, const char *program, const char *name,
                      const char *pattern);

/* False if the user has asked for another way, so that no time need go into an adapter. */
bool examine_wants_adapter(const tool_call *self);

/* Whether this system has Debian's names for its packages. */
bool examine_is_debian(void);
/* Whether the program came with the system. */
bool examine_is_packaged(const char *program);

#endif

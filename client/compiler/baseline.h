/* Spells a command of the build as the session's baseline would run it. */
#ifndef CLIENT_COMPILER_BASELINE_H
#define CLIENT_COMPILER_BASELINE_H

#include "client/shared/command.h"

/* `arguments` are those of a compiler's driver, from its name on, and `program` is its path.
 * Returns the same with the good compiler's driver for that language and with the good flags
 * appended. The first is then the path to run. The array owns its strings. Fails if there is no
 * such driver.
 *
 * Response files are expanded. Another compiler does not get the build's options that only shape
 * messages, since it may not know them. */
GPtrArray *baseline_spell(const Tree__Baseline *baseline, const char *program,
                          const GPtrArray *arguments, GError **error);

/* For a command that has a source. */
bool baseline_compiles_fortran(const command *given);

/* A Fortran compile writes its modules into the folder that -J names, or else into its own. This
 * makes it write them into `scratch`. */
void baseline_divert_modules(GPtrArray *words, const char *scratch);

#endif

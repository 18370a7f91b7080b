/* The drivers that come with a compiler, one for each language, as g++-12 and gfortran-12 do with
 * gcc-12. They are found by their names. Arrays of words are as in arguments.h. */
#ifndef CLIENT_COMPILER_SIBLINGS_H
#define CLIENT_COMPILER_SIBLINGS_H

#include "client/shared/arguments.h"

typedef enum driver_language {
  DRIVER_C,
  DRIVER_CXX,
  DRIVER_FORTRAN,
  DRIVER_UNKNOWN
} driver_language;

/* By the name of the program, or else by those that its links lead to. */
driver_language siblings_language(const char *path);

/* `words` name a compiler, as in "ccache clang-16 -m32" or "zig cc". Returns the index of the
 * driver's name or subcommand. It is 0 if no word is known as one. */
guint siblings_find_driver(const GPtrArray *words);

/* Whether that word is a subcommand, and no program. */
bool siblings_is_subcommand(const GPtrArray *words, guint index);

/* Changes such words, whose programs have absolute paths, to name the driver for a language. A
 * program whose name says nothing serves for all. The error names what was looked for. */
bool siblings_choose(GPtrArray *words, driver_language wanted, GError **error);

#endif

/* Which programs the wrapper stands in front of. The preload library uses this between vfork and
 * exec, so nothing here allocates. */
#ifndef CLIENT_COMPILER_TOOLS_H
#define CLIENT_COMPILER_TOOLS_H

#include <stdbool.h>

typedef enum tool_kind {
  TOOL_NONE,
  /* A program that families.def lists. */
  TOOL_COMPILER,
  TOOL_LINKER,
  TOOL_ARCHIVER,
  TOOL_DISTCC,
  TOOL_SCCACHE
} tool_kind;

typedef struct tool_identity {
  tool_kind kind;
  /* Without target or version, such as "g++". It is static, and NULL for TOOL_NONE. */
  const char *name;
  /* Of a compiler: its family's row in families.def, from 0. */
  unsigned family_row;
} tool_identity;

/* By a file name such as "x86_64-linux-gnu-g++-12". */
tool_identity tool_named(const char *name);

/* By the name of the executable that `path` leads to. A script or a link to a cache is TOOL_NONE:
 * the real compiler is caught when they run it. recognise.h does not go by the name. */
tool_identity tool_at(const char *path);

/* Whether these could be the arguments of a compiler that is to make code, or to link. */
bool tool_is_called_like_compiler(char *const argv[]);

typedef enum program_form {
  FORM_NONE,
  FORM_SCRIPT,
  FORM_DYNAMIC,
  /* No library can be preloaded into it. */
  FORM_STATIC
} program_form;

program_form tool_form(const char *path);

#endif

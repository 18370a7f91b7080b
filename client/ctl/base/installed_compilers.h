/* The compilers on the PATH, and the small source that `doctor` gives each. */
#ifndef CLIENT_CTL_BASE_INSTALLED_COMPILERS_H
#define CLIENT_CTL_BASE_INSTALLED_COMPILERS_H

#include <glib.h>
#include <stdbool.h>

typedef struct compiler_sample {
  /* The programs that take it, without target or version, as a list for option_listed. */
  const char *programs;
  /* What comes before SOURCE -o OUTPUT, separated by spaces. */
  const char *flags;
  const char *extension;
  const char *text;
  /* Caches and distcc take this command. */
  bool is_plain_c;
} compiler_sample;

typedef struct installed_compiler {
  /* As a build would name it. */
  char *program;
  /* Its other names on the PATH, ended by NULL. */
  GPtrArray *aliases;
  const compiler_sample *sample;
} installed_compiler;

/* These return an array that owns its installed_compiler. Neither runs any program. */
GPtrArray *installed_compilers_find(void);
GPtrArray *installed_compilers_named(char *const *programs);

#endif

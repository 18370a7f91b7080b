/* What a command line of rustc does. */
#ifndef CLIENT_COMPILER_RUSTC_COMMAND_LINE_H
#define CLIENT_COMPILER_RUSTC_COMMAND_LINE_H

#include "client/shared/command.h"

/* The strings point into `base`'s arguments, and are NULL where an option is absent. */
typedef struct rust_command {
  /* With `arguments`, `roles` and `source` set. Its `output` is for the caller to find. */
  command *base;
  const char *crate_name;
  const char *extra_filename;
  const char *out_dir;
  const char *named_output;
  bool proc_macro;
  bool asks_a_question;
  bool incremental;
  bool optimized;
  bool link_time_optimized;
  /* From each kind in --emit to its path, or to "" if it has none. */
  GHashTable *emits;
  /* The paths in --extern. */
  GPtrArray *crates;
  /* Covers the flags that choose optimizations. */
  digest setup;
} rust_command;

rust_command *rust_command_parse(char *const *argv);
void rust_command_free(rust_command *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rust_command, rust_command_free)

/* Returns the path, for g_free, at which rustc writes that kind of --emit. `extension` is the
 * kind's own. */
char *rust_command_emitted(const rust_command *self, const char *kind, const char *extension);

#endif

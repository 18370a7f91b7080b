/* What a cc-like command line does. A `dialect` supplies what is particular to one driver. */
#ifndef CLIENT_SHARED_COMMAND_H
#define CLIENT_SHARED_COMMAND_H

#include "client/shared/arguments.h"
#include "client/shared/files.h"
#include "client/shared/option.h"

typedef enum dialect_trait {
  /* The program is a front end that a driver runs, as `clang -cc1` is. It links nothing. */
  DIALECT_FRONTEND = 1 << 0,
  /* Options may begin with a slash, and outputs are named as MSVC names them. */
  DIALECT_MSVC_STYLE = 1 << 1,
  DIALECT_ONLY_PREPROCESSES = 1 << 2,
  /* All that follows "--" is a file. */
  DIALECT_ENDS_OPTIONS = 1 << 3,
  /* Under -grecord-* and the like, the options that we add end up in the output. */
  DIALECT_RECORDS_FLAGS = 1 << 4,
  /* The first argument names the driver within a larger program, as in `zig cc`. It has no role. */
  DIALECT_SUBCOMMAND = 1 << 5,
} dialect_trait;

typedef struct driver_dialect {
  /* Of dialect_trait. */
  unsigned traits;
  /* Reads a word that is an option. */
  driver_option (*look_up)(const char *word);
  /* Optional. Rewrites the options that we add to a command, in place, so that the driver takes
   * them. The array owns its strings. */
  void (*spell_added)(GPtrArray *options);
  /* Optional. Extensions of sources besides the usual ones, as a list for option_listed. */
  const char *more_sources;
  /* Optional. The value of -x that makes a command a COMMAND_LINK_STAGE. */
  const char *link_stage_language;
} driver_dialect;

/* `words` are a program and its arguments, with response files expanded. Never returns NULL. */
typedef const driver_dialect *dialect_chooser(char *const *words);

typedef enum command_kind {
  /* Preprocesses, precompiles a header, only links, or answers a question. */
  COMMAND_OTHER,
  COMMAND_ASSEMBLE,
  /* Makes one output from one source. */
  COMMAND_COMPILE,
  /* Has several sources, or compiles and links. */
  COMMAND_COMPOUND,
  /* A part of link-time optimization, for which the linker runs the driver again. */
  COMMAND_LINK_STAGE,
} command_kind;

/* An option's value has the option's role. */
typedef enum role {
  ROLE_FLAG = 1,
  ROLE_SOURCE = 2,
  ROLE_OUTPUT = 4,
  /* Asks for a dependency file, or shapes it. */
  ROLE_DEPENDENCY = 8,
  /* Objects, libraries and the linker's options. */
  ROLE_LINK = 16,
} role;

typedef struct command {
  /* NULL if a family has read a command line that is not cc-like. */
  const driver_dialect *dialect;
  /* With response files expanded, and without any "--". The first is the program, which has no
   * role. */
  GPtrArray *arguments;
  role *roles;
  /* For each argument that is an option, its usual spelling. NULL for values and files. */
  const char **options;
  command_kind kind;
  /* These two repeat traits of the dialect. */
  bool frontend;
  bool msvc_style;
  bool links;
  /* It has -save-temps. */
  bool keeps_temporaries;
  /* It has -fno-integrated-as. */
  bool runs_assembler;
  /* How many files it is given, sources or not. */
  unsigned inputs;
  /* The first source, "-" for standard input. The command owns it. */
  const char *source;
  /* As given, or the default. */
  char *output;
  bool names_output;
  /* NULL if the command writes none. */
  char *dependency_file;
  /* It writes or reads files that saved outputs do not cover. */
  bool unsavable;
  /* The command line ends up in the output. */
  bool records_flags;
} command;

/* Outside the families, use family_read_command. */
command *command_parse(dialect_chooser *choose, char *const *argv);
void command_free(command *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(command, command_free)

/* Returns the last option whose usual spelling begins with `prefix`, or NULL. */
const char *command_option(const command *self, const char *prefix);

/* Returns the program and the arguments whose role is among `roles`. It owns its strings. */
GPtrArray *command_select(const command *self, unsigned roles);

/* Adds the arguments whose role is among `roles` to a digest. */
void command_digest(const command *self, unsigned roles, digest *sum);

/* The index at which an option can be inserted before all others. */
int command_first_option(const command *self);

/* Inserts options, ended by NULL, at the front of a copy of this command's arguments. A driver
 * that would warn if it has no use for them is told not to. */
void command_insert(const command *self, GPtrArray *arguments, ...) G_GNUC_NULL_TERMINATED;

#endif

/* One command of the build in two forms: as the build has it, and as the baseline would run it.
 * Either can be run aside with other flags, and then writes only into a scratch folder.
 *
 * What cannot be run just gives NULL. After an interrupt, or a tick that fails, nothing runs. */
#ifndef CLIENT_CTL_BASELINE_PAIR_H
#define CLIENT_CTL_BASELINE_PAIR_H

#include "client/compiler/stock.h"
#include "client/ctl/base/process.h"
#include "client/ctl/tree/tree.h"
#include "client/split/pairing.h"

#define EACH_SIDE(name) for (int(name) = 0; (name) < N_SIDES; (name)++)

typedef struct pair_side {
  /* The driver's path and its flags, without an action, inputs or an output. */
  GPtrArray *words;
  /* Such as "clang 19.1.7". */
  char *compiler;
  /* What a sentence calls the side: its compiler, unless the two have the same. */
  const char *label;
  stock_operations stock;
} pair_side;

typedef struct command_pair {
  /* Borrowed. */
  const work_tree *tree;
  pair_side sides[N_SIDES];
  /* Where the command runs. */
  char *folder;
  /* These two are NULL for a link. The second is the source's words in the command, quoted. */
  char *source, *input;
  /* For secrets_blank. */
  GPtrArray *secrets;
  /* Why nothing runs any more, or NULL. */
  GError *stop;

  /* Private. */
  process_spec limits;
  char *scratch;
  unsigned scratch_names;
} command_pair;

/* `limits` gives the timeout and the tick. These return NULL if the command cannot be run aside, or
 * `job` is NULL. */
command_pair *pair_of_compile(const work_tree *tree, const build_job *job, process_spec limits);
command_pair *pair_of_link(const work_tree *tree, const Tree__Command *link, process_spec limits);
void pair_free(command_pair *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(command_pair, pair_free)

/* All of these return text for g_free. Flags are quoted for a shell. */

/* A new path in the scratch folder. */
char *pair_scratch(command_pair *self);
/* Runs the driver with more words after its flags. Returns what it printed, or NULL if it fails. */
char *pair_run(command_pair *self, int side, const char *more);
/* Compiles the source with these flags too, which choose an action. Returns the output's path. */
char *pair_compile(command_pair *self, int side, const char *flags);
/* The same, but it returns the output itself. */
char *pair_compile_to_text(command_pair *self, int side, const char *flags);

/* Makes a path that a compiler gives absolute. */
char *pair_resolve(const command_pair *self, const char *path);

/* Returns a place for message_free. `file` is as a compiler gives it. */
PB(Place) *pair_place(const command_pair *self, const char *file, unsigned line);

/* Returns the last of a side's flags that a regular expression matches, borrowed, or NULL. */
const char *pair_last_flag(const command_pair *self, int side, const char *pattern);

#endif

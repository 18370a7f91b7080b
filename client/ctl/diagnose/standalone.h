/* One compile from this tree's journal, made to stand alone: a command of the stock compiler's
 * driver that can be given other flags and another output, and that writes nothing into the tree.
 */
#ifndef CLIENT_CTL_DIAGNOSE_STANDALONE_H
#define CLIENT_CTL_DIAGNOSE_STANDALONE_H

#include "client/compiler/stock.h"
#include "client/ctl/diagnose/draft.h"

/* Its strings belong to the draft. Flags are quoted for a shell. */
typedef struct standalone_compile {
  bundle_draft *draft;
  const build_job *job;
  stock_operations stock;
  unsigned major_version;
  const char *program;
  const char *folder;
  /* The source as the command has it, after any -x. */
  const char *input;
  /* Relative to the tree's root. */
  const char *source;
  /* "-c" or "-S". */
  const char *action;

  /* The build's flags, with warnings turned off and with them as the build has them. */
  const char *flags;
  const char *flags_with_warnings;
  /* Those of `flags` that still matter once the source is preprocessed. */
  const char *preprocessed_flags;
  /* What to add for assembly that differs only where the code does. */
  const char *assembly_flags;

  bool needs_preprocessing;
  const char *preprocessed_extension;
  /* NULL until standalone_preprocess: the preprocessed source's name in the draft, if it could be
   * made. */
  const char *preprocessed;
} standalone_compile;

/* Returns false unless the job, which may be NULL, compiles one file with a driver that its family
 * knows how to run again. */
bool standalone_init(standalone_compile *self, bundle_draft *draft, const build_job *job);

/* Returns whether the files that it reads are as in the census. A generator with skipped steps may
 * have left other ones, so if they are not, and the build is known, this first builds once with
 * everything on. */
bool standalone_refresh_inputs(const standalone_compile *self);

/* These two return whether the compiler succeeded. While the driver has a trial open, they load the
 * adapter, and the compile follows that trial's plan. */

/* Compiles the original source in its own folder. `extra` comes after the build's flags. */
bool standalone_compile_source(const standalone_compile *self, const char *extra,
                               const char *output, program_run *result);
/* Runs the compiler in the draft's folder with these arguments alone. */
bool standalone_run_compiler(const standalone_compile *self, const char *arguments,
                             program_run *result);

/* Returns what the compiler prints for an option such as --version. */
const char *standalone_ask(const standalone_compile *self, const char *option);
/* Returns the build's own command. */
const char *standalone_exact_command(const standalone_compile *self);

/* Puts the preprocessed source and command.txt into the draft. */
void standalone_preprocess(standalone_compile *self);
/* Puts only the source there, under that stem. Returns whether it could. */
bool standalone_preprocess_as(standalone_compile *self, const char *stem);

#endif

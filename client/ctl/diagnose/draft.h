/* A bundle or a dump while it is being made: a temporary folder, the commands run in it, and the
 * text made on the way. Every string that a function here returns lives as long as the draft.
 *
 * A part that cannot be made leaves a note and the rest goes on. Only a file that cannot be
 * written, or an interrupt, fails the whole, and draft_publish reports that. */
#ifndef CLIENT_CTL_DIAGNOSE_DRAFT_H
#define CLIENT_CTL_DIAGNOSE_DRAFT_H

#include "client/ctl/diagnose/output_folder.h"
#include "client/ctl/driver/driver.h"
#include "client/ctl/result/prose.h"

typedef struct bundle_draft {
  /* Borrowed. Its tree is NULL if this user has none, and its build and test are NULL if they are
   * not known. */
  driver *work;
  char *root;
  /* Within `root`: the files to publish. */
  const char *folder;
  /* What they replace there. At first it is a bundle. */
  output_parts parts;
  GPtrArray *secrets;
  /* A secret has been overwritten somewhere. */
  bool blanked;
  /* Prose: what was left undone, and why. */
  GPtrArray *notes;
  /* What it has cost. */
  unsigned trials, compiles;

  /* Private. */
  GPtrArray *texts;
  unsigned scratch_names;
  GError *failure;
} bundle_draft;

bundle_draft *draft_new(driver *work, GError **error);
void draft_free(bundle_draft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bundle_draft, draft_free)

/* Takes `text`, which may be NULL, and returns it. */
const char *draft_keep(bundle_draft *self, char *text);
const char *draft_printf(bundle_draft *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds such a string to `lines`, which does not own it. */
void draft_add_line(bundle_draft *self, GPtrArray *lines, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* A user's text, less any secret, to go into prose. */
const char *draft_code(bundle_draft *self, const char *text);
const char *draft_code_bytes(bundle_draft *self, bytes text);
/* A copy of prose that was made elsewhere, less any secret. */
const char *draft_prose(bundle_draft *self, const char *prose);
/* Returns prose without its marks, for a terminal. */
const char *draft_plain(bundle_draft *self, const char *prose);
/* Adds a note, unless there is an equal one. */
void draft_note(bundle_draft *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Notes that `what` could not be done, with the first line of the error. */
void draft_note_error(bundle_draft *self, const char *what, const GError *error);

/* A new path outside `folder`. */
const char *draft_scratch(bundle_draft *self, const char *suffix);
/* The path of a file in `folder`. */
const char *draft_path(bundle_draft *self, const char *name);
/* Returns NULL if the file cannot be read. */
const char *draft_read(bundle_draft *self, const char *path);
/* These put a file into `folder`, less any secret. The second fails if it cannot read `path`. */
void draft_write(bundle_draft *self, const char *name, const char *text);
bool draft_copy_in(bundle_draft *self, const char *name, const char *path);

typedef struct program_run {
  process_result ran;
  /* Standard output and error. */
  const char *output;
} program_run;

/* Runs a program, whose path is the first argument, under the timeout of a compile. `folder` and
 * `environment` may be NULL for the draft's own. Returns whether it succeeded. */
bool draft_run(bundle_draft *self, const GPtrArray *arguments, const char *folder,
               char **environment, program_run *result);
/* The same for a line of sh. Scripts have a timeout of their own, so this allows them longer. */
bool draft_shell(bundle_draft *self, const char *line, program_run *result);

/* Copies the finished files into the user's folder. */
bool draft_publish(bundle_draft *self, const char *output_folder, GError **error);

/* Returns the first group of the first match, or NULL. `^` and `$` match at every line. */
const char *draft_match(bundle_draft *self, const char *pattern, const char *text);
/* Quotes one word for sh, if it needs that. */
const char *draft_quote(bundle_draft *self, const char *word);

#endif

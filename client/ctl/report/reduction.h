/* What `reduce` has made of a session's first answer. The work tree keeps the latest, for the
 * bundle. */
#ifndef CLIENT_CTL_REPORT_REDUCTION_H
#define CLIENT_CTL_REPORT_REDUCTION_H

#include "client/ctl/diagnose/draft.h"
#include "client/ctl/result/answer.h"

typedef enum reduction_failure {
  /* The program exits with 0 when it is unoptimized, and not with the flags. */
  REDUCTION_RUNS_WRONG,
  REDUCTION_CRASHES_COMPILER,
  REDUCTION_HANGS_COMPILER,
  /* The file is no program: it takes the blamed file's place in the project. */
  REDUCTION_NEEDS_PROJECT,
} reduction_failure;

/* It owns its strings. Flags are quoted for a shell, and name nothing of the project. */
typedef struct reduction {
  reduction_failure failure;
  /* "reduced.c" or "reduced.cc", and its text. */
  char *name;
  char *text;
  /* The driver's path, and the flags with which the program fails. */
  char *compiler;
  char *flags;
  /* Those with which it exits with 0, or NULL for `flags` and then -O0. */
  char *reference_flags;
  /* What follows the source in a link, such as -lm. It may be empty. */
  char *libraries;
  /* For a crash: text in the compiler's output that tells it from another, or NULL. */
  char *crash_signature;
  /* Of strings: a sentence for each check that this text passed, or that could not be made. */
  GPtrArray *checks;
  /* NULL, or the text of reduced.ll and lines of sh that show the failure with it. */
  char *ir;
  char *ir_command;
} reduction;

reduction *reduction_new(void);
void reduction_free(reduction *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reduction, reduction_free)

/* Keeps it in the answer's work tree, less any secret. */
bool reduction_save(const reduction *self, const session_answer *answer, const GPtrArray *secrets,
                    GError **error);
/* Returns NULL unless the answer's tree has one of this very answer. */
reduction *reduction_load(const session_answer *answer);

#endif

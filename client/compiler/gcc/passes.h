/* The passes of a GCC that has no adapter, in the order in which they run. */
#ifndef CLIENT_COMPILER_GCC_PASSES_H
#define CLIENT_COMPILER_GCC_PASSES_H

#include <glib.h>
#include <stdbool.h>

/* The letters are those of the table's text form. */
typedef enum gcc_pass_kind {
  GCC_PASS_REQUIRED = 'r',
  /* Required, and the first of a *stage*: passes that all run on one function before the next
   * function gets any. Its dump lists the stage's functions. */
  GCC_PASS_WITNESS = 'w',
  GCC_PASS_SKIPPABLE = 's',
  /* These two are one step, under the vectorizer's name. */
  GCC_PASS_IF_CONVERSION = 'c',
  GCC_PASS_VECTORIZER = 'v',
  GCC_PASS_EARLY_INLINER = 'e',
  /* These two are steps only without link-time optimization. */
  GCC_PASS_INLINER = 'i',
  GCC_PASS_MODREF = 'm',
} gcc_pass_kind;

typedef struct gcc_pass {
  /* What follows "-fdisable-". It is interned. */
  const char *name;
  gcc_pass_kind kind;
  /* Counted from 0, or GCC_NO_STAGE for a pass that is on or off for the whole module. */
  int stage;
} gcc_pass;

enum { GCC_NO_STAGE = -1, GCC_MAX_STAGES = 8 };

/* These two return an array of gcc_pass, which is empty if the text is of no use. The first reads
 * what -fdump-passes prints with and without optimization. */
GArray *gcc_passes_from_listings(const char *optimized, const char *unoptimized);
GArray *gcc_passes_from_text(const char *text);
/* For g_free. */
char *gcc_passes_to_text(const GArray *passes);

static inline gcc_pass *gcc_pass_at(const GArray *passes, guint index) {
  return &g_array_index(passes, gcc_pass, index);
}

bool gcc_pass_is_required(const gcc_pass *pass);

/* Returns the other spellings that `keep` and `only` take, for g_strfreev. */
char **gcc_pass_aliases(const gcc_pass *pass);

/* Whether it is an instance of the pass with this name, such as "tree-dse". */
bool gcc_pass_is_instance(const gcc_pass *pass, const char *name);

#endif

/* Unified diffs of code, less the debug info, whose numbering would drown the change. */
#ifndef CLIENT_CTL_DIAGNOSE_CODE_DIFF_H
#define CLIENT_CTL_DIAGNOSE_CODE_DIFF_H

#include "client/compiler/stock.h"
#include "client/ctl/diagnose/draft.h"

/* Compares two files of the draft, which hold that family's dumps or assembly, and writes the diff
 * there as `name`. Returns the diff, which is empty if they are the same. If diff cannot be run, it
 * leaves a note and returns NULL. */
const char *code_diff_write(bundle_draft *draft, const stock_operations *stock, const char *before,
                            const char *after, const char *name);

typedef struct code_diff_text {
  const char *label, *content;
} code_diff_text;

/* The same for two texts that are not among the draft's files. `heading` is a pattern for
 * `diff -F`, or NULL. */
const char *code_diff_write_texts(bundle_draft *draft, const char *heading, code_diff_text before,
                                  code_diff_text after, const char *name);

#endif

/* Unified diffs of code, less the debug info, whose numbering would drown the change. */
#ifndef BISECT_DIFFERENCE_H
#define BISECT_DIFFERENCE_H

#include "report/workbench.h"

/* Compares two files of the bundle and writes the diff there as `name`. Returns it, which is empty
 * if they are the same, or NULL with a note. */
const char *difference_write(workbench *bench, const char *before, const char *after,
                             const char *name);

/* Returns LLVM IR, MIR, GIMPLE, RTL or assembly without its debug info, for g_free. */
char *difference_tidy(const char *code);

#endif

/* The sections with which a reduced program leads the report. */
#ifndef CLIENT_CTL_REPORT_REDUCED_REPORT_H
#define CLIENT_CTL_REPORT_REDUCED_REPORT_H

#include "client/ctl/report/document.h"
#include "client/ctl/report/reduction_files.h"

typedef struct compiler_try {
  const char *program;
  /* The first line of its --version. */
  const char *version;
  script_run ran;
} compiler_try;

/* Runs the draft's script with the program's own compiler, and then with each other installed one
 * for the same processor. Returns an array of compiler_try, whose strings belong to the draft. */
GArray *reduced_report_try_compilers(const reduction *reduced, bundle_draft *draft);

void reduced_report_add(report_document *out, const reduction *reduced, const GArray *tries,
                        bundle_draft *draft, const session_answer *answer);

#endif

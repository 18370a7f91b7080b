/* A bundle's evidence for a culprit that no step explains: the file as the baseline compiles it,
 * beside the build's own. */
#ifndef CLIENT_CTL_REPORT_DIFFERENCE_FILES_H
#define CLIENT_CTL_REPORT_DIFFERENCE_FILES_H

#include "client/ctl/diagnose/draft.h"

#define DIFFERENCE_SOURCE_DIFF "preprocessed.diff"
#define DIFFERENCE_ASSEMBLY_DIFF "baseline.diff"
#define DIFFERENCE_OWN_ASSEMBLY "as-built.s"
#define DIFFERENCE_GOOD_ASSEMBLY "as-baseline.s"

/* Each diff goes from the baseline to the build, and belongs to the draft. It is NULL if it could
 * not be made or would be empty. */
typedef struct difference_files {
  const char *source_diff;
  const char *assembly_diff;
  /* The second covers only the functions at fault. */
  bool is_narrowed;
} difference_files;

/* Puts the files into the draft. `functions` are those at fault, or NULL. */
difference_files difference_files_write(bundle_draft *draft, const build_job *compile,
                                        const PB(Difference__Group) *functions);

#endif

/* The two outputs that --compare keeps in a tree's state folder: the baseline's, and the census's
 * until there is a baseline to judge it by. Any other is compared as it arrives. */
#ifndef CLIENT_CTL_COMPARE_KEPT_OUTPUT_H
#define CLIENT_CTL_COMPARE_KEPT_OUTPUT_H

#include "client/ctl/tree/tree.h"

#define KEPT_CENSUS "census-output"
#define KEPT_REFERENCE "baseline-output"

/* The variable that limits each. */
#define ENV_OUTPUT_MB "BISECT_OUTPUT_MB"

typedef struct kept_output {
  char *path;
  int file;
  uint64_t size;
  /* While it is written: the most that it may take, which leaves room on the disk. */
  uint64_t limit;
} kept_output;

/* Both return NULL with an error. The first replaces any file of that name. */
kept_output *kept_output_create(const work_tree *tree, const char *name, GError **error);
kept_output *kept_output_open(const work_tree *tree, const char *name, GError **error);
/* The file stays. */
void kept_output_free(kept_output *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kept_output, kept_output_free)

/* The caller keeps to the limit. */
bool kept_output_add(kept_output *self, const char *data, size_t size, GError **error);
/* Waits until it is on disk. */
bool kept_output_finish(kept_output *self, GError **error);

#endif

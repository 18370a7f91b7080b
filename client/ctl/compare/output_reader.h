/* What becomes of the standard output of --compare's command, in each of its runs: it is kept, or
 * compared with the baseline's. */
#ifndef CLIENT_CTL_COMPARE_OUTPUT_READER_H
#define CLIENT_CTL_COMPARE_OUTPUT_READER_H

#include "client/ctl/base/process.h"
#include "client/ctl/compare/comparison.h"
#include "client/ctl/compare/kept_output.h"

typedef struct output_reader {
  /* The caller sets these three, and zeroes the rest. */
  const work_tree *tree;
  double tolerance;
  /* The name to keep the output under, or NULL to compare it with KEPT_REFERENCE. */
  const char *keep_as;

  /* Of the latest run: how much it printed, whether it was stopped for that, and if it was compared
   * and did not time out, how it differs. */
  uint64_t size;
  bool cut_off;
  PB(Drift) *drift;

  /* The file that is written, or the reference. */
  kept_output *kept;
  comparison *comparison;
} output_reader;

void output_reader_clear(output_reader *self);

/* For a process_spec. A run whose output is kept counts as different. */
process_reader output_reader_hooks(output_reader *self);

/* Compares KEPT_CENSUS as if it were printed now, by a run that ended as `ended` says. */
bool output_reader_replay_census(output_reader *self, process_result *ended, GError **error);

#endif

/* Makes a log's calls again with no part of the project, and leaves a verdict in each. */
#ifndef CLIENT_REDUCE_RECORD_REHEARSAL_H
#define CLIENT_REDUCE_RECORD_REHEARSAL_H

#include "client/reduce/record/probed_symbols.h"

typedef enum rehearsal_kind {
  /* Unoptimized. It comes first, and the others make only the calls that are not yet wrong. */
  REHEARSAL_PLAIN,
  /* With the build's flags, and with the roots and the static variables kept as they are declared,
   * so that each call can be made. */
  REHEARSAL_KEPT,
  /* The optimizer sees what it sees in the build, and only some roots remain. */
  REHEARSAL_AS_BUILT,
} rehearsal_kind;

typedef struct rehearsal_stage {
  const probed_symbols *symbols;
  const char *log_path;
  /* Private: the object that every kind is linked with. */
  const char *rehearser;
} rehearsal_stage;

bool rehearsal_run(rehearsal_stage *self, rehearsal_kind kind, GError **error);

#endif

/* A reduction from its start to its files: carve, shrink, and keep the best so far. */
#ifndef CLIENT_REDUCE_REDUCE_H
#define CLIENT_REDUCE_REDUCE_H

#include "client/reduce/base/subject.h"

typedef enum reduce_end {
  /* The folder has a program that stands alone. The time limit may have stopped its shrinking. */
  REDUCE_DONE,
  /* So it has, but the user wants no more. */
  REDUCE_INTERRUPTED,
  /* It has a smaller source that works only in the project. */
  REDUCE_NEEDS_PROJECT,
  REDUCE_FAILED,
} reduce_end;

/* Tells the user how it goes and what came of it. Sets the error only for REDUCE_FAILED. */
reduce_end reduce_run(reduce_subject *subject, const char *folder, GError **error);

#endif

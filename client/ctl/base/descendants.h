/* The processes that this one has started or adopted, and theirs. */
#ifndef CLIENT_CTL_BASE_DESCENDANTS_H
#define CLIENT_CTL_BASE_DESCENDANTS_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct descendant {
  pid_t pid;
  pid_t parent;
  /* It is a checkpoint, or a compile that has resumed from one. */
  bool is_checkpoint;
} descendant;

/* Returns an array of descendant, which includes those that have ended and are not yet reaped. */
GArray *descendants_list(void);

#endif

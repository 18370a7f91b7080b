/* The file's functions as the two front ends give them, before any optimization. */
#ifndef CLIENT_CTL_BASELINE_FRONT_ENDS_H
#define CLIENT_CTL_BASELINE_FRONT_ENDS_H

#include "client/compiler/evaluation.h"
#include "client/ctl/baseline/pair.h"

typedef struct front_ends {
  /* Each is empty if that compiler's cannot be read. Their files are absolute. */
  evaluation *sides[N_SIDES];
  /* Private. */
  GArray *extents;
} front_ends;

void front_ends_read(front_ends *self, command_pair *pair);
void front_ends_clear(front_ends *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(front_ends, front_ends_clear)

/* Returns the symbol, borrowed, of the function whose code surrounds a line, or NULL. */
const char *front_ends_function_at(const front_ends *self, const char *file, unsigned line);

#endif

/* What the code that ran says about memory whose type or extent no declaration gives. */
#ifndef CLIENT_REDUCE_REPLAY_CLUES_H
#define CLIENT_REDUCE_REPLAY_CLUES_H

#include "client/reduce/replay/shape.h"

typedef struct code_clues {
  /* Of shape: what pointers are converted to point to. */
  GPtrArray *cast_to;
  /* Of shape: what the pointers that are subtracted or ordered point to. */
  GPtrArray *ranged;
  /* Of shape: what is given to delete, and to delete[]. */
  GPtrArray *deleted, *deleted_arrays;
  /* Of CXCursor: the members of unions that it names. */
  GArray *union_members;
  /* It calls free or realloc. */
  bool frees;
} code_clues;

/* `functions` is of CXCursor. */
code_clues clues_gather(const parsed_source *source, shape_table *shapes, const GArray *functions);
void clues_clear(code_clues *self);

/* Whether the list has the shape, or a base of it. */
bool clues_list(const GPtrArray *shapes, const shape *wanted);

#endif

/* Works out a call's objects. A pointer tells where one starts, and only the accesses tell how far
 * it goes: each touched byte that no object has is given to a neighbour, which thereby becomes an
 * array, a larger struct that the code casts to, or a struct with a longer last member. */
#ifndef CLIENT_REDUCE_REPLAY_EXTENTS_H
#define CLIENT_REDUCE_REPLAY_EXTENTS_H

#include "client/reduce/replay/objects.h"

typedef enum extents_manner {
  EXTENTS_TYPED,
  /* Blocks of words, in which neighbours keep their distances. It needs no guess to be right. */
  EXTENTS_WORDS,
} extents_manner;

object_set *extents_find(const call_scene *scene, extents_manner manner);

#endif

/* Follows the pointers that a call read, and makes an object of what each points to. */
#ifndef CLIENT_REDUCE_REPLAY_FOLLOW_H
#define CLIENT_REDUCE_REPLAY_FOLLOW_H

#include "client/reduce/replay/objects.h"

typedef struct pointer_follower {
  const call_scene *scene;
  object_set *objects;
  /* What pointers lead to is taken as words, whatever their types say. */
  bool ignores_types;
  /* Private: the pointers that are still to be followed. */
  GArray *claims;
} pointer_follower;

/* Starts from the arguments, the variables and the outcalls' results. An object gets one element,
 * or none if that was not touched. */
void follow_roots(pointer_follower *self);
/* Goes on from the part of an object that it has gained. */
void follow_range(pointer_follower *self, const memory_object *object, uint64_t start,
                  uint64_t end);

/* Whether the source gives the variable a value that nothing changes, or the system owns it. */
bool follow_is_given(const memory_object *object);

#endif

/* The objects that a call's memory is divided into. */
#ifndef CLIENT_REDUCE_REPLAY_OBJECTS_H
#define CLIENT_REDUCE_REPLAY_OBJECTS_H

#include "client/reduce/replay/scene.h"

typedef enum object_storage {
  /* A variable that the replay adds. */
  STORAGE_STATIC,
  /* A variable that the source names. */
  STORAGE_SYMBOL,
  STORAGE_MALLOC,
  STORAGE_NEW,
  STORAGE_NEW_ARRAY,
  /* The elements of a vector or a string. */
  STORAGE_CONTAINER,
} object_storage;

/* One value, or an array of them. */
typedef struct memory_object {
  uint64_t address;
  shape *shape;
  uint64_t count;
  object_storage storage;
  /* Of a symbol. */
  CXCursor declaration;
  /* Its extent is known, and not a guess from the accesses. */
  bool is_bounded;
  /* It is `this`, or a reference leads to it, so it is no array. */
  bool is_single;
  /* Only pointers to void lead to it. */
  bool is_untyped;
  /* The name of what first pointed to it, and how many pointers do. */
  const char *hint;
  unsigned references;

  /* The first pointer's value and target, before the object grew around them. */
  uint64_t entry;
  const shape *entry_shape;
  /* In a list or a tree: the number of links that lead here, and where the last of them is, counted
   * from its own node's `entry`. */
  uint64_t depth;
  int64_t link_offset;
} memory_object;

typedef struct object_set object_set;

object_set *objects_new(void);
void objects_free(object_set *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(object_set, objects_free)

uint64_t object_size(const memory_object *self);
uint64_t object_end(const memory_object *self);
bool object_is_array(const memory_object *self);
/* Whether a `part` starts at that address. */
bool object_has_part(const memory_object *self, uint64_t address, const shape *part);

/* Adds a copy, which takes the place of the objects that it covers. */
memory_object *objects_add(object_set *self, memory_object model);
/* Gives an object another extent, and takes out those that it then covers. */
void objects_reshape(object_set *self, memory_object *object, uint64_t address, shape *form,
                     uint64_t count);
/* The object stays valid for as long as the set does. */
void objects_remove(object_set *self, const memory_object *object);

/* These return NULL if there is none. The last that starts at or before the address: */
memory_object *objects_before(const object_set *self, uint64_t address);
/* The first that starts after it: */
memory_object *objects_after(const object_set *self, uint64_t address);
memory_object *objects_at(const object_set *self, uint64_t address);
/* The object that a pointer to `target` belongs to. It may point just past the end. */
memory_object *objects_pointed_to(const object_set *self, uint64_t address, const shape *target);

#define OBJECTS_EACH(set, object)                                                                  \
  for (memory_object * (object) = objects_after(set, 0); (object);                                 \
       (object) = objects_after(set, (object)->address))

#endif

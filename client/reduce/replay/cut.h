/* A shorter input: a part of each long array and list. What the call then computes is not what
 * was recorded, but it often goes wrong all the same. */
#ifndef CLIENT_REDUCE_REPLAY_CUT_H
#define CLIENT_REDUCE_REPLAY_CUT_H

#include "client/reduce/replay/objects.h"

typedef struct input_cut input_cut;

/* The length of the longest array or list that can be cut. */
uint64_t cut_longest(const call_scene *scene, const object_set *objects);

/* Keeps `limit` elements of each, around the wrong output if there is one. 0 keeps everything. */
input_cut *cut_new(const call_scene *scene, const object_set *objects, uint64_t limit);
void cut_free(input_cut *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(input_cut, cut_free)

/* The elements of an object that stay. */
typedef struct kept_part {
  uint64_t address, count;
  bool is_shorter;
} kept_part;
kept_part cut_part(const input_cut *self, const memory_object *object);

/* What a pointer's value becomes: it passes over the nodes that a list has lost. */
uint64_t cut_pointer(const input_cut *self, uint64_t address);
/* What a number becomes: the length of something that was cut is now the shorter length. */
uint64_t cut_number(const input_cut *self, uint64_t number);

#endif

#include "client/reduce/replay/cut.h"

/* An array of at most so many elements is not worth cutting, nor such a text. */
enum { SHORT_ENOUGH = 4, SHORT_TEXT = 60 };

/* A walk along an array touches at least one of so many elements. */
enum { WIDEST_STRIDE = 4 };

struct input_cut {
  const call_scene *scene;
  const object_set *objects;
  uint64_t limit;
  /* The first element that stays, and the first node. */
  uint64_t first_element, first_node;
  /* The lengths that were cut, and each one's new length. */
  GHashTable *lengths;
};

/* An array with wide untouched gaps is more likely looked up in than walked along. */
static bool is_walked(const call_scene *scene, const memory_object *object) {
  if (object->storage == STORAGE_SYMBOL ||
      object->count <= (object->shape->is_char ? SHORT_TEXT : SHORT_ENOUGH) ||
      object->shape->kind == SHAPE_WORD)
    return false;
  uint64_t step = object->shape->size;
  for (uint64_t i = 0; i + WIDEST_STRIDE < object->count; i += WIDEST_STRIDE)
    if (!image_touches(scene->touched, object->address + i * step, WIDEST_STRIDE * step))
      return false;
  return true;
}

uint64_t cut_longest(const call_scene *scene, const object_set *objects) {
  uint64_t longest = 0;
  OBJECTS_EACH (objects, object) {
    longest = MAX(longest, is_walked(scene, object) ? object->count : object->depth + 1);
  }
  return longest > SHORT_ENOUGH ? longest : 0;
}

static void note_length(input_cut *self, uint64_t length, uint64_t shorter) {
  g_hash_table_insert(self->lengths, GSIZE_TO_POINTER(length), GSIZE_TO_POINTER(shorter));
}

input_cut *cut_new(const call_scene *scene, const object_set *objects, uint64_t limit) {
  input_cut *self = g_new(input_cut, 1);
  *self = (input_cut){scene, objects, limit, .lengths = g_hash_table_new(NULL, NULL)};
  if (!limit)
    return self;
  const memory_object *wrong = objects_at(objects, scene->call->wrong_address);
  if (wrong) {
    uint64_t index = (scene->call->wrong_address - wrong->address) / wrong->shape->size;
    self->first_element = MIN(index - index % limit, MAX(wrong->count, limit) - limit);
    self->first_node = wrong->depth - wrong->depth % limit;
  }
  uint64_t nodes = 0;
  OBJECTS_EACH (objects, object) {
    nodes = MAX(nodes, object->depth + 1);
    if (object->count > limit && is_walked(scene, object))
      note_length(self, object->count, limit);
  }
  if (nodes > MAX(limit, SHORT_ENOUGH))
    note_length(self, nodes, MIN(limit, nodes - self->first_node));
  return self;
}

void cut_free(input_cut *self) {
  g_hash_table_unref(self->lengths);
  g_free(self);
}

kept_part cut_part(const input_cut *self, const memory_object *object) {
  if (object->count <= self->limit ||
      !g_hash_table_contains(self->lengths, GSIZE_TO_POINTER(object->count)) ||
      !is_walked(self->scene, object))
    return (kept_part){object->address, object->count, false};
  /* Arrays that are walked together stay in step, though the end of one was not touched. */
  bool fits = self->first_element + self->limit < object->count + WIDEST_STRIDE;
  uint64_t first = fits ? self->first_element : object->count - self->limit;
  return (kept_part){object->address + first * object->shape->size, self->limit, true};
}

/* A node is found through the link of the one before it, which the first node lacks. */
static uint64_t next_node(const input_cut *self, const memory_object *node, uint64_t address) {
  int64_t link_offset = node->link_offset;
  OBJECTS_EACH (self->objects, other) {
    if (node->depth)
      break;
    if (other->depth == 1 && other->entry_shape == node->entry_shape)
      link_offset = other->link_offset;
  }
  return image_number(self->scene->inputs, address + link_offset, WORD_SIZE);
}

static bool is_dropped(const input_cut *self, const memory_object *object) {
  if (!object->depth) {
    const memory_object *wrong = objects_at(self->objects, self->scene->call->wrong_address);
    return self->first_node && object->entry_shape == wrong->entry_shape;
  }
  return object->depth - self->first_node >= self->limit;
}

uint64_t cut_pointer(const input_cut *self, uint64_t address) {
  const memory_object *node = self->limit ? objects_at(self->objects, address) : NULL;
  while (node && is_dropped(self, node)) {
    address = next_node(self, node, address);
    const memory_object *next = objects_at(self->objects, address);
    if (next && next->depth <= node->depth && is_dropped(self, next))
      return 0;
    node = next;
  }
  return address;
}

uint64_t cut_number(const input_cut *self, uint64_t number) {
  /* A length may count elements at the end that were not touched. */
  for (int more = 0; number > SHORT_ENOUGH && more < WIDEST_STRIDE; more++) {
    void *shorter = g_hash_table_lookup(self->lengths, GSIZE_TO_POINTER(number - more));
    if (shorter)
      return GPOINTER_TO_SIZE(shorter);
  }
  /* Or it leaves out a string's end, or is an array's last index. */
  void *longer = g_hash_table_lookup(self->lengths, GSIZE_TO_POINTER(number + 1));
  if (longer)
    return GPOINTER_TO_SIZE(longer) - 1;
  return number;
}

#include "client/reduce/replay/objects.h"

struct object_set {
  GPtrArray *all;
  GTree *by_address;
};

static int compare_addresses(const void *a, const void *b) { return (a > b) - (a < b); }

object_set *objects_new(void) {
  object_set *self = g_new(object_set, 1);
  self->all = g_ptr_array_new_with_free_func(g_free);
  self->by_address = g_tree_new(compare_addresses);
  return self;
}

void objects_free(object_set *self) {
  g_tree_unref(self->by_address);
  g_ptr_array_unref(self->all);
  g_free(self);
}

uint64_t object_size(const memory_object *self) { return self->count * self->shape->size; }
uint64_t object_end(const memory_object *self) { return self->address + object_size(self); }

bool object_is_array(const memory_object *self) {
  return self->count != 1 || self->storage == STORAGE_CONTAINER ||
         self->storage == STORAGE_NEW_ARRAY ||
         (self->storage == STORAGE_SYMBOL && !self->is_bounded);
}

bool object_has_part(const memory_object *self, uint64_t address, const shape *part) {
  return address - self->address < object_size(self) &&
         shape_find_part(self->shape, (address - self->address) % self->shape->size, part, NULL);
}

void objects_remove(object_set *self, const memory_object *object) {
  if (g_tree_lookup(self->by_address, GSIZE_TO_POINTER(object->address)) == object)
    g_tree_remove(self->by_address, GSIZE_TO_POINTER(object->address));
}

static void absorb(object_set *self, memory_object *object, const memory_object *other) {
  bool continues = !object->is_bounded && shape_equal(other->shape, object->shape) &&
                   (other->address - object->address) % object->shape->size == 0;
  if (continues && object_end(other) > object_end(object))
    object->count = (object_end(other) - object->address) / object->shape->size;
  if (object_end(other) > object_end(object) || other->storage == STORAGE_SYMBOL)
    return;
  object->references += other->references;
  objects_remove(self, other);
}

static void place(object_set *self, memory_object *object) {
  const memory_object *other = objects_after(self, object->address - 1);
  for (; other && other->address < object_end(object); other = objects_after(self, other->address))
    absorb(self, object, other);
  g_tree_insert(self->by_address, GSIZE_TO_POINTER(object->address), object);
}

memory_object *objects_add(object_set *self, memory_object model) {
  memory_object *object = g_memdup2(&model, sizeof model);
  g_ptr_array_add(self->all, object);
  place(self, object);
  return object;
}

void objects_reshape(object_set *self, memory_object *object, uint64_t address, shape *form,
                     uint64_t count) {
  objects_remove(self, object);
  object->address = address;
  object->shape = form;
  object->count = count;
  place(self, object);
}

memory_object *objects_before(const object_set *self, uint64_t address) {
  GTreeNode *after = g_tree_upper_bound(self->by_address, GSIZE_TO_POINTER(address));
  GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(self->by_address);
  return node ? g_tree_node_value(node) : NULL;
}

memory_object *objects_after(const object_set *self, uint64_t address) {
  GTreeNode *node = g_tree_upper_bound(self->by_address, GSIZE_TO_POINTER(address));
  return node ? g_tree_node_value(node) : NULL;
}

memory_object *objects_at(const object_set *self, uint64_t address) {
  memory_object *object = objects_before(self, address);
  return object && address < object_end(object) ? object : NULL;
}

memory_object *objects_pointed_to(const object_set *self, uint64_t address, const shape *target) {
  memory_object *inside = objects_before(self, address);
  if (inside && address > inside->address && address >= object_end(inside))
    return address == object_end(inside) ? inside : NULL;
  if (!inside || address > inside->address || object_has_part(inside, address, target))
    return inside;
  memory_object *ending = objects_at(self, address - 1);
  return ending && object_has_part(ending, address - target->size, target) ? ending : inside;
}

#include "client/reduce/replay/extents.h"

#include "client/reduce/replay/follow.h"

enum {
  /* The widest untouched gap inside one array, and after what may be the end of a string. */
  WIDEST_GAP = 1 << 20,
  WIDEST_GAP_IN_TEXT = 256,
  /* Blocks of words that are this near to each other are joined. */
  NEIGHBOURLY_GAP = 4096,
};

static bool may_grow(const memory_object *object) {
  return object && !object->is_bounded && object->storage != STORAGE_NEW;
}

static bool ends_text(const call_scene *scene, const memory_object *object) {
  uint64_t last = object_end(object) - 1;
  return object->shape->is_char && object->count > 1 && image_touches(scene->inputs, last, 1) &&
         !image_number(scene->inputs, last, 1) && image_number(scene->inputs, last - 1, 1);
}

static void reshape(pointer_follower *self, memory_object *object, uint64_t address, shape *form,
                    uint64_t count) {
  bool is_longer = form == object->shape && address == object->address;
  uint64_t gained = is_longer ? object_end(object) : address;
  objects_reshape(self->objects, object, address, form, count);
  follow_range(self, object, gained, object_end(object));
}

/* ---- A larger type ---- */

typedef struct guess {
  shape *shape;
  uint64_t address;
  int64_t fit;
} guess;

static bool clashes(const pointer_follower *self, const memory_object *object, guess tried) {
  uint64_t end = tried.address + tried.shape->size;
  const memory_object *other = objects_at(self->objects, tried.address);
  if (other && other != object && other->address < tried.address)
    return true;
  for (other = objects_after(self->objects, tried.address - 1); other && other->address < end;
       other = objects_after(self->objects, other->address))
    if (other != object && other->count &&
        !shape_find_part(tried.shape, other->address - tried.address, other->shape, NULL))
      return true;
  return false;
}

static void consider(const pointer_follower *self, const memory_object *object, uint64_t byte,
                     guess tried, guess *best) {
  /* Of a scalar, the byte may be in a later element. */
  if (byte < tried.address ||
      (tried.shape->members->len && byte >= tried.address + tried.shape->size))
    return;
  uint64_t element = byte - (byte - tried.address) % tried.shape->size;
  tried.fit = scene_fit(self->scene, tried.shape, element);
  if (tried.fit > best->fit && !clashes(self, object, tried))
    *best = tried;
}

/* Looks among the code's casts for a type that has the object as a part, and the byte too. */
static bool retype(pointer_follower *self, memory_object *object, uint64_t byte) {
  if (!object || object->is_bounded || object->count > 1 || object->shape->kind == SHAPE_WORD ||
      object->storage == STORAGE_SYMBOL || object->storage == STORAGE_CONTAINER)
    return false;
  const GPtrArray *casts = self->scene->clues.cast_to;
  guess best = {0};
  for (guint i = 0; i < casts->len; i++) {
    shape *form = casts->pdata[i];
    bool is_record = form->kind == SHAPE_RECORD && object->shape->kind == SHAPE_RECORD;
    if (object->is_untyped || (is_record && form->size > object->shape->size))
      consider(self, object, byte, (guess){form, object->address, 0}, &best);
    for (uint64_t offset = 1; is_record && offset < MIN(form->size, NEIGHBOURLY_GAP); offset++)
      if (shape_find_part(form, offset, object->shape, NULL))
        consider(self, object, byte, (guess){form, object->address - offset, 0}, &best);
  }
  if (!best.shape)
    return false;
  object->is_untyped = false;
  reshape(self, object, best.address, best.shape, 1);
  return true;
}

/* ---- More elements ---- */

static bool holds_pointer(const call_scene *scene, uint64_t byte) {
  uint64_t end = MIN(image_run_end(scene->touched, byte), byte + NEIGHBOURLY_GAP);
  for (uint64_t at = byte - byte % WORD_SIZE; at < end; at += WORD_SIZE)
    if (scene_is_pointer(scene, image_number(scene->inputs, at, WORD_SIZE)))
      return true;
  return false;
}

static bool grow_forward(pointer_follower *self, memory_object *object, uint64_t byte) {
  shape *form = object->shape;
  uint64_t gap = byte - object_end(object), start = object->address;
  if (gap > (ends_text(self->scene, object) ? WIDEST_GAP_IN_TEXT : WIDEST_GAP) ||
      (form->is_polymorphic && object->count && gap >= form->size))
    return false;
  if (object->count <= 1 && shape_flexible_member(form) && byte >= start + form->size) {
    const memory_object *next = objects_after(self->objects, byte);
    uint64_t end = MIN(image_run_end(self->scene->touched, byte), next ? next->address : IMAGE_END);
    reshape(self, object, start, shape_stretch(form, end - start), 1);
    return true;
  }
  if (object->is_single)
    return false;
  if (object->is_untyped && !object->count && holds_pointer(self->scene, byte)) {
    form = shape_of_word(form->table);
    start -= start % WORD_SIZE;
  }
  reshape(self, object, start, form, (byte - start) / form->size + 1);
  return true;
}

static void grow_backward(pointer_follower *self, memory_object *object, uint64_t byte) {
  uint64_t step = object->shape->size, added = (object->address - byte + step - 1) / step;
  reshape(self, object, object->address - added * step, object->shape, object->count + added);
}

/* A pointer to a member of an array's next element is no object of its own. */
static memory_object *owner_before(const pointer_follower *self, uint64_t byte) {
  memory_object *nearest = objects_before(self->objects, byte);
  memory_object *array = nearest ? objects_before(self->objects, nearest->address - 1) : NULL;
  if (!array || array->is_single)
    return nearest;
  bool is_member =
      may_grow(array) && array->count && array->shape->kind == SHAPE_RECORD &&
      nearest->shape->size < array->shape->size && nearest->count <= 1 &&
      shape_find_part(array->shape, nearest->address - object_end(array), nearest->shape, NULL);
  return is_member && byte < object_end(array) + array->shape->size ? array : nearest;
}

/* Whether the byte may well be in a further element of the object. */
static bool suits(const pointer_follower *self, const memory_object *object, uint64_t byte) {
  guess element = {object->shape, byte - (byte - object->address) % object->shape->size, 0};
  return shape_flexible_member(object->shape) ||
         (scene_fit(self->scene, element.shape, element.address) > 0 &&
          !clashes(self, object, element));
}

/* Unless `is_bold`, it leaves a byte alone that may be of an object which is yet to be found. */
static bool explain(pointer_follower *self, uint64_t byte, bool is_bold) {
  const call_scene *scene = self->scene;
  memory_object *before = owner_before(self, byte), *after = objects_after(self->objects, byte);
  uint64_t gap_before = may_grow(before) ? byte - object_end(before) : IMAGE_END;
  uint64_t run_end = image_run_end(scene->touched, byte);
  uint64_t gap_after = may_grow(after) ? after->address - MIN(run_end, after->address) : IMAGE_END;
  bool may_be_foreign =
      before && scene_points_between(scene, MAX(object_end(before), before->address + 1), byte);
  if (may_be_foreign && !is_bold)
    return retype(self, after, byte);
  if (retype(self, before, byte) || retype(self, after, byte))
    return true;
  bool is_near_after = gap_after <= NEIGHBOURLY_GAP && !after->is_single &&
                       (after->address - byte) % after->shape->size == 0;
  bool leads_up = is_near_after && (!may_grow(before) || !suits(self, before, byte) ||
                                    (!gap_after && gap_before >= before->shape->size));
  if (!leads_up && may_grow(before) && grow_forward(self, before, byte))
    return true;
  if (!is_bold || gap_after > NEIGHBOURLY_GAP || after->storage != STORAGE_STATIC ||
      after->is_single || after->shape->is_stretched || after->shape->is_polymorphic)
    return false;
  grow_backward(self, after, byte);
  return true;
}

/* Returns whether anything was explained. Some bytes never are, such as the code's own literals. */
static bool explain_all(pointer_follower *self, bool is_bold) {
  const memory_image *touched = self->scene->touched;
  bool has_gained = false;
  for (uint64_t byte = 0; (byte = image_next(touched, byte)) < FIRST_PASSED_ADDRESS;) {
    const memory_object *object = objects_at(self->objects, byte);
    if (!object && explain(self, byte, is_bold)) {
      object = objects_at(self->objects, byte);
      has_gained |= object != NULL;
    }
    const memory_object *next = objects_after(self->objects, byte);
    byte = object ? object_end(object)
                  : MIN(image_run_end(touched, byte), next ? next->address : IMAGE_END);
  }
  return has_gained;
}

/* ---- Joining ---- */

/* Pointers into one array must stay so, if the code subtracts them or steps from one to the other.
 */
static bool belong_together(const call_scene *scene, const memory_object *first,
                            const memory_object *second) {
  const shape *form = first->shape;
  if (!may_grow(first) || first->is_single || second->is_single ||
      second->storage != STORAGE_STATIC || scene_is_released(scene, second->address) ||
      second->address < object_end(first) || !shape_equal(form, second->shape) ||
      (second->address - first->address) % form->size || form->is_stretched ||
      second->shape->is_stretched)
    return false;
  uint64_t gap = second->address - object_end(first);
  if (form->kind == SHAPE_WORD)
    return gap <= NEIGHBOURLY_GAP;
  if (clues_list(scene->clues.ranged, form) && !ends_text(scene, first))
    return gap <= (first->count && second->count ? NEIGHBOURLY_GAP : WIDEST_GAP);
  return !gap && !ends_text(scene, first) && !shape_is_linked(form);
}

/* Whether an empty object stands for nothing but the end of the one before it. */
static bool only_ends(const memory_object *first, const memory_object *second) {
  return !second->count && second->storage == STORAGE_STATIC &&
         second->address == object_end(first) &&
         (second->is_untyped ||
          object_has_part(first, second->address - second->shape->size, second->shape));
}

static void join(const call_scene *scene, object_set *objects) {
  OBJECTS_EACH (objects, first) {
    for (const memory_object *second; (second = objects_after(objects, first->address));) {
      if (belong_together(scene, first, second))
        first->count = (object_end(second) - first->address) / first->shape->size;
      else if (!only_ends(first, second))
        break;
      first->references += second->references;
      objects_remove(objects, second);
    }
  }
}

/* ---- Storage ---- */

static object_storage choose_storage(const call_scene *scene, const memory_object *object) {
  const code_clues *clues = &scene->clues;
  if (object->shape->is_stretched)
    return STORAGE_MALLOC;
  if (!scene_is_released(scene, object->address))
    return STORAGE_STATIC;
  if (clues_list(clues->deleted_arrays, object->shape))
    return STORAGE_NEW_ARRAY;
  bool is_freed = !scene->cplusplus || (clues->frees && !clues_list(clues->deleted, object->shape));
  return is_freed ? STORAGE_MALLOC : STORAGE_NEW;
}

/* An array of two words or more is aligned to 16 bytes, and a failure may depend on that. */
static void keep_alignment(const call_scene *scene, object_set *objects, memory_object *block) {
  uint64_t added = block->address / WORD_SIZE % 2 && !objects_at(objects, block->address - 1) &&
                   !scene_is_released(scene, block->address);
  objects_reshape(objects, block, block->address - added * WORD_SIZE, block->shape,
                  MAX(block->count + added, 2));
}

static guint count_typed_outcalls(const call_scene *scene) {
  guint count = 0;
  for (guint i = 0; i < scene->outcalls->len; i++)
    count += g_array_index(scene->outcalls, scene_outcall, i).type.kind != CXType_Invalid;
  return count;
}

object_set *extents_find(const call_scene *scene, extents_manner manner) {
  pointer_follower follower = {scene, objects_new(), manner == EXTENTS_WORDS, NULL};
  guint typed_outcalls = count_typed_outcalls(scene);
  follow_roots(&follower);
  while (explain_all(&follower, false) || explain_all(&follower, true))
    continue;
  /* What a callback returns can be followed only once its type is known. */
  if (count_typed_outcalls(scene) > typed_outcalls) {
    objects_free(follower.objects);
    return extents_find(scene, manner);
  }
  join(scene, follower.objects);
  OBJECTS_EACH (follower.objects, object) {
    if (object->storage != STORAGE_CONTAINER)
      object->count = MAX(object->count, 1);
    if (object->shape->kind == SHAPE_WORD && manner == EXTENTS_WORDS)
      keep_alignment(scene, follower.objects, object);
    if (object->storage == STORAGE_STATIC)
      object->storage = choose_storage(scene, object);
  }
  return follower.objects;
}

#include "client/reduce/replay/follow.h"

#include "client/reduce/replay/declarations.h"
#include "client/reduce/replay/virtuals.h"

/* A pointer that is still to be followed. */
typedef struct claim {
  memory_object model;
  /* Optional: the object that holds the pointer, and the pointer's own address. */
  const memory_object *holder;
  uint64_t slot;
} claim;

typedef struct scanner {
  pointer_follower *follower;
  const memory_image *image;
  const memory_object *holder;
} scanner;

/* ---- Finding the pointers in a value ---- */

static void note(const scanner *self, uint64_t slot, memory_object model) {
  if (!image_is_address(model.address))
    return;
  if (!self->follower->claims)
    self->follower->claims = g_array_new(false, false, sizeof(claim));
  g_array_append_vals(self->follower->claims, &(claim){model, self->holder, slot}, 1);
}

static void scan_pointer(const scanner *self, const shape *form, uint64_t address,
                         const char *name) {
  if (image_count(self->image, address, WORD_SIZE) < WORD_SIZE)
    return;
  memory_object model = {image_number(self->image, address, WORD_SIZE), shape_element(form), 1,
                         .hint = name};
  model.is_single =
      form->is_reference && model.shape->kind != SHAPE_INTEGER && model.shape->kind != SHAPE_REAL;
  if (form->kind == SHAPE_SHARER)
    model.is_single = true;
  if (form->kind == SHAPE_OWNER)
    model.storage = model.shape->kind == SHAPE_ARRAY ? STORAGE_NEW_ARRAY : STORAGE_NEW;
  if (model.shape->kind == SHAPE_ARRAY && !model.shape->size)
    model.shape = shape_element(model.shape);
  if (model.shape->kind == SHAPE_FUNCTION)
    scene_learn_callee(self->follower->scene, model.address, clang_getNullCursor(),
                       model.shape->type);
  else
    note(self, address, model);
}

static void scan_container(const scanner *self, const shape *form, uint64_t address,
                           const char *name) {
  held_elements held = scene_elements(self->image, form, address);
  bool is_counted = held.count != SCENE_UNKNOWN, owns = form->kind != SHAPE_VIEW;
  /* A short string is kept in the std::string itself. */
  if (held.address - address >= form->size)
    note(self, address,
         (memory_object){held.address, shape_element(form), is_counted ? held.count : 1,
                         owns ? STORAGE_CONTAINER : STORAGE_STATIC, .is_bounded = is_counted,
                         .hint = name});
}

static void scan_words(const scanner *self, const shape *form, uint64_t address, const char *name) {
  for (uint64_t at = address; at + WORD_SIZE <= address + form->size; at += WORD_SIZE) {
    uint64_t value = image_number(self->image, at, WORD_SIZE);
    if (scene_is_pointer(self->follower->scene, value))
      note(self, at, (memory_object){value, shape_of_word(form->table), 1, .hint = name});
  }
}

static void scan(const scanner *self, const shape *form, uint64_t address, const char *name);

static bool may_point(const shape *form) {
  return form->kind != SHAPE_INTEGER && form->kind != SHAPE_REAL && form->kind != SHAPE_ARRAY &&
         form->kind != SHAPE_RECORD;
}

static void scan_elements(const scanner *self, const shape *element, uint64_t address,
                          uint64_t count, const char *name) {
  if (!shape_contains(element, may_point))
    return;
  for (uint64_t i = 0;
       (i = image_next_element(self->image, address, element->size, i, count)) < count; i++)
    scan(self, element, address + i * element->size, name);
}

static void scan_record(const scanner *self, const shape *form, uint64_t address,
                        const char *name) {
  const shape_member *active =
      form->is_union ? scene_union_member(self->follower->scene, self->image, form, address) : NULL;
  SHAPE_EACH_MEMBER (form, member) {
    if (!active || member == active)
      scan(self, member->shape, address + member->offset, *member->name ? member->name : name);
  }
}

static void scan(const scanner *self, const shape *form, uint64_t address, const char *name) {
  if (!image_touches(self->image, address, form->size))
    return;
  switch (form->kind) {
  case SHAPE_POINTER:
  case SHAPE_OWNER:
  case SHAPE_SHARER:
    scan_pointer(self, form, address, name);
    break;
  case SHAPE_OPTIONAL:
    scan(self, shape_element(form), address, name);
    break;
  case SHAPE_ARRAY:
    scan_elements(self, shape_element(form), address, form->count, name);
    break;
  case SHAPE_RECORD:
    scan_record(self, form, address, name);
    break;
  case SHAPE_VECTOR:
  case SHAPE_STRING:
  case SHAPE_VIEW:
    scan_container(self, form, address, name);
    break;
  case SHAPE_WORD:
  case SHAPE_OPAQUE:
    scan_words(self, form, address, name);
    break;
  default:
    break;
  }
}

bool follow_is_given(const memory_object *object) {
  if (object->storage != STORAGE_SYMBOL)
    return false;
  CXType type = clang_getCanonicalType(clang_getCursorType(object->declaration));
  return declaration_is_system(object->declaration) ||
         (clang_isConstQualifiedType(type) && clang_isCursorDefinition(object->declaration));
}

static void scan_range(pointer_follower *self, const memory_object *object, uint64_t start,
                       uint64_t end) {
  uint64_t count = (end - start) / object->shape->size;
  if (follow_is_given(object) || !shape_contains(object->shape, may_point))
    return;
  scan_elements(&(scanner){self, self->scene->inputs, object}, object->shape, start, count,
                object->hint);
  for (guint i = 0; i < self->scene->outcalls->len; i++) {
    const memory_image *changes = g_array_index(self->scene->outcalls, scene_outcall, i).changes;
    if (image_touches(changes, start, end - start))
      scan_elements(&(scanner){self, changes, object}, object->shape, start, count, object->hint);
  }
}

/* ---- Making an object of a pointer ---- */

static void add_symbol(pointer_follower *self, const recorded_symbol *symbol) {
  CXCursor declaration = clang_getCursorDefinition(symbol->declaration);
  if (clang_Cursor_isNull(declaration))
    declaration = symbol->declaration;
  const memory_object *known = objects_before(self->objects, symbol->address);
  if (declaration.kind != CXCursor_VarDecl ||
      (known && known->storage == STORAGE_SYMBOL && known->address == symbol->address))
    return;
  shape *form = shape_of(self->scene->shapes, clang_getCursorType(declaration));
  const char *name = cursor_name(declaration);
  memory_object model = {symbol->address, form,       1,           STORAGE_SYMBOL,
                         declaration,     form->size, .hint = name};
  if (!form->size)
    model.shape = form->kind == SHAPE_ARRAY ? shape_element(form) : shape_of_byte(form->table);
  const memory_object *object = objects_add(self->objects, model);
  scan_range(self, object, object->address, object_end(object));
}

/* The end of an array may lie just before another object, whose bytes are not one more element. */
static bool may_end_array(const pointer_follower *self, const memory_object *model) {
  const memory_object *before = objects_before(self->objects, model->address);
  uint64_t step = model->shape->size;
  return before && shape_equal(before->shape, model->shape) && !shape_is_linked(model->shape) &&
         (model->address - before->address) % step == 0 &&
         image_touches(self->scene->touched, model->address - step, step);
}

/* Keeps memory that the replay has in another form from being taken for part of a neighbour. */
static void set_aside(const pointer_follower *self, uint64_t address, uint64_t size) {
  if (image_is_address(address) && !objects_at(self->objects, address))
    objects_add(self->objects, (memory_object){address, shape_of_byte(self->scene->shapes), size,
                                               .is_bounded = true, .hint = "bytes"});
}

static void choose_shape(const pointer_follower *self, memory_object *model) {
  shape_table *shapes = self->scene->shapes;
  bool is_plain = model->storage == STORAGE_STATIC;
  if (model->shape->is_polymorphic) {
    model->shape = virtuals_class_at(self->scene, model->shape, model->address);
    g_autoptr(GArray) entries = virtuals_list(model->shape);
    set_aside(self, image_number(self->scene->inputs, model->address, WORD_SIZE),
              (uint64_t)entries->len * WORD_SIZE);
    return;
  }
  if (model->shape->kind == SHAPE_WORD || (self->ignores_types && is_plain)) {
    model->shape = shape_of_word(shapes);
    model->address -= model->address % WORD_SIZE;
  } else if (!model->shape->size) {
    model->shape = shape_of_byte(shapes);
    model->is_untyped = true;
    model->count = 0;
  } else if (model->shape->kind == SHAPE_RECORD && !self->scene->cplusplus) {
    /* The low bits of a pointer may be a tag. */
    model->address -= model->address % CLAMP(clang_Type_getAlignOf(model->shape->type), 1, 8);
  }
  if (is_plain && !model->is_bounded && !model->is_single &&
      (may_end_array(self, model) ||
       !image_touches(self->scene->touched, model->address, object_size(model))))
    model->count = 0;
}

/* Whether the pointer says more about the memory than the object that is there. */
static bool supersedes(const memory_object *model, const memory_object *known) {
  if (known->address != model->address || known->storage == STORAGE_SYMBOL ||
      known->storage == STORAGE_CONTAINER || model->is_untyped)
    return false;
  if (known->shape->kind == SHAPE_WORD || model->shape->kind == SHAPE_WORD)
    return model->shape->kind != SHAPE_WORD;
  return known->is_untyped || model->storage != STORAGE_STATIC ||
         object_size(model) > object_size(known);
}

static void follow(pointer_follower *self, claim next) {
  const recorded_symbol *symbol = scene_symbol_at(self->scene, next.model.address);
  if (symbol) {
    add_symbol(self, symbol);
    return;
  }
  memory_object *model = &next.model;
  model->entry = model->address;
  model->entry_shape = model->shape;
  model->references = 1;
  choose_shape(self, model);
  memory_object *known = objects_before(self->objects, model->address);
  bool is_known = known && (known->address == model->address || model->address < object_end(known));
  if (is_known && (!supersedes(model, known) ||
                   (known->storage == model->storage && shape_equal(known->shape, model->shape)))) {
    known->references++;
    return;
  }
  if (next.holder && next.holder->entry_shape == model->entry_shape) {
    model->depth = next.holder->depth + 1;
    model->link_offset = (int64_t)(next.slot - next.holder->entry);
  }
  const memory_object *object = objects_add(self->objects, *model);
  scan_range(self, object, object->address, object_end(object));
}

static int compare_claims(const void *left, const void *right) {
  const claim *a = left, *b = right;
  return (a->model.address > b->model.address) - (a->model.address < b->model.address);
}

/* In the order of addresses, so that the start of an array is known before its end. */
static void follow_all(pointer_follower *self) {
  while (self->claims) {
    g_autoptr(GArray) round = g_steal_pointer(&self->claims);
    g_array_sort(round, compare_claims);
    for (guint i = 0; i < round->len; i++)
      follow(self, g_array_index(round, claim, i));
  }
}

static void scan_outcall(pointer_follower *self, const scene_outcall *outcall) {
  const passed_value *result = &outcall->result;
  scan(&(scanner){self, self->scene->inputs, NULL}, result->shape, result->address, result->name);
  for (int i = 0; i < clang_getNumArgTypes(outcall->type); i++) {
    uint64_t address = scene_output_address(self->scene, outcall, i);
    const shape *target =
        shape_element(shape_of(self->scene->shapes, clang_getArgType(outcall->type, i)));
    if (address && target->size)
      scan_elements(&(scanner){self, outcall->changes, NULL}, target, address,
                    SCENE_OUTPUT_SIZE / target->size, result->name);
  }
}

void follow_roots(pointer_follower *self) {
  const call_scene *scene = self->scene;
  const scanner roots = {self, scene->inputs, NULL};
  if (scene->this_shape)
    note(&roots, 0,
         (memory_object){scene->this_address, scene->this_shape, 1, .is_single = true,
                         .hint = "object"});
  for (guint i = 0; i < scene->arguments->len; i++) {
    const passed_value *argument = &g_array_index(scene->arguments, passed_value, i);
    set_aside(self, argument->address, argument->shape->size);
    scan(&roots, argument->shape, argument->address, argument->name);
  }
  for (guint i = 0; i < scene->call->symbols->len; i++) {
    const recorded_symbol *symbol = &g_array_index(scene->call->symbols, recorded_symbol, i);
    if (!symbol->size || image_touches(scene->touched, symbol->address, symbol->size))
      add_symbol(self, symbol);
  }
  follow_all(self);
  for (guint i = 0; i < scene->outcalls->len; i++)
    scan_outcall(self, &g_array_index(scene->outcalls, scene_outcall, i));
  follow_all(self);
}

void follow_range(pointer_follower *self, const memory_object *object, uint64_t start,
                  uint64_t end) {
  scan_range(self, object, start, end);
  follow_all(self);
}

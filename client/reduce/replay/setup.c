#include "client/reduce/replay/setup.h"

#include "client/reduce/replay/declarations.h"
#include "client/reduce/replay/follow.h"
#include "client/reduce/replay/values.h"
#include "client/reduce/replay/virtuals.h"

/* A long list is written in stretches, which bounds the recursion. */
enum { DEEPEST_NESTING = 256 };

#define TEXT(...) writer_text(self->writer, __VA_ARGS__)

typedef struct written_object {
  /* Of its first kept element. */
  named_value place;
  /* It has been declared, and then whether its address is a constant. */
  bool is_ready, is_constant;
} written_object;

/* A pointer that is assigned once all objects are there. */
typedef struct pending_pointer {
  named_value place;
  uint64_t address;
  const shape *target;
} pending_pointer;

struct call_setup {
  replay_writer *writer;
  /* From memory_object to written_object. */
  GHashTable *written;
  GArray *pending;
  unsigned nesting;
};

call_setup *setup_new(replay_writer *writer) {
  call_setup *self = g_new(call_setup, 1);
  *self = (call_setup){writer, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       g_array_new(false, false, sizeof(pending_pointer)), 0};
  return self;
}

void setup_free(call_setup *self) {
  g_hash_table_unref(self->written);
  g_array_unref(self->pending);
  g_free(self);
}

named_value setup_place(const call_setup *self, const memory_object *object) {
  const written_object *written = g_hash_table_lookup(self->written, object);
  return written ? written->place : (named_value){0};
}

static written_object *enter(call_setup *self, const memory_object *object, const char *path) {
  written_object *written = g_new0(written_object, 1);
  uint64_t address = cut_part(self->writer->cut, object).address;
  written->place = (named_value){object->shape, address, .path = path};
  g_hash_table_insert(self->written, (void *)object, written);
  return written;
}

static values_pointer_fn write_pointer;

/* A values_container_fn. */
static void name_container(const value_writer *values, const memory_object *object,
                           const char *path) {
  enter(values->data, object, path);
}

static value_writer input_writer(call_setup *self, bool is_definition) {
  const call_scene *scene = self->writer->scene;
  return (value_writer){self->writer,
                        scene->inputs,
                        self->writer->statements,
                        .is_constant = is_definition && !scene->cplusplus,
                        .pointer = write_pointer,
                        .container = name_container,
                        .data = self};
}

/* ---- Objects ---- */

static bool is_string(const call_setup *self, const memory_object *object) {
  const memory_image *inputs = self->writer->scene->inputs;
  uint64_t last = object_end(object) - 1;
  return object->shape->is_char && image_touches(inputs, last, 1) && !image_number(inputs, last, 1);
}

/* How many elements have values. A string that is cut keeps its NUL. */
static uint64_t filled_count(const call_setup *self, const memory_object *object) {
  kept_part kept = cut_part(self->writer->cut, object);
  return kept.count - (kept.is_shorter && is_string(self, object));
}

static const char *array_length(call_setup *self, const memory_object *object) {
  uint64_t count = cut_part(self->writer->cut, object).count;
  /* It leaves room for the NUL of a literal. */
  bool is_text = object->shape->is_char && !is_string(self, object);
  return object_is_array(object) ? TEXT("[%" PRIu64 "]", count + is_text) : "";
}

static const char *object_initializer(call_setup *self, const memory_object *object,
                                      named_value place) {
  value_writer values = input_writer(self, true);
  return object_is_array(object)
             ? values_array_initializer(&values, place, filled_count(self, object))
             : values_initializer(&values, place);
}

static void assign_object(const call_setup *self, const value_writer *values,
                          const memory_object *object) {
  named_value place = setup_place(self, object);
  if (object_is_array(object))
    values_assign_array(values, place, filled_count(self, object));
  else
    values_assign(values, place);
}

static void define(call_setup *self, const char *declaration, const char *value) {
  g_string_append_printf(self->writer->definitions, "%s%s%s;\n", declaration, value ? " = " : "",
                         value ? value : "");
}

static const char *class_name(call_setup *self, const memory_object *object) {
  const call_scene *scene = self->writer->scene;
  const char *name = writer_type(self->writer, object->shape);
  made_up_class wanted = {NULL, object->shape,
                          image_number(scene->inputs, object->address, WORD_SIZE)};
  if (!virtuals_need_subclass(scene, wanted.base, wanted.table))
    return name;
  GArray *all = self->writer->subclasses;
  for (guint i = 0; i < all->len; i++) {
    const made_up_class *known = &g_array_index(all, made_up_class, i);
    if (known->base == wanted.base && known->table == wanted.table)
      return known->name;
  }
  wanted.name = writer_name(
      self->writer, TEXT("Some%s", cursor_name(clang_getTypeDeclaration(wanted.base->type))));
  g_array_append_val(all, wanted);
  return wanted.name;
}

static void write_static(call_setup *self, const memory_object *object, const char *name) {
  written_object *written = enter(self, object, name);
  written->is_constant = true;
  const char *value = object_initializer(self, object, written->place);
  const char *declarator = TEXT("%s%s", name, array_length(self, object));
  if (object->shape->is_polymorphic)
    define(self, TEXT("%s %s", class_name(self, object), declarator), value);
  else
    define(self, writer_declare(self->writer, object->shape, declarator), value);
  written->is_ready = true;
}

static void write_new(call_setup *self, const memory_object *object, const char *name) {
  bool is_array = object_is_array(object);
  written_object *written = enter(self, object, is_array ? name : TEXT("*%s", name));
  const char *value = object_initializer(self, object, written->place);
  if (value && *value != '{')
    value = TEXT("{%s}", value);
  define(self, writer_declare(self->writer, object->shape, TEXT("*%s", name)),
         TEXT("new %s%s%s", class_name(self, object), array_length(self, object),
              value ? value : "()"));
  written->is_ready = true;
}

static void write_allocated(call_setup *self, const memory_object *object, const char *name) {
  enter(self, object, object_is_array(object) ? name : TEXT("*%s", name))->is_ready = true;
  const char *size = TEXT("sizeof *%s", name);
  if (object->shape->is_stretched)
    size = TEXT("%s + %" PRIu64, size,
                object->shape->size - shape_flexible_member(object->shape)->offset);
  const char *block =
      TEXT("__builtin_calloc(%" PRIu64 ", %s)", cut_part(self->writer->cut, object).count, size);
  const char *pointer = writer_declare(self->writer, object->shape, TEXT("*%s", name));
  if (self->writer->scene->cplusplus) {
    define(self, pointer, TEXT("(%s)%s", writer_declare(self->writer, object->shape, "*"), block));
  } else {
    define(self, pointer, NULL);
    g_ptr_array_add(self->writer->allocations, (char *)TEXT("%s = %s;", name, block));
  }
  value_writer values = input_writer(self, false);
  assign_object(self, &values, object);
}

/* What its destructor would free or call at the end was not recorded. */
static bool must_outlive(const shape *form) {
  if (form->kind == SHAPE_VECTOR || form->kind == SHAPE_OWNER)
    return form->kind == SHAPE_OWNER || shape_contains(shape_element(form), shape_has_destructor);
  return (form->kind == SHAPE_OPAQUE && form->is_standard) || shape_has_destructor(form);
}

static void write_object(call_setup *self, const memory_object *object) {
  if (object->storage == STORAGE_SYMBOL) {
    written_object *written =
        enter(self, object, writer_mention(self->writer, object->declaration));
    written->is_ready = true;
    written->is_constant = clang_getCursorTLSKind(object->declaration) == CXTLS_None;
    return;
  }
  const char *name = writer_name(self->writer, object->hint);
  values_note_classes(self->writer, object->shape);
  self->nesting++;
  if (object->storage == STORAGE_MALLOC)
    write_allocated(self, object, name);
  else if (object->storage != STORAGE_STATIC || shape_contains(object->shape, must_outlive))
    write_new(self, object, name);
  else
    write_static(self, object, name);
  self->nesting--;
}

/* ---- The source's variables ---- */

static void define_symbol(call_setup *self, const memory_object *object) {
  named_value place = setup_place(self, object);
  CXType type = clang_getCanonicalType(clang_getCursorType(object->declaration));
  const char *declaration = writer_declare(self->writer, object->shape,
                                           TEXT("%s%s", place.path, array_length(self, object)));
  if (clang_isConstQualifiedType(type) || clang_isVolatileQualifiedType(type) ||
      type.kind == CXType_Atomic)
    declaration = TEXT("__typeof__(%s%s) %s%s", place.path, object->is_bounded ? "" : "[0]",
                       place.path, array_length(self, object));
  if (clang_getCursorTLSKind(object->declaration) != CXTLS_None)
    declaration = TEXT("__thread %s", declaration);
  if (clang_isConstQualifiedType(type))
    place.path = NULL;
  const char *value = object_initializer(self, object, place);
  define(self, declaration, value || !self->writer->scene->cplusplus ? value : "{}");
  cursors_add(self->writer->defined, object->declaration);
}

static bool needs_other_names(const shape *form) {
  return form->is_constructed || (form->kind != SHAPE_INTEGER && form->kind != SHAPE_REAL &&
                                  form->kind != SHAPE_ARRAY && form->kind != SHAPE_RECORD);
}

static void write_symbol(call_setup *self, const memory_object *object) {
  CXCursor variable = object->declaration;
  bool is_local = declaration_is_local(variable);
  if (!is_local && !g_hash_table_contains(self->written, object))
    write_object(self, object);
  values_note_classes(self->writer, object->shape);
  if (!is_local && !declaration_is_defined(variable)) {
    define_symbol(self, object);
    return;
  }
  new_initializer initializer = {variable, NULL};
  if (!shape_contains(object->shape, needs_other_names)) {
    named_value place = {object->shape, object->address, .path = setup_place(self, object).path};
    initializer.text = object_initializer(self, object, place);
  } else if (!is_local) {
    value_writer values = input_writer(self, false);
    assign_object(self, &values, object);
  } else {
    return;
  }
  g_array_append_val(self->writer->initializers, initializer);
}

void setup_symbols(call_setup *self) {
  OBJECTS_EACH (self->writer->objects, object) {
    if (object->storage == STORAGE_SYMBOL && !follow_is_given(object) &&
        image_touches(self->writer->scene->touched, object->address, object_size(object)))
      write_symbol(self, object);
  }
}

/* ---- Pointers ---- */

static const char *cast(call_setup *self, const shape *target, const char *pointer) {
  bool is_sum = *pointer != '"' && strstr(pointer, " + ");
  if (!target)
    return TEXT(is_sum ? "(%s)(%s)" : "(%s)%s",
                writer_type(self->writer, shape_of_word(self->writer->scene->shapes)), pointer);
  return TEXT(is_sum ? "(%s)(%s)" : "(%s)%s", writer_declare(self->writer, target, "*"), pointer);
}

static const char *element_address(call_setup *self, const memory_object *object, uint64_t index) {
  const char *path = setup_place(self, object).path;
  if (object->storage == STORAGE_CONTAINER)
    path = writer_step(self->writer, path, ".data()");
  else if (!object_is_array(object))
    path = writer_address_of(self->writer, path);
  return index ? TEXT("%s + %" PRIu64, path, index) : path;
}

/* Returns NULL unless a part of the element has the type, or ends there. */
static const char *part_address(call_setup *self, named_value element, uint64_t offset,
                                const shape *target) {
  g_autoptr(GString) steps = g_string_new(NULL);
  bool is_end = !shape_find_part(element.shape, offset, target, steps);
  if (is_end && (offset < target->size ||
                 !shape_find_part(element.shape, offset - target->size, target, steps) ||
                 !g_str_has_suffix(steps->str, "]")))
    return NULL;
  const char *address =
      writer_address_of(self->writer, writer_step(self->writer, element.path, steps->str));
  return is_end ? TEXT("%s + 1", address) : address;
}

static const char *address_in(call_setup *self, const memory_object *object, uint64_t address,
                              const shape *target) {
  kept_part kept = cut_part(self->writer->cut, object);
  uint64_t size = object->shape->size;
  uint64_t offset = address < kept.address ? (address - object->address) % size
                                           : MIN(address - kept.address, kept.count * size);
  bool is_const = follow_is_given(object), is_any = target && target->type.kind == CXType_Void;
  if (offset % size == 0 && target && (is_any || shape_equal(object->shape, target))) {
    const char *start = element_address(self, object, offset / size);
    return is_const && self->writer->scene->cplusplus ? cast(self, target, start) : start;
  }
  uint64_t index = MIN(offset / size, MAX(kept.count, 1) - 1);
  named_value element = setup_place(self, object);
  if (object_is_array(object))
    element = writer_element(self->writer, element, index);
  const char *part = target ? part_address(self, element, offset - index * size, target) : NULL;
  if (part)
    return is_const && self->writer->scene->cplusplus ? cast(self, target, part) : part;
  const char *start = element_address(self, object, offset % size ? 0 : offset / size);
  if (offset % size)
    start = TEXT("(char *)%s + %" PRIu64, start, offset);
  return is_any ? start : cast(self, target, start);
}

/* Text that nothing changes, and that only this pointer leads to, needs no name. */
static const char *literal(call_setup *self, const memory_object *object, uint64_t address,
                           named_value place) {
  const call_scene *scene = self->writer->scene;
  if (object->storage != STORAGE_STATIC || object->references > 1 || address != object->address ||
      !place.shape || place.shape->kind != SHAPE_POINTER || place.shape->is_reference ||
      !g_str_equal(place.shape->spelling, "const char *") || !object->shape->is_char ||
      image_count(scene->inputs, address, object->count) !=
          image_count(scene->touched, address, object->count) ||
      image_touches(scene->outputs, address, object->count))
    return NULL;
  value_writer values = input_writer(self, false);
  kept_part kept = cut_part(self->writer->cut, object);
  bool is_read = image_touches(scene->inputs, address, object->count);
  return values_text(&values, (named_value){object->shape, kept.address, .path = NULL},
                     is_read ? kept.count - is_string(self, object) : 0);
}

static const char *function_address(call_setup *self, CXCursor function, const shape *target) {
  if (declaration_has_this(function))
    return "0";
  const char *name = writer_mention(self->writer, function);
  bool fits = target && shape_equal(target, shape_of(target->table, clang_getCursorType(function)));
  return fits ? name : cast(self, target, name);
}

/* A values_pointer_fn. */
static const char *write_pointer(const value_writer *values, named_value place, uint64_t address,
                                 const shape *target) {
  call_setup *self = values->data;
  const call_scene *scene = self->writer->scene;
  address = cut_pointer(self->writer->cut, address);
  if (!address)
    return scene->cplusplus && target ? "nullptr" : "0";
  const recorded_symbol *symbol = scene_symbol_at(scene, address);
  if (symbol && symbol->declaration.kind != CXCursor_VarDecl)
    return function_address(self, symbol->declaration, target);
  const scene_outcall *callback = scene_foreign_outcall(scene, address);
  if (callback && callback->type.kind != CXType_Invalid && clang_Cursor_isNull(callback->callee)) {
    const char *name = writer_callback_name(self->writer, callback);
    return target && target->kind == SHAPE_FUNCTION ? name : cast(self, target, name);
  }
  const memory_object *object = objects_pointed_to(self->writer->objects, address,
                                                   target ? target : shape_of_word(scene->shapes));
  if (!object || (object->storage == STORAGE_SYMBOL && declaration_is_local(object->declaration)))
    return cast(self, target, image_is_address(address) ? "1" : TEXT("%" PRId64, (int64_t)address));
  const char *text = literal(self, object, address, place);
  if (text)
    return text;
  if (!g_hash_table_contains(self->written, object) && object->storage != STORAGE_CONTAINER &&
      self->nesting < DEEPEST_NESTING)
    write_object(self, object);
  const written_object *written = g_hash_table_lookup(self->written, object);
  if (written && written->is_ready && (written->is_constant || !values->is_constant))
    return address_in(self, object, address, target);
  /* Without a path, the value is for the call, when all objects are there. */
  if (!place.path && !self->nesting && written)
    return address_in(self, object, address, target);
  if (place.path)
    g_array_append_vals(self->pending, &(pending_pointer){place, address, target}, 1);
  return NULL;
}

static void assign_pending(call_setup *self, pending_pointer next) {
  value_writer values = input_writer(self, false);
  named_value nameless = {.shape = next.place.shape};
  const char *value = write_pointer(&values, nameless, next.address, next.target);
  const char *path = next.place.path, *statement = NULL;
  if (!value)
    return;
  if (next.place.shape->kind == SHAPE_OWNER) {
    statement = TEXT("%s(%s);", writer_step(self->writer, path, ".reset"), value);
  } else if (next.place.shape->kind == SHAPE_SHARER) {
    statement = TEXT("%s = {std::shared_ptr<void>(), %s};", path, value);
  } else if (next.place.shape->kind == SHAPE_VIEW) {
    uint64_t view = next.place.address - next.place.shape->data_offset;
    uint64_t count = scene_elements(values.image, next.place.shape, view).count;
    statement = TEXT("%s = {%s, %" PRIu64 "};", path, value, cut_number(self->writer->cut, count));
  } else {
    statement = TEXT("%s = %s;", path, value);
  }
  g_ptr_array_add(self->writer->statements, (char *)statement);
}

void setup_finish(call_setup *self) {
  for (guint i = 0; i < self->pending->len; i++)
    assign_pending(self, g_array_index(self->pending, pending_pointer, i));
  g_array_set_size(self->pending, 0);
  GHashTableIter iterator;
  written_object *written = NULL;
  g_hash_table_iter_init(&iterator, self->written);
  while (g_hash_table_iter_next(&iterator, NULL, (void **)&written))
    written->is_ready = true;
}

/* ---- The call's own values ---- */

const char *setup_pointer(call_setup *self, uint64_t address, const shape *target) {
  value_writer values = input_writer(self, false);
  const char *value = write_pointer(&values, (named_value){0}, address, target);
  return value ? value : "0";
}

static bool is_owner(const shape *form) { return form->kind == SHAPE_OWNER; }

const char *setup_passed(call_setup *self, const passed_value *value) {
  const shape *form = value->shape;
  value_writer values = input_writer(self, false);
  named_value place = {form, value->address, .path = NULL};
  if (form->kind == SHAPE_INTEGER || form->kind == SHAPE_REAL || form->kind == SHAPE_POINTER) {
    const char *text = values_initializer(&values, place);
    if (form->type.kind == CXType_RValueReference)
      return TEXT("(%s)%s", form->spelling, text);
    return text ? text : "0";
  }
  place.path = writer_name(self->writer, value->name);
  values_note_classes(self->writer, form);
  values = input_writer(self, true);
  self->nesting++;
  define(self, writer_declare(self->writer, form, place.path), values_initializer(&values, place));
  self->nesting--;
  return shape_contains(form, is_owner) ? TEXT("(%s &&)%s", form->spelling, place.path)
                                        : place.path;
}

static value_writer change_writer(call_setup *self, const memory_image *changes,
                                  GPtrArray *statements) {
  value_writer values = input_writer(self, false);
  values.image = changes;
  values.statements = statements;
  values.is_change = true;
  return values;
}

void setup_output(call_setup *self, const memory_image *changes, named_value parameter,
                  GPtrArray *statements) {
  value_writer values = change_writer(self, changes, statements);
  named_value target = {shape_element(parameter.shape), parameter.address, .path = parameter.path};
  if (!target.shape->size) {
    target.shape = shape_of_byte(self->writer->scene->shapes);
    target.path = TEXT("((unsigned char *)%s)", parameter.path);
  }
  if (parameter.shape->is_reference) {
    values_assign(&values, target);
  } else if (image_touches(changes, target.address + target.shape->size,
                           SCENE_OUTPUT_SIZE - target.shape->size)) {
    values_assign_array(&values, target, SCENE_OUTPUT_SIZE / target.shape->size);
  } else {
    target.path = TEXT("*%s", target.path);
    values_assign(&values, target);
  }
}

void setup_changes(call_setup *self, const memory_image *changes, GPtrArray *statements) {
  value_writer values = change_writer(self, changes, statements);
  for (uint64_t byte = 0; (byte = image_next(changes, byte)) < FIRST_PASSED_ADDRESS;) {
    const memory_object *object = objects_at(self->writer->objects, byte);
    if (object && setup_place(self, object).path)
      assign_object(self, &values, object);
    byte = object ? object_end(object) : byte + 1;
  }
}

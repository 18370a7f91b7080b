#include "client/reduce/replay/values.h"

#include "client/reduce/replay/literal.h"

enum {
  /* So many equal or evenly spaced numbers are written as a range or a loop. */
  SHORTEST_SERIES = 12,
  /* More numbers than this are copied from an array, and not assigned one by one. */
  MOST_ASSIGNMENTS = 4,
  /* C++ has no designators for elements, and fills a gap up to this wide with zeros. */
  WIDEST_FILLED_GAP = 32,
  WIDEST_GAP_WITHOUT_DESIGNATOR = 3,
};

#define TEXT(...) writer_text(self->writer, __VA_ARGS__)

static bool cplusplus(const value_writer *self) { return self->writer->scene->cplusplus; }

static void state(const value_writer *self, const char *statement) {
  g_ptr_array_add(self->statements, (char *)statement);
}

/* A member of a C++ class may have a default that is not zero. */
static bool is_implied(const value_writer *self, const char *value) {
  return !value || (!cplusplus(self) && !self->is_change &&
                    g_strv_contains((const char *[]){"0", "0.0", "0.0f", NULL}, value));
}

static bool is_number(const shape *form) {
  return form->kind == SHAPE_INTEGER || form->kind == SHAPE_REAL;
}

/* What stands for an element that was not read. */
static const char *nothing(const shape *form) {
  return (is_number(form) && !form->is_enum) || form->kind == SHAPE_WORD ? "0" : "{}";
}

static named_value elements_of(named_value array) {
  array.shape = shape_element(array.shape);
  return array;
}

static const char *defer(const value_writer *self, named_value place) {
  if (place.path)
    values_assign(self, place);
  return NULL;
}

void values_note_classes(replay_writer *writer, const shape *form) {
  if (!writer->scene->cplusplus || g_ptr_array_find(writer->classes, form, NULL))
    return;
  if (form->kind == SHAPE_RECORD)
    g_ptr_array_add(writer->classes, (shape *)form);
  if (form->kind == SHAPE_ARRAY || form->kind == SHAPE_VECTOR || form->kind == SHAPE_OPTIONAL)
    values_note_classes(writer, shape_element(form));
  SHAPE_EACH_MEMBER (form, member) {
    values_note_classes(writer, member->shape);
  }
}

/* ---- Scalars ---- */

static uint64_t read_integer(const value_writer *self, named_value place) {
  unsigned __int128 value = 0;
  unsigned bits = place.bits ? place.bits : MIN(place.shape->size, WORD_SIZE) * 8;
  image_read(self->image, place.address, (place.first_bit + bits + 7) / 8, &value);
  return literal_extend(place.shape, (uint64_t)(value >> place.first_bit), bits);
}

static const char *integer(const value_writer *self, named_value place, bool is_element) {
  const shape *form = place.shape;
  uint64_t value = read_integer(self, place);
  if (form->size > WORD_SIZE && !place.bits)
    return TEXT("(%s)((unsigned __int128)%#" PRIx64 " << 64 | %#" PRIx64 ")", form->spelling,
                image_number(self->image, place.address + WORD_SIZE, WORD_SIZE), value);
  if (form->is_enum)
    writer_type(self->writer, form);
  else if (!is_element && !form->is_char)
    value = cut_number(self->writer->cut, value);
  return writer_keep(self->writer, literal_integer(form, value, cplusplus(self)));
}

static const char *real(const value_writer *self, named_value place) {
  uint8_t content[2 * WORD_SIZE];
  image_read(self->image, place.address, MIN(place.shape->size, sizeof content), content);
  return writer_keep(self->writer, literal_real(place.shape, content));
}

static const char *word(const value_writer *self, named_value place) {
  uint64_t value = image_number(self->image, place.address, WORD_SIZE);
  if (!scene_is_pointer(self->writer->scene, value))
    return writer_keep(self->writer, literal_integer(place.shape, value, false));
  return self->pointer(self, place, value, NULL);
}

static const char *pointer(const value_writer *self, named_value place) {
  uint64_t value = image_number(self->image, place.address, WORD_SIZE);
  return self->pointer(self, place, value, shape_element(place.shape));
}

/* A reference that was not read must be bound all the same. */
static const char *reference(const value_writer *self, named_value place) {
  const shape *target = shape_element(place.shape);
  const char *address = writer_is_in(self->image, place) ? pointer(self, place) : NULL;
  if (!address)
    return TEXT("*(%s)__builtin_calloc(1, %" PRIu64 ")", writer_declare(self->writer, target, "*"),
                MAX(target->size, 1));
  return *address == '&' ? address + 1 : TEXT(strchr(address, '+') ? "*(%s)" : "*%s", address);
}

/* ---- Initializers ---- */

static const char *initializer(const value_writer *self, named_value place, bool is_element);

static bool is_reference(const shape *form) { return form->is_reference; }

static const char *designated(const value_writer *self, const shape_member *member,
                              const char *value) {
  if (*member->name)
    return TEXT(".%s = %s", member->name, value);
  return TEXT("%.*s", (int)strlen(value) - 2, value + 1);
}

/* The elements of an array do without designators, unless a member is left out. Bases and pairs
 * cannot have any. */
static const char *record_initializer(const value_writer *self, named_value place,
                                      bool is_element) {
  const shape *form = place.shape;
  const shape_member *active =
      form->is_union ? scene_union_member(self->writer->scene, self->image, form, place.address)
                     : NULL;
  g_autoptr(GPtrArray) named = g_ptr_array_new();
  g_autoptr(GPtrArray) in_order = g_ptr_array_new();
  bool has_hole = active;
  guint said = 0;
  SHAPE_EACH_MEMBER (form, member) {
    if (active && member != active)
      continue;
    const char *value = initializer(self, writer_member(self->writer, place, member), false);
    g_ptr_array_add(in_order, (char *)(value ? value : "{}"));
    if (is_implied(self, value))
      continue;
    for (; said < in_order->len; said++)
      has_hole |= g_str_equal(in_order->pdata[said], "{}");
    g_ptr_array_add(named, (char *)designated(self, member, value));
  }
  if (!said)
    return NULL;
  if (!form->is_standard)
    g_ptr_array_set_size(in_order, (int)said);
  bool has_base = g_array_index(form->members, shape_member, 0).is_base;
  bool is_ordered = form->is_standard || has_base || (is_element && !has_hole);
  return TEXT("{%s}", writer_list(self->writer, is_ordered ? in_order : named));
}

const char *values_text(const value_writer *self, named_value array, uint64_t length) {
  if (!array.shape->is_char || length > G_MAXUINT16)
    return NULL;
  g_autofree uint8_t *characters = g_malloc(length + 1);
  image_read(self->image, array.address, length, characters);
  if (!literal_is_text(characters, length))
    return NULL;
  return writer_keep(self->writer, literal_text(characters, length));
}

/* The length of an array of characters without the zeros and the unknown bytes at its end. */
static uint64_t used_length(const value_writer *self, named_value array, uint64_t count) {
  uint64_t length = 0;
  for (uint64_t i = 0; (i = image_next_element(self->image, array.address, 1, i, count)) < count;
       i++)
    if (image_number(self->image, array.address + i, 1))
      length = i + 1;
  return length;
}

/* How many integers from `first` on were read and differ by the same small step. Equal values of
 * any scalar type count too. */
static uint64_t series_length(const value_writer *self, named_value array, uint64_t first,
                              uint64_t count, int64_t *step) {
  const shape *form = array.shape;
  *step = 0;
  if ((!is_number(form) && form->kind != SHAPE_POINTER) || form->size > WORD_SIZE)
    return 1;
  array.address += first * form->size;
  uint64_t known = (image_run_end(self->image, array.address) - array.address) / form->size;
  uint64_t start = read_integer(self, array), length = 1;
  for (; length < MIN(known, count - first); length++) {
    array.address += form->size;
    int64_t distance = (int64_t)(read_integer(self, array) - start);
    bool may_step = form->kind == SHAPE_INTEGER && !form->is_enum && distance > INT16_MIN &&
                    distance < INT16_MAX && start + (1 << 24) < 1 << 25;
    if (length == 1 && may_step)
      *step = distance;
    if (distance != *step * (int64_t)length)
      break;
  }
  return length;
}

static void assign_elements(const value_writer *self, named_value array, uint64_t first,
                            uint64_t count);

static const char *list_initializer(const value_writer *self, named_value array, uint64_t count) {
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  uint64_t next = 0, series_end = 0, size = array.shape->size;
  for (uint64_t i = 0;
       (i = image_next_element(self->image, array.address, size, i, count)) < count;) {
    int64_t step = 0;
    uint64_t series = i < series_end ? 1 : series_length(self, array, i, count, &step);
    series_end = MAX(series_end, i + series - 1);
    bool is_range = series >= SHORTEST_SERIES && !step && !cplusplus(self);
    if (array.path && ((cplusplus(self) && i - next > WIDEST_FILLED_GAP) ||
                       (series >= SHORTEST_SERIES && i + series == count && !is_range))) {
      assign_elements(self, array, i, count);
      break;
    }
    const char *value = initializer(self, writer_element(self->writer, array, i), true);
    uint64_t end = is_range ? i + series : i + 1;
    if (value && !(is_range && is_implied(self, value))) {
      bool fills_gap = cplusplus(self) ||
                       (i - next <= WIDEST_GAP_WITHOUT_DESIGNATOR && *nothing(array.shape) == '0');
      for (; fills_gap && next < i; next++)
        g_ptr_array_add(items, (char *)nothing(array.shape));
      if (is_range)
        value = TEXT("[%" PRIu64 " ... %" PRIu64 "] = %s", i, end - 1, value);
      else if (next < i)
        value = TEXT("[%" PRIu64 "] = %s", i, value);
      g_ptr_array_add(items, (char *)value);
      next = end;
    }
    i = end;
  }
  return items->len ? TEXT("{%s}", writer_list(self->writer, items)) : NULL;
}

const char *values_array_initializer(const value_writer *self, named_value array, uint64_t count) {
  uint64_t length = array.shape->is_char ? used_length(self, array, count) : 0;
  /* C++ wants room for a literal's NUL. */
  const char *text =
      length && length < count + !cplusplus(self) ? values_text(self, array, length) : NULL;
  return text ? text : list_initializer(self, array, count);
}

/* ---- The C++ library ---- */

/* Returns the part of a container's elements that is kept, and their place. */
static uint64_t open_container(const value_writer *self, named_value place, named_value *elements) {
  held_elements held = scene_elements(self->image, place.shape, place.address);
  *elements = (named_value){shape_element(place.shape), held.address, .path = place.path};
  const memory_object *object = objects_before(self->writer->objects, held.address);
  if (!object || object->address != held.address || object->storage != STORAGE_CONTAINER) {
    uint64_t read = image_run_end(self->image, held.address) - held.address;
    return held.count != SCENE_UNKNOWN ? held.count : used_length(self, *elements, read);
  }
  self->container(self, object, place.path);
  kept_part kept = cut_part(self->writer->cut, object);
  elements->address = kept.address;
  return kept.count;
}

static const char *string_initializer(const value_writer *self, named_value place) {
  named_value characters;
  uint64_t length = open_container(self, place, &characters);
  if (!length || length > G_MAXINT32)
    return NULL;
  if (!image_touches(self->image, characters.address, length))
    return TEXT("std::string(%" PRIu64 ", '.')", length);
  g_autofree uint8_t *content = g_malloc(length);
  image_read(self->image, characters.address, length, content);
  for (uint64_t i = 0; i < length; i++)
    if (!image_touches(self->image, characters.address + i, 1))
      content[i] = '.';
  const char *text = writer_keep(self->writer, literal_text(content, length));
  return memchr(content, 0, length) ? TEXT("std::string(%s, %" PRIu64 ")", text, length) : text;
}

static bool resists_braces(const shape *form) {
  return (form->is_constructed && !form->parameter_count) || form->kind == SHAPE_OWNER ||
         form->kind == SHAPE_OPAQUE ||
         (form->kind == SHAPE_VECTOR && shape_contains(shape_element(form), resists_braces));
}

/* Returns NULL after it has written statements instead. */
static const char *vector_initializer(const value_writer *self, named_value place) {
  named_value elements;
  uint64_t count = open_container(self, place, &elements);
  held_elements held = scene_elements(self->image, place.shape, place.address);
  if (count > G_MAXINT32 || !place.path)
    return NULL;
  if (held.capacity != SCENE_UNKNOWN && held.capacity > held.count)
    state(self, TEXT("%s(%" PRIu64 ");", writer_step(self->writer, place.path, ".reserve"),
                     held.capacity - held.count + count));
  uint64_t size = elements.shape->size, touched = 0;
  for (uint64_t i = 0;
       (i = image_next_element(self->image, elements.address, size, i, count)) < count; i++)
    touched++;
  int64_t step = 0;
  if (!touched || count - touched > WIDEST_FILLED_GAP ||
      shape_contains(place.shape, resists_braces) ||
      series_length(self, elements, 0, count, &step) >= MAX(count, SHORTEST_SERIES)) {
    if (count)
      state(self,
            TEXT("%s(%" PRIu64 ");", writer_step(self->writer, place.path, ".resize"), count));
    assign_elements(self, elements, 0, count);
    return NULL;
  }
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  for (uint64_t i = 0; i < count; i++) {
    const char *value = initializer(self, writer_element(self->writer, elements, i), true);
    g_ptr_array_add(items, (char *)(value ? value : nothing(elements.shape)));
  }
  return TEXT("{%s}", writer_list(self->writer, items));
}

static const char *view_initializer(const value_writer *self, named_value place) {
  held_elements held = scene_elements(self->image, place.shape, place.address);
  const shape *element = shape_element(place.shape);
  const memory_object *object = objects_at(self->writer->objects, held.address);
  if (!object)
    return NULL;
  uint64_t rest = (object_end(object) - held.address) / MAX(element->size, 1);
  uint64_t count = cut_number(self->writer->cut, held.count == SCENE_UNKNOWN ? rest : held.count);
  place.address += place.shape->data_offset;
  const char *data = self->pointer(self, place, held.address, element);
  return data ? TEXT("{%s, %" PRIu64 "}", data, count) : NULL;
}

/* It owns nothing, so the object may be of any kind. */
static const char *sharer_initializer(const value_writer *self, named_value place) {
  if (!image_number(self->image, place.address, WORD_SIZE))
    return NULL;
  const char *target = pointer(self, place);
  return target ? TEXT("{std::shared_ptr<void>(), %s}", target) : NULL;
}

/* Whether it has a value is in the byte after that. */
static void assign_optional(const value_writer *self, named_value place) {
  const shape *form = shape_element(place.shape);
  uint64_t flag = place.address + form->size;
  if (image_touches(self->image, flag, 1) && !image_number(self->image, flag, 1)) {
    if (self->is_change)
      state(self, TEXT("%s;", writer_step(self->writer, place.path, ".reset()")));
    return;
  }
  if (is_number(form) && image_touches(self->image, place.address, form->size)) {
    values_assign(self, (named_value){form, place.address, .path = place.path});
    return;
  }
  state(self, TEXT("%s;", writer_step(self->writer, place.path, ".emplace()")));
  values_assign(self, (named_value){form, place.address,
                                    .path = writer_step(self->writer, place.path, ".value()")});
}

/* ---- Any value ---- */

/* Calls a constructor that only passes its arguments on to members. */
static const char *construction(const value_writer *self, named_value place) {
  const shape *form = place.shape;
  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  g_ptr_array_set_size(arguments, (int)form->parameter_count);
  SHAPE_EACH_MEMBER (form, member) {
    named_value part = writer_member(self->writer, place, member);
    const char *value = member->parameter ? initializer(self, part, false) : defer(self, part);
    if (member->parameter)
      arguments->pdata[member->parameter - 1] = (char *)(value ? value : nothing(part.shape));
  }
  return TEXT("%s{%s}", writer_type(self->writer, form), writer_list(self->writer, arguments));
}

static const char *initializer(const value_writer *self, named_value place, bool is_element) {
  const shape *form = place.shape;
  if (form->is_reference)
    return reference(self, place);
  if (!writer_is_in(self->image, place) &&
      (form->is_constructed || !shape_contains(form, is_reference)))
    return NULL;
  switch (form->kind) {
  case SHAPE_INTEGER:
    return integer(self, place, is_element);
  case SHAPE_REAL:
    return real(self, place);
  case SHAPE_WORD:
    return word(self, place);
  case SHAPE_POINTER:
    return pointer(self, place);
  case SHAPE_ARRAY: {
    /* A processor's vector takes neither designators nor a string. */
    if (form->type.kind == CXType_Vector || form->type.kind == CXType_ExtVector)
      return defer(self, place);
    const char *list = values_array_initializer(self, elements_of(place), form->count);
    return list && form->is_standard ? TEXT("{%s}", list) : list;
  }
  case SHAPE_RECORD:
    if (!form->is_constructed)
      return record_initializer(self, place, is_element);
    return form->parameter_count && is_element ? construction(self, place) : defer(self, place);
  case SHAPE_SHARER:
    return sharer_initializer(self, place);
  case SHAPE_VECTOR:
    return vector_initializer(self, place);
  case SHAPE_STRING:
    return string_initializer(self, place);
  case SHAPE_VIEW:
    return view_initializer(self, place);
  case SHAPE_OWNER:
  case SHAPE_OPTIONAL:
  case SHAPE_OPAQUE:
    return defer(self, place);
  default:
    return NULL;
  }
}

const char *values_initializer(const value_writer *self, named_value place) {
  return initializer(self, place, false);
}

/* ---- Assignments ---- */

/* It goes before the statements that its value leaves for later, or it would undo them. */
static void assign_whole(const value_writer *self, named_value place, const char *prefix,
                         bool is_element) {
  guint slot = self->statements->len;
  state(self, NULL);
  value_writer running = *self;
  running.is_constant = false;
  const char *value = place.shape->is_reference ? pointer(&running, place)
                                                : initializer(&running, place, is_element);
  if (is_implied(self, value))
    return;
  const char *path = place.path;
  if (place.is_const && !place.bits && !place.shape->is_reference)
    path = TEXT("*(%s)%s", writer_declare(self->writer, place.shape, "*"),
                writer_address_of(self->writer, path));
  self->statements->pdata[slot] = (char *)TEXT("%s = %s%s;", path, prefix, value);
}

/* Whether a record that has this part cannot be assigned a value in braces. */
static bool has_no_literal(const shape *form) {
  SHAPE_EACH_MEMBER (form, member) {
    if (member->is_const)
      return true;
  }
  return form->is_reference || form->is_constructed || shape_flexible_member(form);
}

static void assign_record(const value_writer *self, named_value place) {
  const shape *form = place.shape;
  bool has_name = !place.shares_path && !strchr(form->spelling, '(');
  if (!self->is_change && has_name && !shape_contains(form, has_no_literal)) {
    assign_whole(self, place, cplusplus(self) ? "" : TEXT("(%s)", writer_type(self->writer, form)),
                 false);
    return;
  }
  const shape_member *active =
      form->is_union ? scene_union_member(self->writer->scene, self->image, form, place.address)
                     : NULL;
  SHAPE_EACH_MEMBER (form, member) {
    if (!active || member == active)
      values_assign(self, writer_member(self->writer, place, member));
  }
}

static void assign_series(const value_writer *self, named_value array, uint64_t first,
                          uint64_t length, int64_t step) {
  named_value place = writer_element(self->writer, array, first);
  const char *value = initializer(self, place, true);
  if (step)
    value = step == 1 ? "i" : TEXT("%" PRId64 " * i", step);
  int64_t base = (int64_t)read_integer(self, place) - step * (int64_t)first;
  if (step && base)
    value = TEXT("%s + %" PRId64, value, base);
  if (!is_implied(self, value))
    state(self, TEXT("for (int i = %" PRIu64 "; i < %" PRIu64 "; i++) %s = %s;", first,
                     first + length, writer_index(self->writer, array.path, "i"), value));
}

static void assign_copy(const value_writer *self, named_value array, uint64_t first,
                        uint64_t length) {
  named_value start = writer_element(self->writer, array, first);
  named_value nameless = {array.shape, start.address, .path = NULL};
  const char *from = values_text(self, nameless, length);
  if (!from) {
    const char *list = list_initializer(self, nameless, length);
    from = writer_name(self->writer, "values");
    g_string_append_printf(
        self->writer->definitions, "%s = %s;\n",
        writer_declare(self->writer, array.shape, TEXT("%s[%" PRIu64 "]", from, length)),
        list ? list : "{0}");
  }
  state(self, TEXT("__builtin_memcpy(%s%s, %s, %" PRIu64 ");", array.is_const ? "(void *)" : "",
                   writer_address_of(self->writer, start.path), from, length * array.shape->size));
}

static void assign_elements(const value_writer *self, named_value array, uint64_t first,
                            uint64_t count) {
  uint64_t size = array.shape->size;
  for (uint64_t i = first;
       (i = image_next_element(self->image, array.address, size, i, count)) < count;) {
    uint64_t address = array.address + i * size;
    uint64_t run = MIN((image_run_end(self->image, address) - address) / size, count - i);
    int64_t step = 0;
    uint64_t length = series_length(self, array, i, count, &step);
    if (length >= SHORTEST_SERIES && is_number(array.shape)) {
      assign_series(self, array, i, length, step);
    } else if (run > MOST_ASSIGNMENTS && is_number(array.shape)) {
      assign_copy(self, array, i, length = run);
    } else if (is_number(array.shape)) {
      assign_whole(self, writer_element(self->writer, array, i), "", true);
      length = 1;
    } else {
      values_assign(self, writer_element(self->writer, array, i));
      length = 1;
    }
    i += length;
  }
}

void values_assign_array(const value_writer *self, named_value array, uint64_t count) {
  assign_elements(self, array, 0, count);
}

static void assign_by_offset(const value_writer *self, named_value place) {
  shape_table *shapes = place.shape->table;
  bool has_words = place.shape->size % WORD_SIZE == 0 && place.address % WORD_SIZE == 0;
  const shape *unit = has_words ? shape_of_word(shapes) : shape_of_byte(shapes);
  const char *path = TEXT("((%s *)%s)", writer_type(self->writer, unit),
                          writer_address_of(self->writer, place.path));
  assign_elements(self, (named_value){unit, place.address, .path = path}, 0,
                  place.shape->size / unit->size);
}

static void assign_owner(const value_writer *self, named_value place) {
  const shape *target = shape_element(place.shape);
  uint64_t address = image_number(self->image, place.address, WORD_SIZE);
  const char *value = self->pointer(self, place, address,
                                    target->kind == SHAPE_ARRAY ? shape_element(target) : target);
  if (value && (address || self->is_change))
    state(self, TEXT("%s(%s);", writer_step(self->writer, place.path, ".reset"), value));
}

void values_assign(const value_writer *self, named_value place) {
  if (!writer_is_in(self->image, place))
    return;
  switch (place.shape->kind) {
  case SHAPE_ARRAY:
    assign_elements(self, elements_of(place), 0, place.shape->count);
    break;
  case SHAPE_RECORD:
    assign_record(self, place);
    break;
  case SHAPE_OWNER:
    assign_owner(self, place);
    break;
  case SHAPE_OPTIONAL:
    assign_optional(self, place);
    break;
  case SHAPE_OPAQUE:
    assign_by_offset(self, place);
    break;
  default:
    assign_whole(self, place, "", false);
  }
}

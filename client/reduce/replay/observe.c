#include "client/reduce/replay/observe.h"

enum {
  MOST_STATEMENTS = 24,
  /* How many objects a pointer is compared with. */
  MOST_COMPARISONS = 6,
};

#define TEXT(...) writer_text(self->writer, __VA_ARGS__)

/* Where a walk through a value stands. */
typedef struct walk {
  /* Only what this image has is observed. Without one, everything is. */
  const memory_image *image;
  /* The loops and conditions that the statement is in, and how many loops those are. */
  const char *prefix;
  unsigned loops;
  unsigned hops_left;
} walk;

static void show(const call_observer *self, walk at, const char *kind, const char *value) {
  const char *statement = TEXT("%sobserve_%s(%s);", at.prefix, kind, value);
  if (self->statements->len < MOST_STATEMENTS &&
      !g_ptr_array_find_with_equal_func(self->statements, statement, g_str_equal, NULL))
    g_ptr_array_add(self->statements, (char *)statement);
}

static void visit(const call_observer *self, walk at, named_value place);

static void visit_loop(const call_observer *self, walk at, named_value element, const char *first,
                       const char *end, const char *array) {
  if (at.loops > 2)
    return;
  const char *index = TEXT("%c", 'i' + at.loops++);
  at.prefix =
      TEXT("%sfor (int %s = %s; %s < %s; %s++) ", at.prefix, index, first, index, end, index);
  element.path = writer_index(self->writer, array, index);
  visit(self, at, element);
}

/* A loop takes its members from the first element that was written. */
static void visit_elements(const call_observer *self, walk at, named_value array, uint64_t count) {
  uint64_t size = array.shape->size, first = 0, last = count - 1;
  if (at.image) {
    first = last = image_next_element(at.image, array.address, size, 0, count);
    for (uint64_t i = first; i < count;
         i = image_next_element(at.image, array.address, size, i + 1, count))
      last = i;
  }
  if (first >= count)
    return;
  named_value element = writer_element(self->writer, array, first);
  if (first == last)
    visit(self, at, element);
  else
    visit_loop(self, at, element, TEXT("%" PRIu64, first), TEXT("%" PRIu64, last + 1), array.path);
}

/* A pointer shows as the object that it is in, and its offset there. */
static void visit_unrecorded_pointer(const call_observer *self, walk at, named_value place) {
  const shape *target = shape_element(place.shape);
  unsigned comparisons = 0;
  show(self, at, "integer", TEXT("%s != 0", place.path));
  OBJECTS_EACH (self->writer->objects, object) {
    named_value other = setup_place(self->setup, object);
    if (!other.path || !shape_equal(object->shape, target) || comparisons++ >= MOST_COMPARISONS)
      continue;
    const char *start = setup_pointer(self->setup, other.address, target);
    const char *offset = TEXT("(unsigned long)%s - (unsigned long)%s", place.path, start);
    uint64_t size = cut_part(self->writer->cut, object).count * target->size;
    show(self, at, "integer",
         object_is_array(object) ? TEXT("%s < %" PRIu64 " ? %s : -1", offset, size, offset)
                                 : TEXT("%s == %s", place.path, start));
  }
  if (self->reach < OBSERVE_POINTED || !at.hops_left--)
    return;
  at.prefix = TEXT("%sif (%s) ", at.prefix, place.path);
  named_value first = {target, .path = TEXT("*%s", place.path)};
  if (g_str_equal(place.shape->spelling, "const char *"))
    visit_loop(self, at, first, "0", TEXT("(int)__builtin_strlen(%s)", place.path), place.path);
  else
    visit(self, at, first);
}

static void visit_pointer(const call_observer *self, walk at, named_value place) {
  const shape *target = shape_element(place.shape);
  uint64_t address = image_number(self->writer->scene->outputs, place.address, WORD_SIZE);
  const memory_object *object = objects_pointed_to(self->writer->objects, address, target);
  bool is_there =
      object && setup_place(self->setup, object).path && object->storage == STORAGE_STATIC;
  const char *value = is_there && !at.loops ? setup_pointer(self->setup, address, target) : "0";
  show(self, at, "integer", TEXT("%s == %s", place.path, value));
  if (object || !address || self->reach < OBSERVE_POINTED)
    return;
  at.prefix = TEXT("%sif (%s) ", at.prefix, place.path);
  /* What the call allocated itself is not among the outputs. */
  at.image = NULL;
  visit(self, at, (named_value){target, address, .path = TEXT("*%s", place.path)});
}

static void visit_container(const call_observer *self, walk at, named_value place) {
  const char *size = writer_step(self->writer, place.path, ".size()");
  show(self, at, "integer", size);
  at.image = NULL;
  visit_loop(self, at, (named_value){.shape = shape_element(place.shape)}, "0",
             TEXT("(int)%s", size), place.path);
}

static void visit_record(const call_observer *self, walk at, named_value place) {
  const shape *form = place.shape;
  const shape_member *active =
      form->is_union && at.image
          ? scene_union_member(self->writer->scene, self->writer->scene->outputs, form,
                               place.address)
          : NULL;
  SHAPE_EACH_MEMBER (form, member) {
    bool is_chosen = active ? member == active : !form->is_union || self->reach == OBSERVE_POINTED;
    if (is_chosen && !member->shape->is_reference)
      visit(self, at, writer_member(self->writer, place, member));
  }
}

static void visit(const call_observer *self, walk at, named_value place) {
  const shape *form = place.shape;
  if (self->statements->len >= MOST_STATEMENTS || (at.image && !writer_is_in(at.image, place)))
    return;
  switch (form->kind) {
  case SHAPE_WORD:
    if (at.image && scene_is_pointer(self->writer->scene, image_number(self->writer->scene->outputs,
                                                                       place.address, WORD_SIZE)))
      break;
    /* fall through */
  case SHAPE_INTEGER:
    show(self, at, "integer", form->is_enum ? TEXT("(long long)%s", place.path) : place.path);
    if (form->size > WORD_SIZE)
      show(self, at, "integer", TEXT("%s >> 64", place.path));
    break;
  case SHAPE_REAL:
    show(self, at, "real", place.path);
    break;
  case SHAPE_POINTER:
    (at.image ? visit_pointer : visit_unrecorded_pointer)(self, at, place);
    break;
  case SHAPE_ARRAY:
    place.shape = shape_element(form);
    visit_elements(self, at, place, form->count);
    break;
  case SHAPE_RECORD:
    visit_record(self, at, place);
    break;
  case SHAPE_OPTIONAL:
    show(self, at, "integer", writer_step(self->writer, place.path, ".has_value()"));
    at.prefix = TEXT("%sif (%s) ", at.prefix, place.path);
    visit(self, at,
          (named_value){shape_element(form), place.address,
                        .path = writer_step(self->writer, place.path, ".value()")});
    break;
  case SHAPE_VECTOR:
  case SHAPE_STRING:
    visit_container(self, at, place);
    break;
  default:
    break;
  }
}

static void visit_objects(const call_observer *self, const memory_image *image) {
  walk start = {image, "", .hops_left = 1};
  OBJECTS_EACH (self->writer->objects, object) {
    named_value place = setup_place(self->setup, object);
    if (!place.path || scene_is_released(self->writer->scene, object->address))
      continue;
    if (object_is_array(object))
      visit_elements(self, start, place, cut_part(self->writer->cut, object).count);
    else
      visit(self, start, place);
  }
}

static bool observe_wrong(const call_observer *self) {
  const call_scene *scene = self->writer->scene;
  uint64_t address = scene->call->wrong_address;
  if (!address || !objects_at(self->writer->objects, address))
    return false;
  uint8_t byte = image_number(scene->outputs, address, 1);
  g_autoptr(GBytes) content = g_bytes_new(&byte, 1);
  memory_image *wrong = image_new();
  image_add(wrong, address, content);
  guint before = self->statements->len;
  visit_objects(self, wrong);
  image_free(wrong);
  return self->statements->len > before;
}

bool observe_outputs(const call_observer *self) {
  bool has_wrong = observe_wrong(self);
  if (self->reach > OBSERVE_WRONG || (!has_wrong && self->writer->scene->call->wrong_address))
    visit_objects(self, self->writer->scene->outputs);
  return has_wrong;
}

void observe_value(const call_observer *self, const shape *form, const char *path) {
  visit(self, (walk){.prefix = "", .hops_left = 1},
        (named_value){form->is_reference ? shape_element(form) : form, .path = path});
}

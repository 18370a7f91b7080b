#include "client/reduce/replay/scene.h"

#include "client/reduce/replay/declarations.h"

/* A value of no known type is an address if something was touched this near to it. */
enum { NEAR_BYTES = 4096 };
/* Where a foreign outcall's result is, if it is a float or a double, from where the others are. */
enum { REAL_RESULT_OFFSET = 64 };
#define FIRST_OUTPUT_ADDRESS (UINT64_C(1) << 61)

/* ---- Making it ---- */

static void outcall_clear(void *outcall) { image_free(((scene_outcall *)outcall)->changes); }

static uint64_t number_in(GBytes *content) {
  uint64_t value = 0;
  memcpy(&value, g_bytes_get_data(content, NULL), MIN(sizeof value, g_bytes_get_size(content)));
  return value;
}

static passed_value pass(call_scene *self, const char *name, CXType type, GBytes *content,
                         uint64_t *next_address) {
  passed_value value = {name, shape_of(self->shapes, type), *next_address};
  image_add(self->inputs, value.address, content);
  image_add(self->touched, value.address, content);
  *next_address += (value.shape->size / NEAR_BYTES + 2) * NEAR_BYTES;
  return value;
}

static bool is_passed_by_address(const shape *form) {
  return form->kind == SHAPE_OWNER || shape_has_destructor(form);
}

static void add_arguments(call_scene *self, uint64_t *next_address) {
  CXCursor root = self->call->root;
  const GPtrArray *recorded = self->call->arguments;
  guint first = declaration_has_this(root) && recorded->len;
  if (first) {
    CXType owner = clang_getCursorType(clang_getCursorSemanticParent(root));
    self->this_shape = shape_of(self->shapes, owner);
    self->this_address = number_in(recorded->pdata[0]);
  }
  /* Only the canonical type has arrays and functions as the pointers that they are passed as. */
  CXType type = clang_getCanonicalType(clang_getCursorType(root));
  for (guint i = 0; first + i < recorded->len; i++) {
    CXCursor parameter = clang_Cursor_getArgument(root, i);
    CXType passed = clang_getArgType(type, i);
    passed_value argument =
        pass(self, cursor_name(parameter), passed.kind ? passed : clang_getCursorType(parameter),
             recorded->pdata[first + i], next_address);
    if (g_bytes_get_size(recorded->pdata[first + i]) == WORD_SIZE &&
        (argument.shape->size != WORD_SIZE || shape_contains(argument.shape, is_passed_by_address)))
      argument.address = number_in(recorded->pdata[first + i]);
    g_array_append_val(self->arguments, argument);
  }
}

static void add_outcall(call_scene *self, const recorded_outcall *recorded,
                        uint64_t *next_address) {
  bool is_foreign = clang_Cursor_isNull(recorded->callee);
  CXType type = clang_getCanonicalType(clang_getCursorType(recorded->callee));
  g_autofree char *name =
      g_strconcat("from_", is_foreign ? "callback" : cursor_name(recorded->callee), NULL);
  scene_outcall outcall = {
      recorded,
      is_foreign,
      recorded->callee,
      type,
      pass(self, g_intern_string(name), clang_getResultType(type), recorded->result, next_address),
      image_new()};
  if (is_foreign)
    image_add(self->inputs, outcall.result.address + REAL_RESULT_OFFSET, recorded->real_result);
  image_add_all(outcall.changes, recorded->changes);
  for (guint i = 0; recorded->outputs && i < recorded->outputs->len; i++) {
    const recorded_output *output = &g_array_index(recorded->outputs, recorded_output, i);
    image_add(outcall.changes,
              FIRST_OUTPUT_ADDRESS + (uint64_t)output->argument * SCENE_OUTPUT_SIZE +
                  output->offset,
              output->content);
  }
  image_sort(outcall.changes);
  image_add_all(self->touched, recorded->changes);
  g_array_append_val(self->outcalls, outcall);
}

static int compare_numbers(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

static void find_addresses(call_scene *self) {
  for (uint64_t at = 0; (at = image_next(self->inputs, at)) != IMAGE_END; at += WORD_SIZE) {
    at -= at % WORD_SIZE;
    uint64_t value = image_number(self->inputs, at, WORD_SIZE);
    if (image_is_address(value))
      g_array_append_val(self->addresses, value);
  }
  g_array_sort(self->addresses, compare_numbers);
}

call_scene *scene_new(const parsed_source *source, const recorded_call *call) {
  call_scene *self = g_new(call_scene, 1);
  *self = (call_scene){.source = source,
                       .call = call,
                       .cplusplus = source->subject->cplusplus,
                       .shapes = shape_table_new(),
                       .inputs = image_new(),
                       .outputs = image_new(),
                       .touched = image_new(),
                       .arguments = g_array_new(false, false, sizeof(passed_value)),
                       .outcalls = g_array_new(false, false, sizeof(scene_outcall)),
                       .addresses = g_array_new(false, false, sizeof(uint64_t))};

  g_array_set_clear_func(self->outcalls, outcall_clear);
  self->clues = clues_gather(source, self->shapes, call->entered);
  image_add_all(self->inputs, call->inputs);
  image_add_all(self->outputs, call->outputs);
  image_add_all(self->touched, call->inputs);
  image_add_all(self->touched, call->outputs);
  uint64_t next_address = FIRST_PASSED_ADDRESS;
  add_arguments(self, &next_address);
  for (guint i = 0; i < call->outcalls->len; i++)
    add_outcall(self, &g_array_index(call->outcalls, recorded_outcall, i), &next_address);
  image_sort(self->inputs);
  image_sort(self->outputs);
  image_sort(self->touched);
  find_addresses(self);
  return self;
}

void scene_free(call_scene *self) {
  g_array_unref(self->addresses);
  g_array_unref(self->outcalls);
  g_array_unref(self->arguments);
  image_free(self->touched);
  image_free(self->outputs);
  image_free(self->inputs);
  clues_clear(&self->clues);
  shape_table_free(self->shapes);
  g_free(self);
}

/* ---- Outcalls ---- */

const scene_outcall *scene_foreign_outcall(const call_scene *self, uint64_t address) {
  for (guint i = 0; address && i < self->outcalls->len; i++) {
    const scene_outcall *outcall = &g_array_index(self->outcalls, scene_outcall, i);
    if (outcall->is_foreign && outcall->recorded->address == address)
      return outcall;
  }
  return NULL;
}

void scene_learn_callee(const call_scene *self, uint64_t address, CXCursor callee, CXType type) {
  for (guint i = 0; address && i < self->outcalls->len; i++) {
    scene_outcall *outcall = &g_array_index(self->outcalls, scene_outcall, i);
    if (outcall->recorded->address != address || outcall->type.kind != CXType_Invalid)
      continue;
    outcall->callee = callee;
    outcall->type = clang_getCanonicalType(type);
    outcall->result.shape = shape_of(self->shapes, clang_getResultType(outcall->type));
    if (outcall->result.shape->kind == SHAPE_REAL)
      outcall->result.address += REAL_RESULT_OFFSET;
  }
}

uint64_t scene_output_address(const call_scene *self, const scene_outcall *outcall, int parameter) {
  uint64_t argument = declaration_has_this(outcall->callee);
  for (int i = 0; i < parameter; i++)
    argument += !outcall->is_foreign ||
                shape_of(self->shapes, clang_getArgType(outcall->type, i))->kind != SHAPE_REAL;
  uint64_t address = FIRST_OUTPUT_ADDRESS + argument * SCENE_OUTPUT_SIZE;
  bool is_pointer =
      shape_of(self->shapes, clang_getArgType(outcall->type, parameter))->kind == SHAPE_POINTER;
  return is_pointer && image_touches(outcall->changes, address, SCENE_OUTPUT_SIZE) ? address : 0;
}

/* ---- Addresses ---- */

bool scene_is_released(const call_scene *self, uint64_t address) {
  const GArray *released = self->call->released;
  for (guint i = 0; i < released->len; i++)
    if (g_array_index(released, uint64_t, i) == address)
      return true;
  return false;
}

/* How many elements, which are sorted and each start with an address, have one up to `last`. */
static guint count_up_to(const GArray *sorted, size_t element_size, uint64_t last) {
  guint low = 0, high = sorted->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (compare_numbers(sorted->data + middle * element_size, &last) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const recorded_symbol *scene_symbol_at(const call_scene *self, uint64_t address) {
  guint count = count_up_to(self->call->symbols, sizeof(recorded_symbol), address);
  if (!count)
    return NULL;
  const recorded_symbol *symbol = &g_array_index(self->call->symbols, recorded_symbol, count - 1);
  return address && address - symbol->address < MAX(symbol->size, 1) ? symbol : NULL;
}

bool scene_is_pointer(const call_scene *self, uint64_t value) {
  return image_is_address(value) &&
         (scene_symbol_at(self, value) || scene_foreign_outcall(self, value) ||
          image_touches(self->touched, value - NEAR_BYTES, UINT64_C(2) * NEAR_BYTES));
}

bool scene_points_between(const call_scene *self, uint64_t start, uint64_t last) {
  return count_up_to(self->addresses, sizeof last, last) >
         count_up_to(self->addresses, sizeof last, start - 1);
}

/* ---- Guessing types ---- */

static bool is_plausible(const memory_image *image, const shape *form, uint64_t address) {
  uint64_t value = image_number(image, address, form->size);
  if (form->kind == SHAPE_POINTER)
    return !value || image_is_address(value);
  return !form->is_bool || value <= 1;
}

static int64_t fit_array(const call_scene *self, const shape *form, uint64_t address) {
  const shape *element = shape_element(form);
  int64_t total = 0;
  for (uint64_t i = 0; (i = image_next_element(self->touched, address, element->size, i,
                                               form->count)) < form->count;
       i++) {
    int64_t fit = scene_fit(self, element, address + i * element->size);
    if (fit < 0)
      return -1;
    total += fit;
  }
  return total;
}

/* Only a copy of the whole record touches its padding. */
static int64_t fit_record(const call_scene *self, const shape *form, uint64_t address,
                          int64_t touched) {
  int64_t total = form->is_polymorphic ? WORD_SIZE : 0;
  SHAPE_EACH_MEMBER (form, member) {
    int64_t fit = member->bits || member->is_base
                      ? (int64_t)member->shape->size
                      : scene_fit(self, member->shape, address + member->offset);
    if (fit < 0)
      return -1;
    total += fit;
  }
  return total >= touched || touched == (int64_t)form->size ? touched : -1;
}

int64_t scene_fit(const call_scene *self, const shape *form, uint64_t address) {
  int64_t touched = (int64_t)image_count(self->touched, address, form->size);
  if (!touched || form->is_union)
    return touched;
  switch (form->kind) {
  case SHAPE_ARRAY:
    return fit_array(self, form, address);
  case SHAPE_RECORD:
    return fit_record(self, form, address, touched);
  case SHAPE_INTEGER:
  case SHAPE_POINTER:
    return touched == (int64_t)form->size && is_plausible(self->inputs, form, address) ? touched
                                                                                       : -1;
  default:
    return touched;
  }
}

static bool is_pointer(const shape *form) { return form->kind == SHAPE_POINTER; }

static bool is_ordinary_real(const memory_image *image, const shape *form, uint64_t address) {
  unsigned exponent = image_number(image, address + form->size - 1, 1) & 0x7f;
  return form->kind == SHAPE_REAL && exponent >= 0x38 && exponent < 0x48;
}

/* In their order of weight: it holds all the bytes, it follows an address, it fits, the code names
 * it, and its value is a likely one. */
static unsigned union_score(const call_scene *self, const memory_image *image, const shape *form,
                            const shape_member *member, uint64_t address) {
  const shape *part = member->shape;
  bool has_address = false;
  for (uint64_t at = 0; at + WORD_SIZE <= part->size && at < NEAR_BYTES; at += WORD_SIZE)
    has_address |= scene_is_pointer(self, image_number(image, address + at, WORD_SIZE));
  bool has_pointer = shape_contains(part, is_pointer);
  bool is_whole =
      image_count(image, address, part->size) == image_count(image, address, form->size);
  bool is_followed = has_address && has_pointer;
  bool fits = scene_fit(self, part, address) >= 0;
  bool is_named = declaration_is_among(self->clues.union_members, member->declaration);
  unsigned likelihood =
      is_ordinary_real(image, part, address) ? 2
      : is_pointer(part) && is_followed
          ? 2 * (scene_fit(self, shape_element(part), image_number(image, address, WORD_SIZE)) > 0)
          : !has_pointer && part->kind != SHAPE_REAL;
  return 32 * is_whole + 16 * is_followed + 8 * fits + 4 * is_named + likelihood;
}

const shape_member *scene_union_member(const call_scene *self, const memory_image *image,
                                       const shape *form, uint64_t address) {
  const shape_member *best = NULL;
  unsigned best_score = 0;
  SHAPE_EACH_MEMBER (form, member) {
    unsigned score = union_score(self, image, form, member, address);
    if (!best || score > best_score) {
      best = member;
      best_score = score;
    }
  }
  return best;
}

/* ---- The C++ library ---- */

static uint64_t word_or_unknown(const memory_image *image, uint64_t address) {
  return image_count(image, address, WORD_SIZE) == WORD_SIZE
             ? image_number(image, address, WORD_SIZE)
             : SCENE_UNKNOWN;
}

static uint64_t distance(uint64_t start, uint64_t end, uint64_t step) {
  return end == SCENE_UNKNOWN || end < start ? SCENE_UNKNOWN : (end - start) / step;
}

/* A vector is its start, its end and the end of its room. A string is its start and its length. */
held_elements scene_elements(const memory_image *image, const shape *form, uint64_t address) {
  uint64_t start = image_number(image, address + form->data_offset, WORD_SIZE);
  /* A short string that was returned has its characters with it, and not where it says. */
  if (form->kind == SHAPE_STRING && address >= FIRST_PASSED_ADDRESS &&
      word_or_unknown(image, address + WORD_SIZE) < 2L * WORD_SIZE)
    start = address + 2L * WORD_SIZE;
  if (form->kind != SHAPE_VECTOR) {
    uint64_t length_offset = form->kind == SHAPE_STRING ? WORD_SIZE : form->length_offset;
    return (held_elements){start, word_or_unknown(image, address + length_offset), SCENE_UNKNOWN};
  }
  uint64_t step = MAX(shape_element(form)->size, 1);
  uint64_t end = word_or_unknown(image, address + WORD_SIZE);
  /* push_back reads only the end, and back() the element before it. */
  if (!start && end != SCENE_UNKNOWN && end)
    start = end - step * image_touches(image, end - step, step);
  return (held_elements){start, distance(start, end, step),
                         distance(start, word_or_unknown(image, address + 2L * WORD_SIZE), step)};
}

#include "client/reduce/record/convention.h"

enum { MAX_REGISTER_BYTES = 2 * WORD_BYTES };

typedef struct value_class {
  uint8_t masks[2];
  bool has_integer[2];
  bool has_long_double, has_vector;
  /* Of the part that is being classified. */
  long long offset;
} value_class;

/* ---- Classes that are passed by their address ---- */

static bool has_own_copying(CXType type);

static enum CXVisitorResult find_copying_field(CXCursor field, CXClientData found) {
  *(bool *)found = has_own_copying(clang_getCursorType(field));
  return *(bool *)found ? CXVisit_Break : CXVisit_Continue;
}

static enum CXChildVisitResult find_copying_member(CXCursor member, G_GNUC_UNUSED CXCursor parent,
                                                   CXClientData found) {
  bool is_special = member.kind == CXCursor_Destructor ||
                    clang_CXXConstructor_isCopyConstructor(member) ||
                    clang_CXXConstructor_isMoveConstructor(member);
  if (member.kind == CXCursor_CXXBaseSpecifier)
    *(bool *)found = clang_isVirtualBase(member) || has_own_copying(clang_getCursorType(member));
  else
    *(bool *)found =
        clang_CXXMethod_isVirtual(member) ||
        (is_special && !clang_CXXMethod_isDefaulted(member) && !clang_CXXMethod_isDeleted(member));
  return *(bool *)found ? CXChildVisit_Break : CXChildVisit_Continue;
}

/* libclang shows no members of a template's instance, so its template answers for it. */
static bool has_own_copying(CXType type) {
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_ConstantArray)
    return has_own_copying(clang_getElementType(type));
  if (type.kind != CXType_Record || clang_isPODType(type))
    return false;
  bool found = false;
  CXCursor class = clang_getTypeDeclaration(type);
  CXCursor template = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(class));
  clang_visitChildren(clang_Cursor_isNull(template) ? class : template, find_copying_member,
                      &found);
  if (!found)
    clang_Type_visitFields(type, find_copying_field, &found);
  return found;
}

/* ---- The words of a small value ---- */

static void cover(value_class *self, long long start, long long size, bool is_integer) {
  for (long long at = start; at < start + size && at < MAX_REGISTER_BYTES; at++) {
    self->masks[at / WORD_BYTES] |= 1U << at % WORD_BYTES;
    self->has_integer[at / WORD_BYTES] |= is_integer;
  }
}

static void classify(value_class *self, CXType type);

static enum CXVisitorResult classify_field(CXCursor field, CXClientData data) {
  value_class *self = data;
  long long outer = self->offset, bit = clang_Cursor_getOffsetOfField(field);
  self->offset += bit / CHAR_BIT;
  if (clang_Cursor_isBitField(field))
    cover(self, self->offset,
          (bit % CHAR_BIT + clang_getFieldDeclBitWidth(field) + CHAR_BIT - 1) / CHAR_BIT, true);
  else
    classify(self, clang_getCursorType(field));
  self->offset = outer;
  return CXVisit_Continue;
}

/* A class that fits in registers seldom has more than one base with members, which is first. */
static enum CXChildVisitResult classify_base(CXCursor member, G_GNUC_UNUSED CXCursor parent,
                                             CXClientData self) {
  if (member.kind == CXCursor_CXXBaseSpecifier)
    classify(self, clang_getCursorType(member));
  return CXChildVisit_Continue;
}

static void classify(value_class *self, CXType type) {
  type = clang_getCanonicalType(type);
  long long size = clang_Type_getSizeOf(type), outer = self->offset;
  if (type.kind == CXType_Record) {
    clang_visitChildren(clang_getTypeDeclaration(type), classify_base, self);
    clang_Type_visitFields(type, classify_field, self);
  } else if (type.kind == CXType_ConstantArray || type.kind == CXType_Complex) {
    CXType element = clang_getElementType(type);
    for (; self->offset < outer + size; self->offset += MAX(clang_Type_getSizeOf(element), 1))
      classify(self, element);
    self->offset = outer;
  } else if (type.kind == CXType_LValueReference || type.kind == CXType_RValueReference) {
    cover(self, outer, WORD_BYTES, true);
  } else {
    bool is_vector =
        type.kind == CXType_Vector || type.kind == CXType_ExtVector || type.kind == CXType_Float128;
    self->has_long_double |= type.kind == CXType_LongDouble;
    self->has_vector |= is_vector && size > WORD_BYTES;
    cover(self, outer, size,
          !is_vector && type.kind != CXType_Float && type.kind != CXType_Double &&
              type.kind != CXType_Float16);
  }
}

/* ---- Places ---- */

typedef struct register_supply {
  int next_integer, integer_end, next_vector, vector_end;
} register_supply;

static const value_class address_class = {.masks = {WHOLE_WORD}, .has_integer = {true}};

static bool is_passed_as_address(CXType type) {
  enum CXTypeKind kind = clang_getCanonicalType(type).kind;
  return kind == CXType_LValueReference || kind == CXType_RValueReference ||
         kind == CXType_ConstantArray || kind == CXType_IncompleteArray ||
         kind == CXType_VariableArray || kind == CXType_FunctionProto ||
         kind == CXType_FunctionNoProto;
}

/* A value that does not fit in what is left takes no register at all. */
static value_place take_registers(register_supply *supply, const value_class *class,
                                  unsigned size) {
  value_place place = {.size = size, .registers = {-1, -1}};
  register_supply left = *supply;
  for (int i = 0; i < 2; i++)
    if ((place.masks[i] = class->masks[i]))
      place.registers[i] = class->has_integer[i] ? left.next_integer++ : left.next_vector++;
  if (left.next_integer > left.integer_end || left.next_vector > left.vector_end)
    return (value_place){.size = size, .registers = {-1, -1}, .is_in_memory = true};
  *supply = left;
  return place;
}

static value_place place_value(call_convention *self, register_supply *supply, CXType type) {
  if (is_passed_as_address(type))
    return take_registers(supply, &address_class, WORD_BYTES);
  long long size = type.kind == CXType_Void ? 0 : MAX(clang_Type_getSizeOf(type), 0);
  value_class class = {0};
  if (size && (size <= MAX_REGISTER_BYTES || clang_getCanonicalType(type).kind == CXType_Vector))
    classify(&class, type);
  if (class.has_vector)
    self->obstacle = "takes or returns a vector";
  if (size > MAX_REGISTER_BYTES || class.has_long_double || has_own_copying(type))
    return (value_place){.size = (unsigned)size, .registers = {-1, -1}, .is_in_memory = true};
  /* libclang shows no bases of a template's instance. */
  for (long long at = 0; size > 1 && at < size; at += WORD_BYTES)
    if (!class.masks[at / WORD_BYTES])
      cover(&class, at, MIN(size - at, WORD_BYTES), true);
  return take_registers(supply, &class, (unsigned)size);
}

static void add_argument(call_convention *self, value_place place, long long alignment) {
  if (place.is_in_memory) {
    place.stack_word = self->stack_words + (alignment > WORD_BYTES && self->stack_words % 2);
    self->stack_words = place.stack_word + (place.size + WORD_BYTES - 1) / WORD_BYTES;
  }
  g_array_append_val(self->arguments, place);
}

static bool has_this(CXCursor function) {
  return function.kind != CXCursor_FunctionDecl && !clang_CXXMethod_isStatic(function);
}

static void place_result(call_convention *self, CXType type) {
  register_supply supply = {0, INTEGER_RESULTS, INTEGER_RESULTS, RESULT_REGISTERS};
  self->result = place_value(self, &supply, type);
  /* It is on the stack of the x87, which is not recorded. */
  if (clang_getCanonicalType(type).kind == CXType_LongDouble)
    self->result.is_in_memory = false;
}

call_convention convention_of(CXCursor function) {
  call_convention self = {.arguments = g_array_new(false, false, sizeof(value_place))};
  place_result(&self, clang_getCanonicalType(clang_getCursorResultType(function)));
  register_supply supply = {self.result.is_in_memory, INTEGER_REGISTERS, INTEGER_REGISTERS,
                            ARGUMENT_REGISTERS};
  if (has_this(function))
    add_argument(&self, take_registers(&supply, &address_class, WORD_BYTES), WORD_BYTES);
  for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
    CXType type = clang_getCursorType(clang_Cursor_getArgument(function, (unsigned)i));
    if (is_passed_as_address(type) || has_own_copying(type))
      add_argument(&self, take_registers(&supply, &address_class, WORD_BYTES), WORD_BYTES);
    else
      add_argument(&self, place_value(&self, &supply, type), clang_Type_getAlignOf(type));
  }
  if (self.stack_words > MAX_STACK_WORDS)
    self.obstacle = "takes too large a value";
  if (clang_Cursor_isVariadic(function))
    self.obstacle = "takes a variable number of arguments";
  return self;
}

void convention_clear(call_convention *self) { g_clear_pointer(&self->arguments, g_array_unref); }

static void add_masks(uint8_t *masks, const value_place *place) {
  for (int i = 0; i < 2; i++)
    if (place->registers[i] >= 0)
      masks[place->registers[i]] = place->masks[i];
}

static bool ends_with_string(CXCursor function) {
  int count = clang_Cursor_getNumArguments(function);
  CXType last = clang_getCursorType(clang_Cursor_getArgument(function, (unsigned)count - 1));
  enum CXTypeKind target = clang_getPointeeType(clang_getCanonicalType(last)).kind;
  return target == CXType_Char_S || target == CXType_Char_U;
}

void convention_describe(CXCursor function, symbol_shape *shape) {
  g_auto(call_convention) self = convention_of(function);
  const value_place *last = NULL;
  for (guint i = 0; i < self.arguments->len; i++)
    add_masks(shape->argument_masks, last = &g_array_index(self.arguments, value_place, i));
  add_masks(shape->result_masks, &self.result);
  if (self.result.is_in_memory) {
    shape->argument_masks[0] = WHOLE_WORD;
    shape->result_bytes = self.result.size;
  }
  shape->stack_words = (uint16_t)MIN(self.stack_words, MAX_STACK_WORDS);
  shape->has_prototype = true;
  if (last && clang_Cursor_isVariadic(function) && ends_with_string(function))
    shape->format_register = (uint8_t)(last->registers[0] + 1);
}

GByteArray *convention_fetch(const value_place *place, const uint64_t *registers,
                             const uint64_t *stack) {
  GByteArray *value =
      g_byte_array_new_take(g_malloc0(place->size + MAX_REGISTER_BYTES), place->size);
  if (place->is_in_memory && stack)
    memcpy(value->data, stack + place->stack_word, place->size);
  for (int i = 0; i < 2; i++)
    if (place->registers[i] >= 0)
      ((uint64_t *)value->data)[i] = registers[place->registers[i]] & mask_bits(place->masks[i]);
  return value;
}

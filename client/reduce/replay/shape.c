#include "client/reduce/replay/shape.h"

#include "client/reduce/replay/declarations.h"

struct shape_table {
  GPtrArray *all;
  GHashTable *by_type;
  shape *word, *byte;
};

static void member_clear(void *member) { g_free(((shape_member *)member)->name); }

static void shape_free(void *data) {
  shape *self = data;
  g_array_unref(self->members);
  g_free(self->spelling);
  g_free(self);
}

/* Takes the spelling. */
static shape *shape_new(shape_table *table, shape model, char *spelling) {
  shape *self = g_memdup2(&model, sizeof model);
  self->table = table;
  self->spelling = spelling;
  self->members = g_array_new(false, false, sizeof(shape_member));
  g_array_set_clear_func(self->members, member_clear);
  g_ptr_array_add(table->all, self);
  return self;
}

shape_table *shape_table_new(void) {
  shape_table *self = g_new(shape_table, 1);
  self->all = g_ptr_array_new_with_free_func(shape_free);
  self->by_type = g_hash_table_new(NULL, NULL);
  self->word =
      shape_new(self, (shape){.kind = SHAPE_WORD, .size = WORD_SIZE}, g_strdup("raw_word"));
  self->byte = shape_new(self, (shape){.kind = SHAPE_INTEGER, .size = 1, .is_char = true},
                         g_strdup("unsigned char"));
  return self;
}

void shape_table_free(shape_table *self) {
  g_ptr_array_unref(self->all);
  g_hash_table_unref(self->by_type);
  g_free(self);
}

shape *shape_of_word(shape_table *table) { return table->word; }
shape *shape_of_byte(shape_table *table) { return table->byte; }
shape *shape_element(const shape *self) { return shape_of(self->table, self->element_type); }

bool shape_equal(const shape *a, const shape *b) {
  return a == b || (a->type.data[0] && a->type.data[0] == b->type.data[0]);
}

/* ---- Records ---- */

static enum CXVisitorResult add_field(CXCursor field, void *data) {
  shape *self = data;
  CXType type = clang_getCanonicalType(clang_getCursorType(field));
  long long first_bit = clang_Cursor_getOffsetOfField(field);
  const char *name = cursor_name(field);
  bool is_named = *name && !strchr(name, '(');
  if (first_bit < 0 || (clang_Cursor_isBitField(field) && !is_named))
    return CXVisit_Continue;
  shape_member member = {.name = g_strdup(is_named ? name : ""),
                         .declaration = field,
                         .shape = shape_of(self->table, type),
                         .offset = first_bit / 8,
                         .first_bit = first_bit % 8,
                         .bits = MAX(clang_getFieldDeclBitWidth(field), 0),
                         .is_const = clang_isConstQualifiedType(type)};
  g_array_append_val(self->members, member);
  return CXVisit_Continue;
}

/* The size without the padding at the end, where a derived class may put its own members. */
static uint64_t used_size(const shape *self) {
  uint64_t end = self->is_polymorphic ? WORD_SIZE : 0;
  SHAPE_EACH_MEMBER (self, member) {
    uint64_t size = member->is_base ? used_size(member->shape) : member->shape->size;
    end = MAX(end, member->offset + size);
  }
  bool is_whole = self->kind != SHAPE_RECORD || (end && clang_isPODType(self->type));
  return is_whole ? self->size : end;
}

/* libclang does not tell where a base is. The C++ ABI puts the first polymorphic one first, and
 * the others in their order. */
static void place_bases(shape *self) {
  const shape_member *primary = NULL;
  SHAPE_EACH_MEMBER (self, base) {
    if (!primary && base->shape->is_polymorphic)
      primary = base;
  }
  self->is_polymorphic |= primary != NULL;
  uint64_t end = primary ? used_size(primary->shape) : self->is_polymorphic ? WORD_SIZE : 0;
  for (guint i = 0; i < self->members->len; i++) {
    shape_member *base = &g_array_index(self->members, shape_member, i);
    uint64_t alignment = MAX(clang_Type_getAlignOf(base->shape->type), 1);
    if (base == primary || !used_size(base->shape))
      continue;
    base->offset = (end + alignment - 1) / alignment * alignment;
    end = base->offset + used_size(base->shape);
  }
}

static void describe_record(shape *self, CXCursor declaration) {
  self->kind = SHAPE_RECORD;
  self->is_union = declaration.kind == CXCursor_UnionDecl;
  g_autoptr(GArray) children = declaration_members(declaration);
  CURSORS_EACH (children, child) {
    self->is_polymorphic |= clang_CXXMethod_isVirtual(*child) || clang_isVirtualBase(*child);
    CXType type = clang_getCanonicalType(clang_getCursorType(*child));
    if (child->kind != CXCursor_CXXBaseSpecifier || type.kind != CXType_Record ||
        clang_isVirtualBase(*child) || self->is_standard)
      continue;
    shape_member base = {g_strdup(""), *child, shape_of(self->table, type), .is_base = true};
    g_array_append_val(self->members, base);
  }
  place_bases(self);
  clang_Type_visitFields(self->type, add_field, self);
}

/* ---- The C++ library ---- */

static enum CXVisitorResult find_view_data(CXCursor field, void *data) {
  shape *self = data;
  CXType type = clang_getCanonicalType(clang_getCursorType(field));
  if (type.kind == CXType_Pointer)
    self->data_offset = clang_Cursor_getOffsetOfField(field) / 8;
  self->length_offset = WORD_SIZE - self->data_offset;
  return CXVisit_Continue;
}

/* The sizes rule out layouts other than the usual ones, as with an allocator that has a state. */
static void describe_standard(shape *self, CXCursor declaration) {
  const char *name = cursor_name(declaration);
  self->is_standard = true;
  self->kind = SHAPE_OPAQUE;
  self->element_type = clang_Type_getTemplateArgumentAsType(self->type, 0);
  uint64_t words = self->size / WORD_SIZE;
  if (self->element_type.kind == CXType_Invalid)
    return;
  if (g_str_equal(name, "pair")) {
    describe_record(self, declaration);
  } else if (g_str_equal(name, "array") && shape_element(self)->size) {
    self->kind = SHAPE_ARRAY;
    self->count = self->size / shape_element(self)->size;
  } else if (g_str_equal(name, "vector") && words == 3) {
    self->kind = clang_getCanonicalType(self->element_type).kind == CXType_Bool ? SHAPE_OPAQUE
                                                                                : SHAPE_VECTOR;
  } else if (g_str_equal(name, "basic_string") && words == 4 && shape_element(self)->is_char) {
    self->kind = SHAPE_STRING;
  } else if (g_str_equal(name, "unique_ptr") && words == 1) {
    self->kind = SHAPE_OWNER;
  } else if (g_str_equal(name, "shared_ptr") && shape_element(self)->kind != SHAPE_ARRAY) {
    self->kind = SHAPE_SHARER;
  } else if (g_str_equal(name, "optional")) {
    self->kind = SHAPE_OPTIONAL;
  } else if ((g_str_equal(name, "span") || g_str_equal(name, "basic_string_view")) && words == 2) {
    self->kind = SHAPE_VIEW;
    clang_Type_visitFields(self->type, find_view_data, self);
  }
}

/* ---- Any type ---- */

static void describe_integer(shape *self, enum CXTypeKind kind) {
  self->kind = SHAPE_INTEGER;
  self->is_signed = kind >= CXType_Char_S;
  self->is_bool = kind == CXType_Bool;
  self->is_char = self->size == 1 && !self->is_bool && !self->is_enum;
}

static void describe(shape *self) {
  CXCursor declaration = clang_getTypeDeclaration(self->type);
  switch (self->type.kind) {
  case CXType_Enum:
    self->is_enum = true;
    describe_integer(self, clang_getCanonicalType(clang_getEnumDeclIntegerType(declaration)).kind);
    break;
  case CXType_Bool ... CXType_Int128:
    describe_integer(self, self->type.kind);
    break;
  case CXType_Float ... CXType_LongDouble:
    self->kind = SHAPE_REAL;
    break;
  case CXType_LValueReference:
  case CXType_RValueReference:
  case CXType_Pointer:
    self->kind = SHAPE_POINTER;
    self->is_reference = self->type.kind != CXType_Pointer;
    self->size = WORD_SIZE;
    self->element_type = clang_getPointeeType(self->type);
    break;
  case CXType_ConstantArray:
  case CXType_IncompleteArray:
  case CXType_Vector:
  case CXType_ExtVector:
    self->kind = SHAPE_ARRAY;
    self->element_type = clang_getElementType(self->type);
    self->count = MAX(clang_getNumElements(self->type), 0);
    break;
  case CXType_FunctionProto:
  case CXType_FunctionNoProto:
    self->kind = SHAPE_FUNCTION;
    break;
  case CXType_Record:
    if (self->size && g_str_has_prefix(self->spelling, "std::"))
      describe_standard(self, declaration);
    else if (self->size)
      describe_record(self, declaration);
    break;
  default:
    self->kind = self->size ? SHAPE_OPAQUE : SHAPE_VOID;
  }
}

shape *shape_of(shape_table *table, CXType type) {
  if (type.kind == CXType_Invalid)
    return table->byte;
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_Atomic)
    type = clang_getCanonicalType(clang_Type_getValueType(type));
  type = clang_getUnqualifiedType(type);
  shape *self = g_hash_table_lookup(table->by_type, type.data[0]);
  if (self)
    return self;
  uint64_t size = type.kind == CXType_Void ? 0 : MAX(clang_Type_getSizeOf(type), 0);
  self = shape_new(table, (shape){.type = type, .size = size}, declaration_type_name(type));
  g_hash_table_insert(table->by_type, type.data[0], self);
  describe(self);
  return self;
}

const shape_member *shape_flexible_member(const shape *self) {
  if (!self->members->len || self->is_union)
    return NULL;
  const shape_member *last = &g_array_index(self->members, shape_member, self->members->len - 1);
  bool is_open = last->shape->kind == SHAPE_ARRAY && !last->shape->is_standard &&
                 (last->shape->count <= 1 || self->is_stretched);
  return is_open && shape_element(last->shape)->size ? last : NULL;
}

shape *shape_stretch(const shape *self, uint64_t size) {
  shape *record = shape_new(self->table, *self, g_strdup(self->spelling));
  SHAPE_EACH_MEMBER (self, member) {
    shape_member copy = *member;
    copy.name = g_strdup(member->name);
    g_array_append_val(record->members, copy);
  }
  shape_member *last = &g_array_index(record->members, shape_member, record->members->len - 1);
  uint64_t step = shape_element(last->shape)->size;
  last->shape = shape_new(self->table, *last->shape, g_strdup(last->shape->spelling));
  last->shape->count = (size - last->offset + step - 1) / step;
  last->shape->size = last->shape->count * step;
  record->size = last->offset + last->shape->size;
  record->is_stretched = true;
  return record;
}

bool shape_contains(const shape *self, shape_test_fn *test) {
  if (test(self))
    return true;
  if (self->kind == SHAPE_ARRAY || self->kind == SHAPE_OPTIONAL)
    return shape_contains(shape_element(self), test);
  SHAPE_EACH_MEMBER (self, member) {
    if (shape_contains(member->shape, test))
      return true;
  }
  return false;
}

static bool points_to(const shape *self, const shape *target) {
  if (self->kind == SHAPE_POINTER || self->kind == SHAPE_OWNER || self->kind == SHAPE_SHARER)
    return shape_equal(shape_element(self), target);
  if (self->kind == SHAPE_ARRAY)
    return points_to(shape_element(self), target);
  SHAPE_EACH_MEMBER (self, member) {
    if (points_to(member->shape, target))
      return true;
  }
  return false;
}

bool shape_is_linked(const shape *self) {
  return self->kind == SHAPE_RECORD && points_to(self, self);
}

static bool find_in(const shape *self, uint64_t offset, const shape *part, GString *path,
                    const char *step) {
  size_t length = path ? path->len : 0;
  if (path)
    g_string_append(path, step);
  bool is_found = shape_find_part(self, offset, part, path);
  if (path && !is_found)
    g_string_truncate(path, length);
  return is_found;
}

bool shape_find_part(const shape *self, uint64_t offset, const shape *part, GString *path) {
  if (!offset && shape_equal(self, part))
    return true;
  if (self->kind == SHAPE_ARRAY && offset < self->size) {
    const shape *element = shape_element(self);
    g_autofree char *step = g_strdup_printf("[%" G_GUINT64_FORMAT "]", offset / element->size);
    return find_in(element, offset % element->size, part, path, step);
  }
  SHAPE_EACH_MEMBER (self, member) {
    if (member->bits || offset < member->offset || offset - member->offset >= member->shape->size)
      continue;
    g_autofree char *step = g_strconcat(*member->name ? "." : "", member->name, NULL);
    if (find_in(member->shape, offset - member->offset, part, path, step))
      return true;
  }
  return false;
}

bool shape_has_destructor(const shape *self) {
  if (self->kind != SHAPE_RECORD || self->is_standard)
    return false;
  g_autoptr(GArray) members = declaration_members(clang_getTypeDeclaration(self->type));
  CURSORS_EACH (members, member) {
    if (member->kind == CXCursor_Destructor && !clang_CXXMethod_isDefaulted(*member))
      return true;
  }
  return false;
}

char *shape_declare(const shape *self, const char *name) {
  const char *spelling = self->spelling;
  if (self->type.kind == CXType_ConstantArray) {
    g_autofree char *array = g_strdup_printf(
        *name == '*' || *name == '&' ? "(%s)[%" G_GUINT64_FORMAT "]" : "%s[%" G_GUINT64_FORMAT "]",
        name, self->count);
    return shape_declare(shape_element(self), array);
  }
  const char *hole = strstr(spelling, "(*)");
  if (hole && hole == strpbrk(spelling, "(<"))
    return g_strdup_printf("%.*s%s%s", (int)(hole + 2 - spelling), spelling, name, hole + 2);
  if (self->kind != SHAPE_RECORD && !self->is_standard && strpbrk(spelling, "(["))
    return g_strdup_printf("__typeof__(%s) %s", spelling, name);
  bool is_joined = g_str_has_suffix(spelling, "*") || g_str_has_suffix(spelling, "&");
  return g_strconcat(spelling, is_joined ? "" : " ", name, NULL);
}

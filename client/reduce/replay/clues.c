#include "client/reduce/replay/clues.h"

#include "client/reduce/replay/declarations.h"

typedef struct gatherer {
  const parsed_source *source;
  shape_table *shapes;
  code_clues clues;
} gatherer;

/* Returns NULL unless the expression is a pointer. */
static shape *target_of(const gatherer *self, CXCursor expression) {
  CXType type = clang_getCanonicalType(clang_getCursorType(expression));
  return type.kind == CXType_Pointer ? shape_of(self->shapes, clang_getPointeeType(type)) : NULL;
}

static void add(GPtrArray *shapes, shape *added) {
  if (added && !g_ptr_array_find(shapes, added, NULL))
    g_ptr_array_add(shapes, added);
}

static bool is_conversion(CXCursor expression) {
  return expression.kind == CXCursor_UnexposedExpr || expression.kind == CXCursor_ParenExpr ||
         expression.kind == CXCursor_CStyleCastExpr ||
         (expression.kind >= CXCursor_CXXStaticCastExpr &&
          expression.kind <= CXCursor_CXXFunctionalCastExpr);
}

static CXCursor last_child(CXCursor parent) {
  g_autoptr(GArray) children = cursor_children(parent);
  return children->len ? g_array_index(children, CXCursor, children->len - 1)
                       : clang_getNullCursor();
}

static shape *target_before_conversions(const gatherer *self, CXCursor expression) {
  while (is_conversion(expression) && target_of(self, last_child(expression)))
    expression = last_child(expression);
  return target_of(self, expression);
}

/* A cast to a union is a way to cast to its members, and the object may be smaller than it. */
static void note_conversion(gatherer *self, CXCursor conversion) {
  shape *to = target_of(self, conversion), *from = target_of(self, last_child(conversion));
  if (!to || !from || to == from || !to->size || to->kind == SHAPE_FUNCTION)
    return;
  if (!to->is_union) {
    add(self->clues.cast_to, to);
    return;
  }
  SHAPE_EACH_MEMBER (to, member) {
    add(self->clues.cast_to, member->shape);
  }
}

static void note_operator(gatherer *self, CXCursor operation) {
  enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(operation);
  if (kind != CXBinaryOperator_Sub && (kind < CXBinaryOperator_LT || kind > CXBinaryOperator_GE))
    return;
  add(self->clues.ranged, target_before_conversions(self, last_child(operation)));
}

static void note_call(gatherer *self, CXCursor call) {
  const char *name = cursor_name(call);
  self->clues.frees |= g_str_equal(name, "free") || g_str_has_prefix(name, "realloc");
}

static void note_delete(gatherer *self, CXCursor deletion) {
  unsigned offset = 0;
  CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(deletion));
  clang_getExpansionLocation(start, NULL, NULL, NULL, &offset);
  bool is_array = g_regex_match_simple("(::)?\\s*delete\\s*\\[", self->source->text + offset,
                                       G_REGEX_ANCHORED | G_REGEX_RAW, 0);
  add(is_array ? self->clues.deleted_arrays : self->clues.deleted,
      target_of(self, last_child(deletion)));
}

static enum CXChildVisitResult visit(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, void *data) {
  gatherer *self = data;
  if (is_conversion(cursor))
    note_conversion(self, cursor);
  else if (cursor.kind == CXCursor_BinaryOperator)
    note_operator(self, cursor);
  else if (cursor.kind == CXCursor_CallExpr)
    note_call(self, cursor);
  else if (cursor.kind == CXCursor_CXXDeleteExpr)
    note_delete(self, cursor);
  CXCursor member = clang_getCursorReferenced(cursor);
  if (cursor.kind == CXCursor_MemberRefExpr &&
      clang_getCursorSemanticParent(member).kind == CXCursor_UnionDecl)
    cursors_add(self->clues.union_members, member);
  return CXChildVisit_Recurse;
}

code_clues clues_gather(const parsed_source *source, shape_table *shapes, const GArray *functions) {
  gatherer self = {source,
                   shapes,
                   {g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                    cursors_new(), false}};
  CURSORS_EACH (functions, function) {
    CXCursor definition = clang_getCursorDefinition(*function);
    if (!clang_Cursor_isNull(definition) && !declaration_is_system(definition))
      clang_visitChildren(definition, visit, &self);
  }
  return self.clues;
}

void clues_clear(code_clues *self) {
  g_ptr_array_unref(self->cast_to);
  g_ptr_array_unref(self->ranged);

  g_ptr_array_unref(self->deleted);
  g_ptr_array_unref(self->deleted_arrays);
  g_array_unref(self->union_members);
}

bool clues_list(const GPtrArray *shapes, const shape *wanted) {
  for (guint i = 0; i < shapes->len; i++)
    if (shape_equal(shapes->pdata[i], wanted))
      return true;
  SHAPE_EACH_MEMBER (wanted, member) {
    if (member->is_base && clues_list(shapes, member->shape))
      return true;
  }
  return false;
}

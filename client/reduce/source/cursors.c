#include "client/reduce/source/cursors.h"

GArray *cursors_new(void) { return g_array_new(false, false, sizeof(CXCursor)); }

void cursors_add(GArray *cursors, CXCursor cursor) {
  CURSORS_EACH (cursors, known)
    if (clang_equalCursors(*known, cursor))
      return;
  g_array_append_val(cursors, cursor);
}

static enum CXChildVisitResult add_child(CXCursor child, G_GNUC_UNUSED CXCursor parent,
                                         void *data) {
  g_array_append_val((GArray *)data, child);
  return CXChildVisit_Continue;
}

GArray *cursor_children(CXCursor parent) {
  GArray *children = cursors_new();
  clang_visitChildren(parent, add_child, children);
  return children;
}

const char *cursor_intern(CXString string) {
  const char *copy = g_intern_string(clang_getCString(string) ?: "");
  clang_disposeString(string);
  return copy;
}

const char *cursor_name(CXCursor cursor) { return cursor_intern(clang_getCursorSpelling(cursor)); }

static unsigned offset_of(CXSourceLocation location) {
  unsigned offset;
  clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
  return offset;
}

unsigned cursor_start(CXCursor cursor) {
  return offset_of(clang_getRangeStart(clang_getCursorExtent(cursor)));
}

unsigned cursor_end(CXCursor cursor) {
  return offset_of(clang_getRangeEnd(clang_getCursorExtent(cursor)));
}

bool cursor_is_function(CXCursor cursor) {
  enum CXCursorKind kind = cursor.kind;
  return kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod ||
         kind == CXCursor_Constructor || kind == CXCursor_Destructor ||
         kind == CXCursor_ConversionFunction || kind == CXCursor_FunctionTemplate;
}

bool cursor_is_class(CXCursor cursor) {
  enum CXCursorKind kind = cursor.kind;
  return kind == CXCursor_StructDecl || kind == CXCursor_UnionDecl || kind == CXCursor_ClassDecl ||
         kind == CXCursor_ClassTemplate || kind == CXCursor_ClassTemplatePartialSpecialization;
}

bool cursor_is_main(CXCursor cursor) {
  return cursor.kind == CXCursor_FunctionDecl && g_str_equal(cursor_name(cursor), "main") &&
         clang_getCursorSemanticParent(cursor).kind != CXCursor_Namespace;
}

bool cursor_is_templated(CXCursor cursor) {
  for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor))
    if (cursor.kind == CXCursor_FunctionTemplate || cursor.kind == CXCursor_ClassTemplate ||
        cursor.kind == CXCursor_ClassTemplatePartialSpecialization)
      return true;
  return false;
}

char *cursor_qualified_name(CXCursor cursor) {
  GString *name = g_string_new(cursor_name(cursor));
  while (clang_isDeclaration((cursor = clang_getCursorSemanticParent(cursor)).kind)) {
    if (cursor_is_class(cursor)) {
      g_string_prepend(name, "::");
      g_string_prepend(name, cursor_intern(clang_getCursorDisplayName(cursor)));
    } else if (cursor.kind == CXCursor_Namespace && !clang_Cursor_isAnonymous(cursor)) {
      g_string_prepend(name, "::");
      g_string_prepend(name, cursor_name(cursor));
    }
  }
  return g_string_free(name, false);
}

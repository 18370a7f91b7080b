#include "client/reduce/replay/declarations.h"

bool declaration_equal(CXCursor a, CXCursor b) {
  return clang_equalCursors(clang_getCanonicalCursor(a), clang_getCanonicalCursor(b));
}

bool declaration_is_among(const GArray *cursors, CXCursor declaration) {
  CURSORS_EACH (cursors, cursor)
    if (declaration_equal(*cursor, declaration))
      return true;
  return false;
}

GArray *declaration_members(CXCursor record) {
  g_autoptr(GArray) members = cursor_children(clang_getCursorDefinition(record));
  CXCursor pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(record));
  return members->len || clang_Cursor_isNull(pattern) ? g_steal_pointer(&members)
                                                      : cursor_children(pattern);
}

bool declaration_is_system(CXCursor declaration) {
  CXFile file = NULL;
  clang_getExpansionLocation(clang_getCursorLocation(clang_getCanonicalCursor(declaration)), &file,
                             NULL, NULL, NULL);
  CXTranslationUnit unit = clang_Cursor_getTranslationUnit(declaration);
  const char *main_file = cursor_intern(clang_getTranslationUnitSpelling(unit));
  return !file || !clang_File_isEqual(file, clang_getFile(unit, main_file));
}

bool declaration_has_this(CXCursor function) {
  return function.kind == CXCursor_Constructor || function.kind == CXCursor_Destructor ||
         function.kind == CXCursor_ConversionFunction ||
         (function.kind == CXCursor_CXXMethod && !clang_CXXMethod_isStatic(function));
}

static enum CXChildVisitResult find_tentative(CXCursor other, G_GNUC_UNUSED CXCursor parent,
                                              void *variable) {
  bool is_tentative = other.kind == CXCursor_VarDecl &&
                      clang_getCursorSemanticParent(other).kind == CXCursor_TranslationUnit &&
                      !clang_Cursor_hasVarDeclExternalStorage(other) &&
                      declaration_equal(other, *(CXCursor *)variable);
  return is_tentative ? CXChildVisit_Break : CXChildVisit_Continue;
}

bool declaration_is_defined(CXCursor variable) {
  CXCursor unit = clang_getTranslationUnitCursor(clang_Cursor_getTranslationUnit(variable));
  return !clang_Cursor_isNull(clang_getCursorDefinition(variable)) ||
         clang_visitChildren(unit, find_tentative, &variable);
}

bool declaration_is_local(CXCursor declaration) {
  return cursor_is_function(clang_getCursorSemanticParent(declaration));
}

char *declaration_type_name(CXType type) {
  GString *name = g_string_new(cursor_intern(clang_getTypeSpelling(type)));
  g_string_replace(name, "(anonymous namespace)::", "", 0);
  g_string_replace(name, "std::basic_string<char>", "std::string", 0);
  g_string_replace(name, "std::basic_string_view<char>", "std::string_view", 0);
  g_string_replace(name, "struct __va_list_tag *", "__builtin_va_list", 0);
  g_string_replace(name, "__va_list_tag *", "__builtin_va_list", 0);
  return g_string_free(name, false);
}

char *declaration_full_name(CXCursor declaration) {
  CXCursor scope = clang_getCursorSemanticParent(declaration);
  if (scope.kind == CXCursor_EnumDecl && !clang_EnumDecl_isScoped(scope))
    scope = clang_getCursorSemanticParent(scope);
  if (!cursor_is_class(scope) && scope.kind != CXCursor_EnumDecl)
    return cursor_qualified_name(declaration);
  g_autofree char *owner =
      declaration_type_name(clang_getCanonicalType(clang_getCursorType(scope)));
  /* C spells a record with a keyword, and gives it no scope. */
  if (g_str_has_prefix(owner, "struct ") || g_str_has_prefix(owner, "union "))
    return g_strdup(cursor_name(declaration));
  return g_strconcat(owner, "::", cursor_name(declaration), NULL);
}

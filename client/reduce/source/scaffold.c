#include "client/reduce/source/scaffold.h"

#include <string.h>

enum { DEEPEST_OBJECT = 6 };

const char *scaffold_observer(CXType type) {
  enum CXTypeKind kind = clang_getCanonicalType(type).kind;
  if (kind == CXType_Float || kind == CXType_Double || kind == CXType_LongDouble)
    return "observe_real";
  return (kind >= CXType_Bool && kind <= CXType_Int128) || kind == CXType_Enum ? "observe_integer"
                                                                               : NULL;
}

static void observe(GString *text, const char *object, CXType type, int depth);

static void observe_elements(GString *text, const char *object, CXType type, int depth) {
  g_autoptr(GString) body = g_string_new(NULL);
  g_autofree char *element = g_strdup_printf("%s[index%d]", object, depth);
  observe(body, element, clang_getElementType(type), depth + 1);
  if (body->len)
    g_string_append_printf(text, "%*sfor (int index%d = 0; index%d < %lld; index%d++) {\n%s%*s}\n",
                           2 * depth, "", depth, depth, clang_getNumElements(type), depth,
                           body->str, 2 * depth, "");
}

static void observe_fields(GString *text, const char *object, CXCursor record, int depth) {
  g_autoptr(GArray) members = cursor_children(record);
  CURSORS_EACH (members, member) {
    enum CX_CXXAccessSpecifier access = clang_getCXXAccessSpecifier(*member);
    if (member->kind != CXCursor_FieldDecl || !*cursor_name(*member) || access == CX_CXXPrivate ||
        access == CX_CXXProtected)
      continue;
    g_autofree char *field = g_strdup_printf("%s.%s", object, cursor_name(*member));
    observe(text, field, clang_getCursorType(*member), depth);
  }
}

static void observe(GString *text, const char *object, CXType type, int depth) {
  type = clang_getCanonicalType(type);
  CXCursor declaration = clang_getTypeDeclaration(type);
  const char *observer = scaffold_observer(type);
  if (observer)
    g_string_append_printf(text, "%*s%s(%s%s);\n", 2 * depth, "", observer,
                           type.kind == CXType_Enum ? "(long long)" : "", object);
  else if (depth < DEEPEST_OBJECT &&
           (type.kind == CXType_ConstantArray || type.kind == CXType_Vector))
    observe_elements(text, object, type, depth);
  else if (type.kind == CXType_Record && declaration.kind != CXCursor_UnionDecl &&
           !clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)))
    observe_fields(text, object, declaration, depth);
}

void scaffold_observe(GString *text, const char *object, CXType type) {
  observe(text, object, type, 1);
}

static void add_type(GString *text, CXType type) {
  const char *spelling = cursor_intern(clang_getTypeSpelling(type));
  g_string_append_printf(text, strpbrk(spelling, "([") ? "__typeof__(%s) " : "%s ", spelling);
}

static void define_function(GString *text, CXCursor function, const char *name, bool cplusplus) {
  CXType type = clang_getCursorType(function);
  /* In C++ a name as it is written may hold only in the function's own scope. */
  if (cplusplus)
    type = clang_getCanonicalType(type);
  add_type(text, clang_getResultType(type));
  g_string_append_printf(text, "%s(", name);
  int count = clang_getNumArgTypes(type);
  for (int i = 0; i < count; i++) {
    g_string_append(text, i ? ", " : "");
    add_type(text, clang_getArgType(type, (unsigned)i));
    g_string_append_printf(text, "unused%d", i + 1);
  }
  g_string_append_printf(text, "%s)%s%s { __builtin_trap(); }\n",
                         count > 0 && clang_isFunctionTypeVariadic(type) ? ", ..." : "",
                         clang_CXXMethod_isConst(function) ? " const" : "",
                         clang_getExceptionSpecificationType(type) >
                                 CXCursor_ExceptionSpecificationKind_None
                             ? " noexcept"
                             : "");
}

static void excuse(GString *text, CXCursor cursor) {
  const char *symbol = cursor_intern(clang_Cursor_getMangling(cursor));
  if (cursor.kind == CXCursor_VarDecl) {
    g_string_append_printf(text, "__asm__(\".comm %s, %lld\");\n", symbol,
                           MAX(clang_Type_getSizeOf(clang_getCursorType(cursor)), 1));
    return;
  }
  CXStringSet *symbols =
      cursor.kind == CXCursor_FunctionDecl ? NULL : clang_Cursor_getCXXManglings(cursor);
  for (unsigned i = 0; symbols && i < symbols->Count; i++)
    g_string_append_printf(text, "__asm__(\".weak %s\");\n", clang_getCString(symbols->Strings[i]));
  if (!symbols || !symbols->Count)
    g_string_append_printf(text, "__asm__(\".weak %s\");\n", symbol);
  if (symbols)
    clang_disposeStringSet(symbols);
}

/* A class's table of virtual functions comes with the definition of one of them, which may be the
 * destructor. */
void scaffold_define(GString *text, const GArray *undefined, bool cplusplus) {
  CURSORS_EACH (undefined, cursor) {
    g_autofree char *name = cursor_qualified_name(*cursor);
    CXType type = clang_getCursorType(*cursor);
    bool is_variable = cursor->kind == CXCursor_VarDecl && clang_Type_getSizeOf(type) > 0 &&
                       clang_getCursorTLSKind(*cursor) == CXTLS_None &&
                       (!cplusplus || clang_isPODType(type));
    if (is_variable) {
      g_string_append_printf(text, "__attribute__((weak)) __typeof__(%s) %s%s;\n", name, name,
                             cplusplus ? " = {}" : "");
    } else if (cursor->kind == CXCursor_Destructor) {
      g_string_append_printf(text, "__attribute__((weak)) %s() { __builtin_trap(); }\n", name);
    } else if (cursor->kind == CXCursor_FunctionDecl || cursor->kind == CXCursor_CXXMethod) {
      define_function(g_string_append(text, "__attribute__((weak)) "), *cursor, name, cplusplus);
    } else {
      excuse(text, *cursor);
    }
  }
}

void scaffold_excuse(GString *text, const GArray *undefined) {
  CURSORS_EACH (undefined, cursor)
    excuse(text, *cursor);
}

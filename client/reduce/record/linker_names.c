#include "client/reduce/record/linker_names.h"

#include "client/reduce/source/cursors.h"

bool linker_names_is_function(CXCursor cursor) {
  return cursor_is_function(cursor) && cursor.kind != CXCursor_FunctionTemplate;
}

bool linker_names_is_own(CXCursor cursor) {
  return clang_Location_isFromMainFile(clang_getCursorLocation(clang_getCanonicalCursor(cursor)));
}

/* What is in a template has no symbol, and libclang may crash if it is asked for one. */
GPtrArray *linker_names_of(CXCursor function) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  if (cursor_is_templated(function))
    return names;
  bool has_several = function.kind == CXCursor_Constructor || function.kind == CXCursor_Destructor;
  CXStringSet *all = has_several ? clang_Cursor_getCXXManglings(function) : NULL;
  for (unsigned i = 0; all && i < all->Count; i++)
    g_ptr_array_add(names, g_strdup(clang_getCString(all->Strings[i])));
  if (all)
    clang_disposeStringSet(all);
  else
    g_ptr_array_add(names, g_strdup(cursor_intern(clang_Cursor_getMangling(function))));
  return names;
}

/* Takes the symbol. Returns whether it is new. */
static bool add(linker_names *self, char *symbol, CXCursor cursor) {
  return g_hash_table_insert(self->cursors, symbol, g_memdup2(&cursor, sizeof cursor));
}

/* In C, clang calls a static local "function.name", and GCC "name.0". */
static void add_variable(linker_names *self, CXCursor variable) {
  const char *symbol = cursor_intern(clang_Cursor_getMangling(variable));
  CXCursor parent = clang_getCursorSemanticParent(variable);
  if (!linker_names_is_function(parent) || clang_Cursor_hasVarDeclExternalStorage(variable) == 1 ||
      g_str_has_prefix(symbol, "_Z")) {
    add(self, g_strdup(symbol), variable);
    return;
  }
  const char *function = cursor_name(parent);
  add(self, g_strconcat(function, ".", symbol, NULL), variable);
  char *stem = g_strconcat(symbol, ".", NULL);
  const CXCursor *other = g_hash_table_lookup(self->cursors, stem);
  add(self, stem,
      !other || clang_equalCursors(*other, variable) ? variable : clang_getNullCursor());
}

static void add_virtual_table(linker_names *self, CXCursor class) {
  g_autoptr(GString) path = g_string_new(NULL);
  unsigned depth = 0;
  for (CXCursor scope = class; clang_isDeclaration(scope.kind);
       scope = clang_getCursorSemanticParent(scope), depth++) {
    const char *name = cursor_name(scope);
    g_autofree char *part = g_strdup_printf("%zu%s", strlen(name), name);
    g_string_prepend(path, clang_Cursor_isAnonymous(scope) ? "12_GLOBAL__N_1" : part);
  }
  add(self, g_strdup_printf(depth > 1 ? "_ZTVN%sE" : "_ZTV%s", path->str), class);
}

static bool is_always_inlined(CXCursor function) {
  CXPrintingPolicy policy = clang_getCursorPrintingPolicy(function);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, true);
  const char *head = cursor_intern(clang_getCursorPrettyPrinted(function, policy));
  clang_PrintingPolicy_dispose(policy);
  return strstr(head, "always_inline");
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

/* An instance's body is reached only through what names it. */
static void add_function(linker_names *self, CXCursor function) {
  CXCursor definition = clang_getCursorDefinition(function);
  bool is_defined = !clang_Cursor_isNull(definition), is_new = false;
  g_autoptr(GPtrArray) names = linker_names_of(function);
  for (guint i = 0; i < names->len; i++)
    is_new |= add(self, g_strdup(names->pdata[i]), is_defined ? definition : function);
  if (is_new && clang_CXXMethod_isVirtual(function))
    add_virtual_table(self, clang_getCursorSemanticParent(function));
  if (!is_new || !is_defined)
    return;
  if (clang_Cursor_hasAttrs(definition) && linker_names_is_own(definition) &&
      is_always_inlined(definition))
    g_array_append_val(self->always_inlined, definition);
  clang_visitChildren(definition, visit, self);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
  linker_names *self = data;
  if (parent.kind == CXCursor_TranslationUnit &&
      !clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
    return CXChildVisit_Continue;
  bool is_function = cursor_is_function(cursor);
  if (is_function && cursor_is_templated(cursor)) {
    g_array_append_val(self->templates, cursor);
    return CXChildVisit_Continue;
  }
  CXCursor named = clang_isExpression(cursor.kind) ? clang_getCursorReferenced(cursor) : cursor;
  if (linker_names_is_function(named))
    add_function(self, named);
  else if (named.kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclGlobalStorage(named) == 1 &&
           !cursor_is_templated(named))
    add_variable(self, named);
  return is_function ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

linker_names linker_names_new(const parsed_source *source) {
  linker_names self = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       cursors_new(), cursors_new()};
  clang_visitChildren(clang_getTranslationUnitCursor(source->unit), visit, &self);
  g_autoptr(GArray) roots = source_roots(source);
  for (guint i = 0; i < roots->len; i++)
    add_function(&self, g_array_index(roots, CXCursor, i));
  return self;
}

void linker_names_clear(linker_names *self) {
  g_clear_pointer(&self->cursors, g_hash_table_unref);
  g_clear_pointer(&self->templates, g_array_unref);
  g_clear_pointer(&self->always_inlined, g_array_unref);
}

size_t linker_names_stem(const char *symbol) {
  const char *dot = strrchr(symbol, '.');
  return dot && g_ascii_isdigit(dot[1]) ? (size_t)(dot + 1 - symbol) : strlen(symbol);
}

CXCursor linker_names_find(const linker_names *self, const char *symbol) {
  g_autofree char *stem = g_strndup(symbol, linker_names_stem(symbol));
  const CXCursor *found = g_hash_table_lookup(self->cursors, stem);
  return found ? *found : clang_getNullCursor();
}

void linker_names_guess(const linker_names *self, const char *symbol, GArray *cursors) {
  for (guint i = 0; i < self->templates->len; i++) {
    CXCursor template = g_array_index(self->templates, CXCursor, i);
    const char *name = cursor_name(template);
    if (template.kind == CXCursor_Constructor || template.kind == CXCursor_Destructor ||
        g_str_has_prefix(name, "operator"))
      name = cursor_name(clang_getCursorSemanticParent(template));
    g_autofree char *part = g_strdup_printf("%zu%s", strlen(name), name);
    if (strstr(symbol, part))
      g_array_append_val(cursors, template);
  }
}

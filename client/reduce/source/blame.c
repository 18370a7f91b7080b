#include "client/reduce/source/blame.h"

#include <string.h>

#include "client/reduce/source/pieces.h"

static bool is_defined_function(const source_entity *entity) {
  return entity->definition && cursor_is_function(entity->cursor);
}

/* How well a function's own symbol fits. That of a lambda or a local class holds the whole of its
 * function's, and so does that of a template which is given one. */
static size_t fit_of_symbol(const char *own, const char *symbol) {
  if (g_str_equal(own, symbol))
    return G_MAXSIZE;
  if (!g_str_has_prefix(symbol, "_Z"))
    return 0;
  g_autofree char *local = g_str_has_prefix(own, "_Z")
                               ? g_strdup_printf("Z%sE", own + 2)
                               : g_strdup_printf("Z%zu%sE", strlen(own), own);
  return strstr(symbol, local) ? G_MAXSIZE - 1 : 0;
}

/* A constructor or destructor has several symbols. */
static size_t fit_of_symbols(CXCursor function, const char *symbol) {
  if (cursor_is_templated(function))
    return 0;
  size_t best = fit_of_symbol(cursor_intern(clang_Cursor_getMangling(function)), symbol);
  CXStringSet *others =
      function.kind == CXCursor_Constructor || function.kind == CXCursor_Destructor
          ? clang_Cursor_getCXXManglings(function)
          : NULL;
  for (unsigned i = 0; others && i < others->Count; i++)
    best = MAX(best, fit_of_symbol(clang_getCString(others->Strings[i]), symbol));
  if (others)
    clang_disposeStringSet(others);
  return best;
}

/* Returns the end of the cursor's scopes and name in the symbol, or NULL if one is missing. */
static const char *find_names(CXCursor cursor, const char *symbol, size_t *fit) {
  if (!clang_isDeclaration(cursor.kind))
    return symbol;
  const char *at = find_names(clang_getCursorSemanticParent(cursor), symbol, fit);
  const char *name = cursor_name(cursor);
  if (!at || !*name || cursor.kind == CXCursor_LinkageSpec || g_str_equal(name, "std"))
    return at;
  if (cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor) {
    const char *pattern = cursor.kind == CXCursor_Constructor ? "C[1-5][EI]" : "D[0-5]E";
    *fit += 2;
    return g_regex_match_simple(pattern, at, 0, 0) ? at : NULL;
  }
  if (g_str_has_prefix(name, "operator") && !g_ascii_isalnum(name[strlen("operator")]))
    return at;
  g_autofree char *part = g_strdup_printf("%zu%s", strlen(name), name);
  at = strstr(at, part);
  *fit += strlen(part);
  return at ? at + strlen(part) : NULL;
}

typedef struct best_fit {
  CXCursor cursor;
  size_t fit;
} best_fit;

/* Compilers differ in how they mangle, and a template's instance may be named nowhere. So the
 * names in a symbol count too, though for less. */
static void consider(best_fit *best, CXCursor function, const char *symbol) {
  size_t fit = 0;
  if (g_str_has_prefix(symbol, "_Z") && !find_names(function, symbol, &fit))
    fit = 0;
  fit = MAX(fit, fit_of_symbols(function, symbol));
  if (fit > best->fit)
    *best = (best_fit){function, fit};
}

typedef struct instance_search {
  const source_graph *graph;
  const char *symbol;
  /* The hashes of the instances that have been searched. */
  GHashTable *seen;
  /* The innermost of the source's own functions around the search. */
  CXCursor own;
} instance_search;

/* An instance may be named only in another, or in one of the library's. */
static enum CXChildVisitResult find_instance(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                             void *data) {
  instance_search *self = data;
  if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_MemberRefExpr &&
      cursor.kind != CXCursor_CallExpr)
    return CXChildVisit_Recurse;
  CXCursor callee = clang_getCursorDefinition(cursor);
  if (!cursor_is_function(callee) ||
      clang_Cursor_isNull(clang_getSpecializedCursorTemplate(callee)) ||
      cursor_is_templated(callee) ||
      !g_hash_table_add(self->seen, GUINT_TO_POINTER(clang_hashCursor(callee))))
    return CXChildVisit_Recurse;
  unsigned token;
  CXCursor outer = self->own;
  if (graph_locate(self->graph, callee, &token))
    self->own = callee;
  if (fit_of_symbols(callee, self->symbol) == G_MAXSIZE ||
      clang_visitChildren(callee, find_instance, self))
    return CXChildVisit_Break;
  self->own = outer;
  return CXChildVisit_Recurse;
}

/* For an instance of the library's, it finds the source's function that leads to it. */
static void consider_instances(best_fit *best, const source_graph *graph, const char *symbol) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  instance_search search = {.graph = graph, .symbol = symbol, .seen = seen};
  POINTERS_EACH (source_entity, graph->entities, entity) {
    if (!is_defined_function(entity) || cursor_is_templated(entity->cursor))
      continue;
    search.own = entity->cursor;
    if (clang_visitChildren(entity->cursor, find_instance, &search)) {
      *best = (best_fit){search.own, G_MAXSIZE};
      return;
    }
  }
}

void blame_symbol(const source_graph *graph, const char *symbol, GArray *blamed) {
  /* A clone's name goes on after a dot. */
  symbol += *symbol == '*' || *symbol == '\1';
  g_autofree char *plain = g_strndup(symbol, strcspn(symbol, ".@"));
  best_fit best = {0};
  POINTERS_EACH (source_entity, graph->entities, entity)
    if (is_defined_function(entity))
      consider(&best, entity->cursor, plain);
  if (best.fit < G_MAXSIZE && g_str_has_prefix(plain, "_Z"))
    consider_instances(&best, graph, plain);
  if (best.fit)
    cursors_add(blamed, best.cursor);
}

void blame_offset(const source_graph *graph, unsigned offset, GArray *blamed) {
  const source_piece *piece = graph->owners[lexer_find(graph->tokens, offset)];
  CXCursor function = piece_function(piece);
  if (!clang_Cursor_isNull(function) && piece_body(graph, piece) < piece->end)
    cursors_add(blamed, function);
}

static void reach(GPtrArray *queue, GHashTable *seen, source_entity *entity) {
  if (entity && g_hash_table_add(seen, entity))
    g_ptr_array_add(queue, entity);
}

/* A call may go through a table of functions, or through a virtual function of a base. */
static void reach_users(const source_graph *graph, GPtrArray *queue, GHashTable *seen,
                        const source_entity *entity) {
  POINTERS_EACH (source_piece, entity->users, user)
    CURSORS_EACH (user->cursors, cursor) {
      CXCursor declared = cursor->kind == CXCursor_FriendDecl ? piece_function(user) : *cursor;
      if (cursor_is_function(declared) || declared.kind == CXCursor_VarDecl)
        reach(queue, seen, graph_find(graph, declared));
    }
  CXCursor *overridden;
  unsigned count;
  clang_getOverriddenCursors(clang_getCanonicalCursor(entity->cursor), &overridden, &count);
  for (unsigned i = 0; i < count; i++)
    reach(queue, seen, graph_find(graph, overridden[i]));
  if (count)
    clang_disposeOverriddenCursors(overridden);
}

GArray *blame_callers(const source_graph *graph, CXCursor function) {
  GArray *callers = cursors_new();
  g_array_append_val(callers, function);
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  reach(queue, seen, graph_find(graph, function));
  for (guint i = 0; i < queue->len; i++) {
    const source_entity *entity = queue->pdata[i];
    if (i && is_defined_function(entity))
      g_array_append_val(callers, entity->cursor);
    reach_users(graph, queue, seen, entity);
  }
  return callers;
}

GArray *blame_callees(const source_graph *graph, CXCursor function) {
  GArray *callees = cursors_new();
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  reach(queue, seen, graph_find(graph, function));
  for (guint i = 0; i < queue->len; i++) {
    const source_entity *entity = queue->pdata[i];
    if (!is_defined_function(entity))
      continue;
    if (i)
      g_array_append_val(callees, entity->cursor);
    const GArray *uses = entity->definition->uses;
    for (guint j = 0; j < uses->len; j++)
      reach(queue, seen, g_array_index(uses, source_use, j).entity);
  }
  return callees;
}

GArray *blame_all(const source_graph *graph) {
  GArray *all = cursors_new();
  POINTERS_EACH (source_entity, graph->entities, entity)
    if (is_defined_function(entity))
      g_array_append_val(all, entity->cursor);
  return all;
}

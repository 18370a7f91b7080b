#include "client/reduce/source/graph.h"

bool graph_token_at(const source_graph *self, CXSourceLocation location, unsigned *token) {
  CXFile file;
  unsigned offset;
  clang_getFileLocation(location, &file, NULL, NULL, &offset);
  if (file != self->file)
    return false;
  *token = lexer_find(self->tokens, offset);
  return *token < self->tokens->len;
}

bool graph_locate(const source_graph *self, CXCursor cursor, unsigned *token) {
  return graph_token_at(self, clang_getCursorLocation(cursor), token);
}

void graph_list(GHashTable *table, GQuark word, void *item) {
  GPtrArray *list = g_hash_table_lookup(table, GUINT_TO_POINTER(word));
  if (!list)
    g_hash_table_insert(table, GUINT_TO_POINTER(word), list = g_ptr_array_new());
  g_ptr_array_add(list, item);
}

static guint hash_cursor(const void *cursor) { return clang_hashCursor(*(const CXCursor *)cursor); }

static gboolean equal_cursors(const void *a, const void *b) {
  return clang_equalCursors(*(const CXCursor *)a, *(const CXCursor *)b) != 0;
}

source_entity *graph_find(const source_graph *self, CXCursor declaration) {
  CXCursor canonical = clang_getCanonicalCursor(declaration);
  source_entity *entity = g_hash_table_lookup(self->by_cursor, &canonical);
  unsigned token;
  return !entity && graph_locate(self, declaration, &token) ? self->declared[token] : entity;
}

source_entity *graph_add_entity(source_graph *self, CXCursor declaration) {
  CXCursor canonical = clang_getCanonicalCursor(declaration);
  source_entity *entity = g_hash_table_lookup(self->by_cursor, &canonical);
  if (entity)
    return entity;
  entity = g_new(source_entity, 1);
  *entity = (source_entity){
      .cursor = declaration, .declarations = g_ptr_array_new(), .users = g_ptr_array_new()};
  g_ptr_array_add(self->entities, entity);
  g_hash_table_insert(self->by_cursor, g_memdup2(&canonical, sizeof canonical), entity);
  graph_list(self->by_name, g_quark_from_string(cursor_name(declaration)), entity);
  unsigned token;
  CXCursor definition = clang_getCursorDefinition(declaration);
  if (graph_locate(self, definition, &token)) {
    entity->cursor = definition;
    entity->definition = self->owners[token];
  }
  /* A struct may be first named within another declaration. */
  if (cursor_is_class(canonical) && graph_locate(self, canonical, &token) &&
      self->owners[token] != entity->definition)
    g_ptr_array_add(entity->declarations, self->owners[token]);
  return entity;
}

static source_piece *include_of(const source_graph *self, CXCursor declaration) {
  CXFile file;
  clang_getFileLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, NULL);
  return g_hash_table_lookup(self->includes, file);
}

source_use graph_use_of(source_graph *self, CXCursor declaration) {
  source_use use = {.token = self->tokens->len, .entity = graph_find(self, declaration)};
  unsigned token;
  if (use.entity)
    return use;
  if (!graph_locate(self, declaration, &token))
    use.piece = include_of(self, declaration);
  else if ((declaration.kind == CXCursor_FunctionDecl || declaration.kind == CXCursor_VarDecl) &&
           clang_getCursorLinkage(declaration) == CXLinkage_External)
    use.entity = graph_add_entity(self, declaration);
  else
    use.piece = self->owners[token];
  return use;
}

static void piece_free(void *data) {
  source_piece *self = data;
  g_ptr_array_unref(self->children);
  g_array_unref(self->cursors);
  g_array_unref(self->uses);
  g_free(self);
}

static void entity_free(void *data) {
  source_entity *self = data;
  g_ptr_array_unref(self->declarations);
  g_ptr_array_unref(self->users);
  g_free(self);
}

source_graph *graph_new(const char *text, CXTranslationUnit unit, bool cplusplus) {
  source_graph *self = g_new(source_graph, 1);
  *self = (source_graph){
      .text = text,
      .unit = unit,
      .file = clang_getFile(unit, cursor_intern(clang_getTranslationUnitSpelling(unit))),
      .cplusplus = cplusplus,
      .tokens = lexer_split(text),
      .pieces = g_ptr_array_new_with_free_func(piece_free),
      .entities = g_ptr_array_new_with_free_func(entity_free),
      .by_cursor = g_hash_table_new_full(hash_cursor, equal_cursors, g_free, NULL),
      .by_name = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
      .followers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
      .includes = g_hash_table_new(NULL, NULL)};
  self->declared = g_new0(source_entity *, self->tokens->len + 1);
  return self;
}

void graph_free(source_graph *self) {
  g_array_unref(self->tokens);
  g_ptr_array_unref(self->pieces);
  g_ptr_array_unref(self->entities);
  g_hash_table_unref(self->by_cursor);
  g_hash_table_unref(self->by_name);
  g_hash_table_unref(self->followers);
  g_hash_table_unref(self->includes);
  g_free(self->owners);
  g_free(self->declared);
  g_free(self);
}

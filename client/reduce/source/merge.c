#include "client/reduce/source/merge.h"

#include <string.h>

#include "client/reduce/source/edits.h"
#include "client/reduce/source/pieces.h"

typedef struct merger {
  const source_graph *first, *second;
  /* The keys of the first's pieces. */
  GHashTable *known;
  /* For each of the second's pieces, whether the first has it. */
  bool *repeated;
  /* The second's entities that get new names. */
  GHashTable *renamed;
} merger;

static bool is_mergeable(const source_piece *piece) {
  return piece->kind != PIECE_SCOPE && piece->parent->kind == PIECE_SCOPE;
}

static void add_tokens(GString *key, const source_graph *graph, unsigned first, unsigned end) {
  for (const lexeme *at = graph_token(graph, first); at < graph_token(graph, end); at++)
    g_string_append_c(g_string_append_len(key, graph->text + at->start, at->end - at->start), ' ');
}

/* Its tokens, and those that open its scopes. */
static char *key_of(const source_graph *graph, const source_piece *piece) {
  GString *key = g_string_new(NULL);
  add_tokens(key, graph, piece->first, piece->end);
  for (const source_piece *scope = piece->parent; scope->parent; scope = scope->parent)
    add_tokens(key, graph, scope->first, piece_body(graph, scope));
  return g_string_free(key, false);
}

/* Each file has its own such variable, whatever the text. */
static bool has_own_state(const source_graph *graph, const source_piece *piece) {
  CURSORS_EACH (piece->cursors, cursor) {
    if (clang_getCursorLinkage(*cursor) == CXLinkage_External)
      continue;
    if (cursor->kind == CXCursor_VarDecl &&
        !clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(*cursor))))
      return true;
    for (unsigned i = piece_body(graph, piece); cursor_is_function(*cursor) && i < piece->end; i++)
      if (lexeme_is(graph_token(graph, i), "static") &&
          !lexeme_is(graph_token(graph, i + 1), "const"))
        return true;
  }
  return false;
}

static void find_repeats(merger *self) {
  POINTERS_EACH (source_piece, self->first->pieces, piece)
    if (is_mergeable(piece))
      g_hash_table_add(self->known, key_of(self->first, piece));
  POINTERS_EACH (source_piece, self->second->pieces, piece) {
    if (!is_mergeable(piece) || piece->kind != PIECE_DECLARATION)
      continue;
    g_autofree char *key = key_of(self->second, piece);
    self->repeated[piece->index] =
        g_hash_table_contains(self->known, key) && !has_own_state(self->second, piece);
  }
}

static bool is_linked(CXCursor cursor) {
  return (cursor.kind == CXCursor_VarDecl || cursor_is_function(cursor)) &&
         clang_getCursorLinkage(cursor) == CXLinkage_External;
}

static bool is_tag(CXCursor cursor) {
  return cursor_is_class(cursor) || cursor.kind == CXCursor_EnumDecl;
}

static bool clash(const merger *self, const source_entity *theirs, const source_entity *ours) {
  CXCursor a = theirs->cursor, b = ours->cursor;
  g_autofree char *their_name = cursor_qualified_name(a);
  g_autofree char *our_name = cursor_qualified_name(b);
  if (!g_str_equal(their_name, our_name) || is_tag(a) != is_tag(b))
    return false;
  if (self->second->cplusplus && cursor_is_function(a) && cursor_is_function(b) &&
      !g_str_equal(cursor_intern(clang_getCursorDisplayName(a)),
                   cursor_intern(clang_getCursorDisplayName(b))))
    return false;
  if (is_tag(a) || (is_linked(a) && is_linked(b)))
    return theirs->definition && ours->definition;
  return true;
}

static bool needs_new_name(const merger *self, const source_entity *entity) {
  const source_piece *piece = entity->definition
                                  ?: entity->declarations->len ? entity->declarations->pdata[0]
                                                               : NULL;
  if (!piece || !is_mergeable(piece) || self->repeated[piece->index] ||
      (self->second->cplusplus && cursor_is_class(clang_getCursorSemanticParent(entity->cursor))))
    return false;
  GQuark name = g_quark_from_string(cursor_name(entity->cursor));
  const GPtrArray *namesakes = g_hash_table_lookup(self->first->by_name, GUINT_TO_POINTER(name));
  POINTERS_EACH (source_entity, namesakes, other)
    if (clash(self, other, entity))
      return true;
  return false;
}

static void set_apart(merger *self, const GPtrArray *pieces) {
  POINTERS_EACH (source_piece, pieces, piece) {
    const source_piece *outermost = piece;
    while (piece_is_member(outermost))
      outermost = outermost->parent;
    self->repeated[outermost->index] = false;
  }
}

/* What mentions a new name is no longer the same, and so may need one too. */
static void find_clashes(merger *self) {
  for (bool changed = true; changed;) {
    changed = false;
    POINTERS_EACH (source_entity, self->second->entities, entity) {
      if (g_hash_table_contains(self->renamed, entity) || !needs_new_name(self, entity))
        continue;
      changed = g_hash_table_add(self->renamed, entity);
      set_apart(self, entity->users);
      set_apart(self, entity->declarations);
    }
  }
}

static void rename_token(const merger *self, unsigned token, const source_entity *entity,
                         GArray *edits) {
  const lexeme *at = graph_token(self->second, token);
  if (!g_hash_table_contains(self->renamed, entity) || !lexeme_is(at, cursor_name(entity->cursor)))
    return;
  for (unsigned number = 2;; number++) {
    g_autofree char *name = g_strdup_printf("%s_%u", g_quark_to_string(at->word), number);
    if (!strstr(self->first->text, name) && !strstr(self->second->text, name)) {
      edits_add(edits, at->start, at->end, name);
      return;
    }
  }
}

static void rename_entities(const merger *self, GArray *edits) {
  const source_graph *graph = self->second;
  POINTERS_EACH (source_piece, graph->pieces, piece)
    for (guint i = 0; i < piece->uses->len; i++) {
      const source_use *use = &g_array_index(piece->uses, source_use, i);
      rename_token(self, use->token, use->entity, edits);
    }
  for (unsigned i = 0; i < graph->tokens->len; i++) {
    const source_entity *entity = graph->declared[i];
    if (entity &&
        (entity->cursor.kind == CXCursor_Constructor || entity->cursor.kind == CXCursor_Destructor))
      entity = graph_find(graph, clang_getCursorSemanticParent(entity->cursor));
    /* A destructor's name begins with its tilde. */
    if (entity)
      rename_token(self, i + (graph_token(graph, i)->kind == '~'), entity, edits);
  }
}

/* A macro that selects features works only before the first header. */
static void drop_repeats(const merger *self, GArray *edits, GString *heading) {
  const source_graph *graph = self->second;
  POINTERS_EACH (source_piece, graph->pieces, piece) {
    if (!is_mergeable(piece))
      continue;
    unsigned start = graph_token(graph, piece->first)->start,
             end = graph_token(graph, piece->end - 1)->end;
    bool is_macro = piece_is_directive(graph, piece, "#define _");
    g_autofree char *key = is_macro ? key_of(graph, piece) : NULL;
    if (is_macro && !g_hash_table_contains(self->known, key))
      g_string_append_printf(heading, "%.*s\n", (int)(end - start), graph->text + start);
    if (is_macro || self->repeated[piece->index])
      edits_add(edits, start, end, "");
  }
}

char *merge_texts(const source_graph *first, const source_graph *second) {
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) renamed = g_hash_table_new(NULL, NULL);
  g_autofree bool *repeated = g_new0(bool, second->pieces->len);
  merger self = {first, second, known, repeated, renamed};
  find_repeats(&self);
  find_clashes(&self);
  g_autoptr(GArray) edits = edits_new();
  g_autoptr(GString) heading = g_string_new(NULL);
  drop_repeats(&self, edits, heading);
  rename_entities(&self, edits);
  g_autofree char *rest = edits_apply(edits, second->text);
  return g_strconcat(heading->str, first->text, rest, NULL);
}

#include "client/reduce/source/slice.h"

#include <dlfcn.h>

#include "client/reduce/source/companions.h"
#include "client/reduce/source/edits.h"
#include "client/reduce/source/pieces.h"

typedef struct slicer {
  source_graph *graph;
  const slice_request *request;
  bool at_link_time;
  /* For each piece. */
  bool *kept;
  /* Of source_piece: kept, and not yet read. */
  GPtrArray *waiting;
  /* Of source_use: guesses at members of classes that are not kept so far. */
  GArray *guesses;
  /* For each token, whether it is in a body or an initializer that goes. */
  bool *dropped;
  /* The words that have been met, and the entities that have been missed. */
  GHashTable *words, *missed;
  GArray *edits;
  GArray *undefined, *variables;
  /* What follows the last piece. */
  GString *ending;
} slicer;

static void keep(slicer *self, source_piece *piece) {
  for (; piece && !self->kept[piece->index]; piece = piece->parent) {
    self->kept[piece->index] = true;
    g_ptr_array_add(self->waiting, piece);
  }
}

/* ---- Entities ---- */

static bool is_in_library(const char *symbol) {
  static const char *const libraries[] = {"libm.so.6", "libstdc++.so.6"};
  bool found = g_str_has_prefix(symbol, "__builtin_") || g_str_has_prefix(symbol, "__sync_") ||
               g_str_has_prefix(symbol, "__atomic_");
  for (size_t i = 0; !found && i < G_N_ELEMENTS(libraries); i++) {
    void *library = dlopen(libraries[i], RTLD_LAZY);
    if (library) {
      found = dlsym(library, symbol);
      dlclose(library);
    }
  }
  return found;
}

static bool needs_definition(const source_graph *graph, CXCursor cursor) {
  unsigned token;
  if ((cursor.kind != CXCursor_VarDecl && !cursor_is_function(cursor)) ||
      !graph_locate(graph, clang_getCanonicalCursor(cursor), &token) ||
      clang_CXXMethod_isPureVirtual(cursor) || clang_CXXMethod_isDefaulted(cursor) ||
      clang_CXXMethod_isDeleted(cursor) || cursor_is_templated(cursor) ||
      clang_isInvalidDeclaration(cursor))
    return false;
  const GPtrArray *followers =
      g_hash_table_lookup(graph->followers, GUINT_TO_POINTER(graph_token(graph, token)->word));
  POINTERS_EACH (source_piece, followers, piece)
    if (companion_is_assembly(graph, piece))
      return false;
  return !is_in_library(cursor_intern(clang_Cursor_getMangling(cursor)));
}

/* Whether a declaration may say something that the definition does not. */
static bool adds_to_definition(const source_graph *graph, const source_entity *entity,
                               const source_piece *piece) {
  if (piece_is_member(piece))
    return !piece_head_has(graph, piece, " friend ");
  if (cursor_is_class(entity->cursor))
    return graph->cplusplus && piece_head_has(graph, piece, " template ");
  for (unsigned i = piece->first; i < piece->end; i++) {
    const lexeme *at = graph_token(graph, i);
    if (at->kind == '=' || at->kind == '[' || at->kind == LEXEME_LITERAL ||
        lexeme_is_among(at, " __attribute__ __attribute _Noreturn _Alignas alignas inline "))
      return true;
  }
  const source_piece *definition = entity->definition;
  return piece->parent != definition->parent ||
         (!graph->cplusplus && piece_head_has(graph, definition, " inline __inline __inline__ ")) ||
         piece_head_has(graph, piece, " static ") != piece_head_has(graph, definition, " static ");
}

static bool must_stay(const slicer *self, const source_entity *entity, const source_piece *piece) {
  return entity->definition ? adds_to_definition(self->graph, entity, piece)
                            : !cursor_is_class(entity->cursor);
}

/* A friend's declaration stays if its class does, for the access that it gives. */
static void keep_entity(slicer *self, const source_use *use) {
  source_entity *entity = use->entity;
  keep(self, entity->definition);
  bool is_declared = entity->definition && entity->definition->first <= use->token;
  POINTERS_EACH (source_piece, entity->declarations, piece) {
    source_use if_class_stays = {.piece = piece, .is_guess = true};
    if (self->kept[piece->index] || !is_declared || must_stay(self, entity, piece))
      keep(self, piece);
    else if (piece_is_member(piece))
      g_array_append_val(self->guesses, if_class_stays);
    is_declared |= !piece_is_member(piece);
  }
  if (!entity->definition && g_hash_table_add(self->missed, entity) &&
      needs_definition(self->graph, entity->cursor))
    g_array_append_val(self->undefined, entity->cursor);
}

static bool is_premature(const slicer *self, const source_use *use) {
  const source_entity *entity = use->entity;
  const source_piece *first = use->piece;
  if (entity)
    first = entity->declarations->len ? entity->declarations->pdata[0] : entity->definition;
  return use->is_guess && first && piece_is_member(first) && !self->kept[first->parent->index];
}

static void follow(slicer *self, const source_use *use) {
  if (is_premature(self, use))
    g_array_append_val(self->guesses, *use);
  else if (use->entity)
    keep_entity(self, use);
  else
    keep(self, use->piece);
}

/* ---- What goes from a piece that stays ---- */

static void replace(slicer *self, unsigned first, unsigned end, const char *replacement) {
  edits_add(self->edits, graph_token(self->graph, first - 1)->end,
            graph_token(self->graph, end - 1)->end, replacement);
  memset(self->dropped + first, true, end - first);
}

static void take_edits(slicer *self) {
  for (guint i = 0; self->request->edits && i < self->request->edits->len; i++) {
    const text_edit *edit = &g_array_index(self->request->edits, text_edit, i);
    edits_add(self->edits, edit->start, edit->end, edit->replacement);
    unsigned first = lexer_find(self->graph->tokens, edit->start);
    memset(self->dropped + first, true, lexer_find(self->graph->tokens, edit->end) - first);
  }
}

/* The compiler itself may need a body, for a constant or for the type of the result. */
static void drop_body(slicer *self, const source_piece *piece) {
  const slice_request *request = self->request;
  CXCursor function = piece_function(piece);
  if (!request->may_run || clang_Cursor_isNull(function))
    return;
  unsigned body = piece_body(self->graph, piece);
  if (body < piece->end &&
      !piece_head_has(self->graph, piece, " constexpr consteval auto try naked ") &&
      !request->may_run(function, request->data))
    replace(self, body, graph_token(self->graph, body)->partner + 1, " { __builtin_trap(); }");
}

static void drop_initializer(slicer *self, const source_piece *piece, CXCursor variable) {
  const source_graph *graph = self->graph;
  CXCursor value = clang_Cursor_getVarDeclInitializer(variable);
  CXType type = clang_getCanonicalType(clang_getCursorType(variable));
  unsigned name;
  if (clang_Cursor_isNull(value) || !graph_locate(graph, variable, &name) ||
      (graph->cplusplus &&
       (!clang_isPODType(type) || piece_head_has(graph, piece, " auto constexpr ") ||
        (clang_isConstQualifiedType(type) && type.kind <= CXType_LastBuiltin))))
    return;
  unsigned first = lexer_find(graph->tokens, cursor_start(value));
  first -= graph_token(graph, first - 1)->kind == '=';
  if (first <= name || !strchr("={", graph_token(graph, first)->kind) ||
      self->request->needs_initializer(variable, self->request->data))
    return;
  unsigned end = first;
  while (end < piece->end && (graph_token(graph, end)->start < cursor_end(variable) ||
                              !strchr(",;", graph_token(graph, end)->kind)))
    end = MAX(end, graph_token(graph, end)->partner) + 1;
  replace(self, first, end,
          graph->cplusplus                           ? " = {}"
          : piece_head_has(graph, piece, " extern ") ? " = {0}"
                                                     : "");
  const lexeme *bracket = graph_token(graph, name + 1);
  if (bracket->kind == '[' && bracket[1].kind == ']') {
    g_autofree char *length = g_strdup_printf("%lld", clang_getArraySize(type));
    edits_add(self->edits, bracket->end, bracket->end, length);
  }
}

static void read_word(slicer *self, unsigned index) {
  const lexeme *at = graph_token(self->graph, index);
  if (!at->word || self->dropped[index] ||
      !g_hash_table_add(self->words, GUINT_TO_POINTER(at->word)))
    return;
  const GPtrArray *followers =
      g_hash_table_lookup(self->graph->followers, GUINT_TO_POINTER(at->word));
  POINTERS_EACH (source_piece, followers, piece)
    keep(self, piece);
}

static void read_piece(slicer *self, const source_piece *piece) {
  drop_body(self, piece);
  CURSORS_EACH (piece->cursors, cursor)
    if (cursor->kind == CXCursor_VarDecl && self->request->needs_initializer)
      drop_initializer(self, piece, *cursor);
  for (guint i = 0; i < piece->uses->len; i++) {
    const source_use *use = &g_array_index(piece->uses, source_use, i);
    if (!self->dropped[use->token] || (use->entity && use->entity->definition == piece))
      follow(self, use);
  }
  for (unsigned i = piece->first; i < piece->end; i++)
    if (self->graph->owners[i] == piece)
      read_word(self, i);
}

/* Following a guess may make others. */
static void close_over_uses(slicer *self) {
  while (self->waiting->len) {
    while (self->waiting->len)
      read_piece(self, g_ptr_array_steal_index(self->waiting, self->waiting->len - 1));
    for (guint i = 0; i < self->guesses->len;) {
      source_use guess = g_array_index(self->guesses, source_use, i);
      if (is_premature(self, &guess)) {
        i++;
        continue;
      }
      g_array_remove_index_fast(self->guesses, i);
      follow(self, &guess);
    }
  }
}

/* ---- The text ---- */

static void open_class(slicer *self, const source_piece *piece) {
  const lexeme *first = graph_token(self->graph, piece->first);
  if (lexeme_is_among(first, " private protected "))
    edits_add(self->edits, first->start, first->end, "public");
  CURSORS_EACH (piece->cursors, cursor) {
    if (!cursor_is_class(*cursor) && cursor->kind != CXCursor_FriendDecl)
      continue;
    unsigned name;
    if (!graph_locate(self->graph, *cursor, &name))
      continue;
    unsigned end =
        piece->children->len ? ((source_piece *)piece->children->pdata[0])->first : piece->end;
    for (unsigned i = name; i < end; i++) {
      const lexeme *at = graph_token(self->graph, i);
      if (lexeme_is_among(at, " private protected "))
        edits_add(self->edits, at->start, at->end, "public");
    }
    unsigned key = name;
    while (key > piece->first &&
           !lexeme_is_among(graph_token(self->graph, key), " class struct union "))
      key--;
    const lexeme *at = graph_token(self->graph, key);
    if (cursor_is_class(*cursor) && lexeme_is(at, "class"))
      edits_add(self->edits, at->start, at->end, "struct");
  }
}

static void rename_main(slicer *self) {
  const source_graph *graph = self->graph;
  const GPtrArray *namesakes =
      g_hash_table_lookup(graph->by_name, GUINT_TO_POINTER(g_quark_from_static_string("main")));
  POINTERS_EACH (source_entity, namesakes, entity) {
    if (!cursor_is_main(entity->cursor))
      continue;
    for (unsigned i = 0; i < graph->tokens->len; i++)
      if (lexeme_is(graph_token(graph, i), "main") && !self->dropped[i])
        edits_add(self->edits, graph_token(graph, i)->start, graph_token(graph, i)->end,
                  self->request->name_for_main);
    /* Only `main` may end without a result. */
    const lexeme *close =
        entity->definition ? graph_token(graph, entity->definition->end - 1) : NULL;
    if (close && close->kind == '}' && clang_getCursorResultType(entity->cursor).kind == CXType_Int)
      edits_add(self->edits, close->start, close->start, "  return 0;\n");
  }
}

static bool is_shared(const slicer *self, const source_entity *entity) {
  if (cursor_is_templated(entity->cursor))
    return false;
  /* Only a link sees all the uses of such a name, and any file may have written to it. */
  if (clang_getCursorLinkage(entity->cursor) == CXLinkage_External)
    return self->at_link_time && !cursor_is_main(entity->cursor) &&
           !clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(entity->cursor)));
  POINTERS_EACH (source_piece, entity->users, user)
    if (!self->kept[user->index])
      return true;
  return false;
}

/* C's `inline` alone leaves the definition that -O0 calls to another file. */
static void define_externally(slicer *self, const source_piece *piece, CXCursor cursor) {
  if (!self->graph->cplusplus && !self->request->stays_in_project &&
      cursor.kind == CXCursor_FunctionDecl && clang_Cursor_isFunctionInlined(cursor) &&
      clang_getCursorLinkage(cursor) == CXLinkage_External &&
      !piece_head_has(self->graph, piece, " extern "))
    g_string_append_printf(self->ending, "\nextern __typeof__(%s) %s;\n", cursor_name(cursor),
                           cursor_name(cursor));
}

static void note_definitions(slicer *self, const source_piece *piece) {
  bool marks = false;
  CURSORS_EACH (piece->cursors, cursor) {
    const source_entity *entity = graph_find(self->graph, *cursor);
    if (!entity || entity->definition != piece)
      continue;
    if (cursor->kind == CXCursor_VarDecl)
      g_array_append_val(self->variables, *cursor);
    define_externally(self, piece, *cursor);
    marks |= self->request->marks_shared && is_shared(self, entity) &&
             (cursor->kind == CXCursor_VarDecl || cursor->kind == CXCursor_FunctionDecl) &&
             !clang_Cursor_isFunctionInlined(*cursor);
  }
  if (marks)
    piece_mark_used(self->graph, piece, self->edits);
}

static bool has_several_lines(const source_graph *graph, const source_piece *piece) {
  unsigned start = graph_token(graph, piece->first)->start;
  return memchr(graph->text + start, '\n', graph_token(graph, piece->end - 1)->end - start);
}

/* A piece goes with the space before it. One that stays begins a line if it did, or if it is
 * outside a class, where a blank line also sets a long one apart. */
static void lay_out(slicer *self, const source_piece *parent) {
  const source_graph *graph = self->graph;
  const source_piece *previous = NULL;
  POINTERS_EACH (source_piece, parent->children, piece) {
    unsigned space = piece->first ? graph_token(graph, piece->first - 1)->end : 0;
    unsigned start = graph_token(graph, piece->first)->start;
    if (!self->kept[piece->index]) {
      edits_add(self->edits, space, graph_token(graph, piece->end - 1)->end, "");
      continue;
    }
    if (parent->kind == PIECE_SCOPE) {
      bool is_apart =
          previous && (previous->kind != piece->kind || has_several_lines(graph, previous) ||
                       has_several_lines(graph, piece));
      edits_add(self->edits, space, start,
                is_apart                     ? "\n\n"
                : previous || parent->parent ? "\n"
                                             : "");
    }
    if (parent->kind == PIECE_SCOPE)
      note_definitions(self, piece);
    if (self->request->opens_classes && graph->cplusplus)
      open_class(self, piece);
    lay_out(self, piece);
    previous = piece;
  }
}

source_slice slice_make(const parsed_source *source, const slice_request *request) {
  source_graph *graph = source->graph;
  g_autofree bool *kept = g_new0(bool, graph->pieces->len);
  g_autofree bool *dropped = g_new0(bool, graph->tokens->len + 1);
  g_autoptr(GPtrArray) waiting = g_ptr_array_new();
  g_autoptr(GHashTable) words = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) missed = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) edits = edits_new();
  slicer self = {.graph = graph,
                 .request = request,
                 .at_link_time = source->subject->at_link_time,
                 .kept = kept,
                 .waiting = waiting,
                 .guesses = g_array_new(false, false, sizeof(source_use)),
                 .dropped = dropped,
                 .words = words,
                 .missed = missed,
                 .edits = edits,
                 .undefined = cursors_new(),
                 .variables = cursors_new(),
                 .ending = g_string_new(NULL)};
  take_edits(&self);
  keep(&self, graph->pieces->pdata[0]);
  CURSORS_EACH (request->needed, cursor) {
    source_use use = graph_use_of(graph, *cursor);
    follow(&self, &use);
  }
  close_over_uses(&self);
  g_array_unref(self.guesses);
  lay_out(&self, graph->pieces->pdata[0]);
  if (request->name_for_main)
    rename_main(&self);
  g_autofree char *text = edits_apply(edits, source->text);
  return (source_slice){g_string_free(g_string_prepend(self.ending, text), FALSE), self.undefined,
                        self.variables};
}

void slice_clear(source_slice *self) {
  g_clear_pointer(&self->text, g_free);
  g_clear_pointer(&self->undefined, g_array_unref);
  g_clear_pointer(&self->variables, g_array_unref);
}

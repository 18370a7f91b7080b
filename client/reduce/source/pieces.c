#include "client/reduce/source/pieces.h"

#include <string.h>

#include "client/reduce/source/edits.h"

typedef struct placed_cursor {
  CXCursor cursor;
  /* Indexes of tokens. */
  unsigned first, end;
} placed_cursor;

/* The declarations of one class, or of all the scopes of the file, and how many have been used. */
typedef struct cursor_queue {
  GArray *all;
  unsigned next;
} cursor_queue;

static void queue_children(const source_graph *graph, CXCursor parent, GArray *all) {
  g_autoptr(GArray) children = cursor_children(parent);
  CURSORS_EACH (children, child) {
    unsigned name;
    if (!clang_isDeclaration(child->kind) || !graph_locate(graph, *child, &name))
      continue;
    if (child->kind == CXCursor_Namespace || child->kind == CXCursor_LinkageSpec) {
      queue_children(graph, *child, all);
      continue;
    }
    unsigned end = lexer_find(graph->tokens, cursor_end(*child));
    placed_cursor placed = {*child, MIN(name, lexer_find(graph->tokens, cursor_start(*child))),
                            MAX(end, name + 1)};
    g_array_append_val(all, placed);
  }
}

static int compare_places(const void *a, const void *b) {
  const placed_cursor *left = a, *right = b;
  return (left->first > right->first) - (left->first < right->first);
}

static cursor_queue queue_of(const source_graph *graph, CXCursor parent, unsigned first) {
  cursor_queue queue = {.all = g_array_new(false, false, sizeof(placed_cursor))};
  queue_children(graph, parent, queue.all);
  g_array_sort(queue.all, compare_places);
  /* A template's parameters are its children too. */
  while (queue.next < queue.all->len &&
         g_array_index(queue.all, placed_cursor, queue.next).first < first)
    queue.next++;
  return queue;
}

static source_piece *add_piece(source_graph *graph, source_piece *parent, source_piece_kind kind,
                               unsigned first) {
  source_piece *piece = g_new(source_piece, 1);
  *piece = (source_piece){.kind = kind,
                          .index = graph->pieces->len,
                          .first = first,
                          .end = first + 1,
                          .parent = parent,
                          .children = g_ptr_array_new(),
                          .cursors = cursors_new(),
                          .uses = g_array_new(false, false, sizeof(source_use))};
  g_ptr_array_add(graph->pieces, piece);
  if (parent)
    g_ptr_array_add(parent->children, piece);
  return piece;
}

/* Returns the brace of the scope that begins here, or 0. */
static unsigned scope_brace(const source_graph *graph, unsigned first) {
  const lexeme *at = graph_token(graph, first);
  if (!graph->cplusplus)
    return 0;
  if (lexeme_is(at, "extern"))
    return at[1].kind == LEXEME_LITERAL && at[2].kind == '{' ? first + 2 : 0;
  if (!lexeme_is(at + lexeme_is(at, "inline"), "namespace"))
    return 0;
  unsigned i = first;
  while (!strchr("{=;", graph_token(graph, i)->kind))
    i = MAX(i, graph_token(graph, i)->partner) + 1;
  return graph_token(graph, i)->kind == '{' ? i : 0;
}

static bool ends_function(const source_graph *graph, const source_piece *piece, unsigned brace) {
  const lexeme *at = graph_token(graph, brace);
  if (at[1].kind == ';' || at[1].kind == ',' || at[1].kind == '{' || lexeme_is(at + 1, "catch"))
    return false;
  if (!clang_Cursor_isNull(piece_function(piece)))
    return true;
  const lexeme *before = graph_token(graph, MAX(at->partner, 1) - 1);
  if (before->kind != ')' && !lexeme_is_among(before, " const noexcept override "))
    return false;
  return !lexeme_is(graph_token(graph, MAX(before->partner, 1) - 1), "__attribute__");
}

static void read_declaration(const source_graph *graph, source_piece *piece, unsigned limit,
                             cursor_queue *queue) {
  bool is_label = lexeme_is_among(graph_token(graph, piece->first), " public protected private ");
  unsigned covered = 0;
  for (unsigned i = piece->first; i < limit; i++) {
    i = CLAMP(graph_token(graph, i)->partner, i, limit - 1);
    piece->end = i + 1;
    for (; queue->next < queue->all->len; queue->next++) {
      const placed_cursor *next = &g_array_index(queue->all, placed_cursor, queue->next);
      if (next->first > i)
        break;
      g_array_append_val(piece->cursors, next->cursor);
      covered = MAX(covered, next->end);
    }
    char kind = graph_token(graph, i)->kind;
    if (covered <= piece->end && (kind == ';' || (kind == ':' && is_label) ||
                                  (kind == '}' && ends_function(graph, piece, i))))
      return;
  }
}

static void divide(source_graph *graph, source_piece *parent, unsigned first, unsigned end,
                   cursor_queue *queue);

static void divide_class(source_graph *graph, source_piece *piece) {
  CURSORS_EACH (piece->cursors, cursor) {
    if (!cursor_is_class(*cursor))
      continue;
    unsigned close = lexer_find(graph->tokens, cursor_end(*cursor) - 1);
    if (graph_token(graph, close)->kind != '}' || close >= piece->end)
      continue;
    unsigned first = graph_token(graph, close)->partner + 1;
    cursor_queue members = queue_of(graph, *cursor, first);
    divide(graph, piece, first, close, &members);
    g_array_unref(members.all);
    return;
  }
}

/* Such a pragma is about the declaration after it. */
static bool is_prefix(const source_graph *graph, const lexeme *token) {
  return g_str_has_prefix(graph->text + token->start, "#pragma omp declare simd") ||
         g_str_has_prefix(graph->text + token->start, "#pragma omp declare variant");
}

static void divide(source_graph *graph, source_piece *parent, unsigned first, unsigned end,
                   cursor_queue *queue) {
  while (first < end) {
    const lexeme *token = graph_token(graph, first);
    unsigned brace = scope_brace(graph, first);
    source_piece *piece = add_piece(graph, parent, PIECE_DECLARATION, first);
    if (token->kind == LEXEME_DIRECTIVE && !is_prefix(graph, token)) {
      piece->kind = PIECE_DIRECTIVE;
    } else if (brace) {
      piece->kind = PIECE_SCOPE;
      piece->end = graph_token(graph, brace)->partner + 1;
      divide(graph, piece, brace + 1, piece->end - 1, queue);
    } else {
      read_declaration(graph, piece, end, queue);
      if (graph->cplusplus)
        divide_class(graph, piece);
    }
    first = piece->end;
  }
}

void pieces_divide(source_graph *graph) {
  source_piece *file = add_piece(graph, NULL, PIECE_SCOPE, 0);
  file->end = graph->tokens->len;
  cursor_queue queue = queue_of(graph, clang_getTranslationUnitCursor(graph->unit), 0);
  divide(graph, file, 0, file->end, &queue);
  g_array_unref(queue.all);
  graph->owners = g_new(source_piece *, file->end + 1);
  graph->owners[file->end] = file;
  POINTERS_EACH (source_piece, graph->pieces, piece)
    for (unsigned i = piece->first; i < piece->end; i++)
      graph->owners[i] = piece;
}

bool piece_is_member(const source_piece *self) {
  return self->parent && self->parent->kind == PIECE_DECLARATION;
}

CXCursor piece_function(const source_piece *self) {
  CURSORS_EACH (self->cursors, cursor) {
    if (cursor_is_function(*cursor))
      return *cursor;
    if (cursor->kind != CXCursor_FriendDecl)
      continue;
    g_autoptr(GArray) befriended = cursor_children(*cursor);
    CURSORS_EACH (befriended, other)
      if (cursor_is_function(*other))
        return *other;
  }
  return clang_getNullCursor();
}

unsigned piece_body(const source_graph *graph, const source_piece *self) {
  const lexeme *last = graph_token(graph, self->end - 1);
  if (last->kind == ';' && self->end - self->first > 1)
    last--;
  return last->kind == '}' ? last->partner : self->end;
}

bool piece_head_has(const source_graph *graph, const source_piece *self, const char *words) {
  for (unsigned i = self->first, end = piece_body(graph, self); i < end; i++)
    if (lexeme_is_among(graph_token(graph, i), words))
      return true;
  return false;
}

bool piece_is_directive(const source_graph *graph, const source_piece *self, const char *prefix) {
  return self->kind == PIECE_DIRECTIVE &&
         g_str_has_prefix(graph->text + graph_token(graph, self->first)->start, prefix);
}

void piece_mark_used(const source_graph *graph, const source_piece *self, GArray *edits) {
  const lexeme *first = graph_token(graph, self->first);
  if (lexeme_is(first, "extern") && first[1].kind == LEXEME_LITERAL)
    first += 2;
  first += lexeme_is(first, "__extension__");
  if (first->word && !lexeme_is(first, "template"))
    edits_add(edits, first->start, first->start, "__attribute__((used)) ");
}

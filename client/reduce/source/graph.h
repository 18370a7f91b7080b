/* A source as nested pieces of text, and what each piece needs. It is private to this folder.
 *
 * A word that libclang resolves needs just what it refers to. Any other needs everything of that
 * name, which covers dependent names, attributes, and code that libclang cannot parse. */
#ifndef CLIENT_REDUCE_SOURCE_GRAPH_H
#define CLIENT_REDUCE_SOURCE_GRAPH_H

#include "client/reduce/source/cursors.h"
#include "client/reduce/source/lexer.h"

typedef enum source_piece_kind {
  /* The file, a namespace or a block of extern "C". */
  PIECE_SCOPE,
  PIECE_DECLARATION,
  PIECE_DIRECTIVE,
} source_piece_kind;

typedef struct source_piece {
  source_piece_kind kind;
  unsigned index;
  /* Its tokens are from `first` up to `end`, and include those of its children. */
  unsigned first, end;
  struct source_piece *parent;
  /* Those of a scope or of a C++ class. */
  GPtrArray *children;
  /* Of CXCursor: what it declares. */
  GArray *cursors;
  /* Of source_use. */
  GArray *uses;
} source_piece;

/* A function, variable or type, with all its declarations. */
typedef struct source_entity {
  /* The definition, if there is one. */
  CXCursor cursor;
  /* NULL if there is none. */
  source_piece *definition;
  /* Of source_piece: the others, in order. */
  GPtrArray *declarations;
  /* Of source_piece: those that use it. */
  GPtrArray *users;
} source_entity;

typedef struct source_use {
  unsigned token;
  /* One of these two is set. */
  source_entity *entity;
  source_piece *piece;
  /* It rests on a name alone, so it is void for a member of a class that nothing else needs. */
  bool is_guess;
} source_use;

typedef struct source_graph {
  const char *text;
  CXTranslationUnit unit;
  CXFile file;
  bool cplusplus;
  /* Of lexeme. */
  GArray *tokens;
  /* The file's is first. */
  GPtrArray *pieces;
  /* The innermost piece of each token. */
  source_piece **owners;
  GPtrArray *entities;
  /* By canonical cursor, and by the token that a declaration's name is. */
  GHashTable *by_cursor;
  source_entity **declared;
  /* From a word to an array of the entities of that name, and to one of the pieces that come along
   * with any mention of it. */
  GHashTable *by_name, *followers;
  /* From a system header's CXFile to the #include that brings it in. */
  GHashTable *includes;
} source_graph;

/* Borrows the text and the unit. It has only tokens until uses_find. */
source_graph *graph_new(const char *text, CXTranslationUnit unit, bool cplusplus);
void graph_free(source_graph *self);

static inline const lexeme *graph_token(const source_graph *self, unsigned index) {
  return &g_array_index(self->tokens, lexeme, index);
}

/* These two return false if the place, or the cursor's name, is not in the text. */
bool graph_token_at(const source_graph *self, CXSourceLocation location, unsigned *token);
bool graph_locate(const source_graph *self, CXCursor cursor, unsigned *token);
/* Returns NULL if the text does not declare it. An instance counts as its template. */
source_entity *graph_find(const source_graph *self, CXCursor declaration);
/* Returns the entity of a declaration, which it makes if there is none. */
source_entity *graph_add_entity(source_graph *self, CXCursor declaration);
/* Adds to the array that `by_name` or `followers` has for a word. */
void graph_list(GHashTable *table, GQuark word, void *item);
/* Returns the use, at the text's end, of a declaration. It has neither target if none is needed. */
source_use graph_use_of(source_graph *self, CXCursor declaration);

/* Loops over an array of pointers, which may be NULL, as `name`. */
#define POINTERS_EACH(type, array, name)                                                           \
  for (__typeof__(type) **name##_at = (array) ? (__typeof__(type) **)(array)->pdata : NULL,        \
                        *(name);                                                                   \
       name##_at && name##_at < (__typeof__(type) **)(array)->pdata + (array)->len &&              \
       ((name) = *name##_at);                                                                      \
       name##_at++)

#endif

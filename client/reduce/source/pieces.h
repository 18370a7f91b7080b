/* Divides a source's tokens into pieces. The brackets decide and libclang only advises, so a
 * declaration that it cannot parse is a piece too. */
#ifndef CLIENT_REDUCE_SOURCE_PIECES_H
#define CLIENT_REDUCE_SOURCE_PIECES_H

#include "client/reduce/source/graph.h"

/* Fills in the graph's `pieces` and `owners`. */
void pieces_divide(source_graph *graph);

/* Whether it is a member of a class. */
bool piece_is_member(const source_piece *self);
/* Returns the first function that it declares, or a null cursor. */
CXCursor piece_function(const source_piece *self);
/* Returns the index of the brace that opens its last block, or else its end. */
unsigned piece_body(const source_graph *graph, const source_piece *self);
/* Whether any of these words, as for lexeme_is_among, comes before that. */
bool piece_head_has(const source_graph *graph, const source_piece *self, const char *words);
/* Whether it is a directive that begins so. */
bool piece_is_directive(const source_graph *graph, const source_piece *self, const char *prefix);

/* Adds the edit that gives a definition the attribute `used`, if it can have that. */
void piece_mark_used(const source_graph *graph, const source_piece *self, GArray *edits);

#endif

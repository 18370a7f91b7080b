/* Finds the pieces that are needed though no code refers to them: most members of a class, the
 * operators that a library's templates call, using-declarations, pragmas and assembly. */
#ifndef CLIENT_REDUCE_SOURCE_COMPANIONS_H
#define CLIENT_REDUCE_SOURCE_COMPANIONS_H

#include "client/reduce/source/graph.h"

/* The attributes that define a name by way of another. */
#define COMPANIONS_ALIASES " alias __alias__ ifunc __ifunc__ weakref __weakref__ "

/* Adds to the graph's `followers`, and to its pieces' uses. */
void companions_find(source_graph *graph);

/* Whether it is a piece of assembly. */
bool companion_is_assembly(const source_graph *graph, const source_piece *piece);

#endif

/* Finds the functions of a source that an answer blames, and their callers. */
#ifndef CLIENT_REDUCE_SOURCE_BLAME_H
#define CLIENT_REDUCE_SOURCE_BLAME_H

#include "client/reduce/source/graph.h"

/* These two add to an array of CXCursor, if they find a definition that it lacks. */
void blame_symbol(const source_graph *graph, const char *symbol, GArray *blamed);
void blame_offset(const source_graph *graph, unsigned offset, GArray *blamed);

/* Returns an array of CXCursor: the function, and those that may call it, the nearest first. */
GArray *blame_callers(const source_graph *graph, CXCursor function);
/* Likewise those that it may call, without itself. */
GArray *blame_callees(const source_graph *graph, CXCursor function);
/* Returns an array of CXCursor with every function that the source defines. */
GArray *blame_all(const source_graph *graph);

#endif

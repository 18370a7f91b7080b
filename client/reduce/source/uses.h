/* Fills in a graph from libclang's view of its text. */
#ifndef CLIENT_REDUCE_SOURCE_USES_H
#define CLIENT_REDUCE_SOURCE_USES_H

#include "client/reduce/source/graph.h"

void uses_find(source_graph *self);

#endif

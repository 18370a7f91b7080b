/* Makes one text of two sources. */
#ifndef CLIENT_REDUCE_SOURCE_MERGE_H
#define CLIENT_REDUCE_SOURCE_MERGE_H

#include "client/reduce/source/graph.h"

/* Returns the first text and then the second, for g_free. What both have from a header is there
 * once, and what else the second defines under a name of the first gets a new one. */
char *merge_texts(const source_graph *first, const source_graph *second);

#endif

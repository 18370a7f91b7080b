/* Adds the code of the project's other files to a source. */
#ifndef CLIENT_REDUCE_SOURCE_NEIGHBOURS_H
#define CLIENT_REDUCE_SOURCE_NEIGHBOURS_H

#include "client/reduce/source/source.h"

/* It hands out each file once, and only a few in all. */
typedef struct neighbour_files neighbour_files;

neighbour_files *neighbours_new(const reduce_subject *subject);
void neighbours_free(neighbour_files *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(neighbour_files, neighbours_free)

typedef enum neighbour_tie { NEIGHBOUR_DEFINES, NEIGHBOUR_USES } neighbour_tie;

/* `wanted` is an array of CXCursor with functions and variables of `source`. Returns the source
 * merged with files that have this tie to one of them, or NULL if there are none. The same
 * functions are blamed in it. */
parsed_source *neighbours_join(neighbour_files *self, const parsed_source *source,
                               const GArray *wanted, neighbour_tie tie);

#endif

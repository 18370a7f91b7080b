/* Writes one object from pieces of a file's two. No tool is run, so a cross build needs none. */
#ifndef CLIENT_SPLIT_MIXED_OBJECT_H
#define CLIENT_SPLIT_MIXED_OBJECT_H

#include "client/split/pairing.h"

/* `taken` is from grouping_choose. References to a piece that is not taken go to its partner. Local
 * symbols stay local, and there is no debug information. */
bool mixed_object_write(const pairing *pairs, const bool *taken, const char *path, GError **error);

#endif

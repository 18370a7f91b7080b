/* Divides the pieces of a file's two objects into groups, each of which can be taken from either
 * compile whatever is done with the others.
 *
 * A program must have one copy of whatever has an address or a value that it can tell apart. A
 * piece with a twin has that, since references to either can go to the one that is taken. Any other
 * such piece is *tied*: all that refers to it joins its group. So a local static, which each
 * compiler names differently, goes with its function. */
#ifndef CLIENT_SPLIT_GROUPING_H
#define CLIENT_SPLIT_GROUPING_H

#include "client/split/pairing.h"

typedef struct grouping grouping;

/* Borrows `pairs`. Returns NULL, with a sentence on why, if there is no sound division. */
grouping *grouping_new(const pairing *pairs, GError **error);
void grouping_free(grouping *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(grouping, grouping_free)

/* At least 1. What is the same in both compiles is in no group. */
size_t grouping_count(const grouping *self);

/* Returns a group's symbols, the one that stands for it first. Groups are sorted by that. */
const GPtrArray *grouping_symbols(const grouping *self, size_t group);

/* Returns, for g_free, whether each of the pairing's pieces goes into the mix that takes each group
 * from the side given for it. */
bool *grouping_choose(const grouping *self, const split_side *sides);

#endif

/* Finding out whether a build that ignores the time of an output makes it again if it is missing,
 * as any tool does that goes by checksums. If so, the tree's outputs are removed from then on
 * rather than backdated. If not, they are put back, so that the attempt does no harm. */
#ifndef CLIENT_CTL_TREE_REMOVAL_H
#define CLIENT_CTL_TREE_REMOVAL_H

#include "client/ctl/tree/tree.h"

typedef struct removal removal;

/* Removes the outputs of the jobs that a build has missed, and of their holders. Takes the array.
 * Returns NULL if this cannot help. */
removal *removal_begin(work_tree *tree, GPtrArray *missed);

/* Call it after the next build, however that ends. Puts back what is still missing, and frees
 * `self`. Returns whether the build ran any of the jobs that it had missed. */
bool removal_end(removal *self);

#endif

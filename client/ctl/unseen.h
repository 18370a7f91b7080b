/* Objects and programs that appear in a work tree without the wrapper. A census's test runs without
 * it, so only files tell what `make check` has compiled. */
#ifndef BISECT_UNSEEN_H
#define BISECT_UNSEEN_H

#include "ctl/tree.h"

/* Returns those made since that time that no job wrote, as a sorted array that owns their paths. In
 * a very large tree it misses the deepest. */
GPtrArray *unseen_outputs(const tree *home, int64_t since_ns);

#endif

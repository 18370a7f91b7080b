/* The memory of a compiler that is about to be copied. */
#ifndef LIB_CHECKPOINT_FOOTPRINT_H
#define LIB_CHECKPOINT_FOOTPRINT_H

#include <stdbool.h>

/* Whether the machine and every cgroup of this process have plenty of room for a copy of it. */
bool footprint_has_room(void);

/* A mapped file shows whatever is written to it later, as when ar updates an archive. This replaces
 * the mappings of the build's files with copies. Returns false if there is no room for one. */
bool footprint_copy_mapped_files(void);

#endif

/* Tells an object's class from its table of virtual functions. */
#ifndef CLIENT_REDUCE_REPLAY_VIRTUALS_H
#define CLIENT_REDUCE_REPLAY_VIRTUALS_H

#include "client/reduce/replay/scene.h"

/* Returns an array of CXCursor: the class's function for each entry of its table. */
GArray *virtuals_list(const shape *form);

/* The most derived class of the source that the object at the address is known to have. The scene
 * learns which functions of another file's class were called through the table. */
shape *virtuals_class_at(const call_scene *scene, shape *form, uint64_t address);

/* The first outcall that went through that entry of the table to another file's class, or NULL. */
const scene_outcall *virtuals_foreign(const call_scene *scene, uint64_t table, unsigned entry);
/* Whether an object with this table has a class that the source lacks, and that must be made up. */
bool virtuals_need_subclass(const call_scene *scene, const shape *form, uint64_t table);

#endif

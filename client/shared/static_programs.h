/* The statically linked programs that a census ran. The preload library cannot enter one, so if it
 * clears the environment, its compilers go unseen. `folder` is the work tree's state folder. */
#ifndef CLIENT_SHARED_STATIC_PROGRAMS_H
#define CLIENT_SHARED_STATIC_PROGRAMS_H

#include <stdbool.h>

void static_programs_note(const char *folder, const char *path);

/* Returns the paths of the first few, joined by " or ", for g_free. It is NULL if there are none.
 */
char *static_programs_describe(const char *folder);

/* From now until the next census, each gets shims. Returns false if there are none, or if that was
 * so already. */
bool static_programs_give_shims(const char *folder);
bool static_programs_get_shims(const char *folder);

#endif

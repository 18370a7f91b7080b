/* Making a build or test run again, by changing the times of its files. bisectctl never changes
 * what an output holds. It sets the output's time, or removes the output where the build tool would
 * not notice an old time.
 *
 * Nothing here fails: the checks after the next build catch an output that was not made again. */
#ifndef CLIENT_CTL_TREE_BACKDATE_H
#define CLIENT_CTL_TREE_BACKDATE_H

#include "client/ctl/tree/tree.h"

/* Makes the next build run these jobs, and the links and archives that hold their outputs. */
void backdate_jobs(const work_tree *tree, const GPtrArray *chosen);

/* Returns a new array with all the jobs that this would touch. */
GPtrArray *backdate_add_holders(const work_tree *tree, const GPtrArray *chosen);

/* Makes the objects that hold skipped steps look old, and leaves the programs as they are. Returns
 * an array of their jobs, for backdate_undo and then g_ptr_array_unref. */
GPtrArray *backdate_objects_for_now(const work_tree *tree);
/* Gives them their times back. Returns false if any has been built again meanwhile. */
bool backdate_undo(const GPtrArray *objects);

/* Makes the programs and libraries look new, and any other output that no link holds. */
void backdate_touch_products(const work_tree *tree);

/* `ar u` does not replace a member with a file from the same second. This waits until a file that
 * is written next will be from a later one. */
void backdate_await_next_second(void);

/* `cmake --install` and rsync keep a copy whose time is within a second of its original's. If the
 * build or test makes such copies, this waits until the next link will be later than that. */
void backdate_await_copies(const work_tree *tree);

#endif

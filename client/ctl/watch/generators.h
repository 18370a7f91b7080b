/* Programs that the build makes and then runs. If a plan changes one and the build does not run it
 * again, what it generated is still the work of the census's code. */
#ifndef CLIENT_CTL_WATCH_GENERATORS_H
#define CLIENT_CTL_WATCH_GENERATORS_H

#include "client/ctl/tree/tree.h"

/* Call it after each build, with `programs` from run_list_read. The census finds the generators,
 * and every build counts how often each has run since its content last changed. */
void generators_count(work_tree *tree, GHashTable *programs, bool census);

/* Some tools are needed only after cleaning, as kbuild's for reading its configuration is. Call
 * this with the jobs that nothing will make the build run. If they all hold ordinary code and go
 * only into generators, the search can go on without them. Returns whether that is so, and news. */
bool generators_mark_made_once(work_tree *tree, const GPtrArray *missed);

/* Whether the job holds ordinary code, and goes only into generators that have been marked so. */
bool generators_is_made_once(const work_tree *tree, const build_job *job);

/* Adds those that have run less often than in the census, or are made once, to
 * `notes->unplanned`. */
void generators_report(const work_tree *tree, PB(TestNotes) *notes);

#endif

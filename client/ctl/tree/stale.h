/* Which jobs have outputs that do not match the current trial's plan. Before a build these are the
 * ones to backdate, and after it they show that the build has missed something.
 *
 * Each function returns an array of build_job for g_ptr_array_unref, which does not own them. */
#ifndef CLIENT_CTL_TREE_STALE_H
#define CLIENT_CTL_TREE_STALE_H

#include "client/ctl/tree/tree.h"

/* The searched jobs that have to run in `trial`: the latest run failed, was under another plan, or
 * has been overwritten from outside the session, or the plan wants a new report. */
GPtrArray *stale_jobs(const work_tree *tree, const char *trial);

/* The links and archives that hold an object other than its job's latest, or that were written
 * outside the session. Call jobs_resolve first. */
GPtrArray *stale_links(const work_tree *tree);

GPtrArray *stale_jobs_and_links(const work_tree *tree, const char *trial);

/* The jobs of which a link or archive holds an output other than the latest. */
GPtrArray *stale_objects(const build_job *holder);

/* The links that are held but should not be, or the other way round. The same goes for compiles
 * that the census does not know, though these need never be held. */
GPtrArray *stale_by_baseline(const work_tree *tree, bool links_held);

#endif

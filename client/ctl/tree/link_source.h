/* Traces a step that runs at link time back to its source, with the journal of the work tree. */
#ifndef CLIENT_CTL_TREE_LINK_SOURCE_H
#define CLIENT_CTL_TREE_LINK_SOURCE_H

#include "client/ctl/tree/tree.h"

/* Returns the compile that the step's code came from. Returns NULL if that is not certain, or if
 * this build did not compile it. */
const build_job *link_source_compile(const work_tree *tree, const PB(Culprit) *culprit);

/* Returns an array of the compiles whose code the pipeline's link may hold, in the link's order.
 * Returns NULL if it also optimizes code that this build did not compile. */
GPtrArray *link_source_all(const work_tree *tree, const PB(Pipeline) *pipeline);

/* For a step that names a file, in a family with STOCK_LINK_MIXES_SOURCES: that file, relative to
 * the work tree, for g_free. */
char *link_source_file(const work_tree *tree, const PB(Culprit) *culprit);

/* Returns the file that `path` stands for under one of the compile's prefix maps, for g_free, or
 * NULL. */
char *link_source_undo_prefix_map(const build_job *compile, const char *path);

#endif

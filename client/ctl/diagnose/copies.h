/* A build may compile one file several times: libtool does, and so do tests that #include it. */
#ifndef CLIENT_CTL_DIAGNOSE_COPIES_H
#define CLIENT_CTL_DIAGNOSE_COPIES_H

#include "client/ctl/tree/tree.h"

/* Returns an array of keys, which it borrows: those of the other compiles that read a source file,
 * as opposed to a header, which this one reads too. */
GPtrArray *copies_find(const work_tree *tree, const build_job *compile);

#endif

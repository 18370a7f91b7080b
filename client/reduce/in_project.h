/* Where no program can be carved out: makes the blamed file smaller, with the real test as judge.
 */
#ifndef CLIENT_REDUCE_IN_PROJECT_H
#define CLIENT_REDUCE_IN_PROJECT_H

#include "client/ctl/report/reduction.h"
#include "client/reduce/source/source.h"

reduction *in_project_reduce(const parsed_source *source, GError **error);

#endif

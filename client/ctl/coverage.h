/* What the search covers of a build, and what it leaves out. */
#ifndef BISECT_COVERAGE_H
#define BISECT_COVERAGE_H

#include "ctl/trial.h"

/* Returns this trial's compiles that only tried the compiler out: they failed with no harm to the
 * build, or nothing is left of their source and output. The array owns nothing. */
GPtrArray *coverage_probes(const trial *self, bool built);

/* After a census's build: keeps probes, and jobs that did not report, out of the search. */
void coverage_exclude(trial *self, bool built);

/* Adds what a census could not cover. */
void coverage_left_out(const trial *self, bool built, PB(Build) *build);
/* The same for what its test, which began at that time, has built. */
void coverage_left_to_test(const trial *self, int64_t since_ns, PB(Build) *build);

/* Fails, saying why, if no pipeline has taken part in a census. */
bool coverage_check(const trial *self, GError **error);

#endif

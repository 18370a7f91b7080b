/* The census: the pipelines that a session's first build ran, in their global order, which is by
 * stage and then by key. Their steps are numbered through from 1. If a.c has 30 steps and b.c
 * has 50, global step 31 is the first of b.c.
 *
 * A census is immutable once made. A parameter named `known` is the session's census. */
#ifndef DAEMON_PLAN_CENSUS_H
#define DAEMON_PLAN_CENSUS_H

#include "daemon/plan/activity.h"

typedef struct census census;

/* Takes `pipelines`, an array of owning PB(Pipeline) with distinct keys and a free function.
 * Sorts them, sets each `first_number`, and drops their `functions`. `trial` is the one that ran
 * them, or NULL. */
census *census_new(GPtrArray *pipelines, const PB(Trial) *trial);
void census_free(census *self);

size_t census_size(const census *self);
uint64_t census_steps(const census *self);
const PB(Pipeline) *census_at(const census *self, size_t index);
/* Returns NULL if nothing is known of what the test ran. */
const activity *census_activity(const census *self);

/* Returns false if no pipeline has the key. `index` may be NULL. */
bool census_find(const census *self, bytes key, size_t *index);

/* Returns the index of the pipeline that holds a global step, from 1 to census_steps. */
size_t census_locate(const census *self, uint64_t number);

/* Returns the indexes of a job's pipelines, which the census owns. */
const size_t *census_job(const census *self, bytes job, size_t *count);
/* Whether the pipeline is the first of a job that compiles. It then stands for that job. */
bool census_is_compile(const census *self, size_t index);

#endif

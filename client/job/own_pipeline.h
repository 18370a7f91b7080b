/* A pipeline that the wrapper opens itself, for a compiler that has no adapter. Each of these fails
 * the job if the daemon cannot be reached. */
#ifndef CLIENT_JOB_OWN_PIPELINE_H
#define CLIENT_JOB_OWN_PIPELINE_H

#include "client/job/call.h"
#include "lib/pipeline.h"

/* Opens the job's one pipeline, as compiler_tell_adapter has named it. `compiler` must outlive it.
 * pipeline_plan gives its plan. */
bisect_pipeline *own_pipeline_open(const Tree__Compiler *compiler, bisect_stage stage);
/* The same for one of several. `key` is added to the job's, and may be NULL. */
bisect_pipeline *own_pipeline_open_part(const Tree__Compiler *compiler, bisect_stage stage,
                                        const char *key);

/* Numbers the step, and returns whether the plan runs it. */
bool own_pipeline_should_run(bisect_pipeline *self, bisect_step step);
/* Numbers a step that is over. The daemon is not asked, even if the plan says to. */
void own_pipeline_count(bisect_pipeline *self, bisect_step step);

/* Reports the pipeline if its tool succeeded. One that is left open tells the daemon where a
 * compiler died. */
void own_pipeline_end(bisect_pipeline *self, int wait_status);

#endif

/* What the rest of the library needs of a bisect_pipeline. */
#ifndef LIB_PIPELINE_H
#define LIB_PIPELINE_H

#include "lib/transformation_gate.h"

/* As bisect_pipeline_open. `way` may be NULL, and is borrowed until the pipeline is closed. */
int pipeline_open_in_way(bisect_context *context, const bisect_pipeline_info *info, PB(Way) *way,
                         bisect_pipeline **pipeline);

/* As bisect_should_run, but it never asks the daemon. */
int pipeline_count_step(bisect_pipeline *self, const bisect_step *step);

/* It lives as long as the pipeline. */
const PB(PipelinePlan) *pipeline_plan(const bisect_pipeline *self);
transformation_gate *pipeline_transformation_gate(const bisect_pipeline *self);
PB(Pipeline) *pipeline_description(bisect_pipeline *self);

/* Returns the error that all calls repeat, or 0. */
int pipeline_error(const bisect_pipeline *self);
/* Logs the reason, makes the error the pipeline's, and returns it. */
int pipeline_fail(bisect_pipeline *self, bisect_error error, const char *reason);

#endif

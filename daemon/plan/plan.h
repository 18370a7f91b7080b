/* What a plan for the whole build means for one pipeline or job.
 *
 * A plan is a cut and some exceptions to it. Say that the census has a.c, b.c and c.c, and the
 * cut is at limit 12 in b.c. Then a.c runs in full, b.c runs its first 12 steps, and c.c runs
 * none, unless an override or the `in_full` bits say otherwise.
 *
 * `known` is NULL until the census is done. Nothing here keeps state or fails. */
#ifndef DAEMON_PLAN_PLAN_H
#define DAEMON_PLAN_PLAN_H

#include "daemon/plan/census.h"

/* Returns what the plan asks of the pipeline, for message_free. The fields that depend on the
 * session and not on the plan, such as `audit`, are left to the caller.
 *
 * A pipeline with no skippable step runs in full, which spares it a recompile. So does a
 * pipeline that is not in the census, with two exceptions that run no step: its stage comes
 * after the cut's, and the census saw its job in such a stage; or it belongs to a link whose own
 * pipeline the cut limits. */
PB(PipelinePlan) *plan_for_pipeline(const PB(Plan) *plan, const PB(Options) *options,
                                    const census *known, const PB(Pipeline) *pipeline);

/* Returns the job's `plan_digest` and `must_run`, for message_free. */
PB(Job) *plan_for_job(const PB(Plan) *plan, const census *known, bytes job);

/* Makes a job's digest cover the rules that the session switches off. */
void plan_cover_disabled_rules(PB(Job) *job, const PB(Options) *options);

/* Returns the override that limits transformations, or NULL. */
const PB(Plan__Override) *plan_find_transformation_limit(const PB(Plan) *plan);

/* Returns the key of the pipeline whose report becomes Trial.focus, borrowed, or an empty one. */
bytes plan_focus(const PB(Plan) *plan);

/* Gives a plan that has none a cut at this limit in the pipeline. */
void plan_set_cut(PB(Plan) *plan, const PB(Pipeline) *pipeline, uint64_t limit);

/* Returns the plan that runs global steps 1 to `limit`, for message_free. */
PB(Plan) *plan_at_limit(const census *known, uint64_t limit);

/* Returns the plan that passes if anything does, for message_free. It holds everything at the
 * session's baseline, or if there is none it runs no step. */
PB(Plan) *plan_of_baseline(const census *known, const PB(Options) *options);

/* For a plan's bitmaps, which have a bit for each pipeline, or are empty if none is set. */
bool plan_has_bit(bytes bits, size_t pipeline);
void plan_set_bit(bytes *bits, const census *known, size_t pipeline);

/* Returns the name that a user knows the pipeline by: its source, or else its key. It is
 * borrowed. */
bytes plan_pipeline_name(const PB(Pipeline) *pipeline);
/* The same, but returns the key if the source has several pipelines, as with libtool or at link
 * time. */
bytes plan_pipeline_label(const census *known, size_t index);

/* Returns the plan in a few words, such as "limit 5120 (src/a.c at 12)", for g_free. */
char *plan_describe(const PB(Plan) *plan, const census *known);

#endif

/* What the compilers have reported under one trial: its open and closed pipelines, the steps of the
 * plan's detail pipeline, and some sets of names. Read the fields freely, but change them only
 * through these functions, which queue the same change for the disk. */
#ifndef DAEMON_SESSION_PIPELINE_REPORTS_H
#define DAEMON_SESSION_PIPELINE_REPORTS_H

#include "daemon/plan/step_list.h"
#include "daemon/session/open_pipeline.h"
#include "daemon/session/session_storage.h"

/* The values are part of the storage format. */
typedef enum name_set_kind {
  /* Spellings of the passes seen. */
  NAMES_PASSES = 0,
  /* Jobs that were a configure script's probes. */
  NAMES_PROBE_JOBS = 1,
  /* Keys of pipelines that ran in this trial and not in the census. */
  NAMES_NOT_IN_CENSUS = 2,
  /* The rules that a census's passes asked about. */
  NAMES_RULES = 3,
  NAMES_COUNT,
} name_set_kind;

typedef struct pipeline_reports {
  /* Both are borrowed. */
  session_storage *storage;
  PB(Trial) *record;

  GHashTable *open;          /* key -> open_pipeline */
  GHashTable *closed;        /* key -> PB(Pipeline) */
  GHashTable *closed_by_job; /* job's key -> how many of its pipelines have closed */
  GHashTable *names[NAMES_COUNT];
  /* Of the plan's detail pipeline, or NULL. A finished trial has them only if that closed. */
  step_list *steps;
} pipeline_reports;

/* These three write nothing to the disk. */
void pipeline_reports_init(pipeline_reports *self, session_storage *storage, PB(Trial) *record);
bool pipeline_reports_load(pipeline_reports *self, GError **error);
void pipeline_reports_clear(pipeline_reports *self);

/* Each returns what `self` owns, or NULL. */
open_pipeline *pipeline_reports_find_open(const pipeline_reports *self, bytes key);
const PB(Pipeline) *pipeline_reports_find_closed(const pipeline_reports *self, bytes key);

unsigned pipeline_reports_count_closed(const pipeline_reports *self, bytes job);
/* Whether the pipeline's job was a configure script's probe. */
bool pipeline_reports_is_probe(const pipeline_reports *self, const PB(Pipeline) *pipeline);
/* Whether any open pipeline has called ShouldRun. The disk has no record of those calls. */
bool pipeline_reports_any_asking(const pipeline_reports *self);

/* For a census, before the pipeline opens. It may make that the plan's detail pipeline, and the
 * caller must then write the trial. */
void pipeline_reports_list_if_largest(pipeline_reports *self, const PB(Pipeline) *pipeline);
/* Starts a pipeline over, forgetting what it reported before. `self` owns the result. */
open_pipeline *pipeline_reports_open(pipeline_reports *self, const PB(Pipeline) *pipeline);
/* The same for a pipeline that was opened before a restart. The steps that it has sent are kept. */
open_pipeline *pipeline_reports_resume(pipeline_reports *self, const PB(Pipeline) *pipeline);
/* Notes that the daemon numbers this pipeline's steps, so that after a restart the count is known
 * to be lost. */
void pipeline_reports_mark_counted(pipeline_reports *self, open_pipeline *opened);
/* Adds a valid batch of the detail pipeline. Returns false if it would leave a gap. */
bool pipeline_reports_add_steps(pipeline_reports *self, const PB(StepBatch) *steps);
/* Copies `pipeline`, and frees its open_pipeline. */
void pipeline_reports_close(pipeline_reports *self, const PB(Pipeline) *pipeline);

/* Adds nothing, and fails with RPC_RESOURCE_EXHAUSTED, if the set could grow past its quota. */
bool pipeline_reports_add_names(pipeline_reports *self, name_set_kind set, const bytes *names,
                                size_t count, GError **error);

/* The rest is for a trial that ends. */

/* Sets the record's `focus` and `stops`. */
void pipeline_reports_summarize(pipeline_reports *self);
/* Gives up the closed pipelines, less probes, for census_new. */
GPtrArray *pipeline_reports_take_pipelines(pipeline_reports *self);
/* Drops what a finished trial does not need. The session's census is stored as the pipelines of the
 * trial that made it, so for that trial they stay on disk. */
void pipeline_reports_trim(pipeline_reports *self, bool is_session_census);
void pipeline_reports_drop_all(pipeline_reports *self);

#endif

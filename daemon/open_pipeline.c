#include "open_pipeline.h"

#include <inttypes.h>

#include "reports.h"

enum { BATCH_STEPS = 4096 };

open_pipeline *open_pipeline_new(const PB(Pipeline) *pipeline) {
  open_pipeline *self = g_new0(open_pipeline, 1);
  self->pipeline = message_copy(pipeline);
  return self;
}

static void drop_batch(open_pipeline *self) {
  g_clear_pointer(&self->batch, message_free);
  g_clear_pointer(&self->name_indexes, g_hash_table_unref);
}

void open_pipeline_free(open_pipeline *self) {
  drop_batch(self);
  g_clear_pointer(&self->decider, gate_free);
  message_free(self->part);
  message_free(self->last_step);
  message_free(self->pipeline);
  g_free(self);
}

void open_pipeline_lose_count(open_pipeline *self) { self->counted = self->count_lost = true; }

static bool check_count(const open_pipeline *self, GError **error) {
  return !self->count_lost ||
         status_fail(error, RPC_FAILED_PRECONDITION,
                     "the daemon lost its count of the steps of '%.*s' in a restart or a failed "
                     "write; open the pipeline again and start over",
                     BYTES_ARG(self->pipeline->key));
}

static uint32_t name_index(open_pipeline *self, bytes name) {
  /* Stored from 1, since NULL means absent. */
  guint place = GPOINTER_TO_UINT(reports_lookup(self->name_indexes, name));
  if (!place) {
    MESSAGE_APPEND(self->batch, names, bytes_copy(name));
    place = (guint)self->batch->n_names;
    g_hash_table_insert(self->name_indexes, bytes_to_text(name), GUINT_TO_POINTER(place));
  }
  return place - 1;
}

/* A gap, left by a client that numbers only some of its steps, is refused at ClosePipeline. */
static void flush(open_pipeline *self, trial *owner) {
  if (self->batch && !self->reports_itself)
    reports_add_steps(owner, self->batch);
  drop_batch(self);
}

static void record(open_pipeline *self, trial *owner, const PB(Step) *step) {
  if (!self->batch) {
    self->batch = message_new(&bisect__v1__step_batch__descriptor);
    self->batch->first_number = step->number;
    self->name_indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  }
  PB(StepBatch) *batch = self->batch;
  uint32_t flags = (step->downgradable ? PB_(STEP_BATCH__FLAG__FLAG_DOWNGRADABLE) : 0) |
                   (step->kept ? PB_(STEP_BATCH__FLAG__FLAG_KEPT) : 0);
  MESSAGE_APPEND(batch, pass, name_index(self, step->id->pass));
  MESSAGE_APPEND(batch, symbol, name_index(self, step->id->symbol));
  MESSAGE_APPEND(batch, file, name_index(self, step->file));
  MESSAGE_APPEND(batch, line, step->line);
  MESSAGE_APPEND(batch, unit, step->id->unit);
  MESSAGE_APPEND(batch, occurrence, step->id->occurrence);
  MESSAGE_APPEND(batch, change, step->change);
  MESSAGE_APPEND(batch, flags, flags);
  MESSAGE_APPEND(batch, stock_number, step->stock_number);
  if (batch->n_pass == BATCH_STEPS)
    flush(self, owner);
}

static bool decide(open_pipeline *self, trial *owner, PB(ShouldRunRequest) *asked, GError **error) {
  if (!self->part)
    self->part = trial_part(owner, self->pipeline);
  if (!self->decider)
    self->decider = gate_new(self->part);
  PB(Step) *step = asked->step;
  bool counting = !step->required && !step->number;
  int run = self->decider ? gate_decide(self->decider, step, asked->aliases, asked->n_aliases) : -1;
  if (run < 0)
    return status_fail(error, RPC_RESOURCE_EXHAUSTED, "the daemon is out of memory");
  if (counting && !self->counted)
    reports_mark_counted(owner, self->pipeline);
  self->counted |= counting;
  if (counting && self->part->report_steps)
    record(self, owner, step);
  message_free(self->last_step);
  self->last_step = g_steal_pointer(&asked->step);
  self->last_run = run;
  self->sequence = asked->sequence;
  return true;
}

bool open_pipeline_ask(open_pipeline *self, trial *owner, PB(ShouldRunRequest) *asked,
                       GError **error) {
  if (!check_count(self, error))
    return false;
  if (!asked->sequence || asked->sequence > self->sequence)
    return decide(self, owner, asked, error);
  return asked->sequence == self->sequence ||
         status_fail(error, RPC_FAILED_PRECONDITION,
                     "call %" PRIu64 " of '%.*s' came after call %" PRIu64
                     "; ask about a pipeline's steps one at a time",
                     asked->sequence, BYTES_ARG(self->pipeline->key), self->sequence);
}

bool open_pipeline_complete(open_pipeline *self, trial *owner, PB(Pipeline) *report,
                            GError **error) {
  if (!check_count(self, error))
    return false;
  if (!self->decider)
    return true;
  if (self->counted)
    gate_summarize(self->decider, report);
  flush(self, owner);
  size_t count = 0;
  const bytes *passes = gate_passes(self->decider, &count);
  return reports_add_names(owner, NAMES_PASSES, passes, count, error);
}

#include "daemon/session/pipeline_reports.h"

#include "daemon/base/quota.h"
#include "daemon/plan/activity.h"
#include "daemon/plan/plan.h"
#include "lib/support/message.h"

/* Every statement here takes the trial's id first. */
#define WRITE(self, which, ...)                                                                    \
  SESSION_STORAGE_WRITE((self)->storage, which, STORE_TEXT((self)->record->id), ##__VA_ARGS__)

static GHashTable *table_new(GDestroyNotify free_value) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

static void *table_lookup(GHashTable *table, bytes key) {
  g_autofree char *text = bytes_to_text(key);
  return g_hash_table_lookup(table, text);
}

void pipeline_reports_init(pipeline_reports *self, session_storage *storage, PB(Trial) *record) {
  *self = (pipeline_reports){.storage = storage,
                             .record = record,
                             .open = table_new((GDestroyNotify)open_pipeline_free),
                             .closed = table_new(message_free),
                             .closed_by_job = table_new(NULL)};
  for (int set = 0; set < NAMES_COUNT; set++)
    self->names[set] = table_new(NULL);
}

void pipeline_reports_clear(pipeline_reports *self) {
  g_hash_table_unref(self->open);
  g_hash_table_unref(self->closed);
  g_hash_table_unref(self->closed_by_job);
  for (int set = 0; set < NAMES_COUNT; set++)
    g_hash_table_unref(self->names[set]);
  g_clear_pointer(&self->steps, step_list_free);
}

open_pipeline *pipeline_reports_find_open(const pipeline_reports *self, bytes key) {
  return table_lookup(self->open, key);
}

const PB(Pipeline) *pipeline_reports_find_closed(const pipeline_reports *self, bytes key) {
  return table_lookup(self->closed, key);
}

unsigned pipeline_reports_count_closed(const pipeline_reports *self, bytes job) {
  return GPOINTER_TO_UINT(table_lookup(self->closed_by_job, job));
}

bool pipeline_reports_is_probe(const pipeline_reports *self, const PB(Pipeline) *pipeline) {
  GHashTable *probes = self->names[NAMES_PROBE_JOBS];
  return g_hash_table_size(probes) && table_lookup(probes, pipeline_job_key(pipeline));
}

static gboolean has_asked(G_GNUC_UNUSED void *key, void *opened, G_GNUC_UNUSED void *context) {
  return ((open_pipeline *)opened)->last_step != NULL;
}

bool pipeline_reports_any_asking(const pipeline_reports *self) {
  return g_hash_table_find(self->open, has_asked, NULL);
}

static void change_closed_count(pipeline_reports *self, const PB(Pipeline) *pipeline, int change) {
  char *job = bytes_to_text(pipeline_job_key(pipeline));
  int count = GPOINTER_TO_INT(g_hash_table_lookup(self->closed_by_job, job));
  g_hash_table_insert(self->closed_by_job, job, GINT_TO_POINTER(count + change));
}

/* Takes `pipeline`. */
static void remember_closed(pipeline_reports *self, PB(Pipeline) *pipeline) {
  change_closed_count(self, pipeline, 1);
  g_hash_table_insert(self->closed, bytes_to_text(pipeline->key), pipeline);
}

/* Removes a pipeline from memory. Returns whether the disk has a row for it. */
static bool forget_pipeline(pipeline_reports *self, bytes key) {
  g_autofree char *text = bytes_to_text(key);
  const PB(Pipeline) *closed = g_hash_table_lookup(self->closed, text);
  const open_pipeline *opened = g_hash_table_lookup(self->open, text);
  bool has_row = closed || (opened && opened->counted_by_daemon);
  if (closed)
    change_closed_count(self, closed, -1);
  g_hash_table_remove(self->closed, text);
  g_hash_table_remove(self->open, text);
  return has_row;
}

static bool remember_steps(pipeline_reports *self, const PB(StepBatch) *steps) {
  if (!self->steps)
    self->steps = step_list_new();
  return step_list_add(self->steps, steps);
}

static void drop_steps(pipeline_reports *self) {
  if (self->steps)
    WRITE(self, SQL_DROP_BATCHES, STORE_NUMBER(0));
  g_clear_pointer(&self->steps, step_list_free);
}

/* A detail pipeline that has no steps closes without sending a batch. It still gets a list, since
 * no list would mean that it never closed. */
static void add_empty_step_list(pipeline_reports *self) {
  bool detail_closed = self->record->plan->detail_pipeline.len && self->record->focus;
  if (detail_closed && !self->steps)
    self->steps = step_list_new();
}

static bool read_pipeline(void *self, store_row *row) {
  AUTO_MESSAGE PB(Pipeline) *pipeline =
      store_row_message(row, 1, &bisect__v1__pipeline__descriptor);
  if (!pipeline)
    return false;
  bool closed = store_row_number(row, 0);
  if (closed) {
    remember_closed(self, g_steal_pointer(&pipeline));
    return true;
  }
  /* An open pipeline has a row only if the daemon was numbering its steps. */
  open_pipeline *opened = pipeline_reports_resume(self, pipeline);
  opened->counted_by_daemon = true;
  opened->count_lost = true;
  return true;
}

static bool read_batch(void *self, store_row *row) {
  AUTO_MESSAGE PB(StepBatch) *steps =
      store_row_message(row, 0, &bisect__v1__step_batch__descriptor);
  if (!steps || !step_list_batch_valid(steps))
    return false;
  return remember_steps(self, steps);
}

static bool read_name(void *context, store_row *row) {
  pipeline_reports *self = context;
  uint64_t set = store_row_number(row, 0);
  if (set >= NAMES_COUNT)
    return false;
  g_hash_table_add(self->names[set], store_row_text(row, 1));
  return true;
}

bool pipeline_reports_load(pipeline_reports *self, GError **error) {
  store *disk = self->storage->disk;
  const char *id = self->record->id;
  if (!store_read(disk, SQL_GET_REPORTS, id, read_pipeline, self, error) ||
      !store_read(disk, SQL_GET_BATCHES, id, read_batch, self, error) ||
      !store_read(disk, SQL_GET_NAMES, id, read_name, self, error))
    return false;
  add_empty_step_list(self);
  return true;
}

open_pipeline *pipeline_reports_resume(pipeline_reports *self, const PB(Pipeline) *pipeline) {
  open_pipeline *opened = open_pipeline_new(pipeline);
  g_hash_table_insert(self->open, bytes_to_text(pipeline->key), opened);
  return opened;
}

/* A trial holds the steps of one pipeline. Listing costs a compile up to 40% more, so another
 * takes that place only if it is much larger. */
void pipeline_reports_list_if_largest(pipeline_reports *self, const PB(Pipeline) *pipeline) {
  PB(Plan) *plan = self->record->plan;
  const open_pipeline *opened = pipeline_reports_find_open(self, plan->detail_pipeline);
  const PB(Pipeline) *listed =
      opened ? opened->pipeline : pipeline_reports_find_closed(self, plan->detail_pipeline);
  if (pipeline->large_size / 2 <= (listed ? listed->large_size : 0))
    return;
  g_free(plan->detail_pipeline.data);
  plan->detail_pipeline = bytes_copy(pipeline->key);
}

open_pipeline *pipeline_reports_open(pipeline_reports *self, const PB(Pipeline) *pipeline) {
  bool has_row = forget_pipeline(self, pipeline->key);
  if (has_row)
    WRITE(self, SQL_DROP_REPORT, STORE_BLOB(pipeline->key));
  if (bytes_equal(pipeline->key, self->record->plan->detail_pipeline))
    drop_steps(self);
  return pipeline_reports_resume(self, pipeline);
}

static void write_pipeline(pipeline_reports *self, const PB(Pipeline) *pipeline, bool closed) {
  WRITE(self, SQL_PUT_REPORT, STORE_BLOB(pipeline->key), STORE_NUMBER(closed),
        STORE_MESSAGE(pipeline));
}

void pipeline_reports_mark_counted(pipeline_reports *self, open_pipeline *opened) {
  if (!opened->counted_by_daemon)
    write_pipeline(self, opened->pipeline, false);
  opened->counted_by_daemon = true;
}

bool pipeline_reports_add_steps(pipeline_reports *self, const PB(StepBatch) *steps) {
  if (!remember_steps(self, steps))
    return false;
  /* As in memory, a batch replaces all steps from its first number on. */
  WRITE(self, SQL_DROP_BATCHES, STORE_NUMBER(steps->first_number));
  WRITE(self, SQL_PUT_BATCH, STORE_NUMBER(steps->first_number), STORE_MESSAGE(steps));
  return true;
}

void pipeline_reports_close(pipeline_reports *self, const PB(Pipeline) *pipeline) {
  forget_pipeline(self, pipeline->key);
  remember_closed(self, message_copy(pipeline));
  write_pipeline(self, pipeline, true);
}

bool pipeline_reports_add_names(pipeline_reports *self, name_set_kind set, const bytes *names,
                                size_t count, GError **error) {
  static const char *const nouns[NAMES_COUNT] = {[NAMES_PASSES] = "passes",
                                                 [NAMES_PROBE_JOBS] = "probe jobs",
                                                 [NAMES_NOT_IN_CENSUS] = "pipelines",
                                                 [NAMES_RULES] = "rules"};
  if (g_hash_table_size(self->names[set]) + count > QUOTA_NAMES)
    return status_fail(error, RPC_RESOURCE_EXHAUSTED, "a trial may name at most %d %s", QUOTA_NAMES,
                       nouns[set]);
  for (size_t i = 0; i < count; i++) {
    bool is_new = g_hash_table_add(self->names[set], bytes_to_text(names[i]));
    if (is_new)
      WRITE(self, SQL_PUT_NAME, STORE_NUMBER(set), STORE_BLOB(names[i]));
  }
  return true;
}

static int compare_open_keys(const void *a, const void *b) {
  return bytes_compare(((const open_pipeline *)a)->pipeline->key,
                       ((const open_pipeline *)b)->pipeline->key);
}

/* A pipeline that never closed has crashed or hung, in the last pass that it asked about. */
static void record_stops(pipeline_reports *self) {
  g_autoptr(GList) unclosed = g_list_sort(g_hash_table_get_values(self->open), compare_open_keys);
  size_t total_bytes = 0;
  for (const GList *link = unclosed; link; link = link->next) {
    const open_pipeline *opened = link->data;
    if (!opened->last_step)
      continue;
    PB(Stop) stop = PB_(STOP__INIT);
    stop.pipeline = opened->pipeline;
    stop.step = opened->last_step;
    total_bytes += bisect__v1__stop__get_packed_size(&stop);
    if (total_bytes > QUOTA_STOPS_BYTES)
      break;
    MESSAGE_APPEND(self->record, stops, message_copy(&stop));
  }
}

void pipeline_reports_summarize(pipeline_reports *self) {
  bytes focus = plan_focus(self->record->plan);
  self->record->focus = message_copy(pipeline_reports_find_closed(self, focus));
  if (self->record->focus)
    activity_drop_functions(self->record->focus);
  add_empty_step_list(self);
  record_stops(self);
}

GPtrArray *pipeline_reports_take_pipelines(pipeline_reports *self) {
  GPtrArray *pipelines = g_ptr_array_new_full(g_hash_table_size(self->closed), message_free);
  GHashTableIter at;
  g_hash_table_iter_init(&at, self->closed);
  for (void *key, *pipeline; g_hash_table_iter_next(&at, &key, &pipeline);) {
    if (pipeline_reports_is_probe(self, pipeline))
      continue;
    g_hash_table_iter_steal(&at);
    g_ptr_array_add(pipelines, pipeline);
    g_free(key);
  }
  g_hash_table_remove_all(self->closed_by_job);
  return pipelines;
}

static void drop_names(pipeline_reports *self, name_set_kind set) {
  if (g_hash_table_size(self->names[set]))
    WRITE(self, SQL_DROP_NAMES, STORE_NUMBER(set));
  g_hash_table_remove_all(self->names[set]);
}

static void forget_all_pipelines(pipeline_reports *self) {
  g_hash_table_remove_all(self->open);
  g_hash_table_remove_all(self->closed);
  g_hash_table_remove_all(self->closed_by_job);
}

void pipeline_reports_trim(pipeline_reports *self, bool is_session_census) {
  forget_all_pipelines(self);
  if (!is_session_census)
    WRITE(self, SQL_DROP_REPORTS);
  if (!self->record->focus)
    drop_steps(self);
  drop_names(self, NAMES_PASSES);
  drop_names(self, NAMES_RULES);
}

void pipeline_reports_drop_all(pipeline_reports *self) {
  forget_all_pipelines(self);
  WRITE(self, SQL_DROP_REPORTS);
  drop_steps(self);
  for (int set = 0; set < NAMES_COUNT; set++)
    drop_names(self, set);
}

#include "client/ctl/tree/jobs.h"

#include "client/shared/journal.h"

static void job_forget_objects(build_job *self) {
  g_clear_pointer(&self->object_list, message_free);
  g_clear_pointer(&self->known_objects, g_ptr_array_unref);
  g_clear_pointer(&self->unknown_objects, g_ptr_array_unref);
}

static void job_free(void *pointer) {
  build_job *self = pointer;
  job_forget_objects(self);
  message_free(self->latest);
  message_free(self->census);
  message_free(self->command);
  g_free(self->output);
  g_free(self->key);
  g_free(self);
}

job_table *jobs_new(void) {
  job_table *self = g_new0(job_table, 1);
  self->all = g_ptr_array_new_null_terminated(0, job_free, TRUE);
  self->by_key = g_hash_table_new(g_str_hash, g_str_equal);
  self->by_output = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->by_content =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  self->trial = g_strdup("");
  self->versions = g_ptr_array_new_with_free_func(g_free);
  return self;
}

void jobs_free(job_table *self) {
  g_hash_table_unref(self->by_key);
  g_hash_table_unref(self->by_output);
  g_hash_table_unref(self->by_content);
  g_ptr_array_unref(self->versions);
  g_ptr_array_unref(self->all);
  g_free(self->trial);
  g_free(self);
}

static build_job *lookup(GHashTable *table, bytes name) {
  g_autofree char *text = bytes_to_text(name);
  return g_hash_table_lookup(table, text);
}

build_job *jobs_find(const job_table *self, bytes key) { return lookup(self->by_key, key); }

build_job *jobs_find_writer(const job_table *self, const char *path) {
  return g_hash_table_lookup(self->by_output, path);
}

const GPtrArray *jobs_versions_of(const job_table *self, digest content) {
  return g_hash_table_lookup(self->by_content, digest_to_hex(content).text);
}

/* ---- Reading the journal ---- */

static build_job *find_or_add(job_table *self, bytes key) {
  build_job *found = jobs_find(self, key);
  if (!found) {
    found = g_new0(build_job, 1);
    found->key = bytes_to_text(key);
    g_ptr_array_add(self->all, found);
    g_hash_table_insert(self->by_key, found->key, found);
  }
  return found;
}

static void note_output(job_table *self, build_job *writer, const Tree__Record *record) {
  g_free(writer->output);
  writer->output = bytes_to_text(record->output);
  g_hash_table_insert(self->by_output, g_strdup(writer->output), writer);
  if (!writer->current || !record->stamp)
    return;
  writer->stamp = *record->stamp;
  writer->content = digest_from_bytes(record->output_digest);
  GPtrArray *same = (GPtrArray *)jobs_versions_of(self, writer->content);
  if (!same) {
    same = g_ptr_array_new();
    g_hash_table_insert(self->by_content, g_strdup(digest_to_hex(writer->content).text), same);
  }
  g_ptr_array_add(same, writer->current);
}

static digest origin_of(const Tree__Record *record) {
  digest sum =
      digest_from_bytes(record->n_ingredients ? record->plan_digest : record->output_digest);
  for (size_t i = 0; i < record->n_ingredients; i++)
    digest_add(&sum, record->ingredients[i]->digest.data, record->ingredients[i]->digest.len);
  return sum;
}

static void note_version(job_table *self, build_job *writer, const Tree__Record *record) {
  if (writer->current)
    writer->current->until_ns = record->time_ns;
  writer->current = NULL;
  if (!record->stamp)
    return;
  bool planned = !digest_equal(digest_from_bytes(record->plan_digest), (digest){{0}});
  writer->current = g_new(output_version, 1);
  *writer->current = (output_version){.owner = writer,
                                      .made = digest_from_bytes(record->output_digest),
                                      .origin = origin_of(record),
                                      .plan = digest_from_bytes(record->plan_digest),
                                      .tainted = planned || record->records_flags || record->held,
                                      .held = record->held,
                                      .from_ns = record->time_ns,
                                      .until_ns = INT64_MAX};
  g_ptr_array_add(self->versions, writer->current);
}

/* Moves the list of objects out of the record, since it can be long and the record is copied. */
static void note_objects(build_job *writer, Tree__Record *record) {
  Tree__Record *list = message_new(&tree__record__descriptor);
  list->ingredients = g_steal_pointer(&record->ingredients);
  list->n_ingredients = record->n_ingredients;
  record->n_ingredients = 0;
  if (!job_succeeded(writer) || !list->n_ingredients) {
    message_free(list);
    return;
  }
  job_forget_objects(writer);
  writer->object_list = list;
  /* A link's objects are listed before it runs, and an archive's from the finished archive. */
  writer->read_ns = writer->kind == TREE__RECORD__KIND__LINK ? writer->started_ns : record->time_ns;
}

/* Takes `record`. */
static void add_record(job_table *self, Tree__Record *record, const char *census_trial) {
  build_job *writer = find_or_add(self, record->key);
  if (record->event == TREE__RECORD__EVENT__AMENDED && writer->latest) {
    note_output(self, writer, record);
    message_free(record);
    return;
  }
  message_free(writer->latest);
  writer->latest = record;
  writer->kind = record->kind;
  writer->by_build |= !record->by_test;
  if (record->event == TREE__RECORD__EVENT__STARTED)
    writer->started_ns = record->time_ns;
  if (!g_str_equal(record->trial, self->trial)) {
    g_free(self->trial);
    self->trial = g_strdup(record->trial);
    self->compiles = 0;
  }
  self->compiles += record->command != NULL;
  if (record->command && !record->in_experiment && !(record->held && writer->command)) {
    message_free(writer->command);
    writer->command = g_steal_pointer(&record->command);
  }
  note_version(self, writer, record);
  note_output(self, writer, record);
  note_objects(writer, record);
  bool test_repeats_build = record->by_test && writer->by_build;
  if (g_str_equal(record->trial, census_trial) && !test_repeats_build) {
    message_free(writer->census);
    writer->census = message_copy(record);
    writer->census_ns = record->time_ns - writer->started_ns;
  }
}

void jobs_read(job_table *self, const char *folder, const char *census_trial) {
  g_autoptr(GPtrArray) records = journal_read(folder, &self->journal_offset);
  for (guint i = 0; i < records->len; i++)
    add_record(self, records->pdata[i], census_trial);
}

/* ---- Tracing objects to their jobs ---- */

/* Several versions, even of different jobs, can have an object's content. This scores how likely
 * one of them is to be the object. Its place counts most: the same path, or membership of the same
 * archive, whose versions are the set `archived`. Then comes its name, and then whether it was its
 * job's latest when the object was read. */
static int score_candidate(const output_version *candidate, const Tree__Ingredient *object,
                           GHashTable *archived, int64_t read_ns) {
  const char *output = candidate->owner->output;
  bool same_place = object->archive.len ? g_hash_table_contains(archived, candidate)
                                        : bytes_equal(object->name, bytes_of(output));
  bool same_name = bytes_equal(object->name, bytes_of(path_name(output)));
  bool was_latest = candidate->from_ns <= read_ns && read_ns < candidate->until_ns;
  return 4 * same_place + 2 * same_name + was_latest;
}

/* If several candidates tie, all are added, so that a change in any makes the holder stale. */
static void add_best_candidates(build_job *holder, const Tree__Ingredient *object,
                                const GPtrArray *candidates, GHashTable *archived) {
  guint before = holder->known_objects->len;
  int best = -1;
  for (guint i = 0; i < candidates->len; i++) {
    output_version *candidate = candidates->pdata[i];
    int score = score_candidate(candidate, object, archived, holder->read_ns);
    if (candidate->owner == holder || score < best)
      continue;
    if (score > best)
      g_ptr_array_set_size(holder->known_objects, (int)before);
    best = score;
    g_ptr_array_add(holder->known_objects, candidate);
  }
}

static void resolve(job_table *self, build_job *holder) {
  holder->known_objects = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  holder->unknown_objects = g_ptr_array_new();
  /* The job that wrote the archive which the current object comes from, and what it holds. */
  const build_job *archive = NULL;
  g_autoptr(GHashTable) archived = g_hash_table_new(NULL, NULL);
  for (size_t i = 0; i < holder->object_list->n_ingredients; i++) {
    Tree__Ingredient *object = holder->object_list->ingredients[i];
    const build_job *its_archive = lookup(self->by_output, object->archive);
    if (its_archive != archive) {
      archive = its_archive;
      g_hash_table_remove_all(archived);
      if (archive && archive != holder)
        JOB_OBJECTS_EACH (archive, member)
          g_hash_table_add(archived, member);
    }
    const GPtrArray *candidates = jobs_versions_of(self, digest_from_bytes(object->digest));
    if (candidates)
      add_best_candidates(holder, object, candidates, archived);
    else
      g_ptr_array_add(holder->unknown_objects, object);
  }
}

/* Archives come first, since a link's objects are told apart by what its archives hold. */
void jobs_resolve(job_table *self) {
  JOBS_EACH (self, job)
    if (job->object_list && !job->known_objects && job->kind == TREE__RECORD__KIND__ARCHIVE)
      resolve(self, job);
  JOBS_EACH (self, job)
    if (job->object_list && !job->known_objects)
      resolve(self, job);
}

/* ---- Questions about a job ---- */

output_version **job_first_object(const build_job *holder) {
  return holder->known_objects ? (output_version **)holder->known_objects->pdata : NULL;
}

bool job_finished(const build_job *self) {
  return self->latest->event == TREE__RECORD__EVENT__FINISHED;
}

bool job_succeeded(const build_job *self) {
  return job_finished(self) && self->latest->status == 0;
}

bool job_ran_in(const build_job *self, const char *trial) {
  return g_str_equal(self->latest->trial, trial);
}

char *job_source(const build_job *self) { return bytes_to_text(self->latest->source); }

bool job_is_holder(const build_job *self) { return self->known_objects != NULL; }

bool job_holds_any(const build_job *holder, GHashTable *owners) {
  JOB_OBJECTS_EACH (holder, object)
    if (g_hash_table_contains(owners, object->owner))
      return true;
  return false;
}

bool job_is_tainted(const build_job *self) {
  JOB_OBJECTS_EACH (self, object)
    if (object->tainted)
      return true;
  return self->current && self->current->tainted;
}

bool job_is_probe(const build_job *self) {
  return self->latest->by_configure && (self->excluded || !self->census);
}

/* The wrapper gives a link a setup digest only if the link optimizes, as with LTO. */
bool record_has_pipelines(const Tree__Record *record) {
  return record->kind == TREE__RECORD__KIND__COMPILE ||
         record->kind == TREE__RECORD__KIND__ACTION || record->setup_digest.len;
}

bytes object_container(const Tree__Ingredient *object) {
  return object->archive.len ? object->archive : object->name;
}

bool job_owns_output(const job_table *table, const build_job *self) {
  if (!self->output[0])
    return false;
  const build_job *last = jobs_find_writer(table, self->output);
  /* Many actions of one tool make one file together. */
  bool both_are_actions =
      last->kind == TREE__RECORD__KIND__ACTION && self->kind == TREE__RECORD__KIND__ACTION;
  return last == self || both_are_actions;
}

bool jobs_any_tainted(const job_table *self) {
  for (guint i = 0; i < self->versions->len; i++)
    if (((const output_version *)self->versions->pdata[i])->tainted)
      return true;
  return false;
}

#include "client/ctl/tree/stale.h"

#include "client/ctl/tree/outputs.h"
#include "client/shared/link_objects.h"

static bool must_run_again(const work_tree *tree, build_job *job, const char *trial) {
  bool owes_report = job->must_run && !job_ran_in(job, trial);
  bool has_wanted_plan = digest_equal(digest_from_bytes(job->latest->plan_digest), job->wanted);
  bool must_be_ordinary = job->latest->resumed && !job->may_resume;
  return !job_succeeded(job) || owes_report || !has_wanted_plan || must_be_ordinary ||
         outputs_inspect(tree, job) == OUTPUT_UNKNOWN;
}

GPtrArray *stale_jobs(const work_tree *tree, const char *trial) {
  GPtrArray *found = g_ptr_array_new();
  JOBS_EACH (tree->jobs, job)
    if (job->searched && must_run_again(tree, job, trial))
      g_ptr_array_add(found, job);
  return found;
}

/* A job that runs again often writes the same bytes, so this goes by content. */
static bool is_latest(const output_version *object) {
  const output_version *latest = object->owner->current;
  return latest && digest_equal(latest->made, object->made);
}

GPtrArray *stale_objects(const build_job *holder) {
  GPtrArray *found = g_ptr_array_new();
  JOB_OBJECTS_EACH (holder, object)
    if (!is_latest(object))
      g_ptr_array_add(found, object->owner);
  return found;
}

/* Returns the set of the digests, in hex, of the objects in a file. Returns NULL if the file is
 * gone, or has not been written since that time. */
static GHashTable *read_objects_if_newer(const char *path, int64_t since_ns) {
  Tree__Stamp stamp;
  if (!file_stamp(path, &stamp) || stamp.modified_ns <= since_ns)
    return NULL;
  AUTO_MESSAGE Tree__Record *now = message_new(&tree__record__descriptor);
  link_objects_add(now, path);
  GHashTable *contents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (size_t i = 0; i < now->n_ingredients; i++)
    g_hash_table_add(contents,
                     g_strdup(digest_to_hex(digest_from_bytes(now->ingredients[i]->digest)).text));
  return contents;
}

/* An object that no job wrote may still be derived from a job's output, as by objcopy, and so may
 * change with the plan. The journal cannot tell, so the file is read again. */
static bool unknown_object_changed(const build_job *link) {
  /* The members of an archive are listed together, so each file is read once. */
  g_autofree char *path = NULL;
  g_autoptr(GHashTable) contents = NULL;
  for (guint i = 0; i < link->unknown_objects->len; i++) {
    const Tree__Ingredient *object = link->unknown_objects->pdata[i];
    if (!bytes_equal(object_container(object), bytes_of(path))) {
      g_free(path);
      g_clear_pointer(&contents, g_hash_table_unref);
      path = bytes_to_text(object_container(object));
      contents = read_objects_if_newer(path, link->read_ns);
    }
    if (contents &&
        !g_hash_table_contains(contents, digest_to_hex(digest_from_bytes(object->digest)).text))
      return true;
  }
  return false;
}

/* Returns the set of jobs whose latest output is in some link or archive. */
static GHashTable *find_latest_held(const job_table *jobs) {
  GHashTable *held = g_hash_table_new(NULL, NULL);
  JOBS_EACH (jobs, holder)
    JOB_OBJECTS_EACH (holder, object)
      if (is_latest(object))
        g_hash_table_add(held, object->owner);
  return held;
}

/* Some builds link under a new temporary name each time, so the same link shows up as a new job,
 * and the old job never runs again. Such a job counts as replaced once the latest version of each
 * of its outdated objects has gone into some other link. */
static bool was_replaced(const GPtrArray *outdated, GHashTable *latest_held) {
  for (guint i = 0; i < outdated->len; i++) {
    const build_job *job = outdated->pdata[i];
    if (job->searched && !g_hash_table_contains(latest_held, job))
      return false;
  }
  return true;
}

static bool holder_is_stale(const work_tree *tree, build_job *holder, GHashTable *latest_held) {
  g_autoptr(GPtrArray) outdated = stale_objects(holder);
  output_state state = outputs_inspect(tree, holder);
  if (state == OUTPUT_GONE)
    return !was_replaced(outdated, latest_held);
  bool overwritten = state == OUTPUT_UNKNOWN && holder->known_objects->len;
  return outdated->len || overwritten ||
         (holder->kind == TREE__RECORD__KIND__LINK && unknown_object_changed(holder));
}

GPtrArray *stale_links(const work_tree *tree) {
  GPtrArray *found = g_ptr_array_new();
  g_autoptr(GHashTable) latest_held = find_latest_held(tree->jobs);
  JOBS_EACH (tree->jobs, job)
    if (job_is_holder(job) && !job_is_probe(job) && holder_is_stale(tree, job, latest_held))
      g_ptr_array_add(found, job);
  return found;
}

GPtrArray *stale_by_baseline(const work_tree *tree, bool links_held) {
  GPtrArray *found = g_ptr_array_new();
  JOBS_EACH (tree->jobs, job) {
    bool follows_links =
        job->kind == TREE__RECORD__KIND__LINK || (!job->census && job->latest->held);
    if (follows_links && (bool)job->latest->held != links_held && !job_is_probe(job) &&
        job_owns_output(tree->jobs, job))
      g_ptr_array_add(found, job);
  }
  return found;
}

GPtrArray *stale_jobs_and_links(const work_tree *tree, const char *trial) {
  GPtrArray *found = stale_jobs(tree, trial);
  g_ptr_array_extend_and_steal(found, stale_links(tree));
  return found;
}

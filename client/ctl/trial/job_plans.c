#include "client/ctl/trial/job_plans.h"

#include "client/ctl/trial/trial_experiment.h"

enum { JOBS_PER_CALL = 10000, KEY_BYTES_PER_CALL = 2 << 20 };

static bool find_external_jobs(local_trial *trial, GError **error) {
  g_autoptr(GPtrArray) pipelines =
      connection_list_pipelines(trial->daemon, trial->session->name, error);
  if (!pipelines)
    return false;
  trial->external_jobs = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < pipelines->len; i++) {
    bytes key = pipeline_job_key(pipelines->pdata[i]);
    const build_job *known = jobs_find(trial->tree->jobs, key);
    if (!known || !known->census)
      g_ptr_array_add(trial->external_jobs, bytes_to_text(key));
  }
  return true;
}

static void mark_searched(const work_tree *tree) {
  JOBS_EACH (tree->jobs, job)
    job->searched = job->census && record_has_pipelines(job->census);
  for (size_t i = 0; i < tree->state->n_excluded_jobs; i++) {
    build_job *job = jobs_find(tree->jobs, tree->state->excluded_jobs[i]);
    if (job) {
      job->searched = false;
      job->excluded = true;
    }
  }
}

/* Returns an array of bytes, which point into the jobs. */
static GArray *list_keys(const local_trial *trial) {
  GArray *keys = g_array_new(FALSE, FALSE, sizeof(bytes));
  JOBS_EACH (trial->tree->jobs, job)
    if (job->searched)
      g_array_append_vals(keys, (bytes[]){bytes_of(job->key)}, 1);
  for (guint i = 0; trial->external_jobs && i < trial->external_jobs->len; i++)
    g_array_append_vals(keys, (bytes[]){bytes_of(trial->external_jobs->pdata[i])}, 1);
  return keys;
}

static void apply_to_job(const local_trial *trial, build_job *job, const PB(Job) *answer) {
  /* The daemon does not know of a stand-in. Giving its job a plan that no other trial has makes the
   * output stale before this trial and after it, and tainted, just as skipped steps would. */
  bool has_stand_in = trial->stand_in && bytes_equal(trial->stand_in->job, bytes_of(job->key));
  job->wanted = has_stand_in ? digest_of(trial->record->id, strlen(trial->record->id))
                             : digest_from_bytes(answer->plan_digest);
  job->must_run = answer->must_run;
  job->may_resume = trial->record->may_resume;
  job->in_experiment = answer->in_experiment;
  job->held = (answer->held || answer->split) && !has_stand_in;
  job->split = answer->split && !has_stand_in;
  job->groups = (group_choice){(uint32_t)MIN(answer->own_groups, UINT32_MAX), answer->held_group};
  job->reported = answer->reported;
}

static void apply_to_external_job(local_trial *trial, bytes key, const PB(Job) *answer) {
  trial->external_job_reported |= answer->reported > 0;
  if (!answer->plan_digest.len)
    return;
  digest member = digest_of(key.data, key.len);
  digest_add(&member, answer->plan_digest.data, answer->plan_digest.len);
  digest_add_member(&trial->external_plans, member);
}

static PB(GetJobsResponse) *ask(const local_trial *trial, bytes *keys, size_t count,
                                GError **error) {
  PB(GetJobsRequest) request = PB_(GET_JOBS_REQUEST__INIT);
  request.trial = trial->record->id;
  request.jobs = keys;
  request.n_jobs = count;
  AUTO_MESSAGE PB(GetJobsResponse) *reply =
      connection_call(trial->daemon, "GetJobs", &request, error);
  if (reply && reply->n_jobs != count) {
    error_set(error, "the daemon did not answer for every job");
    return NULL;
  }
  return g_steal_pointer(&reply);
}

static bool fetch_batch(local_trial *trial, bytes *keys, size_t count, GError **error) {
  AUTO_MESSAGE PB(GetJobsResponse) *reply = ask(trial, keys, count, error);
  if (!reply)
    return false;
  for (size_t i = 0; i < count; i++) {
    build_job *job = jobs_find(trial->tree->jobs, keys[i]);
    if (job && job->searched)
      apply_to_job(trial, job, reply->jobs[i]);
    else
      apply_to_external_job(trial, keys[i], reply->jobs[i]);
  }
  trial->reported = reply->reported;
  return true;
}

/* How many of the keys, from `first` on, go into one call. */
static guint batch_size(const GArray *keys, guint first) {
  guint count = 0;
  size_t size = 0;
  while (first + count < keys->len && count < JOBS_PER_CALL && size < KEY_BYTES_PER_CALL)
    size += g_array_index(keys, bytes, first + count++).len;
  return count;
}

bool job_plans_fetch(local_trial *trial, GError **error) {
  /* The daemon has no list of pipelines until the census has ended. */
  if (!trial->external_jobs && !local_trial_is_census(trial) && !find_external_jobs(trial, error))
    return false;
  mark_searched(trial->tree);
  trial->external_plans = (digest){{0}};
  trial->external_job_reported = false;

  g_autoptr(GArray) keys = list_keys(trial);
  /* Even a call about no job tells how many pipelines have reported. */
  if (!keys->len)
    return fetch_batch(trial, NULL, 0, error);
  for (guint first = 0, count; first < keys->len; first += count) {
    count = batch_size(keys, first);
    if (!fetch_batch(trial, &g_array_index(keys, bytes, first), count, error))
      return false;
  }
  trial_experiment_add_linked_jobs(trial);
  return true;
}

PB(Job) *job_plans_fetch_default(const local_trial *trial, GError **error) {
  bytes key = bytes_of(JOB_KEY_DEFAULT);
  AUTO_MESSAGE PB(GetJobsResponse) *reply = ask(trial, &key, 1, error);
  return reply ? message_copy(reply->jobs[0]) : NULL;
}

bool job_plans_has_external(const local_trial *trial) {
  if (!local_trial_is_census(trial))
    return trial->external_jobs && trial->external_jobs->len;
  uint64_t reported_by_jobs = 0;
  JOBS_EACH (trial->tree->jobs, job)
    reported_by_jobs += job->reported;
  return trial->reported > reported_by_jobs;
}

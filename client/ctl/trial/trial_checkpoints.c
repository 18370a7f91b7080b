#include "client/ctl/trial/trial_checkpoints.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/ctl/base/cli.h"
#include "client/ctl/base/descendants.h"
#include "client/job/checkpoints.h"

#define ENV_CHECKPOINT_MS "BISECT_CHECKPOINT_MS"

enum { NS_PER_MS = 1000000 };

bool trial_checkpoints_begin(local_trial *trial, GError **error) {
  uint64_t threshold_ms = CHECKPOINTS_DEFAULT_THRESHOLD_MS;
  if (!cli_setting(ENV_CHECKPOINT_MS, &threshold_ms, error))
    return false;
  /* Their time counts as this process's only if it is the one to reap them. */
  if (threshold_ms && !local_trial_build_includes_test(trial) &&
      prctl(PR_SET_CHILD_SUBREAPER, 1) == 0)
    trial->checkpoint_threshold_ms = (uint32_t)threshold_ms;
  tree_empty(trial->tree, CHECKPOINTS_FOLDER);
  return true;
}

/* Returns whether there were any. The child of one is adopted when that ends. */
static bool end_adopted_checkpoints(void) {
  g_autoptr(GArray) all = descendants_list();
  bool any = false;
  for (guint i = 0; i < all->len; i++) {
    const descendant *process = &g_array_index(all, descendant, i);
    if (process->is_checkpoint && process->parent == getpid() && kill(process->pid, SIGKILL) == 0)
      any |= TEMP_FAILURE_RETRY(waitpid(process->pid, NULL, 0)) > 0;
  }
  return any;
}

void trial_checkpoints_drop(const local_trial *trial) {
  if (!trial->checkpoint_threshold_ms)
    return;
  while (end_adopted_checkpoints())
    continue;
  tree_empty(trial->tree, CHECKPOINTS_FOLDER);
}

void trial_checkpoints_end(local_trial *trial) {
  trial_checkpoints_drop(trial);
  trial->checkpoint_threshold_ms = 0;
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

/* Returns NULL if the job has other pipelines too. */
static const build_job *job_of_pipeline(const local_trial *trial, bytes key) {
  g_autoptr(GPtrArray) all = connection_list_pipelines(trial->daemon, trial->session->name, NULL);
  bytes job = {0};
  for (guint i = 0; all && i < all->len; i++)
    if (bytes_equal(((const PB(Pipeline) *)all->pdata[i])->key, key))
      job = pipeline_job_key(all->pdata[i]);
  unsigned count = 0;
  for (guint i = 0; all && i < all->len; i++)
    count += bytes_equal(pipeline_job_key(all->pdata[i]), job);
  return count == 1 ? jobs_find(trial->tree->jobs, job) : NULL;
}

static bool is_slow(const local_trial *trial, const build_job *job) {
  return job->census_ns / NS_PER_MS >= trial->checkpoint_threshold_ms;
}

static bool has_slow_job(const local_trial *trial) {
  JOBS_EACH (trial->tree->jobs, job)
    if (is_slow(trial, job))
      return true;
  return false;
}

const build_job *trial_checkpoints_slow_job(const local_trial *trial) {
  if (!trial->checkpoint_threshold_ms || trial->record->kind != PB_(TRIAL__KIND__KIND_DETAIL) ||
      !trial->record->plan || !has_slow_job(trial))
    return NULL;
  const build_job *job = job_of_pipeline(trial, trial->record->plan->detail_pipeline);
  const Tree__Compiler *compiler = job && job->command ? job->command->compiler : NULL;
  return compiler && compiler->adapter.len && job->by_build && is_slow(trial, job) ? job : NULL;
}

Tree__Checkpoints *trial_checkpoints_orders(const local_trial *trial) {
  if (!trial->checkpoint_threshold_ms)
    return NULL;
  const build_job *slow = trial_checkpoints_slow_job(trial);
  Tree__Checkpoints *orders = message_new(&tree__checkpoints__descriptor);
  orders->owner = (uint32_t)getpid();
  orders->threshold_ms = trial->checkpoint_threshold_ms;
  orders->slow_job = bytes_copy(bytes_of(slow ? slow->key : NULL));
  orders->may_resume = trial->record->may_resume;
  return orders;
}

#include "client/ctl/check/job_check.h"

#include "client/ctl/tree/backdate.h"
#include "client/ctl/trial/trial_experiment.h"
#include "client/ctl/trial/trial_setup.h"

bool job_check_faults(const local_trial *trial, GError **error) {
  g_autofree char *fault = trial_setup_take_fault(trial);
  if (!fault)
    return true;
  /* If the daemon is gone or has taken the trial back, that is the better message. */
  if (!local_trial_renew(trial, error))
    return false;
  return error_set(error, "a compile could not take part in the trial, so there is no verdict: %s",
                   fault);
}

char *job_check_describe(const work_tree *tree, const build_job *job) {
  if (job->kind == TREE__RECORD__KIND__ACTION)
    return g_strdup_printf("the action %s", job->key);
  g_autofree char *source = job_source(job);
  if (!*source)
    return tree_show(tree, job->output);
  if (!g_file_test(job->output, G_FILE_TEST_EXISTS))
    return tree_show(tree, source);
  g_autofree char *from = tree_show(tree, source);
  g_autofree char *to = tree_show(tree, job->output);
  return g_strdup_printf("%s (%s)", from, to);
}

static bool check_setup(const work_tree *tree, const build_job *job, GError **error) {
  bytes in_census = job->census->setup_digest;
  if (!in_census.len || bytes_equal(in_census, job->latest->setup_digest))
    return true;
  g_autofree char *name = job_check_describe(tree, job);
  return error_set(error,
                   "%s was built with another compiler or other flags than in the census; put "
                   "them back, or start a new session",
                   name);
}

static bool check_reported(const work_tree *tree, build_job *job, GError **error) {
  if (job->latest->served || job->latest->held || job->reported)
    return true;
  g_autofree char *name = job_check_describe(tree, job);
  /* The wrapper has saved its output under a plan that it may not have followed, so neither that
   * nor the file in the tree may be used again. */
  tree_empty(tree, "saved");
  g_autoptr(GPtrArray) chosen = g_ptr_array_new();
  g_ptr_array_add(chosen, job);
  backdate_jobs(tree, chosen);
  return error_set(
      error,
      "%s was built but did not report to the daemon, so it may not follow the plan. "
      "A cache or a server behind the compiler's name may have answered; turn that off",
      name);
}

/* A driver that links passes the switch on to the front ends and the linker that it starts. */
static bool may_have_other_flags(const local_trial *trial, const build_job *job) {
  bool may_have_driver =
      job->kind == TREE__RECORD__KIND__LINK || (job->command && job->command->driver_flags.len);
  return may_have_driver && trial_experiment_link_switch(trial);
}

/* A link that is held or has a stand-in opens no pipeline, and nor does one that the baseline gives
 * no LTO object. */
static bool is_link_without_steps(const local_trial *trial, const build_job *job) {
  const PB(Plan) *plan = trial->record->plan;
  return ((plan && plan->mix) || job->latest->served) && job->kind == TREE__RECORD__KIND__LINK &&
         !record_has_pipelines(job->latest);
}

bool job_check_followed_plan(const local_trial *trial, GError **error) {
  const work_tree *tree = trial->tree;
  JOBS_EACH (tree->jobs, job) {
    bool had_adapter = job->searched && job->kind != TREE__RECORD__KIND__ACTION;
    if (!had_adapter || !job_ran_in(job, trial->record->id) || !job_succeeded(job))
      continue;
    if (is_link_without_steps(trial, job))
      continue;
    if (!may_have_other_flags(trial, job) && !check_setup(tree, job, error))
      return false;
    if (!check_reported(tree, job, error))
      return false;
  }
  return true;
}

bool job_check_is_left_by_configure(const build_job *stale) {
  return stale->latest->by_configure && job_succeeded(stale) && !job_is_tainted(stale);
}

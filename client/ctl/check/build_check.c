#include "client/ctl/check/build_check.h"

#include "client/ctl/base/cli.h"
#include "client/ctl/check/coverage.h"
#include "client/ctl/check/job_check.h"
#include "client/ctl/tree/action_log.h"
#include "client/ctl/tree/backdate.h"
#include "client/ctl/tree/census_sources.h"
#include "client/ctl/tree/outputs.h"
#include "client/ctl/tree/stale.h"
#include "client/ctl/trial/job_plans.h"
#include "client/ctl/trial/trial_experiment.h"
#include "client/ctl/watch/generators.h"
#include "client/ctl/watch/run_list.h"
#include "client/ctl/watch/unplanned_scan.h"
#include "client/shared/notices.h"

/* ---- Learning what the build did ---- */

static bool import_outputs(const local_trial *trial, bool built, GError **error) {
  return action_log_import(trial->tree, trial->record->id, built, error) &&
         outputs_follow(trial->tree, trial->record->id, error);
}

/* The census has to learn which jobs there are before it can ask the daemon about them. */
static bool learn_census_build(local_trial *trial, bool built, GError **error) {
  work_tree *tree = trial->tree;
  if (!import_outputs(trial, built, error) || !job_plans_fetch(trial, error))
    return false;
  coverage_exclude(trial, built, MADE_BY_BUILD);
  g_autoptr(GHashTable) programs = run_list_read(tree);
  generators_count(tree, programs, true);
  if (local_trial_build_includes_test(trial))
    unplanned_scan_census_test(tree, programs, NULL);
  else
    unplanned_scan_census_build(tree, programs);
  return true;
}

/* A later trial asks first, since a guarded action goes into the journal with its plan. */
static bool learn_later_build(local_trial *trial, bool built, GError **error) {
  if (!job_plans_fetch(trial, error) || !import_outputs(trial, built, error))
    return false;
  trial_experiment_add_linked_jobs(trial);
  g_autoptr(GHashTable) programs = run_list_read(trial->tree);
  generators_count(trial->tree, programs, false);
  return true;
}

static void print_notices(const work_tree *tree) {
  g_autoptr(GPtrArray) notices = notices_take(tree->folder);
  for (guint i = 0; i < notices->len; i++)
    cli_remark("warning: %s", (const char *)notices->pdata[i]);
}

static bool learn_build(local_trial *trial, bool built, GError **error) {
  tree_read_journal(trial->tree);
  print_notices(trial->tree);
  if (!job_check_faults(trial, error))
    return false;
  return local_trial_is_census(trial) ? learn_census_build(trial, built, error)
                                      : learn_later_build(trial, built, error);
}

/* ---- What it should have done ---- */

static const build_job *find_failed_job(const local_trial *trial) {
  JOBS_EACH (trial->tree->jobs, job) {
    bool must_succeed =
        (job->searched || job_is_holder(job)) && !job_is_probe(job) && !job->latest->by_test;
    if (must_succeed && job_ran_in(job, trial->record->id) && !job_succeeded(job))
      return job;
  }
  return NULL;
}

/* Removes from an array of stale jobs those that the build did not have to run. */
static void keep_those_owed_by_build(const work_tree *tree, GPtrArray *stale) {
  for (guint i = stale->len; i-- > 0;) {
    const build_job *job = stale->pdata[i];
    if (!job->by_build || job_check_is_left_by_configure(job) || generators_is_made_once(tree, job))
      g_ptr_array_remove_index(stale, i);
  }
}

/* One whose output is gone had a temporary name, or shows in the link that read it. */
static void add_links_by_wrong_driver(const local_trial *trial, GPtrArray *stale) {
  g_autoptr(GPtrArray) wrong = stale_by_baseline(trial->tree, local_trial_holds_links(trial));
  for (guint i = 0; i < wrong->len; i++) {
    build_job *link = wrong->pdata[i];
    if (job_is_holder(link) && link->known_objects->len && !g_ptr_array_find(stale, link, NULL) &&
        outputs_inspect(trial->tree, link) != OUTPUT_GONE)
      g_ptr_array_add(stale, link);
  }
}

GPtrArray *build_check_missed(const local_trial *trial, build_state state) {
  GPtrArray *stale = state == BUILD_HAS_STALE_OBJECTS ? stale_jobs(trial->tree, trial->record->id)
                                                      : stale_links(trial->tree);
  if (state != BUILD_HAS_STALE_OBJECTS)
    add_links_by_wrong_driver(trial, stale);
  keep_those_owed_by_build(trial->tree, stale);
  return stale;
}

static const char *explain_missed_compile(const local_trial *trial, build_job *missed) {
  const work_tree *tree = trial->tree;
  if (tree->state->by_hand && !g_str_equal(tree->jobs->trial, trial->record->id))
    return "Nothing has been built in this trial: build again, in a shell that has the session's "
           "env";
  if (missed->kind == TREE__RECORD__KIND__ACTION && !missed->output[0])
    return "It names no output, so the build must run its tool every time; name the output";
  switch (outputs_inspect(tree, missed)) {
  case OUTPUT_UNKNOWN:
    return "Its output was replaced without the compiler running here: a cache, a copy or a build "
           "outside the session did that. Turn that off";
  case OUTPUT_GONE:
    return "Its output is not where the compiler left it, so nothing could be marked as out of "
           "date. If it is a configuration test, configure before the search; otherwise make the "
           "build command rebuild everything, as in 'make clean && make'";
  default:
    return "Its output was made to look old, but the build does not go by that file's time: it may "
           "use a stamp file or a cache, have no rule for it, or need it "
           "only after cleaning. Make the build command rebuild everything, as in 'make clean && "
           "make'; unchanged files are then served quickly";
  }
}

static bool check_compiles(const local_trial *trial, GError **error) {
  g_autoptr(GPtrArray) stale = build_check_missed(trial, BUILD_HAS_STALE_OBJECTS);
  if (!stale->len)
    return true;
  g_autofree char *name = job_check_describe(trial->tree, stale->pdata[0]);
  g_autofree char *others = g_strdup_printf(" and %u more", stale->len - 1);
  error_set(error, "a needed recompile did not happen: %s%s. %s", name,
            stale->len > 1 ? others : "", explain_missed_compile(trial, stale->pdata[0]));
  backdate_jobs(trial->tree, stale);
  return false;
}

/* A stale archive makes the links that read it stale too, so it is the better one to name. */
static const build_job *choose_holder_to_name(const GPtrArray *stale) {
  for (guint i = 0; i < stale->len; i++)
    if (((const build_job *)stale->pdata[i])->kind == TREE__RECORD__KIND__ARCHIVE)
      return stale->pdata[i];
  return stale->pdata[0];
}

static void explain_stale_holder(const work_tree *tree, const build_job *holder, GError **error) {
  g_autoptr(GPtrArray) outdated = stale_objects(holder);
  g_autofree char *name = tree_show(tree, holder->output);
  g_autofree char *object = outdated->len ? job_check_describe(tree, outdated->pdata[0]) : NULL;
  error_set(error,
            "a needed link did not happen: %s does not hold this trial's %s. The build may "
            "not list that as a prerequisite, or may update an archive only in part; make "
            "the build command remove %s first",
            name, object ? object : "objects", name);
}

/* `ar u` replaces a member only with a file from a later second. So an archive can be stale
 * although its archiver has just run, and running that again would change nothing. Returns the jobs
 * of such members, which have to be compiled again in a later second, or NULL if there is no such
 * archive. */
static GPtrArray *find_members_not_replaced(const local_trial *trial, const GPtrArray *stale) {
  GPtrArray *members = NULL;
  for (guint i = 0; i < stale->len; i++) {
    const build_job *holder = stale->pdata[i];
    if (holder->kind != TREE__RECORD__KIND__ARCHIVE || !job_ran_in(holder, trial->record->id))
      continue;
    if (!members)
      members = g_ptr_array_new();
    g_ptr_array_extend_and_steal(members, stale_objects(holder));
  }
  return members;
}

static bool check_links(const local_trial *trial, GError **error) {
  g_autoptr(GPtrArray) stale = build_check_missed(trial, BUILD_HAS_STALE_LINKS);
  if (!stale->len)
    return true;
  explain_stale_holder(trial->tree, choose_holder_to_name(stale), error);
  g_autoptr(GPtrArray) members = find_members_not_replaced(trial, stale);
  if (members)
    g_ptr_array_extend(stale, members, NULL, NULL);
  backdate_jobs(trial->tree, stale);
  if (members)
    backdate_await_next_second();
  return false;
}

/* If the build is the test and none of its jobs failed, it failed in a program that it ran. That
 * program must have been linked under this plan. */
static build_state check_failed_build(const local_trial *trial, GError **error) {
  bool failed_in_program = local_trial_build_is_test(trial) && !find_failed_job(trial);
  if (failed_in_program && !check_links(trial, error))
    return BUILD_HAS_STALE_LINKS;
  return BUILD_FAILED;
}

build_state build_check(local_trial *trial, bool built, GError **error) {
  if (!learn_build(trial, built, error) || !census_sources_check(trial->tree, error) ||
      !job_check_followed_plan(trial, error))
    return BUILD_UNUSABLE;
  if (!built)
    return check_failed_build(trial, error);
  const build_job *failed = find_failed_job(trial);
  if (failed) {
    g_autofree char *name = job_check_describe(trial->tree, failed);
    error_set(error, "%s failed to build", name);
    return BUILD_FAILED;
  }
  if (!check_compiles(trial, error))
    return BUILD_HAS_STALE_OBJECTS;
  return check_links(trial, error) ? BUILD_MATCHES_PLAN : BUILD_HAS_STALE_LINKS;
}

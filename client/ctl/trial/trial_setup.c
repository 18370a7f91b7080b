#include "client/ctl/trial/trial_setup.h"

#include <time.h>
#include <unistd.h>

#include "client/ctl/base/cli.h"
#include "client/ctl/tree/action_log.h"
#include "client/ctl/tree/backdate.h"
#include "client/ctl/tree/census_sources.h"
#include "client/ctl/tree/stale.h"
#include "client/ctl/tree/tainted.h"
#include "client/ctl/trial/job_plans.h"
#include "client/ctl/trial/trial_checkpoints.h"
#include "client/ctl/trial/trial_experiment.h"
#include "client/ctl/watch/run_list.h"
#include "client/shared/held_notes.h"
#include "client/shared/install.h"
#include "client/shared/plan_file.h"
#include "client/shared/ways.h"
#include "lib/common/variables.h"

#define ENV_SAVED_MB "BISECT_SAVED_MB"
#define FAULTS_FILE TREE_TRIAL_FILE TRIAL_FAULTS_SUFFIX

enum { DEFAULT_SAVED_MB = 4096 };

/* ---- The plan file and the trial file ---- */

/* `taken` is the set of the rows' names, in hex. The first job to want a name keeps it. */
static void add_row(GArray *rows, GHashTable *taken, const build_job *job, bytes name) {
  job_plan row = {digest_from_bytes(name), job->key,  job->wanted, job->must_run,
                  job->in_experiment,      job->held, job->split,  job->groups};
  if (name.len && g_hash_table_add(taken, g_strdup(digest_to_hex(row.name).text)))
    g_array_append_val(rows, row);
}

static digest next_turn(GHashTable *taken, bytes paths) {
  for (uint64_t turn = 0;; turn++) {
    digest name = plan_file_turn_name(digest_from_bytes(paths), turn);
    if (!g_hash_table_contains(taken, digest_to_hex(name).text))
      return name;
  }
}

/* The wrapper finds a compile's row by one of its Names, so a job gets a row for each. Jobs that
 * share a source and an output are told apart by their turn, in the order in which they first ran.
 * The name that leaves the output out is only for a job whose output had a temporary name. */
static GArray *list_rows(const work_tree *tree) {
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(job_plan));
  g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  JOBS_EACH (tree->jobs, job) {
    const Tree__Names *names = job->searched ? job->census->names : NULL;
    if (!names)
      continue;
    add_row(rows, taken, job, names->exact);
    digest turn = next_turn(taken, names->paths);
    add_row(rows, taken, job, digest_to_bytes(&turn));
    g_autofree char *first_output = bytes_to_text(job->census->output);
    if (!g_file_test(first_output, G_FILE_TEST_EXISTS))
      add_row(rows, taken, job, names->recipe);
  }
  return rows;
}

static bool write_trial_file(const local_trial *trial, GError **error) {
  g_autofree char *path = tree_path(trial->tree, TREE_TRIAL_FILE);
  g_autofree char *lines =
      g_strdup_printf("format=1\nserver=%s\ntrial=%s\n", trial->daemon->address, trial->record->id);
  return file_publish(path, lines, strlen(lines), error);
}

static bool write_files(const local_trial *trial, bool testing, GError **error) {
  const work_tree *tree = trial->tree;
  const PB(Options) *options = trial->session->options;
  uint64_t saved_mb = DEFAULT_SAVED_MB;
  PB(Way__Kind) best_way;
  if (!cli_setting(ENV_SAVED_MB, &saved_mb, error) || !ways_read_best(&best_way, error))
    return false;
  if (trial->record->plan && trial->record->plan->mix && !tree->state->baseline)
    return error_set(error,
                     "the trial needs a baseline, and this work tree has not been given one");
  /* With --disable-rule, even a job that has no row gives other code than an ordinary build. */
  AUTO_MESSAGE PB(Job) *default_job = NULL;
  if (options->n_disabled_rules) {
    default_job = job_plans_fetch_default(trial, error);
    if (!default_job)
      return false;
  }
  AUTO_MESSAGE Tree__Experiment *experiment = NULL;
  if (trial_experiment(trial)) {
    experiment = trial_experiment_prepare(trial, error);
    if (!experiment)
      return false;
  }

  g_autofree char *modules = install_modules();
  g_autofree char *cache = install_cache();
  AUTO_MESSAGE Tree__Checkpoints *checkpoints = trial_checkpoints_orders(trial);
  Tree__Orders header = TREE__ORDERS__INIT;
  header.trial = trial->record->id;
  header.server = bytes_of(trial->daemon->address);
  header.root = tree->state->root;
  header.modules = bytes_of(modules);
  header.cache = bytes_of(cache);
  header.adapter_cxx = bytes_of(g_getenv(ENV_CXX));
  header.census = local_trial_is_census(trial);
  header.audit = options->audit != NULL;
  header.testing = testing;
  header.link_failure_may_be_bug = local_trial_build_is_test(trial);
  header.saved_limit_bytes = saved_mb << 20;
  header.began_ns = tree->state->census_began_ns;
  header.stand_in = trial->stand_in;
  header.experiment = experiment;
  header.baseline = tree->state->baseline;
  header.links_held = local_trial_holds_links(trial);
  header.best_way = best_way;
  header.checkpoints = checkpoints;
  if (default_job)
    header.base_plan = default_job->plan_digest;
  g_autoptr(GArray) rows = list_rows(tree);
  tree_remove_file(tree, FAULTS_FILE);
  action_log_remove(tree);
  return plan_file_write(tree->folder, &header, rows, error) && write_trial_file(trial, error);
}

/* ---- Beginning a trial ---- */

/* Files get their times from the coarse clock, which lags behind the exact one. */
static int64_t file_clock_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static void begin_census(local_trial *trial) {
  work_tree *tree = trial->tree;
  /* What an earlier census compiled must be compiled again, even without a clean command. */
  tainted_backdate(tree);
  backdate_jobs(tree, tree->jobs->all);
  tree_forget_jobs(tree);
  trial_checkpoints_drop(trial);
  g_clear_pointer(&trial->external_jobs, g_ptr_array_unref);

  /* Of the state, only what says whose tree it is carries over. */
  AUTO_MESSAGE Tree__State *old = tree->state;
  Tree__State *state = tree->state = message_new(&tree__state__descriptor);
  state->format = old->format;
  state->session_id = g_strdup(old->session_id);
  state->server = bytes_copy(old->server);
  state->root = bytes_copy(old->root);
  state->driver = g_strdup(old->driver);
  state->by_hand = old->by_hand;
  state->baseline = g_steal_pointer(&old->baseline);
  state->census_trial = g_strdup(trial->record->id);
  state->census_began_ns = file_clock_now_ns();
}

static void forget_open_trial(Tree__State *state) {
  g_free(state->trial.data);
  state->trial = (bytes){0};
}

/* This reaches the disk before any build can skip a step, so that a crash leaves a tree that is
 * known to be dirty. A trial by hand is kept too, since a later command judges it. */
static bool save_as_dirty(const local_trial *trial, GError **error) {
  Tree__State *state = trial->tree->state;
  state->dirty = true;
  forget_open_trial(state);
  if (state->by_hand)
    state->trial.data = g_bytes_unref_to_data(message_pack(trial->record), &state->trial.len);
  return tree_save(trial->tree, error);
}

static void backdate_stale(const local_trial *trial) {
  const work_tree *tree = trial->tree;
  g_autoptr(GPtrArray) stale = stale_jobs_and_links(tree, trial->record->id);
  /* A build that is the test may fail in a program that it links and then runs. Linking that again
   * makes the build run it again, even if no object has changed. */
  JOBS_EACH (tree->jobs, job) {
    if (job->kind != TREE__RECORD__KIND__LINK)
      continue;
    bool has_other_flags =
        job->latest->link_switch != trial_experiment_link_switch(trial) && !job_is_probe(job);
    if (local_trial_build_is_test(trial) || has_other_flags)
      g_ptr_array_add(stale, job);
  }
  g_ptr_array_extend_and_steal(stale, stale_by_baseline(tree, local_trial_holds_links(trial)));
  backdate_jobs(tree, stale);
}

bool trial_setup_begin(local_trial *trial, GError **error) {
  jobs_resolve(trial->tree->jobs);
  if (local_trial_is_census(trial))
    begin_census(trial);
  else if (!census_sources_check(trial->tree, error) || !job_plans_fetch(trial, error))
    return false;
  tree_prune_logs(trial->tree, trial->record);
  tree_empty(trial->tree, TREE_SIGHTINGS_FOLDER);
  held_notes_clear(trial->tree->folder, HELD_NOTE_REJECTION);
  if (!save_as_dirty(trial, error) || !write_files(trial, false, error))
    return false;
  backdate_stale(trial);
  return trial_setup_for_build(trial, error);
}

bool trial_setup_for_build(local_trial *trial, GError **error) {
  const work_tree *tree = trial->tree;
  backdate_await_copies(tree);
  if (trial->session->options->audit)
    return true;
  /* If the build includes the test, the census's build is the one chance to list what that runs. */
  bool lists_test = local_trial_is_census(trial) && local_trial_build_includes_test(trial);
  return run_list_begin(tree, lists_test ? RUN_LIST_EVERYTHING : tree->state->census_began_ns,
                        error);
}

bool trial_setup_for_test(local_trial *trial, GError **error) {
  return write_files(trial, true, error);
}

char *trial_setup_take_fault(const local_trial *trial) {
  g_autofree char *path = tree_path(trial->tree, FAULTS_FILE);
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL))
    return NULL;
  unlink(path);
  return g_strndup(text, strcspn(text, "\n"));
}

/* ---- Ending it ---- */

void trial_setup_withdraw(const work_tree *tree) {
  plan_file_withdraw(tree->folder);
  tree_remove_file(tree, TREE_TRIAL_FILE);
  run_list_end(tree);
}

unsigned trial_setup_end(work_tree *tree) {
  trial_setup_withdraw(tree);
  unsigned count = tainted_backdate(tree);
  forget_open_trial(tree->state);
  tree_save(tree, NULL);
  tree_empty(tree, "scratch");
  return count;
}

#include "client/ctl/driver/builder.h"

#include "client/ctl/base/capture.h"
#include "client/ctl/base/cli.h"
#include "client/ctl/check/baseline_check.h"
#include "client/ctl/check/build_check.h"
#include "client/ctl/check/disk_full.h"
#include "client/ctl/judge/judge.h"
#include "client/ctl/tree/environment.h"
#include "client/ctl/tree/removal.h"
#include "client/ctl/trial/trial_experiment.h"
#include "client/ctl/trial/trial_setup.h"
#include "client/ctl/watch/generators.h"

/* A build that lacks a prerequisite brings one level of archives up to date each time it runs. This
 * is enough for an archive in an archive in a program. */
enum { MAX_BUILDS = 5 };

static bool run_phase(trial_monitor *monitor, const char *phase, process_spec how,
                      process_result *ran, GError **error) {
  g_autofree char *log_path = local_trial_log_path(monitor->trial, phase);
  process_spec hooks = monitor_hooks(monitor);
  how.log_path = log_path;
  how.tick = hooks.tick;
  how.ended = hooks.ended;
  how.context = hooks.context;
  return process_run(&how, ran, error);
}

bool builder_clean(trial_monitor *monitor, const char *command, GError **error) {
  progress_update(&monitor->progress, "cleaning");
  g_auto(GStrv) environment = environment_outside();
  process_spec how = {.shell_command = command, .environment = environment};
  process_result ran;
  if (!run_phase(monitor, "clean", how, &ran, error))
    return false;
  g_autofree char *log_path = local_trial_log_path(monitor->trial, "clean");
  if (ran.status == PROCESS_NOT_FOUND) {
    error_set(error, "the clean command was not found; check its spelling and its path");
    capture_quote(log_path, error);
    return false;
  }
  /* It often fails in a tree that has never been built. */
  if (process_failed(&ran))
    cli_remark("warning: the clean command exits with %u; see %s", ran.status, log_path);
  return true;
}

bool builder_run_once(trial_monitor *monitor, process_spec how, process_result *built,
                      GError **error) {
  const local_trial *trial = monitor->trial;
  g_auto(GStrv) environment = environment_for_build(trial->tree, trial->daemon->address, error);
  environment = trial_experiment_environment(trial, environment_add(environment, trial->variables));
  how.environment = environment;
  return environment && run_phase(monitor, "build", how, built, error);
}

bool builder_rebuild_outside(const work_tree *tree, const char *clean, const char *build,
                             uint64_t timeout_ms, GError **error) {
  g_auto(GStrv) environment = environment_outside();
  g_autofree char *log_path = tree_path(tree, "logs/extra-build.log");
  process_spec how = {.shell_command = clean,
                      .environment = environment,
                      .log_path = log_path,
                      .timeout_ms = timeout_ms};
  process_result ran;
  if (clean && !process_run(&how, &ran, error))
    return false;
  how.shell_command = build;
  return process_run(&how, &ran, error);
}

/* `round` counts the trial's builds from 1. */
static bool run_round(trial_monitor *monitor, process_spec how, int round, process_result *built,
                      GError **error) {
  local_trial *trial = monitor->trial;
  progress_update(&monitor->progress, "building");
  if (round > 1 && !trial_setup_for_build(trial, error))
    return false;
  cleanup_process_renew(&monitor->cleanup, trial->tree);
  how.timeout_ms = judge_build_timeout_ms(trial, how.timeout_ms);
  if (!builder_run_once(monitor, how, built, error))
    return false;
  Tree__State *state = trial->tree->state;
  if (!built->timed_out && !trial_experiment_has_checks(trial))
    state->longest_build_ms = MAX(state->longest_build_ms, built->duration_ms);
  return true;
}

typedef enum round_decision { ROUND_ACCEPT, ROUND_BUILD_AGAIN, ROUND_GIVE_UP } round_decision;

static round_decision decide_after_round(build_state state, const process_result *built, int round,
                                         bool ran_jobs) {
  if (state == BUILD_MATCHES_PLAN || state == BUILD_FAILED)
    return ROUND_ACCEPT;
  if (state == BUILD_UNUSABLE || state == BUILD_HAS_STALE_OBJECTS)
    return ROUND_GIVE_UP;
  /* Links are stale. A build that fails may always stop before it reaches them, so it gets only one
   * more try, and none if it timed out. */
  if (process_failed(built) && (round > 1 || built->timed_out))
    return ROUND_ACCEPT;
  /* Each round backdates the stale links. If no job runs in the next one, none ever will. */
  bool in_vain = round >= MAX_BUILDS || (round > 1 && !ran_jobs);
  return in_vain ? ROUND_GIVE_UP : ROUND_BUILD_AGAIN;
}

/* An experiment may need files that the search never had to build again. If the build cannot do
 * that, it counts as failed, which costs the diagnosis one trial and not the whole result. */
static bool fail_experiment(const char *log_path, const GError *problem, process_result *built,
                            GError **error) {
  g_autofree char *line = g_strdup_printf("bisectctl: %s\n", problem->message);
  built->status = EXIT_FAILURE;
  return file_write(log_path, bytes_of(line), true, error);
}

/* Returns whether the jobs that the build has missed need not run after all. A build that includes
 * the test runs the program as it would a generator, so it must first show that it can rebuild. */
static bool excuse_missed_jobs(const local_trial *trial, build_state state) {
  if (state != BUILD_HAS_STALE_OBJECTS ||
      (local_trial_build_includes_test(trial) && !jobs_any_tainted(trial->tree->jobs)))
    return false;
  g_autoptr(GPtrArray) missed = build_check_missed(trial, state);
  return generators_mark_made_once(trial->tree, missed);
}

/* Takes `problem`. */
static bool give_up(const local_trial *trial, build_state state, GError *problem,
                    process_result *built, GError **error) {
  g_autoptr(GError) cause = problem;
  g_autofree char *log_path = local_trial_log_path(trial, "build");
  if (state != BUILD_UNUSABLE && trial_experiment(trial))
    return fail_experiment(log_path, cause, built, error);
  /* If the daemon is gone, the build's output explains nothing. */
  if (!connection_failed_with(cause, RPC_UNAVAILABLE))
    capture_quote(log_path, &cause);
  g_propagate_error(error, g_steal_pointer(&cause));
  return false;
}

bool builder_run_checked(trial_monitor *monitor, process_spec how, process_result *built,
                         unsigned *runs, GError **error) {
  local_trial *trial = monitor->trial;
  g_autofree char *log_path = local_trial_log_path(trial, "build");
  g_autoptr(GError) problem = NULL;
  build_state state = BUILD_MATCHES_PLAN;
  removal *removed = NULL;
  for (int round = 1;; round++) {
    size_t journal_before = trial->tree->jobs->journal_offset;
    bool ran = run_round(monitor, how, round, built, error);
    bool removed_in_vain = removed && !removal_end(g_steal_pointer(&removed));
    if (!ran)
      return false;
    ++*runs;
    /* If this build failed for lack of those files, that says nothing about the plan. */
    if (removed_in_vain) {
      cleanup_process_renew(&monitor->cleanup, trial->tree);
      if (excuse_missed_jobs(trial, state))
        continue;
      return give_up(trial, state, g_steal_pointer(&problem), built, error);
    }

    g_clear_error(&problem);
    state = build_check(trial, !process_failed(built), &problem);
    cleanup_process_renew(&monitor->cleanup, trial->tree);
    if (state != BUILD_MATCHES_PLAN && !disk_full_check(trial, log_path, error))
      return false;
    if (state == BUILD_FAILED && !process_failed(built))
      built->status = EXIT_FAILURE;

    bool ran_jobs = trial->tree->jobs->journal_offset != journal_before;
    round_decision decision = decide_after_round(state, built, round, ran_jobs);
    if (decision == ROUND_ACCEPT)
      return !process_failed(built) || baseline_check_failure(trial, built->timed_out, error);
    if (decision == ROUND_GIVE_UP && state != BUILD_UNUSABLE)
      removed = removal_begin(trial->tree, build_check_missed(trial, state));
    if (decision == ROUND_GIVE_UP && !removed && !excuse_missed_jobs(trial, state))
      return give_up(trial, state, g_steal_pointer(&problem), built, error);
  }
}

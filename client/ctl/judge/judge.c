#include "client/ctl/judge/judge.h"

#include "client/ctl/base/capture.h"
#include "client/ctl/base/cli.h"
#include "client/ctl/judge/obstacles.h"
#include "client/ctl/trial/trial_experiment.h"

enum {
  /* Unoptimized code can be ten times slower. */
  TIMEOUT_FACTOR = 20,
  /* A test that fails may stop long before one that passes would. */
  NO_PASS_YET_FACTOR = 4,
  MIN_TEST_TIMEOUT_MS = 30000,
  MIN_BUILD_TIMEOUT_MS = 120000,
  /* How much slower checks make a program and its build, at worst. */
  CHECKED_TEST_FACTOR = 50,
  CHECKED_BUILD_FACTOR = 10,
  /* A sanitizer takes this long to look up the lines for its reports. */
  CHECKED_TEST_MARGIN_MS = 5000,
};

/* ---- The reference failure ---- */

static void set_reference(Tree__State *state, const process_result *ended) {
  state->knows_failure = true;
  state->failure_timed_out = ended->timed_out;
  state->failure_status = ended->timed_out ? 0 : ended->status;
  g_free(state->failed_job.data);
  state->failed_job = (bytes){0};
}

/* The duration counts even if it timed out, since a hang is given as long again in each trial. */
static void set_test_as_reference(Tree__State *state, const process_result *tested) {
  set_reference(state, tested);
  state->longest_test_ms = MAX(state->longest_test_ms, tested->duration_ms);
}

static void set_build_as_reference(Tree__State *state, const process_result *built,
                                   const PB(Build) *build) {
  set_reference(state, built);
  state->longest_build_ms = MAX(state->longest_build_ms, built->duration_ms);
  if (build->n_failed_jobs && !built->timed_out)
    state->failed_job = bytes_copy(build->failed_jobs[0]->job);
}

void judge_forget_reference(Tree__State *state) {
  state->knows_failure = false;
  g_free(state->failure_output.data);
  state->failure_output = (bytes){0};
}

static const PB(Trial) *find_first_failure(const GPtrArray *trials) {
  for (guint i = 0; i < trials->len; i++) {
    const PB(Trial) *record = trials->pdata[i];
    if (record->state == PB_(TRIAL__STATE__STATE_FINISHED) &&
        record->verdict == PB_(VERDICT__VERDICT_BAD) && record->failure)
      return record;
  }
  return NULL;
}

static bool awaits_flaky_failure(const local_trial *trial) {
  const PB(Options) *options = trial->session->options;
  return (options->flaky || options->compare.len) && !trial->tree->state->knows_failure;
}

bool judge_fetch_reference(const local_trial *trial, GError **error) {
  if (!awaits_flaky_failure(trial) || local_trial_is_census(trial) ||
      local_trial_is_reference(trial))
    return true;
  g_autoptr(GPtrArray) trials = connection_list_trials(trial->daemon, trial->session->name, error);
  if (!trials)
    return false;
  const PB(Trial) *first = find_first_failure(trials);
  if (!first)
    return true;
  process_result ended = {.status = first->failure->status,
                          .timed_out = first->failure->timed_out,
                          .duration_ms = first->test_duration_ms};
  if (local_trial_build_is_test(trial) && first->build)
    set_build_as_reference(trial->tree->state, &ended, first->build);
  else
    set_test_as_reference(trial->tree->state, &ended);
  return true;
}

/* A command that is simply broken fails too, and only its user can tell that from the bug. So the
 * reference failure is shown at once, and kept for the result. */
static void show_reference(const local_trial *trial, const char *phase,
                           const process_result *ended) {
  /* Output that merely differs is shown as a drift. */
  if (ended->compared && !ended->status && !ended->timed_out)
    return;
  g_autofree char *log_path = local_trial_log_path(trial, phase);
  g_autofree char *ending =
      ended->timed_out ? g_strdup("it timed out") : g_strdup_printf("status %u", ended->status);
  g_autoptr(GError) failure = NULL;
  error_set(&failure, "The %s %s with everything on (%s).", phase,
            ended->compared && !ended->timed_out ? "ends" : "fails", ending);
  capture_quote(log_path, &failure);
  cli_remark("%s", failure->message);
  g_free(trial->tree->state->failure_output.data);
  trial->tree->state->failure_output = bytes_copy(bytes_of(failure->message));
}

/* ---- Gathering the facts ---- */

/* A miscompiled program may exit with any status, so the shell's complaint must be there too. After
 * the census the command is known to work, so only a complaint from its own shell counts. */
static bool was_not_found(const local_trial *trial, const char *phase,
                          const process_result *ended) {
  if (ended->timed_out ||
      (ended->status != PROCESS_CANNOT_RUN && ended->status != PROCESS_NOT_FOUND))
    return false;
  g_autofree char *log_path = local_trial_log_path(trial, phase);
  g_autofree char *last = capture_last_lines(log_path);
  g_autofree char *pattern =
      g_strconcat(local_trial_is_census(trial) ? "" : "^sh: .*",
                  "(not found|No such file|Permission denied|Is a directory)", NULL);
  return g_regex_match_simple(pattern, last, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* A flaky bug may pass the census, and show first in a later trial that runs every step. */
static bool may_be_reference(const local_trial *trial) {
  const PB(Plan) *plan = trial->record->plan;
  bool runs_every_step = !plan || (!plan->cut && !plan->n_overrides && !plan->experiment);
  return local_trial_is_census(trial) || (awaits_flaky_failure(trial) && runs_every_step);
}

static bool test_failed_to_build(const local_trial *trial) {
  JOBS_EACH (trial->tree->jobs, job) {
    bool worked_in_census = job->census && !job->census->status && !job->excluded;
    bool failed_now =
        job_ran_in(job, trial->record->id) && job_finished(job) && job->latest->status;
    if (job->latest->by_test && worked_in_census && failed_now)
      return true;
  }
  return false;
}

static verdict_facts gather_facts(const local_trial *trial, const char *phase,
                                  const process_result *ended) {
  return (verdict_facts){.trial_kind = trial->record->kind,
                         .ended = ended,
                         .not_found = was_not_found(trial, phase, ended),
                         .state = trial->tree->state,
                         .may_be_reference = may_be_reference(trial)};
}

/* ---- Acting on the ruling ---- */

static const char *advise_on_baseline(const PB(Options) *options) {
  if (options_have_baseline(options))
    return "Mend that, or choose another --good-compiler or --good-flags in a new session";
  return "It is the build with every step skipped; if the project needs its optimizer, give "
         "--good-flags or --good-compiler in a new session";
}

static void explain_refusal(const local_trial *trial, const char *phase,
                            const process_result *ended, verdict_refusal refusal, GError **error) {
  const PB(Options) *options = trial->session->options;
  switch (refusal) {
  case REFUSAL_NONE:
    return;
  case REFUSAL_NOT_FOUND:
    error_set(error,
              "the %s command was not found or cannot be run (status %u). It runs under sh -c "
              "in %s: check its path, with ./ for a file there, and its permissions",
              phase, ended->status, trial->tree->root);
    break;
  case REFUSAL_UNEXPECTED_OUTPUT:
    error_set(error,
              "the %s fails with everything on, but its output does not match --expect; mend "
              "the pattern, or the other failure",
              phase);
    break;
  case REFUSAL_TEST_SKIPS:
    error_set(error, "the test exits with 125 (skip) with everything on, so there is no failure to "
                     "search for; make it fail with another status when the bug shows");
    break;
  case REFUSAL_BUILD_FAILS:
    error_set(error,
              "the build %s with everything on. Mend it, or leave out --%s to "
              "search for the cause of that failure",
              ended->timed_out ? "timed out" : "fails", options->compare.len ? "compare" : "test");
    break;
  case REFUSAL_BASELINE_BUILD_FAILS:
    error_set(error,
              "a compile that the command runs fails in the baseline, so there is no output to "
              "compare with. %s",
              advise_on_baseline(options));
    break;
  case REFUSAL_BASELINE_TIMES_OUT:
    error_set(error,
              "the baseline's run timed out after %.1f s, so there is no output to compare with. "
              "It may be much slower than the build's own: give a longer --test-timeout",
              (double)ended->duration_ms / 1000);
    break;
  case REFUSAL_BASELINE_SKIPS:
    error_set(error,
              "the baseline's run exits with 125 (skip), so there is no output to compare with. %s",
              advise_on_baseline(options));
    break;
  }
  g_autofree char *log_path = local_trial_log_path(trial, phase);
  capture_quote(log_path, error);
}

PB(Verdict) judge_test(const local_trial *trial, verdict_rule *rule, const process_result *tested,
                       GError **error) {
  Tree__State *state = trial->tree->state;
  if (!tested->timed_out && !trial_experiment_has_checks(trial)) {
    state->longest_test_ms = MAX(state->longest_test_ms, tested->duration_ms);
    if (!process_failed(tested))
      state->longest_pass_ms = MAX(state->longest_pass_ms, tested->duration_ms);
  }
  state->test_has_passed |= !process_failed(tested);

  verdict_facts facts = gather_facts(trial, "test", tested);
  facts.test_failed_to_build = test_failed_to_build(trial);
  facts.experiment_failed = obstacles_spoiled_test(trial, process_failed(tested));
  verdict_ruling ruling = rule(&facts);
  if (ruling.is_reference) {
    set_test_as_reference(state, tested);
    show_reference(trial, "test", tested);
  }
  explain_refusal(trial, "test", tested, ruling.refusal, error);
  return ruling.verdict;
}

PB(Verdict) judge_build(const local_trial *trial, verdict_rule *rule, const process_result *built,
                        const PB(Build) *build, GError **error) {
  const build_job *followed = jobs_find(trial->tree->jobs, trial->record->only_job);
  verdict_facts facts = gather_facts(trial, "build", built);
  facts.build = build;
  facts.followed_job = trial->record->only_job;
  facts.followed_job_succeeded =
      followed && job_ran_in(followed, trial->record->id) && job_succeeded(followed);
  verdict_ruling ruling = rule(&facts);
  if (ruling.is_reference) {
    set_build_as_reference(trial->tree->state, built, build);
    show_reference(trial, "build", built);
  }
  if (process_failed(built) && ruling.verdict == PB_(VERDICT__VERDICT_SKIP))
    obstacles_explain_build(trial);
  explain_refusal(trial, "build", built, ruling.refusal, error);
  return ruling.verdict;
}

/* ---- Timeouts ---- */

/* The census has none, since nothing is known yet. If the bug is a hang, every bad trial waits out
 * the timeout, so that gets no margin. */

static uint64_t default_build_timeout_ms(const local_trial *trial) {
  const Tree__State *state = trial->tree->state;
  if (local_trial_is_census(trial))
    return 0;
  if (state->failure_timed_out && local_trial_build_is_test(trial))
    return state->longest_build_ms;
  return MAX(MIN_BUILD_TIMEOUT_MS, TIMEOUT_FACTOR * state->longest_build_ms);
}

static uint64_t default_test_timeout_ms(const local_trial *trial) {
  const Tree__State *state = trial->tree->state;
  if (local_trial_is_census(trial))
    return 0;
  /* A census that ended badly says nothing of how long a whole run takes. */
  if (local_trial_is_reference(trial) && (state->failure_status || state->failure_timed_out))
    return 0;
  if (state->failure_timed_out)
    return state->longest_test_ms;
  uint64_t timeout_ms = MAX(MIN_TEST_TIMEOUT_MS, TIMEOUT_FACTOR * state->longest_test_ms);
  return state->test_has_passed ? timeout_ms : NO_PASS_YET_FACTOR * timeout_ms;
}

uint64_t judge_build_timeout_ms(const local_trial *trial, uint64_t given_ms) {
  uint64_t usual_ms = given_ms ?: default_build_timeout_ms(trial);
  return trial_experiment_has_checks(trial) ? CHECKED_BUILD_FACTOR * usual_ms : usual_ms;
}

/* If the bug is a hang, a test that is merely slow would be taken for it, and each one that does
 * hang waits out the timeout. So this scales the time that a test takes to end, and not the
 * timeout. A test that has never ended is taken to need a tenth of its timeout. */
uint64_t judge_test_timeout_ms(const local_trial *trial, uint64_t given_ms) {
  const Tree__State *state = trial->tree->state;
  uint64_t usual_ms = given_ms ?: default_test_timeout_ms(trial);
  if (!trial_experiment_has_checks(trial))
    return usual_ms;
  uint64_t needed_ms = state->longest_test_ms;
  if (state->failure_timed_out)
    needed_ms = state->test_has_passed ? state->longest_pass_ms : usual_ms / 10;
  return MAX(usual_ms, CHECKED_TEST_FACTOR * needed_ms + CHECKED_TEST_MARGIN_MS);
}

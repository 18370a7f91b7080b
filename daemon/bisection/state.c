/* How the search can be straight-line code and still keep nothing between calls.
 *
 * The search asks for the verdict on a plan, and this module looks for it among the finished
 * trials. If there is none, it requests a trial of that plan and answers PENDING, and the search
 * returns. The next call starts from the beginning, takes the same path, and gets one verdict
 * further.
 *
 * Example: the first call asks about limit 500, which nobody has tried, so the response is a
 * trial of 500. The second call finds that 500 failed, asks about 250, and so responds with 250.
 *
 * One call may request several plans. A request that another driver is running already is
 * matched with that trial. The first request that nobody is running becomes the response, and
 * the rest are dropped. That is how several drivers get different trials. */
#include "daemon/bisection/state.h"

#include <math.h>

#include "daemon/plan/plan.h"
#include "lib/support/message.h"
#include "lib/support/text.h"

/* A flaky test's verdict on a plan is settled once the odds are this high, or after this many
 * runs. */
enum { SETTLING_ODDS = 100, MAX_RUNS = 100 };

/* Whether some job failed in the same way in both builds. Builds that name no failed job cannot
 * be told apart, so they count as alike. */
static bool builds_fail_alike(const PB(Build) *a, const PB(Build) *b) {
  if (!a || !b || a->n_failed_jobs + b->n_failed_jobs == 0)
    return true;
  for (size_t i = 0; i < a->n_failed_jobs; i++)
    for (size_t j = 0; j < b->n_failed_jobs; j++)
      if (a->failed_jobs[i]->kind == b->failed_jobs[j]->kind &&
          bytes_equal(a->failed_jobs[i]->job, b->failed_jobs[j]->job))
        return true;
  return false;
}

static PB(Verdict) verdict_of(const search_state *self, const PB(Trial) *trial) {
  bool build_is_test = self->options->build_is_test;
  if (trial->kind == LOCATE)
    return PENDING;
  if (trial->kind == LISTING) {
    /* A listing may run only one job, so it has a verdict only if a person tested the build. */
    bool judged = trial->tested && !build_is_test && trial->verdict != SKIP;
    return judged ? trial->verdict : PENDING;
  }
  bool is_census = !self->n_finished;
  if (trial->verdict == BAD && build_is_test && !is_census &&
      !builds_fail_alike(self->finished[0].trial->build, trial->build))
    return SKIP;
  return trial->verdict == GOOD || trial->verdict == BAD ? trial->verdict : SKIP;
}

static const PB(Failure) *failure_of(const search_state *self, const PB(Trial) *trial) {
  if (trial->failure)
    return trial->failure;
  return self->options->build_is_test && trial->build ? trial->build->failure : NULL;
}

static observation observe(const search_state *self, const PB(Trial) *trial,
                           const step_list *steps) {
  return (observation){.trial = trial,
                       .steps = steps,
                       .key = plan_key_of(trial->plan, self->census),
                       .verdict = verdict_of(self, trial),
                       .failure = failure_of(self, trial)};
}

bool state_same_program(const search_state *self, const observation *a, const observation *b) {
  const PB(Build) *left = a->trial->build;
  const PB(Build) *right = b->trial->build;
  /* A build that fails may stop anywhere, so where the build is the test, its fingerprint covers
   * only a part of the program and proves nothing. */
  return plan_keys_equal(a->key, b->key) ||
         (!self->options->build_is_test && left && right && left->fingerprint.len &&
          bytes_equal(left->fingerprint, right->fingerprint));
}

/* Whether the trial timed out in a way that might be the bug. */
static bool test_timed_out(const search_state *self, const observation *seen) {
  if (seen->verdict != SKIP || !seen->failure || !seen->failure->timed_out)
    return false;
  /* With `expect`, only the failure that it describes counts. */
  if (self->options->expect.len)
    return false;
  /* A compile that hangs is another bug. */
  const PB(Build) *build = seen->trial->build;
  if (!build)
    return true;
  return self->options->build_is_test ? !build->n_failed_jobs : !build->failure;
}

static void note_timing(const search_state *self, observation *seen) {
  const PB(Trial) *trial = seen->trial;
  seen->duration_ms = self->options->build_is_test && trial->build ? trial->build->duration_ms
                                                                   : trial->test_duration_ms;
  seen->timed_out = test_timed_out(self, seen);
  for (size_t i = 0; (seen->timed_out || trial->reused_from) && i < self->n_finished; i++) {
    const observation *other = &self->finished[i];
    if (other->trial->number == trial->reused_from)
      seen->duration_ms = other->trial->test_duration_ms;
    if (other->verdict == GOOD && state_same_program(self, seen, other))
      seen->timed_out = false;
  }
}

static const PB(Trial) *find_traced_pass(const search_state *self) {
  for (size_t i = 1; i < self->n_finished; i++)
    if (self->finished[i].verdict == GOOD && self->finished[i].trial->activity)
      return self->finished[i].trial;
  return NULL;
}

void state_init(search_state *self, const search_input *input) {
  *self = (search_state){.census = input->known,
                         .options = input->options,
                         .drivers = MAX(input->drivers, 1),
                         .finished = g_new(observation, input->n_finished + 1),
                         .open = g_new(observation, input->n_open + 1),
                         .response = message_new(&bisect__v1__start_trial_response__descriptor),
                         .arena = g_ptr_array_new_with_free_func(g_free),
                         .messages = g_ptr_array_new_with_free_func(message_free),
                         .origins = g_array_new(FALSE, FALSE, sizeof(culprit_origin)),
                         .rates = {.with_bug = 0.5, .without_bug = 0.002}};
  self->response->progress = message_new(&bisect__v1__progress__descriptor);
  for (; self->n_finished < input->n_finished; self->n_finished++) {
    const finished_trial *next = &input->finished[self->n_finished];
    self->finished[self->n_finished] = observe(self, next->trial, next->steps);
  }
  for (size_t i = 0; i < self->n_finished; i++)
    note_timing(self, &self->finished[i]);
  for (; self->n_open < input->n_open; self->n_open++)
    self->open[self->n_open] = observe(self, input->open[self->n_open], NULL);
  self->drivers = MAX(self->drivers, (unsigned)self->n_open + 1);
  if (census_activity(self->census))
    self->guess = activity_prior_new(census_activity(self->census), find_traced_pass(self));
}

bool state_has_trial(const search_state *self) { return self->response->trial; }

bool state_is_pending(const search_state *self) {
  bool pending = state_has_trial(self) || self->waiting;
  for (size_t i = 0; i < self->n_open; i++)
    pending |= self->open[i].claimed;
  return pending;
}

PB(StartTrialResponse) *state_finish(search_state *self) {
  if (state_is_pending(self))
    g_clear_pointer(&self->response->conclusion, message_free);
  else
    state_set_progress(self, 0, 0);
  activity_prior_free(self->guess);
  g_free(self->finished);
  g_free(self->open);
  g_array_unref(self->origins);
  g_ptr_array_unref(self->arena);
  g_ptr_array_unref(self->messages);
  return self->response;
}

static const char *keep_text(search_state *self, char *text) {
  g_ptr_array_add(self->arena, text);
  return text;
}

const char *state_printf(search_state *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return keep_text(self, text);
}

const char *state_printable(search_state *self, bytes name) {
  return keep_text(self, text_printable(name));
}

const char *state_describe_step(search_state *self, const PB(Pipeline) *pipeline,
                                const PB(StepId) *step) {
  return state_printf(self, "%s on %s in %s", state_printable(self, step->pass),
                      step->symbol.len ? state_printable(self, step->symbol) : "the module",
                      state_printable(self, plan_pipeline_name(pipeline)));
}

const PB(Step) *state_get_step(search_state *self, const step_list *steps, uint64_t number) {
  PB(Step) *step = step_list_get(steps, number);
  g_ptr_array_add(self->messages, step);
  return step;
}

const char *state_describe_limit_only(search_state *self, const PB(Pipeline) *pipeline) {
  return state_printf(self, "%s cannot skip one step and run the next without an adapter: %s.",
                      state_printable(self, pipeline->compiler),
                      state_printable(self, pipeline->way->why));
}

const char *state_test_noun(const search_state *self) {
  return self->options->build_is_test ? "build" : "test";
}

bool state_keeps_passes(const search_state *self) {
  return self->options->n_keep || self->options->n_only;
}

bool state_statuses_differ(const PB(Failure) *a, const PB(Failure) *b) {
  return a && b && (a->status != b->status || a->timed_out != b->timed_out);
}

bool state_failures_differ(const PB(Failure) *a, const PB(Failure) *b) {
  return state_statuses_differ(a, b) ||
         (a && b && !bytes_equal(a->output_digest, b->output_digest));
}

bool state_tells_apart(const search_state *self, const PB(Failure) *a, const PB(Failure) *b) {
  return self->output_varies ? state_statuses_differ(a, b) : state_failures_differ(a, b);
}

cut_point state_all_off(const search_state *self) {
  return adjustments_first_cut(NO_ADJUSTMENTS, self->census, 0);
}

bool state_input_changed(const PB(Trial) *trial, const PB(Pipeline) *pipeline) {
  for (size_t i = 0; trial->build && i < trial->build->n_downstream_jobs; i++)
    if (bytes_equal(trial->build->downstream_jobs[i], pipeline_job_key(pipeline)))
      return true;
  return false;
}

bool state_input_varies(const search_state *self, const PB(Pipeline) *pipeline) {
  for (size_t i = 0; i < self->n_finished; i++)
    if (state_input_changed(self->finished[i].trial, pipeline))
      return true;
  return false;
}

static bool is_other_failure(const search_state *self, const PB(Failure) *failure) {
  for (size_t i = 0; failure && i < self->n_other_failures; i++)
    if (!state_tells_apart(self, failure, self->other_failures[i]))
      return true;
  return false;
}

void state_add_run(const search_state *self, plan_runs *sum, const observation *seen) {
  PB(Verdict) verdict = seen->timed_out && self->timeouts_fail ? BAD : seen->verdict;
  if (verdict == PENDING)
    return;
  if (seen->trial->build && !seen->trial->build->failure)
    sum->program = seen->trial->build->fingerprint;
  sum->timed_out |= seen->timed_out;
  if (seen->timed_out || verdict == GOOD)
    sum->duration_ms = MAX(sum->duration_ms, seen->duration_ms);
  bool tested = !seen->trial->reused_from;
  bool confirms = seen->trial->kind == CONFIRM;
  if (verdict == SKIP || (verdict == BAD && is_other_failure(self, seen->failure)))
    verdict = self->unjudged_passes ? GOOD : SKIP;
  if (verdict == SKIP || (confirms && !tested)) {
    sum->unjudged++;
    if (sum->verdict == PENDING)
      sum->verdict = SKIP;
    return;
  }
  if (tested) {
    sum->good += verdict == GOOD;
    sum->bad += verdict == BAD;
    sum->confirmations += confirms;
    sum->resumed += seen->trial->build && seen->trial->build->resumed;
  }
  if (sum->bad)
    sum->verdict = BAD;
  else
    sum->verdict = sum->good ? GOOD : verdict;
  if (verdict == BAD && !sum->failure)
    sum->failure = seen->failure;
  if (verdict == BAD && tested)
    sum->last_failure = seen->failure;
}

PB(Verdict) state_tested_verdict(const search_state *self, const observation *seen) {
  plan_runs one = {0};
  state_add_run(self, &one, seen);
  return one.good || one.bad ? one.verdict : PENDING;
}

plan_runs state_runs_at(const search_state *self, adjustment_set adjustments, cut_point at) {
  plan_key key = plan_key_at(adjustments, self->census, at);
  plan_runs sum = {0};
  for (size_t i = 0; i < self->n_finished; i++)
    if (plan_keys_equal(self->finished[i].key, key))
      state_add_run(self, &sum, &self->finished[i]);
  return sum;
}

const PB(Drift) *state_drift_at(const search_state *self, adjustment_set adjustments,
                                cut_point at) {
  plan_key key = plan_key_at(adjustments, self->census, at);
  const PB(Drift) *drift = NULL;
  for (size_t i = 0; i < self->n_finished; i++) {
    if (!plan_keys_equal(self->finished[i].key, key))
      continue;
    for (size_t j = 0; j < self->n_finished; j++) {
      const PB(Trial) *tested = self->finished[j].trial;
      bool gave_verdict = j == i || tested->number == self->finished[i].trial->reused_from;
      if (gave_verdict && tested->drift && (!drift || (!drift->count && tested->drift->count)))
        drift = tested->drift;
    }
  }
  return drift;
}

bool state_any_passed(const search_state *self) {
  for (size_t i = 0; i < self->n_finished; i++)
    if (self->finished[i].verdict == GOOD)
      return true;
  return false;
}

/* Returns true if another driver is running this plan, in a trial that no earlier request has
 * claimed. Any kind of trial will do for a probe. */
static bool claim_open(search_state *self, PB(Trial__Kind) kind, const PB(Plan) *plan) {
  plan_key key = plan_key_of(plan, self->census);
  for (size_t i = 0; i < self->n_open; i++) {
    observation *other = &self->open[i];
    const PB(Trial) *trial = other->trial;
    if (!other->claimed && plan_keys_equal(other->key, key) &&
        (kind == PROBE || kind == trial->kind) &&
        bytes_equal(trial->plan->detail_pipeline, plan->detail_pipeline)) {
      other->claimed = true;
      return true;
    }
  }
  return false;
}

/* Whether the pipeline's job may run alone. It then reads whatever input the driver's last trial
 * left in the work tree, so that input must be the same under every plan. */
static bool may_run_alone(const search_state *self, const PB(Pipeline) *pipeline) {
  return pipeline->stage == PB_(STAGE__STAGE_COMPILE) && !state_input_varies(self, pipeline);
}

static void describe_comparison(search_state *self, PB(Trial) *trial) {
  size_t count;
  const size_t *indexes = census_job(self->census, trial->plan->comparison->job, &count);
  bytes job = trial->plan->comparison->job;
  bytes label = count ? plan_pipeline_label(self->census, indexes[0]) : job;
  const char *name = job.len ? state_printable(self, label) : "the links";
  trial->description = bytes_printf("comparing %s with the baseline's", name);
  if (count && may_run_alone(self, census_at(self->census, indexes[0])))
    trial->only_job = bytes_copy(job);
}

void state_request_plan(search_state *self, PB(Trial__Kind) kind, PB(Plan) *plan) {
  if (state_has_trial(self) || claim_open(self, kind, plan)) {
    message_free(plan);
    return;
  }
  PB(Trial) *trial = message_new(&bisect__v1__trial__descriptor);
  self->response->trial = trial;
  trial->kind = kind;
  trial->plan = plan;
  trial->candidates = self->response->progress->candidates;
  trial->needs_test = (kind == PROBE || kind == CONFIRM) && !self->options->build_is_test;
  trial->may_reuse = kind == PROBE && trial->needs_test && !self->options->flaky;
  /* If tracing is what makes the test fail, some trial must come to show that. */
  enum { MOST_TRACED_TRIALS = 6 };
  trial->wants_activity = trial->may_reuse && self->guess &&
                          self->n_finished < MOST_TRACED_TRIALS &&
                          activity_prior_wants_a_pass(self->guess) && !state_any_passed(self);
  /* The two limits on either side of a step are confirmed with ordinary builds. */
  trial->may_resume =
      trial->needs_test && (kind == PROBE || !plan->cut || plan_find_transformation_limit(plan));
  g_autofree char *words = plan_describe(plan, self->census);
  size_t index;
  if (plan->comparison) {
    describe_comparison(self, trial);
  } else if (kind == LISTING && census_find(self->census, plan->detail_pipeline, &index)) {
    const PB(Pipeline) *pipeline = census_at(self->census, index);
    if (may_run_alone(self, pipeline))
      trial->only_job = bytes_copy(pipeline_job_key(pipeline));
    trial->description =
        bytes_printf("%s, listing the steps of %s", words,
                     state_printable(self, plan_pipeline_label(self->census, index)));
  } else if (kind == LOCATE) {
    trial->only_job = bytes_copy(plan->ask_job);
    trial->description =
        bytes_printf("%s, following %s", words, state_printable(self, plan->ask_job));
  } else {
    trial->description = bytes_of(g_steal_pointer(&words));
  }
}

void state_request(search_state *self, PB(Trial__Kind) kind, adjustment_set adjustments,
                   cut_point at) {
  if (!state_has_trial(self))
    state_request_plan(self, kind, adjustments_to_plan(adjustments, self->census, at));
}

void state_request_listing(search_state *self, PB(Trial__Kind) kind, adjustment_set adjustments,
                           cut_point at, size_t pipeline) {
  PB(Plan) *plan = adjustments_to_plan(adjustments, self->census, at);
  plan->detail_pipeline = bytes_copy(census_at(self->census, pipeline)->key);
  state_request_plan(self, kind, plan);
}

/* This is Wald's sequential test. Each run multiplies the odds that the plan has the bug. With
 * rates of 0.5 and 0.002, a failure multiplies them by 250 and a pass by about a half, so one
 * failure settles the verdict, and so do seven passes. The rate is capped so that one pass never
 * does. */
PB(Verdict) state_flaky_verdict(plan_runs runs, failure_rates assumed) {
  double with_bug = MIN(assumed.with_bug, 0.9);
  double log_odds = runs.bad * log(with_bug / assumed.without_bug) +
                    runs.good * log((1 - with_bug) / (1 - assumed.without_bug));
  if (fabs(log_odds) < log(SETTLING_ODDS) && runs.good + runs.bad < MAX_RUNS)
    return PENDING;
  return log_odds > 0 ? BAD : GOOD;
}

PB(Verdict) state_judge(search_state *self, PB(Trial__Kind) kind, adjustment_set adjustments,
                        cut_point at) {
  if (adjustments_find_unable(adjustments, self->census))
    return SKIP;
  plan_runs runs = state_runs_at(self, adjustments, at);
  unsigned tested = runs.good + runs.bad;
  PB(Verdict) verdict = tested || kind == PROBE ? runs.verdict : PENDING;
  if (self->options->flaky)
    verdict = state_flaky_verdict(runs, self->rates);
  unsigned unjudged_allowed = 2 * tested + (kind == CONFIRM ? 1 : 0);
  if (verdict == PENDING && runs.unjudged > unjudged_allowed)
    verdict = SKIP;
  if (verdict == PENDING)
    state_request(self, kind, adjustments, at);
  return verdict;
}

void state_set_progress(search_state *self, uint64_t candidates, double trials_left) {
  if (state_has_trial(self))
    return;
  PB(Progress) *progress = self->response->progress;
  progress->candidates = candidates;
  progress->trials_left = (uint32_t)ceil(trials_left);
  progress->probes_left = 0;
  progress->inside_step = false;
  progress->probe_depth = 0;
  while (progress->n_likely_jobs)
    g_free(progress->likely_jobs[--progress->n_likely_jobs].data);
  g_clear_pointer(&progress->likely_jobs, g_free);
}

PB(Conclusion) *state_conclusion(search_state *self) {
  if (!self->response->conclusion)
    self->response->conclusion = message_new(&bisect__v1__conclusion__descriptor);
  return self->response->conclusion;
}

PB(Culprit__Cure) state_cure_of(PB(Verdict) verdict) {
  if (verdict == GOOD)
    return PB_(CULPRIT__CURE__CURE_YES);
  return verdict == BAD ? PB_(CULPRIT__CURE__CURE_NO) : PB_(CULPRIT__CURE__CURE_UNKNOWN);
}

void state_say(search_state *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *sentence = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  bytes *message = &state_conclusion(self)->message;
  bytes before = *message;
  *message = bytes_printf("%.*s%s%s", BYTES_ARG(before), before.len ? " " : "", sentence);
  g_free(before.data);
}

/* The state of one call to search_next: what the trials so far showed, and the response that is
 * being built. It lives for that call only, and owns the memory that the other modules allocate
 * through it. */
#ifndef DAEMON_BISECTION_STATE_H
#define DAEMON_BISECTION_STATE_H

#include "daemon/bisection/input.h"
#include "daemon/plan/activity_prior.h"
#include "daemon/plan/plan_key.h"

/* A function that returns PENDING has requested a trial, and its caller should return too. */
#define PENDING PB_(VERDICT__VERDICT_NONE)
#define GOOD PB_(VERDICT__VERDICT_GOOD)
#define BAD PB_(VERDICT__VERDICT_BAD)
/* The trial could not be judged. Comments call such a trial, or its plan, "unjudged". */
#define SKIP PB_(VERDICT__VERDICT_SKIP)

/* Narrows the range. It may reuse the verdict of an earlier trial that built the same program. */
#define PROBE PB_(TRIAL__KIND__KIND_PROBE)
/* Lists one pipeline's steps, or compares a job with the baseline's, and runs no test. */
#define LISTING PB_(TRIAL__KIND__KIND_DETAIL)
/* Always runs the test. */
#define CONFIRM PB_(TRIAL__KIND__KIND_CONFIRM)
/* Runs one job alone, to see where its compiler dies. */
#define LOCATE PB_(TRIAL__KIND__KIND_LOCATE)

enum {
  MAX_OTHER_FAILURES = 6,
  /* For estimates of the trials left. */
  USUAL_CONFIRMATIONS = 2,
  USUAL_STEP_CONFIRMATIONS = 6,
};

/* A trial, with what the search derives from it. */
typedef struct observation {
  const PB(Trial) *trial;
  const step_list *steps;
  plan_key key;
  /* PENDING if the trial says nothing about the whole build. */
  PB(Verdict) verdict;
  const PB(Failure) *failure;
  /* How long its test took, or the test whose verdict it reused. */
  uint64_t duration_ms;
  /* It is unjudged because the test timed out, and the same program never passed. */
  bool timed_out;
  /* For an open trial: it has been matched with a request, so the search is waiting for it. */
  bool claimed;
} observation;

/* What all the trials of one plan showed. Zeroes mean that there were none. */
typedef struct plan_runs {
  /* BAD if any real test failed, or else GOOD if any passed, or else a reused verdict or SKIP. */
  PB(Verdict) verdict;
  /* The first failure, and the latest in a real test. */
  const PB(Failure) *failure;
  const PB(Failure) *last_failure;
  /* Counts of real tests, and of trials that could not be judged. */
  unsigned good;
  unsigned bad;
  unsigned unjudged;
  /* How many of the real tests were run to confirm, and so did not lead the search to this plan. */
  unsigned confirmations;
  /* How many of them tested a build for which a compiler went on from a checkpoint. */
  unsigned resumed;
  /* The build's fingerprint, or empty. */
  bytes program;
  /* Whether a test timed out. */
  bool timed_out;
  /* Of the slowest test that passed or timed out. */
  uint64_t duration_ms;
} plan_runs;

/* How often a flaky test fails. */
typedef struct failure_rates {
  double with_bug;
  double without_bug;
} failure_rates;

/* Under which plan a culprit of wrong code was found. */
typedef struct culprit_origin {
  adjustment_set adjustments;
  /* The cut just before it. */
  cut_point below;
  bool timeouts_fail;
} culprit_origin;

typedef struct search_state {
  const census *census;
  const PB(Options) *options;
  unsigned drivers;
  /* NULL if nothing is known of what the test ran. */
  activity_prior *guess;
  observation *finished;
  size_t n_finished;
  observation *open;
  size_t n_open;
  PB(StartTrialResponse) *response;
  /* Plain memory, and messages, that state_finish frees. */
  GPtrArray *arena;
  GPtrArray *messages;
  /* Another driver is running an experiment that the diagnosis needs. */
  bool waiting;

  /* For the diagnosis. `origins` has a culprit_origin for each culprit of wrong code. */
  GArray *origins;
  bool failure_reproduced;
  bool test_unreliable;

  /* How the test first failed with everything on, or NULL if that is not known. */
  const PB(Failure) *failure;
  /* A second failure with everything on had the same status and other output. */
  bool output_varies;
  /* A second failure with everything on was unlike the first, and like that with everything off. */
  bool failure_changed;

  /* The next fields change how trials are counted, as the search goes from one phase to another. */

  /* A timeout counts as a failure, because less optimized code passed quickly. */
  bool timeouts_fail;
  /* The test failed with no step in any file that it enters, so the culprit is probably elsewhere.
   */
  bool entered_files_cleared;
  /* An unjudged plan counts as a pass. This is for a chain, which only has to show the failure. */
  bool unjudged_passes;
  /* Failures that are put down to code which does not work unoptimized. They count as unjudged. */
  const PB(Failure) *other_failures[MAX_OTHER_FAILURES];
  size_t n_other_failures;
  /* With `flaky`: the estimated rates, and the tests with the first culprit on that gave them. */
  failure_rates rates;
  plan_runs rate_tests;
} search_state;

void state_init(search_state *self, const search_input *input);
/* Frees everything else, and returns the response, for message_free. */
PB(StartTrialResponse) *state_finish(search_state *self);

/* What the trials showed. */

plan_runs state_runs_at(const search_state *self, adjustment_set adjustments, cut_point at);
void state_add_run(const search_state *self, plan_runs *sum, const observation *seen);
/* Returns GOOD or BAD if the trial ran a real test whose verdict counts, or else PENDING. */
PB(Verdict) state_tested_verdict(const search_state *self, const observation *seen);
/* Returns what a flaky test's runs on one plan add up to, or PENDING if they are too few to say. */
PB(Verdict) state_flaky_verdict(plan_runs runs, failure_rates assumed);
/* Returns the drift of the plan's first test that failed, or else of its first, or NULL. */
const PB(Drift) *state_drift_at(const search_state *self, adjustment_set adjustments, cut_point at);
bool state_any_passed(const search_state *self);
bool state_same_program(const search_state *self, const observation *a, const observation *b);
/* Whether the pipeline's input was generated, and came out differently than in the census. */
bool state_input_changed(const PB(Trial) *trial, const PB(Pipeline) *pipeline);
/* Whether that was so in any trial. */
bool state_input_varies(const search_state *self, const PB(Pipeline) *pipeline);
/* Returns the cut with everything off, under no adjustments. */
cut_point state_all_off(const search_state *self);
/* Whether `keep` or `only` makes some passes always run, which no stock limit would. */
bool state_keeps_passes(const search_state *self);

/* Comparing failures. Each of these returns false if either failure is NULL. */

/* Whether they differ in exit status, or only one of them is a timeout. */
bool state_statuses_differ(const PB(Failure) *a, const PB(Failure) *b);
/* Whether they differ in that or in their output. */
bool state_failures_differ(const PB(Failure) *a, const PB(Failure) *b);
/* The same, but ignores the output once that is known to vary from run to run. */
bool state_tells_apart(const search_state *self, const PB(Failure) *a, const PB(Failure) *b);

/* Requesting trials. */

/* Returns the verdict on a plan, or requests a trial and returns PENDING. With CONFIRM only a
 * real test counts, and one unjudged trial is tried again. With `flaky` the plan is tested until
 * its runs settle the verdict. A plan that some pipeline cannot follow is SKIP, with no trial. */
PB(Verdict) state_judge(search_state *self, PB(Trial__Kind) kind, adjustment_set adjustments,
                        cut_point at);
void state_request(search_state *self, PB(Trial__Kind) kind, adjustment_set adjustments,
                   cut_point at);
/* The same, and has the pipeline list its steps. */
void state_request_listing(search_state *self, PB(Trial__Kind) kind, adjustment_set adjustments,
                           cut_point at, size_t pipeline);
/* Takes the plan. */
void state_request_plan(search_state *self, PB(Trial__Kind) kind, PB(Plan) *plan);
/* Whether the response has its trial, so that further requests have no effect. */
bool state_has_trial(const search_state *self);
/* Whether it has, or the search is waiting for another driver's trial. */
bool state_is_pending(const search_state *self);
/* Sets the response's progress, unless it has its trial already. */
void state_set_progress(search_state *self, uint64_t candidates, double trials_left);

/* Concluding. */

/* Returns the conclusion so far. It is dropped at the end if the search is pending after all. */
PB(Conclusion) *state_conclusion(search_state *self);
/* Adds a sentence to the conclusion's message. */
void state_say(search_state *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Returns whether skipping some steps cures the test, given the verdict with them skipped. */
PB(Culprit__Cure) state_cure_of(PB(Verdict) verdict);

/* The state owns what these return. */

const char *state_printf(search_state *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *state_printable(search_state *self, bytes name);
/* Such as "SROAPass on main in src/a.c". */
const char *state_describe_step(search_state *self, const PB(Pipeline) *pipeline,
                                const PB(StepId) *step);
/* A sentence on a pipeline that can follow only a limit, and on what would change that. */
const char *state_describe_limit_only(search_state *self, const PB(Pipeline) *pipeline);
/* "test", or "build" where the build is the test. */
const char *state_test_noun(const search_state *self);
const PB(Step) *state_get_step(search_state *self, const step_list *steps, uint64_t number);

#endif

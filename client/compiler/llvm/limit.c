/* A plan names steps by pass, unit and occurrence, but LLVM takes only numbers, and those shift
 * after each skipped step. So the program runs with a guess, and a gate goes over its log. If they
 * differ, the gate's answers are the next guess. Each guess is right for at least one more step.
 *
 * Example: the plan skips GVN on f. The first run skips nothing, and logs that step as 51. The
 * second has -opt-bisect=1-50,52-2147483647, and its log agrees. A plain limit takes one run.
 *
 * Every line of the log is a step, so a step's number is its stock number. Some of them are passes
 * that -O0 has too, and those may run although the plan skips them. */
#include "client/compiler/llvm/limit.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/compiler/llvm/bisect_log.h"
#include "client/compiler/llvm/stack_slots.h"
#include "client/job/repeated_run.h"
#include "lib/common/gate.h"
#include "lib/common/variables.h"
#include "lib/examined.h"
#include "lib/support/text.h"
#include "lib/unskippable.h"

#define LIMIT_OPTION "-opt-bisect-limit"
#define TRACKING_OPTION "-experimental-debug-variable-locations"

enum {
  NO_LIMIT = G_MAXINT32,
  /* How many guesses may be no better than an earlier one. */
  MOST_STALLS = 3,
  /* Printing the code after each step takes ten times as long as a compile, and far more in a large
   * file. The steps that are not reached in this time have an unknown change. */
  DUMP_SECONDS = 10,
};

typedef struct follower {
  const limit_job *job;
  /* The job's, without the user's own limit. */
  GPtrArray *arguments;
  guint users_limit;
  bool shows_log;
  bisect_pipeline *pipeline;
  const PB(PipelinePlan) *plan;
  repeated_run *runs;
  /* How many steps the pipeline has been told of. */
  guint told;
  /* Passes with at least this need run whatever the plan says. */
  pass_need forced;
  /* So does stack coloring after instruction selection, and it may be told to share no slots. */
  bool forces_coloring;
  bool shares_no_slots;
  /* The option that chooses the steps, and whether it skips any. */
  char *guess;
  bool skips;

  /* Of the latest run. */
  bisect_log *log;
  gate *gate;
  /* For each step that the gate has seen, whether it allows it. */
  GByteArray *allowed;
  bool has_strayed;
  bool says_it_died;
} follower;

bool limit_read_help(const char *help, Tree__Compiler *compiler) {
  static const struct {
    const char *option;
    limit_feature feature;
  } known[] = {
      {"-opt-bisect=", LIMIT_HAS_INTERVALS},
      {"-print-changed=", LIMIT_PRINTS_CHANGES},
      {TRACKING_OPTION, LIMIT_HAS_OLDER_VARIABLE_TRACKING},
  };
  for (size_t i = 0; help && i < G_N_ELEMENTS(known); i++)
    if (strstr(help, known[i].option))
      compiler->features |= known[i].feature;
  compiler->limit_only = !(compiler->features & LIMIT_HAS_INTERVALS);
  return help && strstr(help, LIMIT_OPTION "=");
}

/* ---- The user's own options ---- */

bool limit_is_overridden(const GPtrArray *arguments) {
  return arguments_match(arguments, "(^|[=, ])--?opt-(bisect(-verbose|-limit$|=|$)|disable)");
}

/* Some versions refuse the option twice. The word may hold more than the option, so that is
 * replaced by one which changes nothing. */
static void take_users_limit(follower *self) {
  g_autoptr(GPtrArray) expanded = arguments_expand((char **)self->arguments->pdata);
  for (guint i = 1; i < expanded->len; i++) {
    const char *word = expanded->pdata[i];
    const char *option = strstr(word, LIMIT_OPTION "=");
    if (!option)
      continue;
    char *rest;
    gint64 limit = g_ascii_strtoll(option + strlen(LIMIT_OPTION "="), &rest, 10);
    self->users_limit = limit < 0 ? NO_LIMIT : (guint)MIN(limit, NO_LIMIT);
    self->shows_log = true;
    char *harmless =
        g_strdup_printf("%.*s-print-before-all=false%s", (int)(option - word), word, rest);
    g_free(expanded->pdata[i]);
    expanded->pdata[i] = harmless;
    g_ptr_array_unref(self->arguments);
    self->arguments = g_ptr_array_ref(expanded);
  }
}

/* ---- What should run ---- */

static bool has_feature(const follower *self, limit_feature feature) {
  return self->job->compiler->features & feature;
}

static guint planned_limit(const follower *self) {
  return (guint)MIN(self->plan->limited ? self->plan->limit : NO_LIMIT, self->users_limit);
}

static void ask_gate(follower *self) {
  while (self->allowed->len < bisect_log_count(self->log)) {
    const logged_step *logged = bisect_log_step(self->log, self->allowed->len + 1);
    PB(StepId) id = PB_(STEP_ID__INIT);
    id.pass = bytes_of(logged->pass);
    id.unit = (PB(Unit))logged->unit;
    id.symbol = bytes_of(logged->symbol);
    PB(Step) step = PB_(STEP__INIT);
    step.id = &id;
    guint8 allows = gate_decide(self->gate, &step, NULL, 0) > 0;
    g_byte_array_append(self->allowed, &allows, 1);
  }
}

static bool is_forced(const follower *self, guint number) {
  const logged_step *step = bisect_log_step(self->log, number);
  return (step->need >= self->forced || (self->forces_coloring && step->drops_markers)) &&
         number <= self->users_limit;
}

static bool is_wanted(const follower *self, guint number) {
  return is_forced(self, number) ||
         (self->allowed->data[number - 1] && number <= self->users_limit);
}

/* With no intervals, a pass can be forced to run only along with all before it. Returns the last
 * step that runs for this reason, or 0. */
static guint find_floor(const follower *self) {
  guint number = has_feature(self, LIMIT_HAS_INTERVALS) ? 0 : bisect_log_count(self->log);
  while (number && !is_forced(self, number))
    number--;
  return number;
}

/* Returns the first step of the latest run that did not do as it should, or 0. */
static guint find_stray(const follower *self) {
  guint floor = find_floor(self);
  for (guint number = 1; number <= bisect_log_count(self->log); number++)
    if (bisect_log_step(self->log, number)->ran != (number <= floor || is_wanted(self, number)))
      return number;
  return 0;
}

static void guess_limit(follower *self, guint limit) {
  g_free(self->guess);
  self->skips = limit < self->users_limit;
  self->guess = g_strdup_printf(LIMIT_OPTION "=%d", limit == NO_LIMIT ? -1 : (int)limit);
}

/* Steps beyond the log go by the plan's limit. */
static void guess_intervals(follower *self) {
  guint count = bisect_log_count(self->log), limit = planned_limit(self), first = 1;
  g_autoptr(GString) list = g_string_new(NULL);
  for (guint number = 1; number <= count; number++) {
    if (is_wanted(self, number))
      continue;
    if (first < number)
      g_string_append_printf(list, first + 1 == number ? ",%u" : ",%u-%u", first, number - 1);
    first = number + 1;
  }
  guint last = MAX(count, limit);
  if (first <= last)
    g_string_append_printf(list, first == last ? ",%u" : ",%u-%u", first, last);
  guess_limit(self, 0);
  if (list->len) {
    g_free(self->guess);
    self->guess = g_strconcat("-opt-bisect=", list->str + 1, NULL);
  }
}

static void guess_again(follower *self) {
  if (has_feature(self, LIMIT_HAS_INTERVALS)) {
    guess_intervals(self);
    return;
  }
  guint limit = find_floor(self);
  while (limit < bisect_log_count(self->log) && is_wanted(self, limit + 1))
    limit++;
  guess_limit(self, limit);
}

/* ---- Telling the pipeline ---- */

static bool has_o0_form(const logged_step *step) {
  return step->need == PASS_DOWNGRADABLE || step->need == PASS_INSTRUMENTS;
}

/* False for the few lines that -O0 logs. */
static bool can_skip_any(const follower *self) {
  for (guint number = 1; number <= bisect_log_count(self->log); number++)
    if (!has_o0_form(bisect_log_step(self->log, number)))
      return true;
  return false;
}

static void tell_steps(follower *self, const bisect_log *dumps) {
  while (self->told < bisect_log_count(self->log)) {
    const logged_step *step = bisect_log_step(self->log, ++self->told);
    own_pipeline_should_run(
        self->pipeline, (bisect_step){.pass = step->pass,
                                      .unit = step->unit,
                                      .symbol = step->symbol,
                                      .stock_number = self->job->has_threads ? 0 : self->told,
                                      .flags = (has_o0_form(step) ? BISECT_STEP_DOWNGRADABLE : 0) |
                                               (step->back_end ? STEP_IN_BACK_END : 0)});
    PB(Change) change = dumps && self->told <= bisect_log_count(dumps)
                            ? bisect_log_step(dumps, self->told)->change
                            : PB_(CHANGE__CHANGE_UNKNOWN);
    if (step->ran && change != PB_(CHANGE__CHANGE_UNKNOWN))
      bisect_step_changed(self->pipeline, change == PB_(CHANGE__CHANGE_YES));
  }
}

/* The daemon wants to know where the program dies, and it may hang. So it hears of each step at
 * once, and a run that strays from the plan is ended, since it may be about to hang in a step that
 * the plan skips. */
static void stream_step(follower *self) {
  ask_gate(self);
  tell_steps(self, NULL);
  guint number = bisect_log_count(self->log);
  bool ran = bisect_log_step(self->log, number)->ran;
  bool may_be_below_floor = ran && !has_feature(self, LIMIT_HAS_INTERVALS);
  self->has_strayed = ran != is_wanted(self, number) && !may_be_below_floor;
}

/* ---- Running ---- */

/* The options that follow are ended by NULL. */
static GPtrArray *with_guess(const follower *self, const char *const *options) {
  const limit_job *job = self->job;
  GPtrArray *arguments = arguments_copy((char **)self->arguments->pdata);
  job->add_option(job, arguments, self->guess);
  /* With -g, several versions crash in tracking variables once instruction selection has been
   * skipped. The older way of tracking them has the same steps and gives the same code. */
  if (self->skips && has_feature(self, LIMIT_HAS_OLDER_VARIABLE_TRACKING) &&
      !arguments_match(arguments, TRACKING_OPTION))
    job->add_option(job, arguments, TRACKING_OPTION "=false");
  if (self->shares_no_slots)
    job->add_option(job, arguments, "-no-stack-coloring");
  for (; options && *options; options++)
    job->add_option(job, arguments, *options);
  if (job->cache)
    folder_remove(job->cache);
  return arguments;
}

static bool tells_of_death(bytes line) {
  static const char *const signs[] = {"Stack dump", "LLVM ERROR", "error in backend",
                                      "due to signal"};
  for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
    if (memmem(line.data, line.len, signs[i], strlen(signs[i])))
      return true;
  return false;
}

static line_fate take_line(bytes line, void *data) {
  follower *self = data;
  if (!bisect_log_read(self->log, line)) {
    self->says_it_died |= tells_of_death(line);
    return LINE_SHOWN;
  }
  if (self->plan->ask)
    stream_step(self);
  if (self->has_strayed)
    return LINE_ENDS_RUN;
  return self->shows_log ? LINE_SHOWN : LINE_DROPPED;
}

static void forget_run(follower *self) {
  g_clear_pointer(&self->log, bisect_log_free);
  g_clear_pointer(&self->gate, gate_free);
  g_byte_array_set_size(self->allowed, 0);
  self->has_strayed = self->says_it_died = false;
}

static _Noreturn void give_up(const follower *self, const char *why) {
  GError *error = NULL;
  error_set(&error, "%.*s cannot follow the plan for %s with stock flags: %s",
            BYTES_ARG(self->job->compiler->name), pipeline_key(self->pipeline), why);
  call_fail(error);
}

static int run_once(follower *self) {
  forget_run(self);
  self->log = bisect_log_new();
  self->gate = gate_new(self->plan);
  if (!self->gate)
    give_up(self, "there is not enough memory");
  g_autoptr(GPtrArray) arguments = with_guess(self, NULL);
  int status = repeated_run_again(self->runs, (char **)arguments->pdata, take_line, self);
  if (!bisect_log_is_in_order(self->log))
    give_up(self, "it runs LLVM in several threads or processes; set BISECT_WAY=file");
  ask_gate(self);
  return status;
}

/* Runs the program until its log agrees with the plan. */
static int settle(follower *self) {
  guint furthest = 0, stalls = 0;
  for (;;) {
    int status = run_once(self);
    /* Few programs need these passes, and forcing them costs runs. */
    if (status != 0 && !self->plan->ask && !find_stray(self) &&
        has_feature(self, LIMIT_HAS_INTERVALS))
      self->forced = PASS_NEEDED_TO_LINK;
    guint stray = find_stray(self);
    if (!stray)
      return status;
    stalls = stray > furthest ? 0 : stalls + 1;
    furthest = MAX(furthest, stray);
    if (stalls > MOST_STALLS)
      give_up(self, self->job->compiler->limit_only ? "it can only skip all steps from one on"
                                                    : "its steps differ from run to run");
    guess_again(self);
  }
}

static stack_slots inspect_slots(follower *self) {
  stack_slots slots = {.allowed = self->allowed};
  g_autoptr(GPtrArray) arguments = with_guess(self, (const char *[]){STACK_SLOTS_OPTIONS, NULL});
  repeated_run_again(self->runs, (char **)arguments->pdata, stack_slots_take_line, &slots);
  return slots;
}

static int settle_with_coloring(follower *self, bool forced) {
  self->forces_coloring = forced;
  guess_again(self);
  return settle(self);
}

static bool skipped_coloring_after_selection(follower *self) {
  self->forces_coloring = true;
  bool found = find_stray(self) != 0;
  self->forces_coloring = false;
  return found;
}

/* From 20 on, a skipped stack coloring leaves its lifetime markers in the code. The compiler then
 * crashes, or silently writes other instructions for them. So that pass has to run, and with no
 * intervals the few before it too. This follows the plan only if they do nothing else. Sharing
 * slots can be turned off, but only for all functions. Failing that, the job fails. */
static int remove_lifetime_markers(follower *self) {
  stack_slots skipped = inspect_slots(self);
  if (!skipped.has_markers_after)
    return settle(self);
  settle_with_coloring(self, true);
  stack_slots forced = inspect_slots(self);
  bool is_exact = digest_equal(skipped.code_before, forced.code_before) &&
                  !(forced.shared_against_plan && forced.shared_as_planned);
  self->shares_no_slots = is_exact && forced.shared_against_plan;
  int status = settle_with_coloring(self, is_exact);
  /* Where the build is the test, its failure would count as the bug, and no program is run. */
  if (is_exact || status != 0 || self->job->call->current.trial->link_failure_may_be_bug)
    return status;
  fprintf(stderr, "bisectd: %.*s makes wrong code if it stops just before stack coloring\n",
          BYTES_ARG(self->job->compiler->name));
  unlink(self->job->output);
  return W_EXITCODE(EXIT_FAILURE, 0);
}

typedef struct dump_reader {
  bisect_log *log;
  gint64 deadline_us;
} dump_reader;

static line_fate take_dump_line(bytes line, void *data) {
  dump_reader *reader = data;
  if (!bisect_log_read(reader->log, line)) {
    bisect_log_read_dump(reader->log, line);
    return LINE_DROPPED;
  }
  if (g_get_monotonic_time() < reader->deadline_us)
    return LINE_DROPPED;
  bisect_log_step(reader->log, bisect_log_count(reader->log))->change = PB_(CHANGE__CHANGE_UNKNOWN);
  return LINE_ENDS_RUN;
}

/* Returns a log that says which steps changed the code. It leaves no usable output. */
static bisect_log *learn_changes(follower *self) {
  dump_reader reader = {bisect_log_new(),
                        g_get_monotonic_time() + (gint64)DUMP_SECONDS * G_USEC_PER_SEC};
  g_autoptr(GPtrArray) arguments = with_guess(self, (const char *[]){"-print-changed=quiet", NULL});
  repeated_run_again(self->runs, (char **)arguments->pdata, take_dump_line, &reader);
  return reader.log;
}

static int follow(follower *self) {
  const PB(PipelinePlan) *plan = self->plan;
  /* A step beyond the limit may lie within one of those passes. And steps that have been streamed
   * cannot be taken back. */
  bool forces_all = plan->ask || plan->n_run || plan->n_keep || plan->n_only;
  self->forced = forces_all && has_feature(self, LIMIT_HAS_INTERVALS) ? PASS_NEEDED_TO_BUILD
                                                                      : PASS_INSTRUMENTS;
  guess_limit(self, planned_limit(self));
  int status = settle(self);
  if (!plan->ask && skipped_coloring_after_selection(self))
    status = remove_lifetime_markers(self);
  g_autoptr(bisect_log) dumps = NULL;
  if (status == 0 && plan->report_steps && !plan->ask && has_feature(self, LIMIT_PRINTS_CHANGES)) {
    dumps = learn_changes(self);
    status = settle(self);
  }
  if (can_skip_any(self))
    tell_steps(self, dumps);
  if (find_floor(self))
    pipeline_set_unskippable(self->pipeline,
                             "Without an adapter, this LLVM cannot skip the steps "
                             "that come before coverage or profile instrumentation.");
  repeated_run_show(self->runs);
  return status;
}

int limit_run(const limit_job *job) {
  bisect_pipeline *pipeline = own_pipeline_open(job->compiler, job->stage);
  if (job->unoptimized) {
    int status = call_run(job->call, (char **)job->arguments->pdata);
    own_pipeline_end(pipeline, status);
    return status;
  }
  g_autoptr(repeated_run) runs = repeated_run_new(job->call, job->reads_standard_input);
  follower self = {.job = job,
                   .arguments = arguments_copy((char **)job->arguments->pdata),
                   .users_limit = NO_LIMIT,
                   .shows_log = g_strcmp0(getenv(ENV_VERBOSE), "1") == 0,
                   .pipeline = pipeline,
                   .plan = pipeline_plan(pipeline),
                   .runs = runs,
                   .allowed = g_byte_array_new()};
  take_users_limit(&self);
  int status = follow(&self);
  /* After an ordinary error, such as a warning under -Werror, the last step is not to blame. */
  bool only_refused = WIFEXITED(status) && WEXITSTATUS(status) == 1 && !self.says_it_died;
  own_pipeline_end(pipeline, only_refused && self.told ? 0 : status);
  forget_run(&self);
  g_byte_array_unref(self.allowed);
  g_ptr_array_unref(self.arguments);
  g_free(self.guess);
  return status;
}

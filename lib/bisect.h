/* libbisect: lets a compiler, or any tool with skippable steps, take part in a bisection.
 *
 *     bisect_context *context = bisect_context_new();
 *     bisect_pipeline *pipeline;
 *     bisect_pipeline_info info = {.size = sizeof info, .key = "a.c", .compiler = "mycc 1.0"};
 *     if (bisect_pipeline_open(context, &info, &pipeline) < 0) fail();
 *     for (each pass and unit) {
 *       bisect_step step = {.size = sizeof step, .pass = "fold", .symbol = "main"};
 *       int run = bisect_should_run(pipeline, &step);
 *       if (run < 0) fail();
 *       if (run) bisect_step_changed(pipeline, fold(unit));
 *     }
 *     if (bisect_pipeline_close(pipeline) < 0) fail();
 *     bisect_context_free(context);
 *
 * Outside a session every step is allowed and nothing is connected to. Inside one, a call that
 * cannot reach the daemon retries for a bounded time and then returns an error. The caller must
 * then fail its job: a guess would give the search a wrong answer.
 *
 * A context may be shared by any number of threads once it is set up. A pipeline belongs to one
 * thread at a time. The library starts no thread, and never exits, forks or prints. Strings are
 * copied if they are kept, and need not be UTF-8. Structures begin with their own size so that
 * they can grow; zero the members that you do not use. */
#ifndef BISECT_H
#define BISECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bisect_context bisect_context;
typedef struct bisect_pipeline bisect_pipeline;

/* Negative results. The log callback gets the particulars. */
typedef enum bisect_error {
  BISECT_ERROR_ARGUMENT = -1,
  BISECT_ERROR_MEMORY = -2,
  BISECT_ERROR_CONFIGURATION = -3,
  BISECT_ERROR_UNREACHABLE = -4,
  BISECT_ERROR_REFUSED = -5,
} bisect_error;

typedef enum bisect_stage { BISECT_STAGE_COMPILE, BISECT_STAGE_LINK } bisect_stage;

typedef enum bisect_unit {
  BISECT_UNIT_OTHER,
  BISECT_UNIT_MODULE,
  BISECT_UNIT_SCC,
  BISECT_UNIT_FUNCTION,
  BISECT_UNIT_LOOP,
  BISECT_UNIT_REGION,
  BISECT_UNIT_BLOCK,
  BISECT_UNIT_MACHINE_FUNCTION,
} bisect_unit;

typedef struct bisect_pipeline_info {
  size_t size;
  /* Names the pipeline: unique in the build, and the same in every build. Under the compiler
   * wrapper it is appended to the job's key, and may be NULL if the job has one pipeline. */
  const char *key;
  /* The source file. Under the compiler wrapper NULL stands for the job's. */
  const char *source;
  /* Name and version, such as "clang 19.1.7". */
  const char *compiler;
  bisect_stage stage;
} bisect_pipeline_info;

/* The pass always runs. It gets no number, and is announced only to locate a crash or a hang. */
#define BISECT_STEP_REQUIRED 1U
/* The pass cannot be left out: when told to skip it, run its unoptimized form. */
#define BISECT_STEP_DOWNGRADABLE 2U

typedef struct bisect_step {
  size_t size;
  const char *pass;
  /* Other spellings of the pass, ended by NULL. Read only if BISECT_WANT_ALIASES is set. */
  const char *const *aliases;
  bisect_unit unit;
  /* The function that is or holds the unit, as the linker spells it. NULL for a module. */
  const char *symbol;
  /* Where the unit is defined. Read only if BISECT_WANT_DETAIL is set. */
  const char *file;
  uint32_t line;
  uint32_t flags;
  /* The number that the stock compiler's own limit gives this step. */
  uint64_t stock_number;
} bisect_step;

/* What the plan has a use for. Work out the costly parts of a step only when they are wanted. */
#define BISECT_WANT_DETAIL 1U   /* file, line and bisect_step_changed */
#define BISECT_WANT_REQUIRED 2U /* required passes */
#define BISECT_WANT_ALIASES 4U
#define BISECT_WANT_SEQUENCES 8U /* the plan counts or limits transformations */

/* Gets one line, without a newline, from the thread whose call failed. */
typedef void bisect_log_fn(void *data, const char *message);

/* Takes the current trial from the environment. Returns NULL only when out of memory. */
bisect_context *bisect_context_new(void);
/* Close the context's pipelines first. */
void bisect_context_free(bisect_context *context);
void bisect_context_set_log(bisect_context *context, bisect_log_fn *log, void *data);
bool bisect_context_in_session(const bisect_context *context);

/* Fetches the pipeline's part of the plan. Returns 0, or an error with *pipeline set to NULL. */
int bisect_pipeline_open(bisect_context *context, const bisect_pipeline_info *info,
                         bisect_pipeline **pipeline);
/* Returns a sum of BISECT_WANT_ values, fixed for the life of the pipeline. */
unsigned bisect_pipeline_wants(const bisect_pipeline *pipeline);
/* Returns the number of the latest step. */
uint64_t bisect_pipeline_steps(const bisect_pipeline *pipeline);
/* Numbers the step. Returns 1 to run it, 0 to skip it, or an error, which all later calls repeat.
 */
int bisect_should_run(bisect_pipeline *pipeline, const bisect_step *step);
/* Says whether the latest numbered step changed the code. Optional, but it saves trials. */
void bisect_step_changed(bisect_pipeline *pipeline, bool changed);
/* Says that the latest step is over. Optional: the next call of bisect_should_run says so too. */
void bisect_step_end(bisect_pipeline *pipeline);
/* Reports the pipeline and frees it. Returns 0 or an error. */
int bisect_pipeline_close(bisect_pipeline *pipeline);

/* Guards one rewrite inside the running step, so that a search can name it:
 *
 *     if (bisect_transformation_begin(NULL, "fold-shifts") > 0) {
 *       rewrite();
 *       if (is_better()) bisect_transformation_commit(NULL);
 *       else { put_back(); bisect_transformation_undo(NULL); }
 *     }
 *
 * A pass that is loaded into a stock compiler passes NULL for the pipeline, which stands for the
 * one that the compiler's adapter runs on this thread. Without an adapter all is allowed.
 *
 * Returns 1 to go ahead, 0 to leave the code alone, or an error. `rule` has 1 to 200 bytes. After 1
 * exactly one commit or undo must follow, and neither is ever refused. A transformation that is
 * begun inside another is a part of it: it has no number, and is refused only if its rule is off.
 */
int bisect_transformation_begin(bisect_pipeline *pipeline, const char *rule);
void bisect_transformation_commit(bisect_pipeline *pipeline);
/* Says that the code is as it was. The transformation's number goes to the next one. */
void bisect_transformation_undo(bisect_pipeline *pipeline);

typedef enum bisect_event {
  BISECT_EVENT_BEGIN,
  BISECT_EVENT_COMMIT,
  BISECT_EVENT_UNDO,
} bisect_event;

/* Is called as each allowed transformation begins and ends, in the pass's own thread, and not for
 * those inside another. It must not call this library. NULL removes it. */
typedef void bisect_observer_fn(void *data, bisect_event event, const char *rule);
void bisect_pipeline_observe(bisect_pipeline *pipeline, bisect_observer_fn *observer, void *data);

/* An adapter serves the passes that have no pipeline by exporting a function of this type under the
 * name bisect_adapter_transformation, which hands its arguments to bisect_transformation_event. */
typedef int bisect_adapter_fn(bisect_event event, const char *rule);
/* Begins, commits or undoes. The last two return 0 or an error. */
int bisect_transformation_event(bisect_pipeline *pipeline, bisect_event event, const char *rule);

/* Guards one action of a tool, as a pipeline with a single step. `key` names it as a pipeline's
 * does, though it may be asked about many times. `output` is the file that the action affects, or
 * NULL: the build is made to redo that file when the answer changes. Call this before writing it.
 * Returns 1 to act, 0 to do without, or an error. */
int bisect_should_act(bisect_context *context, const char *key, const char *output);

/* Takes the next `count` numbers of one of the session's counters, and sets *first, if `first` is
 * not NULL. Numbers start at 1 and follow the order in which requests reach the daemon. Returns how
 * many of them, from the first, are within the counter's limit, or an error. Outside a session all
 * are, and *first is 0. `count` must be at least 1. */
int bisect_counter_take(bisect_context *context, const char *counter, int count, uint64_t *first);

/* Returns a static description of an error. */
const char *bisect_strerror(int error);

#ifdef __cplusplus
}
#endif

#endif

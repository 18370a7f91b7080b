/* The options must name functions before the compile has said which there are, and that depends on
 * the plan: inlining removes some, and cloning adds others. So they are spelled for a guess, which
 * is the list from the last compile with everything on. The compile lists its functions, and counts
 * only if the options did to those just what the plan says. Otherwise that list is the next guess.
 */
#include "client/compiler/gcc/flags.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/compiler/gcc/probe.h"
#include "client/compiler/gcc/stop.h"
#include "client/job/own_pipeline.h"
#include "lib/examined.h"
#include "lib/support/text.h"
#include "lib/unskippable.h"

#define UNSKIPPABLE                                                                                \
  "Without an adapter, GCC could not skip these optimizations: the folding of expressions (try "   \
  "-fwrapv), the inlining of small functions, and of any in a link (try -fno-inline), the "        \
  "lowering of switches and vectors, the last constant propagation (ccp4, try -fno-tree-ccp), "    \
  "instruction selection (expand), the first common subexpression elimination (cse1), register "   \
  "allocation (ira, reload), shrink-wrapping (try -fno-shrink-wrap), the tidying of jumps (try "   \
  "-fno-crossjumping), block reordering (try -fno-reorder-blocks) and the target's own last pass " \
  "(mach)."

/* GCC would copy our options into the object, and equal code must give equal objects for a verdict
 * to be reused. A note that is broken into lines could not be filtered. */
#define WITH_ANY_SKIP " -gno-record-gcc-switches -fno-record-gcc-switches -fmessage-length=0"

/* Each attempt settles at least one stage. */
enum { MAX_ATTEMPTS = GCC_MAX_STAGES + 2 };

typedef struct flags_job {
  const tool_call *call;
  const command *compile;
  const GPtrArray *arguments;
  repeated_run *run;
  bisect_pipeline *pipeline;
  gcc_planning planning;
  /* Where the guess is kept. NULL on a distcc worker, where nothing would remove the file. */
  const char *guess_path;
} flags_job;

static volatile sig_atomic_t timed_out;

static void note_timeout(G_GNUC_UNUSED int signal_number) { timed_out = 1; }

/* With -pass-exit-codes, an error in the source gives 1. */
static bool has_died(int wait_status) {
  return !WIFEXITED(wait_status) || WEXITSTATUS(wait_status) > 1;
}

/* ---- Following the plan ---- */

/* The functions of the last stage depend on the steps before it. If those were wrong, a guess at
 * them might turn on a step that the plan skips, and that step may hang. */
static void learn(gcc_functions *guess, gcc_functions *seen, const GArray *passes,
                  const gcc_step *wrong) {
  int last_stage = gcc_pass_at(passes, passes->len - 1)->stage;
  gcc_functions_clear(guess);
  *guess = *seen;
  *seen = (gcc_functions){0};
  if (wrong && last_stage != GCC_NO_STAGE && gcc_pass_at(passes, wrong->pass)->stage != last_stage)
    g_clear_pointer(&guess->of_stage[last_stage], g_array_unref);
}

/* Returns the steps of `attempt` if it has followed the plan. Otherwise improves the guess. */
static gcc_steps *try_guess(const flags_job *self, gcc_functions *guess, gcc_attempt *attempt) {
  g_autoptr(gcc_steps) spelled = gcc_steps_decide(&self->planning, guess);
  g_autoptr(GString) options = g_string_new(NULL);
  gcc_steps_spell(spelled, options);
  bool is_stock = options->len == 0;
  if (!is_stock)
    g_string_append(options, WITH_ANY_SKIP);
  /* A link's steps come from many sources. */
  bool with_files = self->compile->kind == COMMAND_LINK_STAGE &&
                    (bisect_pipeline_wants(self->pipeline) & BISECT_WANT_DETAIL);
  *attempt = gcc_attempt_run(self->run, self->arguments, self->planning.passes, options->str,
                             with_files ? self->call->root : NULL);

  g_autoptr(gcc_steps) steps = gcc_steps_decide(&self->planning, &attempt->functions);
  const gcc_step *wrong = gcc_steps_first_difference(steps, spelled);
  /* With every step on, the object must be the stock one. */
  if ((!wrong && (is_stock || !steps->all_run)) || timed_out) {
    if (is_stock && attempt->wait_status == 0 && self->guess_path)
      gcc_functions_store(&attempt->functions, self->guess_path);
    return g_steal_pointer(&steps);
  }
  learn(guess, &attempt->functions, self->planning.passes, wrong);
  return NULL;
}

static gcc_steps *follow_plan(const flags_job *self, gcc_attempt *attempt) {
  g_auto(gcc_functions) guess = {0};
  if (self->guess_path)
    gcc_functions_load(&guess, self->guess_path);
  for (int attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
    gcc_steps *steps = try_guess(self, &guess, attempt);
    if (steps)
      return steps;
    gcc_attempt_clear(attempt);
    /* GCC would leave it there if the next attempt failed. */
    if (g_file_test(self->compile->output, G_FILE_TEST_IS_REGULAR))
      unlink(self->compile->output);
  }
  GError *error = NULL;
  error_set(&error, "%s cannot follow the plan for %s: its functions differ in every compile",
            self->call->program, pipeline_key(self->pipeline));
  call_fail(error);
}

/* A compile that ends with an error has steps too, since one of them may have led to it. */
static void report(const flags_job *self, const gcc_steps *steps, const gcc_attempt *attempt) {
  if (timed_out || has_died(attempt->wait_status)) {
    if (self->planning.plan->ask)
      gcc_stop_report(self->pipeline, steps, attempt);
    return;
  }
  for (guint i = 0; i < steps->list->len; i++)
    own_pipeline_count(self->pipeline, gcc_step_describe(&self->planning,
                                                         &g_array_index(steps->list, gcc_step, i)));
  own_pipeline_end(self->pipeline, 0);
}

/* A timeout sends SIGTERM to the compiler and to us, and leaves us time to say where it hung. */
static int run_job(const flags_job *self) {
  if (self->planning.plan->ask)
    signal(SIGTERM, note_timeout);
  g_auto(gcc_attempt) attempt = {0};
  g_autoptr(gcc_steps) steps = follow_plan(self, &attempt);
  repeated_run_show(self->run);
  report(self, steps, &attempt);
  if (timed_out)
    call_exit(W_EXITCODE(0, SIGTERM));
  return attempt.wait_status;
}

/* ---- Reading the command ---- */

static bool optimizes(const command *compile) {
  const char *level = command_option(compile, "-O");
  return level && !g_regex_match_simple("^-O0+$", level, G_REGEX_RAW, 0);
}

static bool is_for_link_time(const command *compile) {
  bool wanted = false;
  for (guint i = 1; i < compile->arguments->len; i++) {
    const char *option = compile->options[i] ?: "";
    if (g_str_equal(option, "-flto") || g_str_has_prefix(option, "-flto="))
      wanted = true;
    else if (g_str_equal(option, "-fno-lto"))
      wanted = false;
  }
  return wanted;
}

/* A partition's input is RANDOM.ltransN.o. Returns NULL for any other stage, and for a compile. */
static char *partition_key(const command *stage) {
  if (stage->kind != COMMAND_LINK_STAGE)
    return NULL;
  for (guint i = 1; i < stage->arguments->len; i++) {
    g_autofree char *number = text_first_match("\\.ltrans(\\d+)\\.o$", stage->arguments->pdata[i]);
    if (number)
      return g_strdup_printf("partition %04d", (int)g_ascii_strtoll(number, NULL, 10));
  }
  return NULL;
}

static char *guess_path(const tool_call *self, const char *key) {
  return self->root ? g_strdup_printf("%s/inputs/%s.functions", self->folder,
                                      digest_to_hex(digest_of(key, strlen(key))).text)
                    : NULL;
}

int gcc_run_with_flags(const tool_call *self, const command *compile, GPtrArray *arguments,
                       const Tree__Compiler *compiler) {
  bool in_link = compile->kind == COMMAND_LINK_STAGE;
  g_autofree char *key = partition_key(compile);
  bisect_pipeline *pipeline =
      own_pipeline_open_part(compiler, in_link ? BISECT_STAGE_LINK : BISECT_STAGE_COMPILE, key);
  command_insert(compile, arguments, "-pass-exit-codes", NULL);
  /* In a link, each function has the level that it was compiled with. */
  if (!in_link && !optimizes(compile)) {
    int status = call_run(self, (char **)arguments->pdata);
    own_pipeline_end(pipeline, has_died(status));
    return status;
  }
  pipeline_set_unskippable(pipeline, UNSKIPPABLE);
  g_autoptr(GArray) passes = gcc_probe_passes(self, compile, compiler);
  g_autoptr(GPtrArray) aliases = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
  for (guint i = 0; i < passes->len; i++)
    g_ptr_array_add(aliases, gcc_pass_aliases(gcc_pass_at(passes, i)));
  g_autofree char *path = guess_path(self, pipeline_key(pipeline));
  gcc_planning planning = {passes, aliases, pipeline_plan(pipeline),
                           in_link || is_for_link_time(compile)};
  g_autoptr(repeated_run) run = repeated_run_new(self, g_strcmp0(compile->source, "-") == 0);
  return run_job(&(flags_job){self, compile, arguments, run, pipeline, planning, path});
}

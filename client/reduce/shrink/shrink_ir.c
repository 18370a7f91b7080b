#include "client/reduce/shrink/shrink_ir.h"

#include "client/ctl/base/cli.h"
#include "client/reduce/shrink/ir_runs.h"
#include "client/reduce/shrink/pass_list.h"

#define SAY(...) draft_printf(self->runner.subject->draft, __VA_ARGS__)
#define QUOTE(word) draft_quote(self->runner.subject->draft, word)
#define MATCH(pattern, text) draft_match(self->runner.subject->draft, pattern, text)

/* The program as the front end gives it. */
#define UNOPTIMIZED_FILE "unoptimized.ll"

typedef struct ir_search {
  ir_runner runner;
  /* Such as "-O2". */
  const char *level;
  /* The optimizer's pipeline, and the name there of the pass at fault. */
  GPtrArray *passes;
  const char *blamed;
  /* For each pass, whether the bad way has it. */
  bool *chosen;
  ir_recipe recipe;
} ir_search;

static void search_clear(ir_search *self) {
  g_clear_pointer(&self->passes, g_ptr_array_unref);
  g_free(self->chosen);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ir_search, search_clear)

static bool runs_wrong(const ir_search *self) {
  return self->runner.reduced->failure == REDUCTION_RUNS_WRONG;
}

/* Is for a tool that may hang. */
static bool run_briefly(const ir_search *self, const char *command_line, const char **output) {
  bool may_hang = self->runner.reduced->failure == REDUCTION_HANGS_COMPILER;
  unsigned left = ir_seconds_left(&self->runner);
  return left &&
         ir_run(&self->runner, may_hang ? self->runner.hang_seconds : left, command_line, output);
}

static const char *compile_line(const ir_search *self, const char *rest) {
  const reduction *reduced = self->runner.reduced;
  return SAY("%s %s -w -g0 -fno-lto -fno-ident -fno-discard-value-names -S %s %s",
             QUOTE(reduced->compiler), reduced->flags, reduced->name, rest);
}

/* ---- The optimizer's pipeline ---- */

/* Older versions of clang do not print theirs. */
static void read_pipeline(ir_search *self) {
  const char *commands[] = {
      compile_line(self, "-o /dev/null -mllvm -print-pipeline-passes"),
      SAY("%s '-passes=default<%s>' -print-pipeline-passes -disable-output /dev/null",
          self->runner.opt, self->level + 1)};
  const char *text = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(commands) && !text; i++) {
    const char *output = "";
    run_briefly(self, commands[i], &output);
    text = MATCH("^(\\S*function\\S*\\(\\S+)$", output);
  }
  self->passes = pass_list_parse(text ?: "");
  self->chosen = g_new0(bool, self->passes->len + 1);
}

static bool is_blamed(const ir_search *self, guint index) {
  return g_str_equal(((const pipeline_pass *)self->passes->pdata[index])->name, self->blamed);
}

static void choose_range(ir_search *self, guint begin, guint end) {
  for (guint i = 0; i < self->passes->len; i++)
    self->chosen[i] = i >= begin && i < end;
}

static const char *spell(const ir_search *self, const bool *chosen, bool plain) {
  return draft_keep(self->runner.subject->draft, pass_list_spell(self->passes, chosen, plain));
}

/* Returns a command that runs the pipeline's first passes on the unoptimized program. */
static const char *run_first(ir_search *self, guint count) {
  choose_range(self, 0, count);
  const char *passes = count ? spell(self, self->chosen, false) : "verify";
  return SAY("%s %s " UNOPTIMIZED_FILE, self->runner.opt, QUOTE(SAY("-passes=%s", passes)));
}

static bool logs_pass(ir_search *self, guint count, const char *pass) {
  const char *log = "";
  run_briefly(self, SAY("%s -disable-output -opt-bisect-limit=-1", run_first(self, count)), &log);
  return strstr(log, SAY(") %s on ", pass)) != NULL;
}

/* A step may have the name of its pass's class, and only opt's log knows both. So this looks for
 * the pass that first puts that name into the log. It leaves NULL for the code generator's. */
static void name_blamed_pass(ir_search *self) {
  const PB(Culprit) *step = self->runner.subject->answer.step;
  if (!step || step->step->back_end)
    return;
  g_autofree char *pass = bytes_to_text(step->step->id->pass);
  guint without = 0, with = self->passes->len;
  if (!logs_pass(self, with, pass))
    return;
  while (with - without > 1) {
    guint middle = (without + with) / 2;
    *(logs_pass(self, middle, pass) ? &with : &without) = middle;
  }
  self->blamed = ((const pipeline_pass *)self->passes->pdata[with - 1])->name;
}

/* ---- The shortest pipeline ---- */

/* Makes the IR what it is just before that pass. */
static bool start_at(ir_search *self, guint index) {
  return run_briefly(self, SAY("%s -S -o " IR_FILE, run_first(self, index)), NULL);
}

/* Keeps the chosen passes as the recipe if the failure shows with them, and not with the same ones
 * less the pass at fault. */
static bool try_chosen(ir_search *self, const char *level, bool plain) {
  g_autofree bool *others = g_new0(bool, self->passes->len);
  bool has_blamed = false;
  for (guint i = 0; i < self->passes->len; i++) {
    others[i] = self->chosen[i] && !is_blamed(self, i);
    has_blamed |= self->chosen[i] && !others[i];
  }
  ir_recipe recipe = {{spell(self, others, plain), level},
                      {spell(self, self->chosen, plain), level}};
  if (!has_blamed || !ir_shows(&self->runner, recipe))
    return false;
  self->recipe = recipe;
  return true;
}

static bool try_range(ir_search *self, guint begin, guint end, const char *level) {
  if (!start_at(self, begin))
    return false;
  choose_range(self, begin, end);
  return try_chosen(self, level, false);
}

static bool try_pass_alone(ir_search *self, const char *level) {
  for (guint i = 0; i < self->passes->len; i++)
    if (is_blamed(self, i) && try_range(self, i, i + 1, level))
      return true;
  return false;
}

/* Leaves out ever shorter runs of the chosen passes. */
static void drop_passes(ir_search *self, guint begin, const char *level) {
  guint count = self->passes->len;
  for (guint size = count - begin; size > 1 && ir_seconds_left(&self->runner);) {
    size = (size + 1) / 2;
    for (guint from = begin; from < count; from += size) {
      g_autofree bool *kept = g_memdup2(self->chosen, count * sizeof *kept);
      memset(self->chosen + from, 0, MIN(size, count - from) * sizeof *kept);
      if (memcmp(kept, self->chosen, count * sizeof *kept) != 0 && !try_chosen(self, level, false))
        memcpy(self->chosen, kept, count * sizeof *kept);
    }
  }
}

/* The pass may record a false fact for a later one, or trust what an earlier one has left. */
static bool try_pipeline(ir_search *self, const char *level) {
  guint count = self->passes->len, shows = 0, too_late = count;
  if (!try_range(self, 0, count, level))
    return false;
  while (too_late - shows > 1) {
    guint middle = (shows + too_late) / 2;
    *(try_range(self, middle, count, level) ? &shows : &too_late) = middle;
  }
  if (!try_range(self, shows, count, level))
    return false;
  drop_passes(self, shows, level);
  return true;
}

static const char *generator_level(const ir_search *self) {
  return g_ascii_isdigit(self->level[2]) ? self->level : "-O2";
}

/* Unoptimized code generation is tried first, since that leaves only the pass to blame. */
static bool show_in_optimizer(ir_search *self) {
  const char *levels[] = {"-O0", generator_level(self)};
  for (size_t i = 0; i < (runs_wrong(self) ? G_N_ELEMENTS(levels) : 1); i++)
    if (try_pass_alone(self, levels[i]) || try_pipeline(self, levels[i])) {
      try_chosen(self, levels[i], true);
      return true;
    }
  return false;
}

/* Vectors are selected in the same way at every level, so the good way may have to be rid of them.
 */
static bool show_in_generator(ir_search *self) {
  self->recipe = (ir_recipe){{"", "-O0"}, {"", generator_level(self)}};
  if (!run_briefly(self, compile_line(self, "-emit-llvm -o " IR_FILE), NULL))
    return false;
  if (ir_shows(&self->runner, self->recipe))
    return true;
  self->recipe.good.passes = "scalarizer";
  return runs_wrong(self) && ir_shows(&self->runner, self->recipe);
}

/* ---- The smallest IR ---- */

/* Taking away any other attribute only promises less. These say how to call, or what is defined. */
#define BINDING                                                                                    \
  "'^target .*|byval|byref|sret|inalloca|preallocated|inreg|signext|zeroext|nest |swift[a-z]*|"    \
  "elementtype|immarg|returns_twice|strictfp|null_pointer_is_valid|naked|presplitcoroutine|"       \
  "alignstack|\"(target-features|target-cpu|min-legal-vector-width|denormal-fp-math)\"=\"[^\"]*"   \
  "\"|"                                                                                            \
  "^module asm .*'"

/* llvm-reduce's other passes make undefined code readily. Even those for functions and globals
 * replace their uses, so opt removes the unused ones instead. */
static const char *list_safe_deltas(const ir_search *self, const char *reducer) {
  static const char *const safe[] = {"module-data", "metadata", "named-metadata", "attributes"};
  const char *known = "", *list = NULL;
  run_briefly(self, SAY("%s --print-delta-passes --test=/bin/true " IR_FILE, reducer), &known);
  for (size_t i = 0; i < G_N_ELEMENTS(safe); i++)
    if (strstr(known, SAY(" %s\n", safe[i])))
      list = list ? SAY("%s,%s", list, safe[i]) : safe[i];
  return list;
}

static bool write_test(const ir_search *self) {
  const char *folder = QUOTE(self->runner.folder);
  const char *guard = SAY("[ \"$(grep -aoE " BINDING " " IR_FILE
                          " | sort)\" = \"$(grep -aoE " BINDING " %s/kept.ll | sort)\" ] || exit\n",
                          folder);
  const char *script = SAY("#!/bin/sh\n"
                           "own=$(mktemp -d) || exit\n"
                           "trap 'rm -rf \"$own\"' EXIT\n"
                           "cp \"$1\" \"$own/" IR_FILE "\" && cd \"$own\" || exit\n"
                           "exec >/dev/null 2>&1\n"
                           "%s%s",
                           runs_wrong(self) ? guard : "", ir_test(&self->runner, self->recipe));
  return g_file_set_contents_full(SAY("%s/test.sh", self->runner.folder), script, -1,
                                  G_FILE_SET_CONTENTS_NONE, 0700, NULL);
}

/* Runs a command that changes the IR, and takes that back unless the failure still shows. */
static void try_change(const ir_search *self, const char *command_line) {
  enum { CHECK_SECONDS = 10 };
  unsigned seconds = ir_seconds_left(&self->runner);
  if (!seconds || !ir_run(&self->runner, CHECK_SECONDS, "cp " IR_FILE " kept.ll", NULL))
    return;
  ir_run(&self->runner, seconds, command_line, NULL);
  if (!ir_run(&self->runner, CHECK_SECONDS, ir_test(&self->runner, self->recipe), NULL))
    ir_run(&self->runner, CHECK_SECONDS, "cp kept.ll " IR_FILE, NULL);
}

static void make_smaller(const ir_search *self) {
  try_change(self, SAY("%s -S -passes=globaldce,strip-dead-prototypes <kept.ll >" IR_FILE,
                       self->runner.opt));
  const char *reducer = ir_find_tool(&self->runner, "llvm-reduce");
  if (!reducer) {
    cli_remark("the IR is not made smaller: this LLVM's llvm-reduce is not installed");
    return;
  }
  const char *deltas = runs_wrong(self) ? list_safe_deltas(self, reducer) : NULL;
  if ((deltas || !runs_wrong(self)) && write_test(self))
    try_change(self, SAY("%s --test=./test.sh --in-place%s " IR_FILE, reducer,
                         deltas ? SAY(" --max-pass-iterations=1 --delta-passes=%s", deltas) : ""));
}

/* ---- All of it ---- */

/* A tool hangs if it takes many times as long as the front end. */
static bool make_unoptimized(ir_search *self) {
  enum { HANG_FACTOR = 5 };
  int64_t began_us = g_get_monotonic_time();
  bool made = ir_run(
      &self->runner, ir_seconds_left(&self->runner),
      compile_line(self, "-emit-llvm -Xclang -disable-llvm-passes -o " UNOPTIMIZED_FILE), NULL);
  self->runner.hang_seconds +=
      (unsigned)(HANG_FACTOR * (g_get_monotonic_time() - began_us) / G_USEC_PER_SEC);
  return made;
}

static bool find_recipe(ir_search *self, GError **error) {
  const char *level = MATCH("(?:^|.* )(-O[0-3sz]|-Ofast)(?: |$)", self->runner.reduced->flags);
  self->level = g_strcmp0(level, "-Ofast") == 0 ? "-O3" : level ?: "-O1";
  if (ir_seconds_left(&self->runner) && make_unoptimized(self)) {
    read_pipeline(self);
    name_blamed_pass(self);
    if (self->blamed ? show_in_optimizer(self) : show_in_generator(self))
      return true;
  }
  return error_set(error, "%s",
                   ir_seconds_left(&self->runner)
                       ? "the failure does not show with opt and llc alone"
                       : "the time was up before opt or llc showed the failure");
}

bool shrink_ir(const reduce_subject *subject, reduction *reduced, GError **error) {
  if (!subject->compile.stock.replay || subject->goal == GOAL_OWN_FAULT)
    return true;
  g_auto(ir_search) search = {0};
  if (!ir_runner_init(&search.runner, subject, reduced, error) || !find_recipe(&search, error))
    return false;
  make_smaller(&search);
  const char *lines = ir_confirm(&search.runner, search.recipe);
  const char *ir =
      draft_read(subject->draft, draft_printf(subject->draft, "%s/" IR_FILE, search.runner.folder));
  if (!lines || !ir)
    return error_set(error, "its commands did not show the failure when they were run again");
  /* This comment holds only the name of a temporary file. */
  reduced->ir = g_strdup(g_str_has_prefix(ir, "; ModuleID") ? ir + strcspn(ir, "\n") + 1 : ir);
  reduced->ir_command = g_strdup(lines);
  return true;
}

#include "client/reduce/interest/finish.h"

#include "client/compiler/stock_flags.h"
#include "client/ctl/base/process.h"
#include "client/reduce/interest/layout.h"
#include "client/reduce/interest/self_check.h"
#include "client/reduce/interest/verdict.h"

enum { LONGER_HANG = 5 };

/* Without these the program means something else. The checks see that of the first kind. */
static const char checked_meaning[] = "^-f(wrapv|no-strict-(aliasing|overflow)|no-delete-null)";
static const char unchecked_meaning[] =
    "^-(O|-driver-mode|f(rounding-math|no-builtin|freestanding|no-lifetime-dse|signaling-nans|"
    "no-finite-loops|no-allow-store-data-races))";

typedef struct finisher {
  const settlement *settled;
  workbench *bench;
  /* Those of the build's that are still thought to be needed. */
  const char *flags;
  const char *libraries;
} finisher;

static bool runs_program(const finisher *self) {
  return recipe_check_runs(self->settled->recipe->checks->pdata[0]);
}

/* ---- Testing a text ---- */

/* A command of the build's compiler has its flags right after the program. */
static void change_flags(const finisher *self, char ***argv) {
  const bench_compiler *own = &self->bench->own;
  g_auto(GStrv) old = flags_split(own->flags);
  if (g_strcmp0((*argv)[0], own->program) != 0)
    return;
  char **rest = *argv + 1;
  for (char **word = old; *word; word++)
    if (g_strcmp0(*word, *rest++) != 0)
      return;
  g_auto(GStrv) flags = flags_split(self->flags);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add(words, own->program);
  g_strv_builder_addv(words, (const char **)flags);
  g_strv_builder_addv(words, (const char **)rest);
  g_strfreev(*argv);
  *argv = g_strv_builder_end(words);
}

/* Returns the first `count` checks with the present flags. A check that fails ends the program. */
static interest_recipe *adapt_recipe(const finisher *self, guint count) {
  interest_recipe *recipe = recipe_copy(self->settled->recipe);
  g_ptr_array_set_size(recipe->checks, (gint)MIN(count, recipe->checks->len));
  for (guint i = 0; i < recipe->checks->len; i++) {
    recipe_check *check = recipe->checks->pdata[i];
    change_flags(self, &check->compile);
    change_flags(self, &check->link);
    if (recipe_check_runs(check) && !strstr(self->libraries, "-lm"))
      recipe_remove(check->link, "^-lm$");
    check->endings |= 1U << SANDBOX_SIGNALLED;
  }
  return recipe;
}

/* Only as far as the first check that shows the failure. */
static bool still_fails(const finisher *self, const char *text) {
  const interest_recipe *settled = self->settled->recipe;
  guint index = 0;
  g_ptr_array_find(settled->checks, recipe_failure(settled), &index);
  g_autoptr(interest_recipe) recipe = adapt_recipe(self, index + 1);
  return workbench_put(self->bench, text, NULL) && verdict_reach(recipe, self->bench->folder, NULL);
}

/* What is not to end gets longer than in a try. */
static bool passes_all(const finisher *self, const char *text, GError **error) {
  g_autoptr(interest_recipe) recipe = adapt_recipe(self, G_MAXUINT);
  for (guint i = 0; i < recipe->checks->len; i++) {
    recipe_check *check = recipe->checks->pdata[i];
    if (check->expectation == EXPECT_HANG)
      check->compile_limit_ms *= LONGER_HANG;
    if (check->endings & (1U << SANDBOX_OUT_OF_TIME))
      check->run_limit_ms *= LONGER_HANG;
  }
  return workbench_put(self->bench, text, error) &&
         verdict_reach(recipe, self->bench->folder, error);
}

/* ---- The fewest flags ---- */

static bool is_needed(const finisher *self, const char *flag) {
  bool is_checked = self->settled->is_examined && self->settled->is_sanitized;
  return g_regex_match_simple(unchecked_meaning, flag, G_REGEX_RAW, 0) ||
         (runs_program(self) && !is_checked &&
          g_regex_match_simple(checked_meaning, flag, G_REGEX_RAW, 0));
}

/* Returns the options, each with its values, quoted. Of several levels only the last counts. */
static GPtrArray *list_options(const finisher *self) {
  bundle_draft *draft = self->bench->draft;
  g_auto(GStrv) words = flags_split(self->flags);
  GPtrArray *options = g_ptr_array_new();
  const char *level = NULL;
  for (guint i = 0; words[i]; i++) {
    const char *option = draft_quote(draft, words[i]);
    while (words[i + 1] && (words[i + 1][0] != '-' ||
                            g_regex_match_simple("^-(mllvm|X\\w+)$", words[i], G_REGEX_RAW, 0)))
      option = draft_printf(draft, "%s %s", option, draft_quote(draft, words[++i]));
    if (g_str_has_prefix(option, "-O")) {
      g_ptr_array_remove(options, (char *)level);
      level = option;
    }
    g_ptr_array_add(options, (char *)option);
  }
  return options;
}

/* Leaves out the options from `first` to before `end` that may go. */
static const char *join_without(const finisher *self, const GPtrArray *options, guint first,
                                guint end) {
  GString *line = g_string_new(NULL);
  for (guint i = 0; i < options->len; i++) {
    const char *option = options->pdata[i];
    if (option && (i < first || i >= end || is_needed(self, option)))
      g_string_append_printf(line, "%s%s", line->len ? " " : "", option);
  }
  return draft_keep(self->bench->draft, g_string_free(line, FALSE));
}

/* Most builds need only their level, so it first tries without all, and then without each half. */
static void drop_flags(finisher *self, const char *text, GPtrArray *options, guint first,
                       guint end) {
  const char *before = join_without(self, options, 0, 0);
  self->flags = join_without(self, options, first, end);
  if (g_str_equal(self->flags, before) || still_fails(self, text)) {
    for (guint i = first; i < end; i++)
      if (!is_needed(self, options->pdata[i]))
        options->pdata[i] = NULL;
    return;
  }
  self->flags = before;
  if (end - first > 1) {
    drop_flags(self, text, options, first, (first + end) / 2);
    drop_flags(self, text, options, (first + end) / 2, end);
  }
}

/* ---- The text ---- */

/* The compiler's libraries end with -lm. */
static void drop_mathematics(finisher *self, const char *text) {
  const char *all = self->libraries;
  self->libraries =
      draft_keep(self->bench->draft, g_strchomp(g_strndup(all, strlen(all) - strlen("-lm"))));
  if (!runs_program(self))
    self->libraries = "";
  else if (!still_fails(self, text))
    self->libraries = all;
}

static void restore_flags(finisher *self) {
  self->flags = self->bench->own.flags;
  self->libraries = self->bench->own.libraries;
}

static char *with_heading(const finisher *self, const char *text) {
  const workbench *bench = self->bench;
  reduce_goal goal = bench->subject->goal;
  bool runs = runs_program(self);
  g_autofree char *line =
      g_strdup_printf("%s %s %s%s%s%s", path_name(bench->own.program), self->flags,
                      runs || bench->subject->at_link_time ? "" : "-c ", bench->file_name,
                      *self->libraries ? " " : "", self->libraries);
  if (strstr(line, "*/"))
    return g_strdup(text);
  if (!runs)
    return g_strdup_printf("/* %s %s: %s */\n%s", bench->own.name,
                           goal == GOAL_HANG ? "hangs" : "crashes", line, text);
  return g_strdup_printf("/* With %s this fails: %s && ./a.out\n   It exits with 0 with %s. */\n%s",
                         bench->own.name, line, self->settled->right_flags, text);
}

/* Returns the text as the user gets it, with the finisher's flags, if it passes every check. */
static char *try_text(finisher *self, const char *unformatted, GError **error) {
  g_autofree char *text = layout_finish(self->bench, unformatted);
  restore_flags(self);
  if (!still_fails(self, text)) {
    error_set(error, "it no longer fails once it checks its own results");
    return NULL;
  }
  drop_mathematics(self, text);
  g_autoptr(GPtrArray) options = list_options(self);
  drop_flags(self, text, options, 0, options->len);
  g_autofree char *fewest = with_heading(self, text);
  if (passes_all(self, fewest, NULL))
    return g_steal_pointer(&fewest);
  restore_flags(self);
  g_autofree char *headed = with_heading(self, text);
  return passes_all(self, headed, error) ? g_steal_pointer(&headed) : NULL;
}

/* Returns what each of the candidate's observations is in a right run. */
static char *observe(const finisher *self, const char *candidate, GError **error) {
  g_autofree char *numbered = self_check_number_calls(candidate);
  g_autoptr(interest_recipe) recipe = recipe_copy(self->settled->recipe);
  recipe_check *reference = recipe->checks->pdata[0];
  reference->run_limit_ms *= 2;
  g_auto(check_attempt) attempt = {0};
  if (!workbench_put(self->bench, numbered, error) ||
      !settlement_attempt(self->settled, reference, &attempt, error) ||
      !verdict_on_attempt(&attempt, NULL, error))
    return NULL;
  return g_strdup(attempt.ran.report->str);
}

static char *find_text(finisher *self, const char *candidate, GError **error) {
  if (!runs_program(self))
    return try_text(self, candidate, error);
  g_autofree char *observed = observe(self, candidate, error);
  if (!observed)
    return NULL;
  g_autoptr(GError) failure = NULL;
  for (self_check_form form = 0; form < SELF_CHECK_FORMS && process_check(NULL); form++) {
    g_autofree char *text = self_check_write(candidate, observed, form, self->bench->own.is_clang);
    if (!text)
      continue;
    g_clear_error(&failure);
    char *finished = try_text(self, text, &failure);
    if (finished)
      return finished;
  }
  if (process_check(error))
    error_set(error, "%s", failure ? failure->message : "its observations cannot be made checks");
  return NULL;
}

reduction *finish_candidate(const settlement *settled, const char *candidate, GError **error) {
  workbench *bench = settled->bench;
  finisher self = {.settled = settled, .bench = bench};
  char *text = find_text(&self, candidate, error);
  if (!text)
    return NULL;
  reduce_goal goal = bench->subject->goal;
  reduction *result = reduction_new();
  result->failure = goal == GOAL_CRASH  ? REDUCTION_CRASHES_COMPILER
                    : goal == GOAL_HANG ? REDUCTION_HANGS_COMPILER
                                        : REDUCTION_RUNS_WRONG;
  result->name = g_strdup(bench->file_name);
  result->text = text;
  result->compiler = g_strdup(bench->own.program);
  result->flags = g_strdup(self.flags);
  if (!g_str_equal(settled->right_flags, "-O0"))
    result->reference_flags = g_strdup_printf("%s %s", self.flags, settled->right_flags);
  result->libraries = g_strdup(self.libraries);
  if (goal == GOAL_CRASH)
    result->crash_signature = g_strdup(recipe_failure(settled->recipe)->signatures[0]);
  for (guint i = 0; i < settled->sentences->len; i++)
    g_ptr_array_add(result->checks, g_strdup(settled->sentences->pdata[i]));
  return result;
}

#include "client/reduce/interest/verdict.h"

#include "client/ctl/base/process.h"
#include "client/ctl/result/cause_terms.h"
#include "client/reduce/base/imports.h"

/* Each run has other addresses, and other garbage on its stack. */
enum { REPEATS = 3 };

/* With another prototype, an observation's value would be undefined. */
static bool declares(const char *text, const char *name, const char *type) {
  if (!strstr(text, name))
    return true;
  g_autofree char *pattern = g_strdup_printf("void\\s+%s\\s*\\(\\s*%s\\s*\\w*\\s*\\)", name, type);
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

bool verdict_on_text(const char *text, GError **error) {
  if (!strstr(text, "main"))
    return error_set(error, "it has no main");
  if (!declares(text, "observe_integer", "long\\s+long") ||
      !declares(text, "observe_real", "double"))
    return error_set(error, "it does not declare the functions that observe its results");
  return imports_check_source(text, error);
}

/* Any other build is of the same source, and has imports of its checks besides. */
bool verdict_on_imports(const check_attempt *attempt, GError **error) {
  recipe_expectation expectation = attempt->check->expectation;
  g_autofree char *path = g_build_filename(attempt->folder, RECIPE_PROGRAM, NULL);
  return (expectation != EXPECT_WRONG && expectation != EXPECT_REFERENCE) ||
         imports_check(path, error);
}

static bool judge_warnings(const interest_recipe *recipe, const check_attempt *attempt,
                           GError **error) {
  g_autoptr(GPtrArray) names = attempt_warnings(attempt);
  for (guint i = 0; i < names->len; i++)
    if (!g_ptr_array_find_with_equal_func(recipe->tolerated, names->pdata[i], g_str_equal, NULL))
      return error_set(error, "it gets a new warning %s: %s", attempt->check->way,
                       (const char *)names->pdata[i]);
  return true;
}

static bool refuse_unbuilt(const check_attempt *attempt, GError **error) {
  g_autofree char *failure = attempt_describe_failure(attempt);
  return error_set(error, "it %s", failure);
}

static bool judge_compiler(const check_attempt *attempt, GError **error) {
  const recipe_check *check = attempt->check;
  bool hangs = check->expectation == EXPECT_HANG;
  const sandbox_result *last = attempt_last_tool(attempt);
  if (attempt->stage == ATTEMPT_BUILT || last->ending == SANDBOX_STOPPED ||
      hangs != (last->ending == SANDBOX_OUT_OF_TIME))
    return error_set(error, "it does not make the compiler %s", hangs ? "hang" : "crash");
  for (char **signature = check->signatures; *signature; signature++)
    if (!strstr(last->messages, *signature))
      return error_set(error, "it makes the compiler fail in another way, without \"%s\"",
                       *signature);
  return true;
}

static const char *describe_promises(uint64_t promises) {
  return cause_terms_of_promise((PB(Promise))__builtin_ctzll(promises))->breach;
}

static bool judge_promises(const check_attempt *attempt, GError **error) {
  const recipe_check *check = attempt->check;
  uint64_t added = attempt->promises & ~check->promises;
  uint64_t lost = check->promises & ~attempt->promises;
  if (added)
    return error_set(error, "it is undefined: %s is seen %s", describe_promises(added), check->way);
  return !lost || error_set(error, "it no longer has %s", describe_promises(lost));
}

static bool refuse_ending(const check_attempt *attempt, GError **error) {
  const sandbox_result *ran = &attempt->ran;
  const char *way = attempt->check->way;
  switch (ran->ending) {
  case SANDBOX_EXITED:
    return error_set(error, "it exits with %d %s", ran->status, way);
  case SANDBOX_SIGNALLED:
    return error_set(error, "it dies %s: %s", way, g_strsignal(ran->status));
  case SANDBOX_OUT_OF_TIME:
    return error_set(error, "it takes too long %s", way);
  case SANDBOX_NOT_STARTED:
    return error_set(error, "it cannot be started %s", way);
  default:
    return error_set(error, "it takes too much memory or writes too much %s", way);
  }
}

static bool ends_as_the_failure(const check_attempt *attempt, GError **error) {
  return (attempt->check->endings & (1U << attempt->ran.ending)) || refuse_ending(attempt, error);
}

static bool judge_wrong_run(const check_attempt *attempt, const check_attempt *reference,
                            GError **error) {
  if (attempt_same_result(attempt, reference))
    return error_set(error, "it does not fail %s", attempt->check->way);
  return ends_as_the_failure(attempt, error);
}

static bool judge_wrong(check_attempt *attempt, const check_attempt *reference, GError **error) {
  if (!judge_wrong_run(attempt, reference, error))
    return false;
  for (int i = 0; i < REPEATS && attempt->ran.ending != SANDBOX_OUT_OF_TIME; i++) {
    attempt_run(attempt);
    if (!judge_wrong_run(attempt, reference, NULL))
      return error_set(error, "it fails in some runs and not in others");
  }
  return true;
}

static bool judge_right(const check_attempt *attempt, const check_attempt *reference,
                        GError **error) {
  if (!judge_promises(attempt, error))
    return false;
  if (!sandbox_succeeded(&attempt->ran))
    return refuse_ending(attempt, error);
  return attempt_same_result(attempt, reference) ||
         error_set(error, "it gives one result at -O0 and another %s", attempt->check->way);
}

bool verdict_on_attempt(check_attempt *attempt, const check_attempt *reference, GError **error) {
  recipe_expectation expectation = attempt->check->expectation;
  if (!process_check(error))
    return false;
  if (expectation == EXPECT_CRASH || expectation == EXPECT_HANG)
    return judge_compiler(attempt, error);
  if (attempt->stage < ATTEMPT_BUILT)
    return refuse_unbuilt(attempt, error);
  switch (expectation) {
  case EXPECT_REFERENCE:
    return sandbox_succeeded(&attempt->ran) || refuse_ending(attempt, error);
  case EXPECT_WRONG:
    return judge_wrong(attempt, reference, error);
  case EXPECT_RIGHT:
    return judge_right(attempt, reference, error);
  case EXPECT_PROMISES:
    return judge_promises(attempt, error) &&
           (attempt->ran.ending < SANDBOX_OUT_OF_TIME || refuse_ending(attempt, error));
  default:
    return true;
  }
}

/* A failed build is left for the verdict. */
static bool make_attempt(const interest_recipe *recipe, const recipe_check *check,
                         const char *folder, check_attempt *attempt, GError **error) {
  if (!attempt_compile(attempt, check, folder))
    return true;
  if (!judge_warnings(recipe, attempt, error))
    return false;
  if (!attempt_link(attempt) || !recipe_check_runs(check))
    return true;
  if (!verdict_on_imports(attempt, error))
    return false;
  attempt_run(attempt);
  return true;
}

bool verdict_reach(const interest_recipe *recipe, const char *folder, GError **error) {
  g_autofree char *path = g_build_filename(folder, recipe->file_name, NULL);
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, error) ||
      (recipe_check_runs(recipe->checks->pdata[0]) && !verdict_on_text(text, error)))
    return false;
  g_auto(check_attempt) reference = {0};
  for (guint i = 0; i < recipe->checks->len; i++) {
    const recipe_check *check = recipe->checks->pdata[i];
    g_auto(check_attempt) other = {0};
    check_attempt *attempt = check->expectation == EXPECT_REFERENCE ? &reference : &other;
    if (!make_attempt(recipe, check, folder, attempt, error) ||
        !verdict_on_attempt(attempt, &reference, error))
      return false;
  }
  return true;
}

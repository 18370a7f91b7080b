#include "client/reduce/interest/settle.h"

#include "client/ctl/base/process.h"
#include "client/reduce/base/imports.h"
#include "client/reduce/interest/cures.h"
#include "client/reduce/interest/soundness.h"
#include "client/reduce/interest/verdict.h"

#define UNOPTIMIZED "at -O0"
#define AS_BUILT "with the build's flags"

/* What never ends is told from what is slow by a multiple of the time without the fault. */
enum { ENDLESS_FACTOR = 20, MIN_ENDLESS_MS = 1000 };

/* ---- Programs that go wrong ---- */

static bool settle_reference(settlement *self, const char *extra, GError **error) {
  workbench *bench = self->bench;
  g_autoptr(recipe_check) check =
      workbench_check(bench, &bench->own, extra, UNOPTIMIZED, EXPECT_REFERENCE);
  check_attempt *attempt = &self->reference;
  if (!settlement_attempt(self, check, attempt, error))
    return false;
  if (attempt->stage == ATTEMPT_RAN && attempt->ran.ending == SANDBOX_NOT_STARTED)
    return error_set(error, "it cannot be run, as the programs of %s are not for this machine",
                     bench->own.program);
  if (!verdict_on_attempt(attempt, NULL, error))
    return false;
  g_autofree char *program = g_build_filename(bench->folder, RECIPE_PROGRAM, NULL);
  self->calls_cplusplus_library = imports_use_cplusplus_library(program);
  settlement_keep(self, g_steal_pointer(&check), attempt);
  return true;
}

/* A wrong result may not turn into a crash or an endless loop, which any undefined code can be. */
static bool settle_wrong(settlement *self, const char *extra, const char *way, GError **error) {
  g_autoptr(recipe_check) check =
      workbench_check(self->bench, &self->bench->own, extra, way, EXPECT_WRONG);
  check->run_limit_ms = MAX(self->reference.ran.spent_ms * ENDLESS_FACTOR, MIN_ENDLESS_MS);
  g_auto(check_attempt) attempt = {0};
  if (!settlement_attempt(self, check, &attempt, error))
    return false;
  check->endings = 1U << SANDBOX_EXITED;
  if (attempt.ran.ending <= SANDBOX_OUT_OF_TIME)
    check->endings |= 1U << attempt.ran.ending;
  if (!verdict_on_attempt(&attempt, &self->reference, error))
    return false;
  settlement_keep(self, g_steal_pointer(&check), &attempt);
  return true;
}

/* A failure that does not need such a licence must not come to rest on it. */
static void settle_without(settlement *self, PB(Switch) change) {
  const standalone_compile *compile = &self->bench->subject->compile;
  g_autofree char *flags = compile->stock.switch_flags(change, compile->major_version);
  const char *way = draft_printf(self->bench->draft, "with %s", flags ?: "");
  if (flags && settle_wrong(self, flags, way, NULL))
    settlement_say(self, "It fails %s too.", way);
}

static bool may_change_arithmetic(const workbench *bench) {
  return g_regex_match_simple("-Ofast|-f(fast|unsafe|associative|finite|reciprocal)-math|-ffp-|"
                              "-fno-(signed-zeros|honor)|-m(arch|cpu|fma)",
                              bench->own.flags, G_REGEX_RAW, 0);
}

static bool settle_wrong_code(settlement *self, GError **error) {
  if (!settle_reference(self, "-O0", error) || !settle_wrong(self, "", AS_BUILT, error))
    return false;
  settlement_say(self, "It exits with 0 at -O0, and fails every time with the flags.");
  if (!cures_settle(self, error) || !soundness_settle(self, error))
    return false;
  if (may_change_arithmetic(self->bench))
    settle_without(self, PB_(SWITCH__SWITCH_EXACT_FLOAT));
  if (!self->is_examined)
    settle_without(self, PB_(SWITCH__SWITCH_NO_STRICT_ALIASING));
  if (!self->is_sanitized)
    settle_without(self, PB_(SWITCH__SWITCH_WRAPPING));
  return true;
}

static bool settle_right(settlement *self, const char *extra, GError **error) {
  workbench *bench = self->bench;
  const char *way = draft_printf(bench->draft, "with %s", extra);
  return settlement_try(self, workbench_check(bench, &bench->own, extra, way, EXPECT_RIGHT), error);
}

/* A flag such as -ffast-math may do its harm even at -O0. */
static bool settle_own_fault(settlement *self, GError **error) {
  const char *cure = cures_of_cause(self->bench);
  if (!settle_reference(self, draft_printf(self->bench->draft, "%s -O0", cure ?: ""), error) ||
      !settle_wrong(self, "", AS_BUILT, error) || (cure && !settle_right(self, cure, error)))
    return false;
  if (!cure || settle_right(self, "-O0", NULL)) {
    settlement_say(self, "It exits with 0 at -O0, and fails every time with the flags.");
  } else {
    settlement_say(self, "It fails every time with the flags, even at -O0.");
    self->right_flags = cure;
  }
  if (cure)
    settlement_say(self, "%s cures it.", cure);
  return soundness_settle(self, error);
}

/* ---- Compilers that crash or hang ---- */

static recipe_check *compiler_check(const settlement *self, const char *extra, const char *way,
                                    recipe_expectation expectation) {
  recipe_check *check = workbench_check(self->bench, &self->bench->own, extra, way, expectation);
  if (!self->bench->subject->at_link_time)
    recipe_check_drop_link(check);
  return check;
}

/* The family's most specific signature, and the place of a failed assertion. */
static void add_signatures(const workbench *bench, recipe_check *check, const char *messages) {
  static const char *const places[] = {"(internal compiler error: in \\S+ at \\S+)",
                                       "(Assertion `.*' failed)", "(UNREACHABLE executed at \\S+)"};
  const char *found = NULL;
  for (const char *const *pattern = bench->subject->compile.stock.crash_signatures;
       !found && pattern && *pattern; pattern++)
    found = draft_match(bench->draft, *pattern, messages);
  if (found)
    recipe_append(&check->signatures, found);
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
    if ((found = draft_match(bench->draft, places[i], messages)))
      recipe_append(&check->signatures, found);
}

/* A slice may lack a main, or what other files define. One that links must go on doing so. */
static void settle_valid(settlement *self) {
  workbench *bench = self->bench;
  if (settlement_try(self, workbench_check(bench, &bench->own, "-O0", UNOPTIMIZED, EXPECT_BUILD),
                     NULL))
    settlement_say(self, "It compiles and links at -O0.");
  else if (settlement_try(self, compiler_check(self, "-O0", UNOPTIMIZED, EXPECT_BUILD), NULL))
    settlement_say(self, "It compiles at -O0.");
}

static uint64_t hang_limit_ms(const settlement *self) {
  return MAX(self->slowest_compile_ms * ENDLESS_FACTOR, MIN_ENDLESS_MS);
}

static bool settle_failure(settlement *self, GError **error) {
  workbench *bench = self->bench;
  bool hangs = bench->subject->goal == GOAL_HANG;
  g_autoptr(recipe_check) check =
      compiler_check(self, "", AS_BUILT, hangs ? EXPECT_HANG : EXPECT_CRASH);
  if (hangs)
    check->compile_limit_ms = hang_limit_ms(self);
  g_auto(check_attempt) attempt = {0};
  if (!settlement_attempt(self, check, &attempt, error))
    return false;
  if (!hangs && !bench->subject->at_link_time)
    add_signatures(bench, check, workbench_original_messages(bench));
  if (!hangs && !check->signatures[0])
    add_signatures(bench, check, attempt_last_tool(&attempt)->messages);
  if (!verdict_on_attempt(&attempt, NULL, error))
    return false;
  if (hangs)
    settlement_say(self,
                   "With the flags the compiler is not done after %d times as long as it "
                   "takes without the fault.",
                   ENDLESS_FACTOR);
  else if (check->signatures[0])
    settlement_say(self, "With the flags the compiler crashes as it does in the build.");
  else
    return error_set(error, "it makes the compiler fail with no sign of a crash");
  settlement_keep(self, g_steal_pointer(&check), &attempt);
  return true;
}

/* A crash rejects the most and costs little, so it comes first. A hang costs its whole limit. */
static bool settle_compiler_fault(settlement *self, GError **error) {
  bool hangs = self->bench->subject->goal == GOAL_HANG;
  if (!hangs && !settle_failure(self, error))
    return false;
  guint before = self->recipe->checks->len;
  settle_valid(self);
  if (!cures_settle(self, error))
    return false;
  /* A required pass may fail at any level. */
  if (self->recipe->checks->len == before) {
    recipe_check *check =
        compiler_check(self, "-fsyntax-only", "as far as its syntax", EXPECT_BUILD);
    recipe_check_drop_link(check);
    if (!settlement_try(self, check, error))
      return false;
    settlement_say(self, "The front end takes it, but it does not compile even at -O0.");
  }
  return !hangs || settle_failure(self, error);
}

static bool settle_goal(settlement *self, const char *candidate, GError **error) {
  reduce_goal goal = self->bench->subject->goal;
  if (goal == GOAL_CRASH || goal == GOAL_HANG)
    return settle_compiler_fault(self, error);
  if (!verdict_on_text(candidate, error))
    return false;
  return goal == GOAL_OWN_FAULT ? settle_own_fault(self, error) : settle_wrong_code(self, error);
}

/* After an interrupt every check fails, which must not pass for one that cannot be made. */
settlement *settle_on(workbench *bench, const char *candidate, GError **error) {
  g_autoptr(settlement) self = settlement_new(bench);
  if (!workbench_put(bench, candidate, error) || !settle_goal(self, candidate, error) ||
      !process_check(error))
    return NULL;
  return g_steal_pointer(&self);
}

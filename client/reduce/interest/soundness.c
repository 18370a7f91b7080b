#include "client/reduce/interest/soundness.h"

#include "client/ctl/base/process.h"
#include "client/ctl/result/cause_terms.h"
#include "client/ctl/trial/trial_experiment.h"
#include "client/reduce/interest/verdict.h"

#define PROMISE_BIT(name) ((uint64_t)1 << PB_(PROMISE__PROMISE_##name))

/* The check of virtual calls needs type information, which a build may have turned off. */
#define ADDRESS_FLAGS                                                                              \
  "-O0 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=vptr "                       \
  "-fsanitize-address-use-after-scope -fsanitize-recover=address"
#define MEMORY_FLAGS "-O0 -fsanitize=memory"
#define SANITIZER_OPTIONS "symbolize=0:print_summary=0:allocator_may_return_null=1"

/* A checked program is slow, and its checks may print much. */
enum { CHECKED_RUN_LIMIT_MS = 60000 };

typedef enum outcome { KEPT, UNAVAILABLE, REFUSED } outcome;

typedef struct screening {
  settlement *settled;
  workbench *bench;
  /* The program's own fault, if that is the subject, and what has been seen of it. */
  uint64_t allowed, seen;
  GError **error;
} screening;

/* The checks name a misuse of memory by what it happens to hit. */
static uint64_t promises_of_cause(const reduce_subject *subject) {
  static const uint64_t of_memory = PROMISE_BIT(LIFETIME) | PROMISE_BIT(BOUNDS);
  const PB(Cause) *cause = subject->answer.cause;
  if (subject->goal != GOAL_OWN_FAULT || cause->blame != PB_(CAUSE__BLAME__BLAME_PROGRAM))
    return 0;
  uint64_t promises = (uint64_t)1 << (cause->promise % 64);
  return promises & of_memory ? of_memory | PROMISE_BIT(INITIALIZED) | PROMISE_BIT(OTHER)
                              : promises;
}

/* A sanitizer that the kernel does not suit fails every program. */
static bool works_at_all(const screening *self, const recipe_check *check) {
  g_autofree char *path = g_build_filename(self->bench->folder, self->bench->file_name, NULL);
  g_autofree char *candidate = NULL;
  if (!g_file_get_contents(path, &candidate, NULL, NULL))
    return true;
  g_auto(check_attempt) attempt = {0};
  bool works = workbench_put(self->bench, "int main(void) { return 0; }\n", NULL) &&
               settlement_attempt(self->settled, check, &attempt, NULL) &&
               attempt.stage == ATTEMPT_RAN && sandbox_succeeded(&attempt.ran);
  return !workbench_put(self->bench, candidate, NULL) || works;
}

/* Compilers may contract or fold a computation in different ways, and so round differently. */
static bool only_rounds_differently(const check_attempt *a, const check_attempt *b) {
  enum { LAST_BITS = 36 };
  g_auto(GStrv) ours = g_strsplit(a->ran.report->str, "\n", 0);
  g_auto(GStrv) theirs = g_strsplit(b->ran.report->str, "\n", 0);
  if (!sandbox_succeeded(&a->ran) || attempt_same_result(a, b) ||
      g_strv_length(ours) != g_strv_length(theirs))
    return false;
  for (guint i = 0; ours[i]; i++) {
    if (g_str_equal(ours[i], theirs[i]))
      continue;
    if (ours[i][0] != 'r' || theirs[i][0] != 'r')
      return false;
    uint64_t x = g_ascii_strtoull(ours[i] + 1, NULL, 16);
    uint64_t y = g_ascii_strtoull(theirs[i] + 1, NULL, 16);
    if ((MAX(x, y) - MIN(x, y)) >> LAST_BITS)
      return false;
  }
  return true;
}

/* Takes the check. */
static outcome inquire(screening *self, recipe_check *check, GError **error) {
  g_autoptr(recipe_check) owned = check;
  check->run_limit_ms = CHECKED_RUN_LIMIT_MS;
  g_auto(check_attempt) attempt = {0};
  settlement_attempt(self->settled, check, &attempt, NULL);
  if (attempt.stage != ATTEMPT_RAN)
    return process_check(error) ? UNAVAILABLE : REFUSED;
  check->promises = attempt.promises & self->allowed;
  if (self->allowed || only_rounds_differently(&attempt, &self->settled->reference))
    check->expectation = EXPECT_PROMISES;
  g_autoptr(GError) refusal = NULL;
  if (verdict_on_attempt(&attempt, &self->settled->reference, &refusal)) {
    self->seen |= attempt.promises;
    settlement_keep(self->settled, g_steal_pointer(&owned), &attempt);
    return KEPT;
  }
  if (process_check(NULL) && !works_at_all(self, check))
    return UNAVAILABLE;
  g_propagate_error(error, g_steal_pointer(&refusal));
  return REFUSED;
}

static const recipe_check *last_kept(const screening *self) {
  const GPtrArray *checks = self->settled->recipe->checks;
  return checks->pdata[checks->len - 1];
}

/* `tools` follows the word "under". */
static bool report(const screening *self, outcome result, const char *tools, const char *why_not) {
  uint64_t promises = result == KEPT ? last_kept(self)->promises : 0;
  if (promises)
    settlement_say(self->settled, "Under %s it has %s, and no other fault.", tools,
                   cause_terms_of_promise((PB(Promise))__builtin_ctzll(promises))->breach);
  else if (result == KEPT)
    settlement_say(self->settled, "It is clean under %s.", tools);
  else if (result == UNAVAILABLE)
    settlement_say(self->settled, "Not checked under %s: %s.", tools, why_not);
  return result != REFUSED;
}

static recipe_check *address_check(const screening *self, const bench_compiler *compiler,
                                   bool finds_leaks) {
  recipe_check *check =
      workbench_check(self->bench, compiler, ADDRESS_FLAGS, "under ASan and UBSan", EXPECT_RIGHT);
  const char *halts = self->allowed ? "0" : "1";
  bundle_draft *draft = self->bench->draft;
  recipe_append(&check->program_variables,
                draft_printf(draft,
                             "ASAN_OPTIONS=" SANITIZER_OPTIONS ":halt_on_error=%s:detect_leaks=%d:"
                             "detect_stack_use_after_return=1:check_initialization_order=1",
                             halts, finds_leaks));
  recipe_append(&check->program_variables,
                draft_printf(draft, "UBSAN_OPTIONS=" SANITIZER_OPTIONS ":halt_on_error=%s", halts));
  return check;
}

/* A leak is defined, but a program that had none must not gain one for its reader to puzzle over.
 */
static outcome sanitize_addresses_with(screening *self, const bench_compiler *compiler) {
  if (!compiler->program)
    return UNAVAILABLE;
  if (!self->allowed && inquire(self, address_check(self, compiler, true), NULL) == KEPT)
    return KEPT;
  return inquire(self, address_check(self, compiler, false), self->error);
}

/* clang's come first, since GCC folds some undefined expressions before it checks them. */
static bool sanitize_addresses(screening *self) {
  const workbench *bench = self->bench;
  bool own_is_first = bench->own.is_clang || !bench->second.is_clang;
  outcome result = sanitize_addresses_with(self, own_is_first ? &bench->own_plain : &bench->second);
  if (result == UNAVAILABLE)
    result = sanitize_addresses_with(self, own_is_first ? &bench->second : &bench->own_plain);
  self->settled->is_sanitized = result == KEPT;
  return report(self, result, "ASan and UBSan", "no compiler here builds and runs it with them");
}

static bool sanitize_memory(screening *self) {
  const workbench *bench = self->bench;
  const bench_compiler *clang = bench->own.is_clang ? &bench->own_plain : &bench->second;
  if (!clang->is_clang)
    return report(self, UNAVAILABLE, "MSan", "that needs clang");
  recipe_check *check =
      workbench_check(self->bench, clang, MEMORY_FLAGS, "under MSan", EXPECT_RIGHT);
  recipe_append(&check->program_variables, "MSAN_OPTIONS=" SANITIZER_OPTIONS);
  g_autoptr(GError) refusal = NULL;
  outcome result = inquire(self, check, &refusal);
  if (result == REFUSED && self->settled->calls_cplusplus_library)
    return report(self, UNAVAILABLE, "MSan", "it cannot see what the C++ library writes");
  if (refusal)
    g_propagate_error(self->error, g_steal_pointer(&refusal));
  return report(self, result, "MSan", "clang does not build and run it with that");
}

/* The front end records its promises only when it optimizes, so the flags stay and no step runs. */
static bool examine(screening *self) {
  static const char tools[] = "bisectd's checks of aliasing, restrict and the like";
  workbench *bench = self->bench;
  const char *object = draft_scratch(bench->draft, ".o");
  g_autoptr(GBytes) checks =
      trial_experiment_checks_object("/proc/self/cwd/" RECIPE_SIGHTINGS, NULL);
  if (!workbench_has_adapter(bench, false) || !checks ||
      !file_publish(object, g_bytes_get_data(checks, NULL), g_bytes_get_size(checks), NULL))
    return report(self, UNAVAILABLE, tools, "this compiler has no adapter");
  PB(Examination) examination = PB_(EXAMINATION__INIT);
  examination.check = PB_(EXAMINATION__CHECK__CHECK_PROGRAM);
  PB(PipelinePlan) plan = PB_(PIPELINE_PLAN__INIT);
  plan.limited = true;
  plan.examination = &examination;
  recipe_check *check =
      workbench_check(bench, &bench->own, "-fno-lto -w", "under bisectd's checks", EXPECT_PROMISES);
  workbench_add_plan(bench, check, &plan, false);
  recipe_append(&check->link, object);
  /* A linker takes no options for a plugin that it has not been given. */
  recipe_remove(check->link, "^-Wl,-plugin-opt");
  outcome result = inquire(self, check, self->error);
  self->settled->is_examined = result == KEPT;
  return report(self, result, tools, "it does not build and run with them");
}

static outcome compare_at(screening *self, const char *level, GError **error) {
  workbench *bench = self->bench;
  const char *way = draft_printf(bench->draft, "with %s at %s", bench->second.name, level);
  return inquire(self, workbench_check(bench, &bench->second, level, way, EXPECT_RIGHT), error);
}

/* Another version may have the same bug. Another family that fails too points to the program. */
static bool compare(screening *self) {
  const bench_compiler *second = &self->bench->second;
  outcome result = second->program ? compare_at(self, "-O0", self->error) : UNAVAILABLE;
  if (result == UNAVAILABLE)
    settlement_say(self->settled, "Not checked with a second compiler: none here builds it.");
  if (result != KEPT)
    return result != REFUSED;
  bool rounds_alike = last_kept(self)->expectation == EXPECT_RIGHT;
  bool is_kin = second->is_clang == self->bench->own.is_clang;
  result = compare_at(self, "-O2", is_kin ? NULL : self->error);
  rounds_alike &= last_kept(self)->expectation == EXPECT_RIGHT;
  if (rounds_alike)
    settlement_say(self->settled, "It is right with %s at -O0%s.", second->name,
                   result == KEPT ? " and -O2" : "");
  else
    settlement_say(self->settled, "Not checked with %s, which rounds differently.", second->name);
  return result != REFUSED || is_kin;
}

static bool was_seen_in_the_test(const PB(Cause) *cause) {
  for (size_t i = 0; i < cause->n_sightings; i++)
    if (!cause->sightings[i]->unchecked && cause->sightings[i]->promise == cause->promise)
      return true;
  return false;
}

bool soundness_settle(settlement *self, GError **error) {
  const reduce_subject *subject = self->bench->subject;
  screening asked = {self, self->bench, .allowed = promises_of_cause(subject), .error = error};
  if (!examine(&asked) || !sanitize_addresses(&asked) || !sanitize_memory(&asked))
    return false;
  if (!asked.allowed)
    return compare(&asked);
  const PB(Cause) *cause = subject->answer.cause;
  if (!asked.seen && self->is_examined && self->is_sanitized && was_seen_in_the_test(cause))
    return error_set(error, "it fails for another reason: no check sees %s in it",
                     cause_terms_of_promise(cause->promise)->breach);
  return true;
}

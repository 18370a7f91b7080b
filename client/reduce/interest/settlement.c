#include "client/reduce/interest/settlement.h"

#include "client/reduce/interest/verdict.h"

/* A reducer makes many endless loops, and each costs a whole limit. */
enum { SLOWER_RUN = 4, SPARE_RUN_MS = 80, SLOWER_COMPILE = 10, SPARE_COMPILE_MS = 3000 };

settlement *settlement_new(workbench *bench) {
  settlement *self = g_new(settlement, 1);
  *self = (settlement){.bench = bench,
                       .recipe = recipe_new(bench->file_name),
                       .right_flags = "-O0",
                       .sentences = g_ptr_array_new()};
  return self;
}

void settlement_free(settlement *self) {
  if (!self)
    return;
  attempt_clear(&self->reference);
  recipe_free(self->recipe);
  g_ptr_array_unref(self->sentences);
  g_free(self);
}

bool settlement_attempt(const settlement *self, const recipe_check *check, check_attempt *attempt,
                        GError **error) {
  if (!attempt_compile(attempt, check, self->bench->folder) || !attempt_link(attempt) ||
      !recipe_check_runs(check))
    return true;
  if (!verdict_on_imports(attempt, error))
    return false;
  attempt_run(attempt);
  return true;
}

void settlement_keep(settlement *self, recipe_check *check, const check_attempt *attempt) {
  g_ptr_array_extend_and_steal(self->recipe->tolerated, attempt_warnings(attempt));
  uint64_t linking_ms = self->bench->subject->at_link_time ? attempt->linked.spent_ms : 0;
  self->slowest_compile_ms = MAX(self->slowest_compile_ms, attempt->compiled.spent_ms + linking_ms);
  if (check->expectation != EXPECT_HANG)
    check->compile_limit_ms = attempt->compiled.spent_ms * SLOWER_COMPILE + SPARE_COMPILE_MS;
  /* A program that is to run for ever gets a multiple of its right time. */
  bool is_endless = attempt->stage == ATTEMPT_RAN && attempt->ran.ending == SANDBOX_OUT_OF_TIME;
  uint64_t spent_ms =
      is_endless ? self->reference.ran.spent_ms * SLOWER_RUN : attempt->ran.spent_ms;
  check->run_limit_ms = spent_ms * SLOWER_RUN + SPARE_RUN_MS;
  g_ptr_array_add(self->recipe->checks, check);
}

bool settlement_try(settlement *self, recipe_check *check, GError **error) {
  g_autoptr(recipe_check) owned = check;
  g_auto(check_attempt) other = {0};
  check_attempt *attempt = check->expectation == EXPECT_REFERENCE ? &self->reference : &other;
  if (!settlement_attempt(self, check, attempt, error) ||
      !verdict_on_attempt(attempt, &self->reference, error))
    return false;
  settlement_keep(self, g_steal_pointer(&owned), attempt);
  return true;
}

void settlement_say(settlement *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *sentence = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_ptr_array_add(self->sentences, (char *)draft_keep(self->bench->draft, sentence));
}

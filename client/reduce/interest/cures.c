#include "client/reduce/interest/cures.h"

#include "client/ctl/base/process.h"

typedef struct cure_search {
  settlement *settled;
  workbench *bench;
  recipe_expectation expectation;
  /* Whether there has been a way to tell, and a check has been kept. */
  bool can_tell, is_cured;
} cure_search;

const char *cures_of_cause(const workbench *bench) {
  const standalone_compile *compile = &bench->subject->compile;
  const PB(Cause) *cause = bench->subject->answer.cause;
  if (!cause || !cause->cure || cause->cure == PB_(SWITCH__SWITCH_UNOPTIMIZED))
    return NULL;
  return draft_keep(bench->draft, compile->stock.switch_flags(cause->cure, compile->major_version));
}

static recipe_check *new_check(const cure_search *self, const char *extra, const char *way,
                               recipe_expectation expectation) {
  recipe_check *check = workbench_check(self->bench, &self->bench->own, extra, way, expectation);
  if (!recipe_check_runs(check) && !self->bench->subject->at_link_time)
    recipe_check_drop_link(check);
  return check;
}

static bool try_flags(cure_search *self, const char *flags) {
  const char *way = draft_printf(self->bench->draft, "with %s", flags);
  if (!settlement_try(self->settled, new_check(self, flags, way, self->expectation), NULL))
    return false;
  settlement_say(self->settled, "%s cures it.", flags);
  return self->is_cured = true;
}

static bool is_in_link(const PB(Culprit) *culprit) {
  return culprit->pipeline->stage == PB_(STAGE__STAGE_LINK);
}

static bool is_step(const PB(Culprit) *culprit) { return culprit && !culprit->difference; }

static bool can_skip(const cure_search *self, const PB(Culprit) *culprit) {
  return is_step(culprit) && !culprit->step->required &&
         workbench_has_adapter(self->bench, is_in_link(culprit));
}

/* `words` go before the name of the culprit's pass. */
static bool try_plan(const cure_search *self, const PB(Culprit) *culprit,
                     const PB(PipelinePlan) *plan, const char *words,
                     recipe_expectation expectation) {
  const char *way =
      draft_printf(self->bench->draft, "%s %.*s", words, BYTES_ARG(culprit->step->id->pass));
  recipe_check *check = new_check(self, "", way, expectation);
  if (expectation == EXPECT_WRONG) {
    const recipe_check *as_built = recipe_failure(self->settled->recipe);
    check->endings = as_built->endings;
    check->run_limit_ms = as_built->run_limit_ms;
  }
  workbench_add_plan(self->bench, check, plan, is_in_link(culprit));
  return settlement_try(self->settled, check, NULL);
}

/* Every other pass is kept, and this one is beyond the limit wherever it runs. */
static bool skip_with_adapter(cure_search *self, const PB(Culprit) *culprit) {
  PB(PipelinePlan) plan = PB_(PIPELINE_PLAN__INIT);
  plan.limited = true;
  plan.only = &culprit->step->id->pass;
  plan.n_only = 1;
  self->can_tell = true;
  if (!try_plan(self, culprit, &plan, "without", self->expectation))
    return false;
  settlement_say(self->settled, "Skipping %.*s cures it.", BYTES_ARG(*plan.only));
  return self->is_cured = true;
}

/* A flag may hold back less than the whole pass, so it tells nothing unless it cures. */
static void skip_with_flags(cure_search *self, const PB(Culprit) *culprit) {
  const standalone_compile *compile = &self->bench->subject->compile;
  AUTO_MESSAGE PB(Culprit) *everywhere = message_copy(culprit);
  everywhere->step->id->symbol.len = 0;
  g_auto(stock_skip) skip = compile->stock.skip_step(everywhere);
  if (skip.flags && skip.safe_to_run && try_flags(self, skip.flags))
    return;
  g_autofree char *pass = stock_plain_name(culprit->step->id->pass);
  g_autoptr(GPtrArray) cures = g_ptr_array_new_with_free_func(g_free);
  if (pass)
    compile->stock.pass_cures(pass, culprit->step->required, compile->major_version, cures);
  for (guint i = 0; i < cures->len; i++)
    if (try_flags(self, cures->pdata[i]))
      return;
}

/* GCC has several instances of a pass, and a flag turns them all off. */
static void skip_pass(cure_search *self, const PB(Culprit) *culprit) {
  if (is_step(culprit) && !(can_skip(self, culprit) && skip_with_adapter(self, culprit)))
    skip_with_flags(self, culprit);
}

static bool try_boundary(cure_search *self, const PB(Culprit) *culprit, bytes symbol) {
  PB(StepId) id = *culprit->step->id;
  id.symbol = symbol;
  PB(PipelinePlan) plan = PB_(PIPELINE_PLAN__INIT);
  plan.run = (PB(StepId) *[]){&id};
  plan.n_run = 1;
  if (!try_plan(self, culprit, &plan, "with the passes before", EXPECT_RIGHT))
    return false;
  plan.limit = 1;
  if (try_plan(self, culprit, &plan, "with the passes up to", EXPECT_WRONG)) {
    settlement_say(self->settled, "It is right up to %.*s, and wrong once that has run.",
                   BYTES_ARG(id.pass));
    return self->is_cured = true;
  }
  GPtrArray *checks = self->settled->recipe->checks;
  g_ptr_array_remove_index(checks, checks->len - 1);
  return false;
}

/* Skipping a pass also cures the bug of a later one that needs its output, and does not cure one
 * that a later pass repeats. So the failure must begin at the same step, if it does now. The blamed
 * function may have been inlined into the candidate's main. */
static void find_boundary(cure_search *self, const PB(Culprit) *culprit) {
  if (self->expectation != EXPECT_RIGHT || !can_skip(self, culprit))
    return;
  bytes symbol = culprit->step->id->symbol, in_main = bytes_of("main");
  if (!try_boundary(self, culprit, symbol) && symbol.len && !bytes_equal(symbol, in_main))
    try_boundary(self, culprit, in_main);
}

bool cures_settle(settlement *self, GError **error) {
  const reduce_subject *subject = self->bench->subject;
  const session_answer *answer = &subject->answer;
  bool runs = subject->goal == GOAL_WRONG_CODE;
  cure_search search = {self, self->bench, .expectation = runs ? EXPECT_RIGHT : EXPECT_BUILD};
  skip_pass(&search, answer->step);
  if (answer->culprit &&
      !(answer->step && bytes_equal(answer->culprit->step->id->pass, answer->step->step->id->pass)))
    skip_pass(&search, answer->culprit);
  const char *flags = runs ? cures_of_cause(self->bench) : NULL;
  if (flags)
    try_flags(&search, flags);
  find_boundary(&search, answer->culprit);
  if (search.is_cured)
    return true;
  /* A crash has its signature, which names the pass. */
  if (search.can_tell && subject->goal != GOAL_CRASH)
    return process_check(error) &&
           error_set(error, "it fails for another reason: skipping %.*s does not cure it",
                     BYTES_ARG((answer->step ?: answer->culprit)->step->id->pass));
  if (subject->goal != GOAL_CRASH)
    settlement_say(self, "Not checked: that the same pass is at fault, as none can be skipped.");
  return true;
}

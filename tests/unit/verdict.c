/* From how a build or test ended to its verdict, and the choice of the kind of test. */
#include "client/ctl/judge/test_kinds.h"
#include "tests/unit/unit.h"

#define CENSUS PB_(TRIAL__KIND__KIND_CENSUS)
#define PROBE PB_(TRIAL__KIND__KIND_PROBE)
#define DETAIL PB_(TRIAL__KIND__KIND_DETAIL)
#define LOCATE PB_(TRIAL__KIND__KIND_LOCATE)

static const process_result passes = {.matched = true};
static const process_result fails = {.status = 1, .matched = true};
static const process_result crashes = {.status = 139, .matched = true};
static const process_result asks_to_skip = {.status = 125, .matched = true};
static const process_result prints_something_else = {.status = 1};
static const process_result hangs = {.status = 143, .timed_out = true, .matched = true};

/* States of a tree, by their reference failure. */
static const Tree__State failed = {.failure_status = 1};
static const Tree__State hung = {.failure_timed_out = true};
static const Tree__State failed_in_a = {.failure_status = 1, .failed_job = {3, (uint8_t *)"a.c"}};

static verdict_facts facts_of(PB(Trial__Kind) kind, const process_result *ended,
                              const Tree__State *state) {
  return (verdict_facts){
      .trial_kind = kind, .ended = ended, .state = state, .may_be_reference = kind == CENSUS};
}

static verdict_ruling of_test(verdict_facts facts) { return verdict_of_test(&facts); }

/* `failed_job` may be NULL. */
static verdict_ruling of_build(verdict_rule *rule, verdict_facts facts, const char *failed_job) {
  AUTO_MESSAGE PB(Build) *build = message_new(&bisect__v1__build__descriptor);
  build->failure = process_failure(facts.ended);
  if (failed_job) {
    PB(JobFailure) *failure = message_new(&bisect__v1__job_failure__descriptor);
    failure->job = bytes_copy(bytes_of(failed_job));
    MESSAGE_APPEND(build, failed_jobs, failure);
  }
  facts.build = build;
  return rule(&facts);
}

static verdict_ruling before_test(verdict_facts facts) {
  return of_build(verdict_of_build_before_test, facts, NULL);
}

static verdict_ruling as_test(verdict_facts facts, const char *failed_job) {
  return of_build(verdict_of_build_as_test, facts, failed_job);
}

static bool is_good(verdict_ruling ruling) { return ruling.verdict == PB_(VERDICT__VERDICT_GOOD); }
static bool is_bad(verdict_ruling ruling) { return ruling.verdict == PB_(VERDICT__VERDICT_BAD); }
static bool is_skip(verdict_ruling ruling) { return ruling.verdict == PB_(VERDICT__VERDICT_SKIP); }

static bool is_refused(verdict_ruling ruling, verdict_refusal why) {
  return ruling.verdict == PB_(VERDICT__VERDICT_NONE) && ruling.refusal == why;
}

static void a_test_is_judged_by_its_status(void) {
  CU_ASSERT(is_good(of_test(facts_of(PROBE, &passes, &failed))));
  CU_ASSERT(is_bad(of_test(facts_of(PROBE, &fails, &failed))));
  CU_ASSERT(is_bad(of_test(facts_of(PROBE, &crashes, &failed))));
  CU_ASSERT(is_skip(of_test(facts_of(PROBE, &asks_to_skip, &failed))));
  CU_ASSERT(is_skip(of_test(facts_of(PROBE, &prints_something_else, &failed))));
}

static void a_timeout_is_bad_only_if_the_bug_is_a_hang(void) {
  CU_ASSERT(is_skip(of_test(facts_of(PROBE, &hangs, &failed))));
  CU_ASSERT(is_bad(of_test(facts_of(PROBE, &hangs, &hung))));
  CU_ASSERT(is_skip(as_test(facts_of(PROBE, &hangs, &failed), NULL)));
  CU_ASSERT(is_bad(as_test(facts_of(PROBE, &hangs, &hung), NULL)));
}

static void the_first_failure_with_everything_on_is_the_reference(void) {
  verdict_ruling ruling = of_test(facts_of(CENSUS, &hangs, &failed));
  CU_ASSERT(is_bad(ruling) && ruling.is_reference);
  ruling = as_test(facts_of(CENSUS, &crashes, &failed), "b.c");
  CU_ASSERT(is_bad(ruling) && ruling.is_reference);
  CU_ASSERT(!of_test(facts_of(CENSUS, &passes, &failed)).is_reference);
  CU_ASSERT(!of_test(facts_of(PROBE, &fails, &failed)).is_reference);
}

static void a_flaky_bug_may_show_first_after_the_census(void) {
  verdict_facts facts = facts_of(PROBE, &fails, &failed);
  facts.may_be_reference = true;
  CU_ASSERT(of_test(facts).is_reference);
  facts.ended = &prints_something_else;
  CU_ASSERT(is_skip(of_test(facts)) && !of_test(facts).is_reference);
}

static void a_census_that_cannot_show_the_bug_is_refused(void) {
  CU_ASSERT(is_refused(of_test(facts_of(CENSUS, &asks_to_skip, &failed)), REFUSAL_TEST_SKIPS));
  CU_ASSERT(is_refused(of_test(facts_of(CENSUS, &prints_something_else, &failed)),
                       REFUSAL_UNEXPECTED_OUTPUT));
  CU_ASSERT(is_refused(before_test(facts_of(CENSUS, &fails, &failed)), REFUSAL_BUILD_FAILS));
}

static void a_compared_run_is_judged_by_its_output(void) {
  const process_result drifts = {.matched = true, .compared = true, .differs = true};
  const process_result fails_alike = {.status = 1, .matched = true, .compared = true};
  CU_ASSERT(is_bad(of_test(facts_of(PROBE, &drifts, &failed))));
  CU_ASSERT(is_good(of_test(facts_of(PROBE, &fails_alike, &failed))));
  verdict_facts census = facts_of(CENSUS, &drifts, &failed);
  CU_ASSERT(is_skip(verdict_of_kept_census(&census)));
}

static verdict_ruling of_baseline(const process_result *ended) {
  verdict_facts facts = facts_of(PB_(TRIAL__KIND__KIND_REFERENCE), ended, &failed);
  return verdict_of_baseline(&facts);
}

static void a_baseline_may_fail_but_must_run_to_its_end(void) {
  CU_ASSERT(is_good(of_baseline(&crashes)));
  CU_ASSERT(is_refused(of_baseline(&hangs), REFUSAL_BASELINE_TIMES_OUT));
  CU_ASSERT(is_refused(of_baseline(&asks_to_skip), REFUSAL_BASELINE_SKIPS));
}

static void a_command_that_is_not_found_gets_no_verdict(void) {
  const process_result missing = {.status = PROCESS_NOT_FOUND, .matched = true};
  verdict_facts facts = facts_of(CENSUS, &missing, &failed);
  facts.not_found = true;
  CU_ASSERT(is_refused(of_test(facts), REFUSAL_NOT_FOUND));
  CU_ASSERT(is_refused(before_test(facts), REFUSAL_NOT_FOUND));
  CU_ASSERT(is_refused(as_test(facts, NULL), REFUSAL_NOT_FOUND));
  CU_ASSERT(is_bad(of_test(facts_of(PROBE, &missing, &failed))));
}

static void what_a_plan_keeps_from_building_is_skipped(void) {
  CU_ASSERT(is_skip(before_test(facts_of(PROBE, &fails, &failed))));
  CU_ASSERT(is_skip(as_test(facts_of(DETAIL, &fails, &failed), NULL)));
  verdict_facts facts = facts_of(PROBE, &fails, &failed);
  facts.test_failed_to_build = true;
  CU_ASSERT(is_skip(of_test(facts)));
}

static void a_build_is_bad_only_if_it_fails_like_the_reference(void) {
  CU_ASSERT(is_good(as_test(facts_of(PROBE, &passes, &failed_in_a), NULL)));
  CU_ASSERT(is_bad(as_test(facts_of(PROBE, &fails, &failed_in_a), "a.c")));
  CU_ASSERT(is_skip(as_test(facts_of(PROBE, &fails, &failed_in_a), "b.c")));
  CU_ASSERT(is_skip(as_test(facts_of(PROBE, &fails, &failed_in_a), NULL)));
  CU_ASSERT(is_skip(as_test(facts_of(PROBE, &crashes, &failed_in_a), "a.c")));
  CU_ASSERT(is_bad(as_test(facts_of(PROBE, &fails, &failed), NULL)));
  CU_ASSERT(is_skip(as_test(facts_of(PROBE, &fails, &failed), "a.c")));
}

static void a_followed_job_is_judged_by_itself(void) {
  verdict_facts facts = facts_of(LOCATE, &fails, &failed_in_a);
  facts.followed_job = bytes_of("a.c");
  CU_ASSERT(is_bad(as_test(facts, "a.c")));
  CU_ASSERT(is_skip(as_test(facts, "b.c")));
  facts.followed_job_succeeded = true;
  CU_ASSERT(is_good(as_test(facts, "b.c")));
}

/* `command` may be NULL. */
static void check_choice(const char *command, bool build_is_test) {
  Tree__Commands commands = TREE__COMMANDS__INIT;
  commands.test = bytes_of(command);
  AUTO_MESSAGE PB(Options) *options = message_new(&bisect__v1__options__descriptor);
  user_test test;
  CU_ASSERT(test_kinds_read_options(&commands, options, NULL));
  CU_ASSERT(user_test_init(&test, &commands, NULL));
  CU_ASSERT(test.kind == test_kinds_of_session(options));
  CU_ASSERT(!options->build_is_test == !build_is_test);
  CU_ASSERT(!test.kind->run == build_is_test);
  CU_ASSERT(bytes_equal(options->test, bytes_of(command)));
  user_test_clear(&test);
}

static void the_build_is_the_test_unless_a_command_is_given(void) {
  check_choice("./run-tests", false);
  check_choice(NULL, true);
}

UNIT_MAIN(UNIT_CASE(a_test_is_judged_by_its_status),
          UNIT_CASE(a_timeout_is_bad_only_if_the_bug_is_a_hang),
          UNIT_CASE(the_first_failure_with_everything_on_is_the_reference),
          UNIT_CASE(a_flaky_bug_may_show_first_after_the_census),
          UNIT_CASE(a_census_that_cannot_show_the_bug_is_refused),
          UNIT_CASE(a_compared_run_is_judged_by_its_output),
          UNIT_CASE(a_baseline_may_fail_but_must_run_to_its_end),
          UNIT_CASE(a_command_that_is_not_found_gets_no_verdict),
          UNIT_CASE(what_a_plan_keeps_from_building_is_skipped),
          UNIT_CASE(a_build_is_bad_only_if_it_fails_like_the_reference),
          UNIT_CASE(a_followed_job_is_judged_by_itself),
          UNIT_CASE(the_build_is_the_test_unless_a_command_is_given))

#include "daemon/plan/activity_prior.h"

#include "daemon/plan/census.h"
#include "daemon/plan/plan.h"
#include "lib/common/digest.h"
#include "lib/support/message.h"
#include "tests/unit/unit.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(census, census_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(activity_prior, activity_prior_free)

/* Each letter is the name of a function. */
static uint32_t *hash_letters(const char *letters, size_t *count) {
  *count = strlen(letters);
  uint32_t *hashes = g_new(uint32_t, *count + 1);
  for (size_t i = 0; i < *count; i++)
    hashes[i] = digest_function((bytes){1, (uint8_t *)&letters[i]});
  return hashes;
}

static PB(Trial) *new_run(PB(Verdict) verdict, const char *entered, const char *stack) {
  PB(Trial) *trial = message_new(&bisect__v1__trial__descriptor);
  trial->number = 2;
  trial->verdict = verdict;
  trial->activity = message_new(&bisect__v1__activity__descriptor);
  trial->activity->entered = hash_letters(entered, &trial->activity->n_entered);
  trial->activity->stack = hash_letters(stack, &trial->activity->n_stack);
  return trial;
}

/* `files` has a word for each pipeline, with its functions. One that starts with "+" is a link. */
static census *new_census(const char *files, const char *entered, const char *stack) {
  GPtrArray *pipelines = g_ptr_array_new_with_free_func(message_free);
  g_auto(GStrv) words = g_strsplit(files, " ", -1);
  for (char **word = words; *word; word++) {
    PB(Pipeline) *pipeline = message_new(&bisect__v1__pipeline__descriptor);
    pipeline->key = bytes_printf("%u.o", pipelines->len);
    pipeline->stage = **word == '+' ? PB_(STAGE__STAGE_LINK) : PB_(STAGE__STAGE_COMPILE);
    pipeline->steps = pipeline->skippable = 100;
    pipeline->functions = hash_letters(*word, &pipeline->n_functions);
    g_ptr_array_add(pipelines, pipeline);
  }
  AUTO_MESSAGE PB(Trial) *failing = new_run(PB_(VERDICT__VERDICT_BAD), entered, stack);
  return census_new(pipelines, failing);
}

static char likeliest(const activity_prior *guess, const char *letters) {
  const char *best = letters;
  for (const char *at = letters; *at; at++)
    if (activity_prior_of_symbol(guess, (bytes){1, (uint8_t *)at}) >
        activity_prior_of_symbol(guess, (bytes){1, (uint8_t *)best}))
      best = at;
  return *best;
}

static void a_test_that_entered_no_function_of_the_build_says_nothing(void) {
  g_autoptr(census) known = new_census("ab cd", "xyz", "z");
  CU_ASSERT_PTR_NULL(census_activity(known));
  CU_ASSERT_EQUAL(census_at(known, 0)->n_functions, 0);
}

static void the_latest_function_and_the_stack_are_likeliest(void) {
  g_autoptr(census) known = new_census("abc def", "xabcdey", "b");
  g_autoptr(activity_prior) guess = activity_prior_new(census_activity(known), NULL);
  CU_ASSERT_EQUAL(likeliest(guess, "abcdef"), 'b');
  CU_ASSERT_EQUAL(likeliest(guess, "acdef"), 'e');
  CU_ASSERT_EQUAL(activity_prior_of_symbol(guess, bytes_of("f")), 0);
  CU_ASSERT(activity_prior_of_symbol(guess, bytes_of("e.part.0")) > 0);
  CU_ASSERT_DOUBLE_EQUAL(guess->of_pipeline[0] + guess->of_pipeline[1], 1, 1e-9);
}

/* Only the failing run enters b, by chance, and then p and r to report. Both clean up with q, s. */
static void a_passing_run_shows_where_the_failure_is(void) {
  static const char all[] = "abcdefghijpqrs";
  g_autoptr(census) known = new_census(all, all, "");
  AUTO_MESSAGE PB(Trial) *passing = new_run(PB_(VERDICT__VERDICT_GOOD), "acdefghijxqs", "");
  g_autoptr(activity_prior) before = activity_prior_new(census_activity(known), NULL);
  g_autoptr(activity_prior) after = activity_prior_new(census_activity(known), passing);
  CU_ASSERT(likeliest(before, all) == 's' && activity_prior_wants_a_pass(before));
  CU_ASSERT(likeliest(after, all) == 'j' && !activity_prior_wants_a_pass(after));
}

static void a_shared_name_goes_to_the_files_that_were_surely_entered(void) {
  g_autoptr(census) known = new_census("as bs t tc +abst +z", "ast", "");
  const activity *seen = census_activity(known);
  g_autoptr(activity_prior) guess = activity_prior_new(seen, NULL);
  for (size_t i = 0; i < census_size(known); i++) {
    CU_ASSERT_EQUAL(plan_has_bit(seen->idle, i), i == 1);
    CU_ASSERT_EQUAL(guess->of_pipeline[i] == 0, i == 1 || i == 5);
  }
}

UNIT_MAIN(UNIT_CASE(a_test_that_entered_no_function_of_the_build_says_nothing),
          UNIT_CASE(the_latest_function_and_the_stack_are_likeliest),
          UNIT_CASE(a_passing_run_shows_where_the_failure_is),
          UNIT_CASE(a_shared_name_goes_to_the_files_that_were_surely_entered))

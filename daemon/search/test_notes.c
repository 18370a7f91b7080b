/* A driver watches the test, and notes three things: that it used nothing that the build made,
 * that it ran code which no plan reached, and that it left files behind. Watching can be wrong,
 * for instance if the test runs the program on another machine. So notes never change a verdict.
 * They only end a search that cannot work, and explain an ending.
 *
 * Example: the test command is mistyped, so it exits with 127 and reads nothing that was built.
 * Everything off is tried at once. It exits with 127 too, and the search ends with an error
 * after two tests. Had it passed, the search would have gone on as usual. */
#include "daemon/search/test_notes.h"

#include "daemon/plan/plan.h"
#include "lib/support/message.h"

enum {
  /* A flaky test may fail with everything off by chance, so it must do so this many times. */
  FLAKY_FAILURES = 3,
  /* If everything off cannot be judged, this many failures under any plans are enough. */
  MOST_UNRELATED_TESTS = 6,
  MOST_NAMED = 5,
  /* Files that a test left behind are taken from this many of the latest tests that left any. */
  LATEST_TESTS = 3,
};

static bool really_failed(const observation *seen) {
  return seen->verdict == BAD && !seen->trial->reused_from;
}

/* Returns the notes of the latest failure with everything off or held, or else the census's, or
 * NULL. */
static const PB(TestNotes) *notes_when_off(const search_state *search) {
  AUTO_MESSAGE PB(Plan) *baseline = plan_of_baseline(search->census, search->options);
  plan_key off = plan_key_of(baseline, search->census);
  for (size_t i = search->n_finished - 1; i > 0; i--) {
    const observation *seen = &search->finished[i];
    if (really_failed(seen) && plan_keys_equal(seen->key, off))
      return seen->trial->notes;
  }
  return search->finished[0].trial->notes;
}

static void list_unplanned(search_state *search, const PB(TestNotes) *notes) {
  for (size_t i = 0; i < MIN(notes->n_unplanned, MOST_NAMED); i++) {
    const char *why = state_printable(search, notes->unplanned[i]->why);
    state_say(search, "%s: %s%s", state_printable(search, notes->unplanned[i]->what), why,
              g_str_has_suffix(why, ".") ? "" : ".");
  }
  if (notes->n_unplanned > MOST_NAMED)
    state_say(search, "The same goes for %zu more.", notes->n_unplanned - MOST_NAMED);
}

void test_notes_say_unplanned(search_state *search) {
  const PB(TestNotes) *notes = notes_when_off(search);
  if (!notes || !notes->n_unplanned)
    return;
  state_say(search, "The %s ran code that the search did not reach.", state_test_noun(search));
  list_unplanned(search, notes);
}

bool test_notes_refuse_all_clear(search_state *search) {
  const PB(TestNotes) *notes = notes_when_off(search);
  if (!notes || !notes->n_unplanned)
    return false;
  state_conclusion(search)->status = PB_(CONCLUSION__STATUS__STATUS_ERROR);
  state_say(search,
            "The %s fails with every step skipped, but that does not clear the optimizer, because "
            "it ran code that the search did not reach.",
            state_test_noun(search));
  list_unplanned(search, notes);
  return true;
}

/* Returns how many real tests ran, or 0 if any of them shows that the test depends on the build:
 * it passed, it used something built, or it failed with another status than the census. */
static unsigned count_unrelated_failures(const search_state *search) {
  unsigned count = 0;
  for (size_t i = 0; i < search->n_finished; i++) {
    const observation *seen = &search->finished[i];
    const PB(TestNotes) *notes = seen->trial->notes;
    if (seen->trial->reused_from || (seen->verdict != GOOD && seen->verdict != BAD))
      continue;
    if (seen->verdict == GOOD || !notes || !notes->used_nothing_built ||
        state_statuses_differ(seen->failure, search->failure))
      return 0;
    count++;
  }
  return count;
}

bool test_notes_stop_unrelated_test(search_state *search) {
  unsigned failures = count_unrelated_failures(search);
  if (!failures)
    return false;
  plan_runs off = state_runs_at(search, NO_ADJUSTMENTS, state_all_off(search));
  bool settled = off.bad >= (search->options->flaky ? FLAKY_FAILURES : 1);
  if (!settled && !off.unjudged) {
    state_set_progress(search, census_steps(search->census), 1);
    state_request(search, CONFIRM, NO_ADJUSTMENTS, state_all_off(search));
    return true;
  }
  if (!settled && failures < MOST_UNRELATED_TESTS)
    return false;
  state_conclusion(search)->status = PB_(CONCLUSION__STATUS__STATUS_ERROR);
  state_say(search,
            "The test was not seen to run or read anything that the build made, and it fails just "
            "the same with %s skipped. Check the test command.",
            off.bad ? "every step" : "most steps");
  test_notes_say_unplanned(search);
  return true;
}

void test_notes_explain_failing_baseline(search_state *search) {
  const PB(TestNotes) *notes = notes_when_off(search);
  bool is_unrelated = count_unrelated_failures(search) > 0;
  if (is_unrelated)
    state_say(search, "The test was not seen to run or read anything that the build made. Check "
                      "the test command.");
  if (is_unrelated || (notes && notes->n_unplanned))
    state_conclusion(search)->status = PB_(CONCLUSION__STATUS__STATUS_ERROR);
  test_notes_say_unplanned(search);
  if (test_notes_have_leftovers(search))
    test_notes_say_memory(search);
}

static GPtrArray *latest_leftovers(search_state *search) {
  GPtrArray *names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  unsigned tests = 0;
  for (size_t i = search->n_finished; i-- > 0 && tests < LATEST_TESTS;) {
    const PB(TestNotes) *notes = search->finished[i].trial->notes;
    tests += notes && notes->n_leftovers;
    for (size_t j = 0; notes && j < notes->n_leftovers && names->len < MOST_NAMED; j++) {
      const char *name = state_printable(search, notes->leftovers[j]);
      if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, (char *)name);
    }
  }
  return names;
}

bool test_notes_have_leftovers(search_state *search) {
  g_autoptr(GPtrArray) names = latest_leftovers(search);
  return names->len > 0;
}

void test_notes_say_memory(search_state *search) {
  g_autoptr(GPtrArray) names = latest_leftovers(search);
  g_autofree char *list = names->len ? g_strjoinv(", ", (char **)names->pdata) : NULL;
  state_say(search, "The %s may remember its earlier runs, %s%s: have it start afresh each time.",
            state_test_noun(search),
            list ? "most likely in " : "in a stamp, a result file or a cache", list ?: "");
}

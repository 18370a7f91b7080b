/* Ends a search that cannot name a step, and tells the user why and what to try.
 *
 * Some checks come before the bisection in every call, because any new verdict may show that the
 * test is unreliable. For example, if trial 4 passed and trial 9 failed with the same program,
 * the search stops there and asks for --flaky.
 *
 * The rest explain a bisection that found no step. The strongest claim is that the optimizer is
 * not the cause, so it needs the most evidence. Say that the census exits with 1. If everything
 * off exits with 139, that is another failure, and the result is inconclusive. If it exits with
 * 1 too, the optimizer is cleared, but only if the test ran no stale code, left no files behind,
 * and also fails in every plan of step_subsets.c. */
#include "daemon/search/no_culprit.h"

#include <math.h>

#include "daemon/search/file_set.h"
#include "daemon/search/min_limit_report.h"
#include "daemon/search/step_subsets.h"
#include "daemon/search/test_notes.h"
#include "lib/support/message.h"

enum {
  /* A bug that shows in one run of five is missed by this many runs about once in a hundred. */
  FLAKY_CENSUS_RUNS = 20,
  /* After this many equal verdicts in a row, a flaky test may have stopped following the plan. */
  LONG_STREAK = 20,
  /* It then gets this many runs with everything on to fail again. */
  FLAKY_COMEBACK_RUNS = 40,
};

static void conclude(search_state *search, PB(Conclusion__Status) status) {
  state_conclusion(search)->status = status;
}

static void conclude_between(search_state *search, uint64_t first, uint64_t last) {
  conclude(search, PB_(CONCLUSION__STATUS__STATUS_INCONCLUSIVE));
  state_conclusion(search)->range_first = last ? first : 0;
  state_conclusion(search)->range_last = last;
}

/* Counts the real tests with this verdict since the last one with the other verdict. `*top` gets
 * the runs in that time that had everything on. */
static unsigned streak(const search_state *search, PB(Verdict) verdict, plan_runs *top) {
  plan_key all_on = plan_key_at(NO_ADJUSTMENTS, search->census, cut_all_on(search->census));
  unsigned count = 0;
  *top = (plan_runs){0};
  for (size_t i = search->n_finished; i-- > 0;) {
    const observation *seen = &search->finished[i];
    PB(Verdict) tested = state_tested_verdict(search, seen);
    if (tested != verdict && tested != PENDING)
      break;
    count += tested == verdict;
    if (plan_keys_equal(seen->key, all_on))
      state_add_run(search, top, seen);
  }
  return count;
}

static bool failed_after_a_pass(const search_state *search) {
  bool passed = false;
  for (size_t i = 0; i < search->n_finished; i++) {
    PB(Verdict) tested = state_tested_verdict(search, &search->finished[i]);
    if (passed && tested == BAD)
      return true;
    passed |= tested == GOOD;
  }
  return false;
}

/* Concludes that the test does not follow the plan. If its verdict changed for good and it left
 * files behind, it is surely at fault, and the result is an error. */
static void conclude_unreliable(search_state *search, bool changed_for_good) {
  search->test_unreliable = true;
  test_notes_say_memory(search);
  if (changed_for_good && test_notes_have_leftovers(search))
    conclude(search, PB_(CONCLUSION__STATUS__STATUS_ERROR));
  else
    conclude_between(search, 1, census_steps(search->census));
}

/* Returns whether one program both passed and failed, and sets the numbers of two such trials. */
static bool find_contradiction(const search_state *search, uint32_t *passed, uint32_t *failed) {
  for (size_t i = 0; i < search->n_finished; i++) {
    const observation *good = &search->finished[i];
    for (size_t j = 0; good->verdict == GOOD && j < search->n_finished; j++) {
      const observation *bad = &search->finished[j];
      if (bad->verdict != BAD || !state_same_program(search, good, bad))
        continue;
      *passed = good->trial->number;
      *failed = bad->trial->number;
      return true;
    }
  }
  return false;
}

static bool stop_if_contradicted(search_state *search) {
  uint32_t passed;
  uint32_t failed;
  if (!find_contradiction(search, &passed, &failed))
    return false;
  state_say(search,
            "Trial %u passed and trial %u failed, though they built the same program, so the %s "
            "does not always give the same result.",
            passed, failed, state_test_noun(search));
  conclude_unreliable(search, !failed_after_a_pass(search));
  state_say(search, "If it fails only sometimes, start a new session with --flaky. If a verdict "
                    "was given by mistake, undo it.");
  return true;
}

/* Returns true if the failure shows with everything on. Otherwise requests a trial or concludes. */
static bool check_reproduced(search_state *search) {
  cut_point top = cut_all_on(search->census);
  plan_runs runs = state_runs_at(search, NO_ADJUSTMENTS, top);
  search->failure = runs.failure;
  search->failure_reproduced = runs.verdict == BAD;
  if (search->failure_reproduced)
    return true;
  unsigned tried = runs.good + runs.unjudged;
  if (search->options->flaky && tried < FLAKY_CENSUS_RUNS) {
    state_set_progress(search, census_steps(search->census), FLAKY_CENSUS_RUNS - tried);
    for (; tried < FLAKY_CENSUS_RUNS; tried++)
      state_request(search, CONFIRM, NO_ADJUSTMENTS, top);
  } else if (search->options->compare.len && runs.verdict != GOOD && runs.unjudged < 2) {
    /* The census seemed to pass, or its driver left before it had a reference. */
    state_set_progress(search, census_steps(search->census), 1);
    state_request(search, CONFIRM, NO_ADJUSTMENTS, top);
  } else if (runs.verdict == GOOD && search->options->compare.len) {
    conclude(search, PB_(CONCLUSION__STATUS__STATUS_NOT_REPRODUCED));
    state_say(search,
              "The output with everything on is the baseline's%s, so there is no "
              "difference to search for.",
              search->options->tolerance.len ? ", within the tolerance" : "");
  } else if (runs.verdict == GOOD) {
    conclude(search, PB_(CONCLUSION__STATUS__STATUS_NOT_REPRODUCED));
    state_say(search,
              "The %s passes with everything on%s, so there is no failure to search for. Check "
              "that it exits with a status other than 0 when the bug shows, and that the build "
              "uses the compiler and flags that show it.%s",
              state_test_noun(search),
              runs.good > 1 ? state_printf(search, " (%u times)", runs.good) : "",
              search->options->flaky ? "" : " If it fails only sometimes, use --flaky.");
  } else {
    conclude_between(search, 0, 0);
    state_say(search, "The trial with everything on could not be judged, so there is no failure "
                      "to search for. Its log says why; a test that exits with 125 means that.");
  }
  return false;
}

/* A flaky test may pass on any plan, so no single pass shows that it has stopped failing. After
 * a long streak of passes it must therefore fail again with everything on. Returns false if this
 * requested a trial or concluded. */
static bool check_still_fails(search_state *search) {
  plan_runs top;
  if (streak(search, GOOD, &top) < LONG_STREAK || top.unjudged >= FLAKY_COMEBACK_RUNS)
    return true;
  state_set_progress(search, census_steps(search->census), 1);
  for (unsigned i = top.good; i < FLAKY_COMEBACK_RUNS; i++)
    state_request(search, CONFIRM, NO_ADJUSTMENTS, cut_all_on(search->census));
  if (top.good < FLAKY_COMEBACK_RUNS)
    return false;
  state_say(search, "The failure did not come back in %u more runs with everything on.", top.good);
  conclude_unreliable(search, !failed_after_a_pass(search));
  state_say(search, "If it fails only seldom, have each %s repeat itself until it does.",
            state_test_noun(search));
  return false;
}

/* Passes on what each compiler that ran any step says that it cannot skip, each sentence once. */
static void say_unskippable(search_state *search) {
  g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (size_t i = 0; i < census_size(search->census); i++) {
    const PB(Pipeline) *pipeline = census_at(search->census, i);
    bytes sentence = pipeline->unskippable;
    if (!pipeline->steps || !sentence.len)
      continue;
    bool is_new = g_hash_table_add(said, bytes_to_text(sentence));
    if (is_new)
      state_say(search, "%s", state_printable(search, sentence));
  }
}

static void say_what_was_not_skipped(search_state *search) {
  const PB(Build) *build = search->finished[0].trial->build;
  if (build && build->n_left_out)
    state_say(search, "What was left out of the search was still optimized, and may hold the "
                      "culprit.");
  say_unskippable(search);
  if (state_keeps_passes(search))
    state_say(search, "The passes that --keep or --only left on still ran, and the culprit may "
                      "be among them: search again without those options.");
  state_say(search,
            "The %s or the program may be at fault, or a required pass. Try it on a build with "
            "-O0.",
            state_test_noun(search));
}

static bool check_skippable_steps(search_state *search) {
  if (state_all_off(search) < cut_all_on(search->census))
    return true;
  if (test_notes_refuse_all_clear(search))
    return false;
  conclude(search, PB_(CONCLUSION__STATUS__STATUS_NOT_OPTIMIZER));
  state_say(search, "The %s fails, but the build ran no optimization step that can be skipped. %s",
            state_test_noun(search),
            state_keeps_passes(search) ? "Check that --keep and --only leave some pass to search."
                                       : "Check that it compiles with optimization, such as -O2.");
  return false;
}

/* Returns the driver's sentence on why the baseline's objects cannot be mixed, or an empty one. */
static bytes why_unmixable(const search_state *search) {
  for (size_t i = 0; i < search->n_finished; i++) {
    const PB(Build) *build = search->finished[i].trial->build;
    if (build && build->unmixable.len)
      return build->unmixable;
  }
  return bytes_of(NULL);
}

static bool check_baseline(search_state *search) {
  if (why_unmixable(search).len) {
    conclude_between(search, 0, 0);
    state_say(search, "%s", state_printable(search, why_unmixable(search)));
    return false;
  }
  state_set_progress(search, census_steps(search->census),
                     log2(1 + (double)census_steps(search->census)) + USUAL_CONFIRMATIONS);
  adjusted_cut baseline = file_set_all_held(search);
  PB(Verdict) verdict = state_judge(search, CONFIRM, baseline.adjustments, baseline.at);
  if (verdict == GOOD || verdict == PENDING)
    return verdict == GOOD;
  conclude_between(search, 0, 0);
  if (verdict == SKIP) {
    state_say(search, "The baseline could not be judged, so there is no good build to start from. "
                      "The log of its trial says why.");
    return false;
  }
  state_say(search,
            "The %s fails with the baseline too, so there is no good build to start from. Choose "
            "another with --good-compiler and --good-flags, or search without them.",
            state_test_noun(search));
  test_notes_explain_failing_baseline(search);
  return false;
}

bool no_culprit_check_preconditions(search_state *search) {
  bool flaky = search->options->flaky;
  if (!flaky && stop_if_contradicted(search))
    return false;
  if (!check_reproduced(search))
    return false;
  if (flaky && !check_still_fails(search))
    return false;
  if (options_have_baseline(search->options))
    return check_baseline(search);
  if (test_notes_stop_unrelated_test(search))
    return false;
  return check_skippable_steps(search);
}

/* Returns true, having concluded, if an earlier run may be why every plan now fails. */
static bool stop_if_stuck_failing(search_state *search) {
  plan_runs top;
  uint32_t passed;
  uint32_t failed;
  if (search->failure_changed)
    state_say(search,
              "No plan passed, but even with everything on the %s now fails in another way than "
              "it first did.",
              state_test_noun(search));
  else if (find_contradiction(search, &passed, &failed) && streak(search, BAD, &top) >= LONG_STREAK)
    state_say(search, "The %s passed in trial %u, and now fails under every plan.",
              state_test_noun(search), passed);
  else
    return false;
  conclude_unreliable(search, true);
  return true;
}

/* For a test that fails with the census's status when everything is off. */
static void conclude_fails_alike(search_state *search, const boundary *end,
                                 const PB(Failure) *off) {
  if (test_notes_refuse_all_clear(search))
    return;
  if (test_notes_have_leftovers(search)) {
    state_say(search,
              "The %s fails with everything off too, but one failure may have caused the "
              "rest.",
              state_test_noun(search));
    conclude_unreliable(search, false);
    return;
  }
  boundary doubt;
  PB(Verdict) verdict = step_subsets_judge(search, &doubt);
  if (verdict == PENDING)
    return;
  bool other_output = !search->output_varies && state_failures_differ(off, search->failure);
  state_say(search, "The %s fails with everything off%s, so no step was shown to cause it.",
            state_test_noun(search), other_output ? ", though with other output" : "");
  if (verdict == BAD) {
    conclude(search, PB_(CONCLUSION__STATUS__STATUS_NOT_OPTIMIZER));
    state_conclusion(search)->confidence = end->confidence;
    say_what_was_not_skipped(search);
  } else {
    conclude_between(search, doubt.first, doubt.last);
    state_say(search, "But a file that fails in the same way unoptimized can hide a bug. %s",
              doubt.why);
  }
  state_say(search, "If the program needs optimizing, name the passes that it needs with --keep, "
                    "or tell the failures apart with --expect.");
  if (!search->options->flaky && state_any_passed(search))
    state_say(search, "If the %s sometimes fails by chance, use --flaky.", state_test_noun(search));
  else if (verdict != BAD)
    say_what_was_not_skipped(search);
}

static void conclude_all_bad(search_state *search, const boundary *end) {
  const census *known = search->census;
  /* The verdict on everything off is needed as it was given, so no failure counts as unjudged
   * any more. */
  search->n_other_failures = 0;
  plan_runs off = state_runs_at(search, NO_ADJUSTMENTS, state_all_off(search));
  if (stop_if_stuck_failing(search)) {
    test_notes_say_unplanned(search);
    return;
  }
  if (off.verdict == BAD && !state_statuses_differ(off.failure, search->failure)) {
    conclude_fails_alike(search, end, off.failure);
    return;
  }
  min_limit_report_all(search, end->adjustments);
  conclude_between(search, 1, census_steps(known));
  if (end->adjustments.count) {
    const adjustment *last = &end->adjustments.items[end->adjustments.count - 1];
    const PB(Pipeline) *pipeline = census_at(known, last->pipeline);
    conclude_between(search, census_at(known, end->adjustments.items[0].pipeline)->first_number,
                     pipeline->first_number - 1 + MIN(last->min_limit, pipeline->steps));
  }
  state_say(search,
            "No plan passed. With everything off the %s %s, and it fails once enough steps run to "
            "get past that. The culprit may be among those steps. Make the files that were left "
            "out work unoptimized, or name the passes that they need with --keep.",
            state_test_noun(search),
            off.verdict == BAD ? "fails in another way" : "could not be judged");
  test_notes_say_unplanned(search);
}

void no_culprit_conclude(search_state *search, const boundary *end) {
  if (end->status == SEARCH_ALL_BAD) {
    conclude_all_bad(search, end);
  } else if (min_limit_report_needed(search, end)) {
    conclude_between(search, end->first, end->last);
    state_say(search, "%s", end->why);
    if (search->options->flaky && test_notes_have_leftovers(search))
      test_notes_say_memory(search);
    if (!state_any_passed(search))
      test_notes_say_unplanned(search);
  }
}

/* The search from the census to the conclusion. docs/search.md explains the method.
 *
 *   replay    what each plan showed, and which trial comes next
 *   context   plans as a cut and the rest; line: the plans of one context, and the prior
 *   narrow    bisecting a line; bayes: the same for a flaky test
 *   floors    changing the context when a line has no good point; mixes: its last resort
 *   culprit   naming and confirming a boundary; minimize: its chain
 *   descend   from a step to one transformation; ladder: the limits on one of its sequences
 *   notes     what drivers saw of the code that the test ran
 *   locate    crashes and hangs of the compiler, which need no bisection
 *
 * A step is reported only if the plan that ends with it really failed, and the plan that ends just
 * before it really passed. Priors and reused verdicts only choose where to look. */
#include "search/search.h"

#include "search/culprit.h"
#include "search/descend.h"
#include "search/floors.h"
#include "search/locate.h"
#include "search/minimize.h"
#include "search/notes.h"
#include "search/plan.h"
#include "support/message.h"

enum {
  /* So many passes miss a bug that shows one time in five about once in a hundred. */
  FLAKY_CENSUS_RUNS = 20,
  MAX_CULPRITS = 32,
  MAX_DETOURS = 3,
};

static void conclude(replay *search, PB(Conclusion__Status) status) {
  replay_conclusion(search)->status = status;
}

static void conclude_between(replay *search, uint64_t first, uint64_t last) {
  conclude(search, PB_(CONCLUSION__STATUS__STATUS_INCONCLUSIVE));
  replay_conclusion(search)->range_first = last ? first : 0;
  replay_conclusion(search)->range_last = last;
}

static bool same_program(const replay *search, const observation *a, const observation *b) {
  const PB(Build) *left = a->trial->build;
  const PB(Build) *right = b->trial->build;
  /* A build that fails stops anywhere, so its fingerprint covers only a part. */
  return context_keys_equal(a->key, b->key) ||
         (!search->options->build_is_test && left && right && left->fingerprint.len &&
          bytes_equal(left->fingerprint, right->fingerprint));
}

static bool contradicted(replay *search) {
  for (size_t i = 0; i < search->n_finished; i++) {
    const observation *good = &search->finished[i];
    for (size_t j = 0; good->verdict == GOOD && j < search->n_finished; j++) {
      const observation *bad = &search->finished[j];
      if (bad->verdict != BAD || !same_program(search, good, bad))
        continue;
      conclude_between(search, 1, census_steps(search->known));
      replay_say(search,
                 "Trial %u passed and trial %u failed, though they built the same program, so the "
                 "%s does not always give the same result.",
                 good->trial->number, bad->trial->number, replay_subject(search));
      notes_say_memory(search);
      replay_say(search, "If it fails only sometimes, start a new session with --flaky. If a "
                         "verdict was given by mistake, undo it.");
      return true;
    }
  }
  return false;
}

/* Returns true if the failure shows with everything on. Otherwise wants a trial or concludes. */
static bool reproduced(replay *search) {
  point top = point_top(search->known);
  tally runs = replay_tally(search, (context){0}, top);
  search->failure = runs.failure;
  if (runs.verdict == BAD)
    return true;
  unsigned tried = runs.good + runs.unjudged;
  if (search->options->flaky && tried < FLAKY_CENSUS_RUNS) {
    replay_progress(search, census_steps(search->known), FLAKY_CENSUS_RUNS - tried);
    for (; tried < FLAKY_CENSUS_RUNS; tried++)
      replay_want(search, CONFIRM, (context){0}, top);
  } else if (runs.verdict == GOOD) {
    conclude(search, PB_(CONCLUSION__STATUS__STATUS_NOT_REPRODUCED));
    replay_say(search,
               "The %s passes with everything on%s, so there is no failure to search for. Check "
               "that it exits with a status other than 0 when the bug shows, and that the build "
               "uses the compiler and flags that show it.%s",
               replay_subject(search),
               runs.good > 1 ? replay_printf(search, " (%u times)", runs.good) : "",
               search->options->flaky ? "" : " If it fails only sometimes, use --flaky.");
  } else {
    conclude_between(search, 0, 0);
    replay_say(search, "The trial with everything on could not be judged, so there is no failure "
                       "to search for. Its log says why; a test that exits with 125 means that.");
  }
  return false;
}

static bool any_ran_in_gcc(const census *known) {
  for (size_t i = 0; i < census_size(known); i++) {
    const PB(Pipeline) *pipeline = census_at(known, i);
    if (pipeline->steps && pipeline->compiler.len > 4 &&
        memcmp(pipeline->compiler.data, "gcc ", 4) == 0)
      return true;
  }
  return false;
}

static void say_what_is_left(replay *search) {
  const PB(Build) *build = search->finished[0].trial->build;
  if (build && build->n_left_out)
    replay_say(search, "What was left out of the search was still optimized, and may hold the "
                       "culprit.");
  if (any_ran_in_gcc(search->known))
    replay_say(search,
               "GCC could not skip these optimizations: the folding of expressions (try -fwrapv), "
               "the lowering of switches and vectors, constant propagation (ccp4) where intrinsics "
               "need it, instruction selection (expand), register allocation (ira, reload), "
               "shrink-wrapping (try -fno-shrink-wrap), the tidying of jumps (try "
               "-fno-crossjumping) and the target's own last pass (mach).");
  if (replay_keeps_passes(search))
    replay_say(search, "The passes that --keep or --only left on still ran, and the culprit may "
                       "be among them: search again without those options.");
  replay_say(search,
             "The %s or the program may be at fault, or a required pass. Try it on a build with "
             "-O0.",
             replay_subject(search));
}

static bool has_skippable_steps(replay *search) {
  if (context_start((context){0}, search->known, 0) < point_top(search->known))
    return true;
  if (notes_refuse_all_clear(search))
    return false;
  conclude(search, PB_(CONCLUSION__STATUS__STATUS_NOT_OPTIMIZER));
  replay_say(search, "The %s fails, but the build ran no optimization step that can be skipped. %s",
             replay_subject(search),
             replay_keeps_passes(search)
                 ? "Check that --keep and --only leave some pass to search."
                 : "Check that it compiles with optimization, such as -O2.");
  return false;
}

static void conclude_all_bad(replay *search, const boundary *end) {
  const census *known = search->known;
  /* Here everything off is taken at its word, however it failed. */
  search->n_foreign = 0;
  tally off = replay_tally(search, (context){0}, context_start((context){0}, known, 0));
  if (off.verdict == BAD && !replay_failures_differ(off.failure, search->failure, false)) {
    if (notes_refuse_all_clear(search))
      return;
    conclude(search, PB_(CONCLUSION__STATUS__STATUS_NOT_OPTIMIZER));
    replay_conclusion(search)->confidence = end->confidence;
    replay_say(search, "The %s fails with everything off%s, so no step was shown to cause it.",
               replay_subject(search),
               replay_failures_differ(off.failure, search->failure, true)
                   ? ", though with other output"
                   : "");
    say_what_is_left(search);
    replay_say(search,
               "That does not clear the optimizer: a file that fails in the same way unoptimized "
               "can hide a bug among its own later steps. If the program needs optimizing, name "
               "the passes that it needs with --keep, or tell the failures apart with --expect.");
    return;
  }
  floors_report(search, end->setting);
  conclude_between(search, 1, census_steps(known));
  if (end->setting.count) {
    const adjustment *last = &end->setting.items[end->setting.count - 1];
    const PB(Pipeline) *pipeline = census_at(known, last->pipeline);
    conclude_between(search, census_at(known, end->setting.items[0].pipeline)->first_number,
                     pipeline->first_number - 1 + MIN(last->floor, pipeline->steps));
  }
  replay_say(search,
             "No plan passed. With everything off the %s %s, and it fails once enough steps run to "
             "get past that. The culprit may be among those steps. Make the files that were left "
             "out work unoptimized, or name the passes that they need with --keep.",
             replay_subject(search),
             off.verdict == BAD ? "fails in another way" : "could not be judged");
  notes_say_unplanned(search);
}

static void conclude_without_culprit(replay *search, const boundary *end) {
  if (end->outcome == OUTCOME_ALL_BAD) {
    conclude_all_bad(search, end);
  } else {
    floors_report(search, end->setting);
    conclude_between(search, end->first, end->last);
    replay_say(search, "%s", end->why);
    if (!replay_any_passed(search))
      notes_say_unplanned(search);
  }
}

static void add_culprit(replay *search, const boundary *found, const PB(Culprit) *culprit) {
  PB(Conclusion) *conclusion = replay_conclusion(search);
  conclude(search, PB_(CONCLUSION__STATUS__STATUS_FOUND));
  if (search->options->flaky) {
    conclusion->confidence =
        found->confidence * (conclusion->n_culprits ? conclusion->confidence : 1);
    conclusion->failure_rate = search->learned.shown;
  }
  MESSAGE_APPEND(conclusion, culprits, message_copy(culprit));
}

/* A boundary, with its culprit once that is confirmed. */
typedef struct answer {
  boundary found;
  PB(Culprit) *culprit;
  /* The verdict with it skipped as well. */
  PB(Verdict) cured;
} answer;

static answer find_one(replay *search, context setting) {
  answer next = {.found =
                     floors_search(search, setting, &(quest){.top = point_top(search->known)})};
  if (next.found.outcome == OUTCOME_FOUND)
    next.culprit = culprit_name(search, &next.found);
  if (next.culprit)
    next.cured = culprit_confirm(search, &next.found, next.culprit);
  if (next.found.outcome != OUTCOME_FOUND)
    next.culprit = NULL;
  return next;
}

static context skipping(replay *search, const answer *known) {
  return context_with_step(search->arena, known->found.setting, ADJUST_SKIP,
                           point_pipeline(known->found.steps.low), known->culprit->step->id);
}

static bool is_another_failure(const answer *next) {
  return next->culprit && next->culprit->fails_differently && next->cured == BAD;
}

/* A step that fails in another way and cures nothing may only upset half-optimized code. It gives
 * way to a later one that fails as the census did. */
static answer look_past(replay *search, answer first) {
  answer next = first;
  for (unsigned i = 0; i < MAX_DETOURS && is_another_failure(&next); i++)
    next = find_one(search, skipping(search, &next));
  if (next.found.outcome == OUTCOME_PENDING || next.culprit == first.culprit)
    return next;
  if (!next.culprit || next.culprit->fails_differently)
    return first;
  replay_say(search,
             "An earlier step, %s in %s, was skipped to find this one: it makes the %s "
             "fail in another way.",
             replay_name(search, first.culprit->step->id->pass),
             replay_name(search, plan_name(first.culprit->pipeline)), replay_subject(search));
  return next;
}

/* With `all`, each culprit is skipped in the search for the next. */
static void find_culprits(replay *search) {
  context setting = {0};
  for (unsigned count = 0; count < MAX_CULPRITS; count++) {
    answer next = find_one(search, setting);
    if (!search->options->all)
      next = look_past(search, next);
    if (next.found.outcome == OUTCOME_PENDING)
      return;
    if (!next.culprit) {
      if (count)
        replay_say(search, "No further culprit was found. %s",
                   next.found.why ? next.found.why : "No plan passed.");
      else
        conclude_without_culprit(search, &next.found);
      return;
    }
    floors_report(search, next.found.setting);
    if (search->options->minimize && !minimize_culprit(search, &next.found, next.culprit))
      return;
    if (!descend_into(search, &next.found, next.culprit))
      return;
    add_culprit(search, &next.found, next.culprit);
    if (search->options->all)
      replay_conclusion(search)->cured_together = culprit_cure(next.cured);
    if (!search->options->all || next.cured != BAD)
      return;
    setting = skipping(search, &next);
  }
  replay_say(search, "The search stops at %d culprits.", MAX_CULPRITS);
}

PB(StartTrialResponse) *search_next(const search_input *input) {
  replay search;
  replay_init(&search, input);
  const PB(Options) *options = input->options;
  bool located =
      options->build_is_test && search.finished[0].verdict == BAD && locate_failure(&search);
  if (!located && (options->flaky || !contradicted(&search)) && reproduced(&search) &&
      !notes_stop_unrelated_test(&search) && has_skippable_steps(&search))
    find_culprits(&search);
  descend_excuse_deaths(&search);
  return replay_finish(&search);
}

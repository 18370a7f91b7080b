#include <inttypes.h>

#include "client/compiler/stock.h"
#include "client/ctl/base/cli.h"
#include "client/ctl/compare/drift.h"
#include "client/ctl/result/cause_text.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/difference_story.h"
#include "client/ctl/result/prose.h"
#include "client/ctl/result/result.h"
#include "client/ctl/result/stock_claim.h"
#include "client/ctl/result/transformation_text.h"
#include "client/shared/ways.h"

enum { PRINTED_LEFT_OUT = 10, PRINTED_FINDINGS = 5 };

/* Takes `prose`, and prints nothing if that is NULL. */
static void print_prose(const char *prefix, char *prose) {
  g_autofree char *plain = prose ? prose_plain(prose) : NULL;
  if (plain)
    cli_print("%s%s", prefix, plain);
  g_free(prose);
}

static void print_prose_lines(const char *prefix, const GPtrArray *lines) {
  for (guint i = 0; i < lines->len; i++)
    print_prose(prefix, g_strdup(lines->pdata[i]));
}

static void print_place(const session_answer *answer) {
  const PB(Culprit) *culprit = answer->culprit;
  const work_tree *tree = answer->tree;
  g_autofree char *place = culprit_place(culprit, tree);
  g_autofree char *file = culprit_file(culprit, tree);
  const PB(Step) *step = culprit->step;
  if (*place)
    cli_print("  Source:    %s", place);
  if (step->file.len && step->line)
    cli_print("  Line:      %s:%u", file, step->line);
  if (culprit->pipeline->key.len)
    cli_print("  Pipeline:  %.*s", BYTES_ARG(culprit->pipeline->key));
  if (culprit->pipeline->compiler.len)
    cli_print("  Compiler:  %.*s", BYTES_ARG(culprit->pipeline->compiler));
  if (options_have_baseline(answer->session->options))
    print_prose("  Baseline:  ", difference_story_baseline(answer));
  if (culprit->difference)
    return;
  cli_print("  Searched:  %s", ways_describe(pipeline_way(culprit->pipeline)));
  if (culprit->number)
    cli_print("  Step:      %" PRIu64 " of %" PRIu64 " in the build, %" PRIu64 " in its pipeline",
              culprit->number, answer->session->steps, step->number);
  else if (step->number)
    cli_print("  Step:      %" PRIu64 " in its pipeline", step->number);
}

static void print_what_was_seen(const session_answer *answer, const char *subject) {
  const PB(Culprit) *culprit = answer->culprit;
  if (culprit_is_whole_file(culprit) && culprit_is_wrong_code(culprit)) {
    cli_print("  The %s passes with this file and the later ones at -O0, and fails once this one "
              "is optimized.",
              subject);
    print_prose("  ", difference_story_company(answer));
    if (culprit->cures_alone)
      cli_print("  -O0 for this file alone %s it.",
                culprit->cures_alone == PB_(CULPRIT__CURE__CURE_YES) ? "cures" : "does not cure");
    return;
  }
  const char *skipping = culprit->step->downgradable ? "Downgrading" : "Skipping";
  if (!culprit_is_wrong_code(culprit))
    cli_print("  The compiler %s here, and did so again when that was checked.",
              culprit_failure_verb(culprit));
  else
    cli_print("  The %s passes with the steps before this one, and fails once this one runs too.",
              subject);
  print_prose("  ", difference_story_company(answer));
  if (culprit->step->required)
    cli_print("  This pass is required, and cannot be skipped.");
  if (culprit->step->downgradable)
    cli_print("  This pass cannot be left out; it is downgraded to its -O0 form instead.");
  if (culprit->cures_alone == PB_(CULPRIT__CURE__CURE_YES))
    cli_print("  %s only this step cures the %s.", skipping, subject);
  else if (culprit->cures_alone == PB_(CULPRIT__CURE__CURE_NO))
    cli_print(
        "  %s only this step does not cure the %s: a later step may do the same, or there may "
        "be another bug.",
        skipping, subject);
}

static void print_chain(const PB(Culprit) *culprit, const char *subject, const work_tree *tree) {
  cli_print("\n  The %s fails with just %s, and not without %s:", subject,
            culprit->n_chain == 1 ? "this step" : "these steps",
            culprit->n_chain == 1 ? "it" : "any one of them");
  for (size_t i = 0; i < culprit->n_chain; i++) {
    const PB(Culprit) *link = culprit->chain[i];
    g_autofree char *title = culprit_title(link->step->id);
    g_autofree char *place = culprit_place(link, tree);
    cli_print("    %zu. %s, in %s", i + 1, title, place);
  }
}

static void print_refuted(const char *what, const char *subject) {
  cli_print("\n  The stock compiler's own %s was tried, and the %s did not follow it.\n"
            "  --bundle looks for other options.",
            what, subject);
}

static void print_how_to_skip(const PB(Culprit) *culprit, const stock_skip *skip,
                              const char *command_line, const char *subject) {
  claim_status status = claim_get_status(culprit, CLAIM_SKIP);
  if (status == CLAIM_REFUTED)
    print_refuted("way to skip it", subject);
  else if (command_line)
    cli_print("\n  To skip it without bisectd:\n    %s", command_line);
  else
    cli_print("\n  To skip it without bisectd, add this to %s:\n    %s", skip->place, skip->flags);
  if (status == CLAIM_UNTRIED && culprit->cures_alone == PB_(CULPRIT__CURE__CURE_YES))
    cli_print("  The %s has not been tried with these options.", subject);
}

static void print_how_to_limit(const PB(Culprit) *culprit, const char *limit_option,
                               const char *command_line, const char *subject) {
  uint64_t limit = culprit->step->stock_number;
  if (claim_get_status(culprit, CLAIM_LIMIT) == CLAIM_REFUTED)
    print_refuted("limit", subject);
  else if (command_line)
    cli_print("\n  To see it without bisectd, compare this with the limit %" PRIu64 ":\n    %s",
              limit - 1, command_line);
  else if (claim_is_allowed(culprit, CLAIM_LIMIT))
    cli_print("\n  To see it without bisectd, compare the stock limits %" PRIu64 " and %" PRIu64
              " (%s).",
              limit, limit - 1, limit_option);
  if (claim_is_allowed(culprit, CLAIM_LIMIT) && culprit_needs_rest_held(culprit))
    cli_print(
        "  Build the other files as the search did, since the whole build may fail for them.");
}

static void print_stock_advice(const PB(Culprit) *culprit, const char *subject,
                               const work_tree *tree) {
  stock_operations stock = stock_of_pipeline(culprit->pipeline);
  g_autofree char *command_line = culprit_stock_command(culprit, tree);
  g_auto(stock_skip) skip = stock.skip_step(culprit);
  if (skip.flags)
    print_how_to_skip(culprit, &skip, command_line, subject);
  else
    print_how_to_limit(culprit, stock.limit_option, command_line, subject);
}

static bool culprit_is_cleared(const session_answer *answer) {
  if (answer_clears_compiler(answer))
    return true;
  return answer->step != answer->culprit && answer_is_shown(answer);
}

static void warn_of_another_failure(const session_answer *answer) {
  if (answer->culprit->fails_differently)
    cli_print("  Warning: here the %s fails in another way than with everything on, so this may be "
              "another bug. --expect ties the search to one failure.",
              result_subject(answer->session));
}

static void print_difference(const session_answer *answer, source_finder *sources) {
  g_autoptr(GPtrArray) explanation = difference_story_explain(answer);
  print_prose_lines("  ", explanation);
  warn_of_another_failure(answer);
  /* A cause without a cure of its own has given this one. */
  if (!answer->cause || answer->cause->cure)
    print_prose("  Workaround: ", difference_story_cure(answer));
  g_autoptr(GPtrArray) findings = difference_story_findings(answer, sources, PRINTED_FINDINGS);
  if (findings->len)
    cli_print("\n  %s:", difference_story_heading(answer));
  print_prose_lines("    ", findings);
}

/* The rewrites and the stock options of a culprit that is cleared are of no use to the reader. */
static void print_step(const session_answer *answer) {
  const PB(Culprit) *culprit = answer->culprit;
  const char *subject = result_subject(answer->session);
  bool is_cleared = culprit_is_cleared(answer);
  if (is_cleared) {
    cli_print("  The %s starts to fail at this step, which %sonly exposes the cause.", subject,
              answer_is_shown(answer) ? "" : "probably ");
    print_prose("  ", difference_story_company(answer));
  } else {
    print_what_was_seen(answer, subject);
  }
  warn_of_another_failure(answer);
  bool has_step = !is_cleared && !culprit_is_whole_file(culprit);
  if (has_step)
    transformation_print(culprit, subject);
  if (culprit->n_chain)
    print_chain(culprit, subject, answer->tree);
  if (has_step)
    print_stock_advice(culprit, subject, answer->tree);
}

static void print_culprit(const session_answer *answer, source_finder *sources) {
  g_autofree char *title = culprit_heading(answer->culprit);
  cli_print("Found: %s", title);
  print_place(answer);
  cli_print("%s", "");
  if (answer->culprit->difference)
    print_difference(answer, sources);
  else
    print_step(answer);
  cli_print("%s", "");
}

static void print_answers(const PB(Session) *session, const PB(Conclusion) *conclusion,
                          const work_tree *tree) {
  g_autoptr(source_finder) sources = source_finder_new(tree);
  for (size_t i = 0; i < answer_count(conclusion); i++) {
    session_answer answer = answer_at(session, conclusion, tree, i);
    g_autofree char *cause = answer.cause ? cause_text(&answer, sources) : NULL;
    if (cause)
      cli_print("%s", cause);
    if (answer.culprit)
      print_culprit(&answer, sources);
  }
}

static size_t count_differences(const PB(Conclusion) *conclusion) {
  size_t count = 0;
  for (size_t i = 0; i < conclusion->n_culprits; i++)
    count += conclusion->culprits[i]->difference != NULL;
  return count;
}

static void print_caveats(const PB(Conclusion) *conclusion, const char *subject) {
  size_t differences = count_differences(conclusion);
  bool has_steps = differences < conclusion->n_culprits;
  if (conclusion->cured_together)
    cli_print("With all of these %s%s%s, the %s %s.", has_steps ? "skipped" : "",
              has_steps && differences ? " or " : "", differences ? "built as in the baseline" : "",
              subject,
              conclusion->cured_together == PB_(CULPRIT__CURE__CURE_YES) ? "passes"
                                                                         : "still fails");
  if (conclusion->confidence > 0)
    cli_print("Confidence: %.1f%%, with a bug that shows in about %.0f%% of runs.",
              MIN(100 * conclusion->confidence, 99.9), 100 * conclusion->failure_rate);
  if (!conclusion->n_causes && has_steps && culprit_is_wrong_code(conclusion->culprits[0]))
    cli_print("A step that makes the %s fail may only be exposing a bug in a later required pass, "
              "or\nundefined behaviour in the program.",
              subject);
}

static void print_no_culprit(const PB(Conclusion) *conclusion) {
  if (conclusion->status == PB_(CONCLUSION__STATUS__STATUS_NOT_REPRODUCED))
    cli_print("No culprit: the failure was not reproduced.");
  else if (conclusion->status == PB_(CONCLUSION__STATUS__STATUS_NOT_OPTIMIZER))
    cli_print("No culprit: the failure stayed under every plan that was tried.");
  else if (conclusion->status == PB_(CONCLUSION__STATUS__STATUS_ERROR))
    cli_print("No culprit: the search could not reach what fails.");
  else if (conclusion->range_last)
    cli_print("Inconclusive: the culprit may be any of steps %" PRIu64 " to %" PRIu64 ".",
              conclusion->range_first, conclusion->range_last);
  else
    cli_print("Inconclusive.");
}

/* Without a culprit, the search's message lists what may be at fault, and what to try. */
static bool cause_replaces_message(const PB(Conclusion) *conclusion) {
  return conclusion->status == PB_(CONCLUSION__STATUS__STATUS_NOT_OPTIMIZER) &&
         conclusion->n_causes && conclusion->causes[0]->blame != PB_(CAUSE__BLAME__BLAME_UNKNOWN);
}

static void print_message(const PB(Session) *session, const PB(Conclusion) *conclusion,
                          const work_tree *tree) {
  if (conclusion->message.len)
    cli_print("%.*s", BYTES_ARG(conclusion->message));
  bytes failure = result_failure_output(session, tree);
  if (failure.len)
    cli_print("%.*s", BYTES_ARG(failure));
}

/* Such as "kahan (src/sum.c:6)". The cause knows the line better than the culprit does. */
static char *name_place(const session_answer *answer, source_finder *sources) {
  const PB(Step) *step = answer->culprit->step;
  const PB(Place) *exact =
      answer->cause && answer->cause->n_places ? answer->cause->places[0] : NULL;
  uint32_t line = exact ? exact->line : step->line;
  g_autofree char *file =
      exact ? source_finder_show(sources, exact->file, answer_pipeline_of(answer, exact))
      : line && step->file.len ? culprit_file(answer->culprit, answer->tree)
                               : culprit_place(answer->culprit, answer->tree);
  g_autofree char *where = line ? g_strdup_printf("%s:%u", file, line) : g_strdup(file);
  g_autofree char *function = culprit_demangle(step->id->symbol);
  return function ? g_strdup_printf("%s (%s)", function, where) : g_steal_pointer(&where);
}

static void print_drift(const PB(Session) *session, const PB(Conclusion) *conclusion,
                        const work_tree *tree) {
  if (!conclusion->drift)
    return;
  g_autoptr(source_finder) sources = source_finder_new(tree);
  g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < conclusion->n_culprits; i++) {
    session_answer answer = answer_at(session, conclusion, tree, i);
    g_ptr_array_add(places, name_place(&answer, sources));
  }
  g_autofree char *text = drift_describe_conclusion(conclusion, places);
  if (text)
    cli_print("%s", text);
}

static void print_compilers_without_adapters(const PB(Session) *session) {
  for (size_t i = 0; i < session->n_compilers; i++) {
    const PB(CompilerUse) *use = session->compilers[i];
    if (way_kind(use->way) != WAY(ADAPTER))
      cli_print("%.*s was searched %s. No adapter: %.*s.", BYTES_ARG(use->compiler),
                ways_describe(use->way->kind), BYTES_ARG(use->way->why));
  }
}

void result_print_found(const PB(Session) *session, const PB(Conclusion) *found,
                        const work_tree *tree) {
  for (size_t i = 0; i < found->n_culprits; i++) {
    const PB(Culprit) *culprit = found->culprits[i];
    if (!result_step_is_whole(culprit))
      continue;
    g_autofree char *title = culprit_heading(culprit);
    g_autofree char *place = culprit_place(culprit, tree);
    cli_remark("The %s starts to fail at %s%s%s.", result_subject(session), title,
               *place ? ", in " : "", place);
  }
  if (found->n_culprits)
    cli_remark("%s diagnosis now looks for the cause. You can stop here with %s: session %s keeps "
               "the culprit.",
               count_differences(found) ? "The" : "That step may be innocent, so the",
               tree && tree->state->by_hand ? "bisectctl session reset" : "Ctrl-C", session->name);
  else
    cli_remark("The search found no culprit. The diagnosis now checks the program itself.");
}

void result_print(const PB(Session) *session, const work_tree *tree) {
  const PB(Conclusion) *conclusion = result_so_far(session);
  print_answers(session, conclusion, tree);
  if (conclusion->n_culprits)
    print_caveats(conclusion, result_subject(session));
  else
    print_no_culprit(conclusion);
  if (!cause_replaces_message(conclusion))
    print_message(session, conclusion, tree);
  print_drift(session, conclusion, tree);
  print_compilers_without_adapters(session);

  if (conclusion->n_left_out)
    cli_print("Left out of the search:");
  for (size_t i = 0; i < MIN(conclusion->n_left_out, PRINTED_LEFT_OUT); i++)
    cli_print("  %.*s: %.*s", BYTES_ARG(conclusion->left_out[i]->what),
              BYTES_ARG(conclusion->left_out[i]->why));
  if (conclusion->n_left_out > PRINTED_LEFT_OUT)
    cli_print("  and %zu more, which --json lists", conclusion->n_left_out - PRINTED_LEFT_OUT);
  if (!session->conclusion) {
    g_autofree char *advice = result_how_to_go_on(session);
    cli_print("%s", advice);
  }
  cli_print("Session %s: %" PRIu64 " step%s, %u test%s, %" PRIu64 " compile%s.", session->name,
            session->steps, cli_plural(session->steps), session->tests, cli_plural(session->tests),
            session->compiles, cli_plural(session->compiles));
}

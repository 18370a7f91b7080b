#include "client/ctl/report/report_text.h"

#include <inttypes.h>

#include "client/ctl/base/cli.h"
#include "client/ctl/base/secrets.h"
#include "client/ctl/report/cause_report.h"
#include "client/ctl/report/reduced_report.h"
#include "client/ctl/report/search_history.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/difference_story.h"
#include "client/ctl/result/result.h"
#include "client/ctl/result/transformation_text.h"

/* Short forms that keep the report's sentences readable. Each uses the draft of `found`. */
#define SAY(...) draft_printf(found->draft, __VA_ARGS__)
#define CODE(text) draft_code(found->draft, text)
#define CODE_BYTES(text) draft_code_bytes(found->draft, text)
#define ADD(list, ...) draft_add_line(found->draft, list, __VA_ARGS__)

/* Takes `prose`, which may be NULL. */
static const char *keep_prose(const bundle_findings *found, char *prose) {
  return prose ? draft_prose(found->draft, draft_keep(found->draft, prose)) : NULL;
}

static const char *name_step_and_file(const bundle_findings *found, const PB(Culprit) *culprit) {
  return keep_prose(found, culprit_prose(culprit, found->answer.tree));
}

static const char *name_step(const bundle_findings *found, const PB(Culprit) *culprit) {
  if (culprit_is_whole_file(culprit) || culprit->difference)
    return name_step_and_file(found, culprit);
  const PB(StepId) *id = culprit->step->id;
  g_autofree char *function = culprit_demangle(id->symbol);
  return function ? SAY("%s on %s", CODE_BYTES(id->pass), CODE(function)) : CODE_BYTES(id->pass);
}

static void add_block(report_document *out, const bundle_findings *found, const char *language,
                      const char *text) {
  g_autofree char *copy = g_strdup(text);
  found->draft->blanked |= secrets_blank(found->draft->secrets, copy, strlen(copy));
  document_block(out, language, copy);
}

/* ---- The answer ---- */

static const char *say_workaround(const bundle_findings *found) {
  if (found->story.cure)
    return SAY("Workaround: %s", draft_prose(found->draft, found->story.cure));
  const char *holding =
      found->answer.culprit ? keep_prose(found, difference_story_cure(&found->answer)) : NULL;
  if (holding)
    return SAY("Workaround: %s", holding);
  const workaround *cure = &found->cure;
  if (!cure->tried)
    return NULL;
  const char *source = CODE(found->compile.source);
  const char *subject = result_subject(found->answer.session);
  if (!cure->flags)
    return SAY(
        "Workaround: none of the %u sets of flags that were tried for %s makes the %s pass.%s",
        cure->tried, source, subject,
        found->answer.culprit && found->answer.culprit->rest_held
            ? SAY(" The whole build may fail for other files too, which %s looks for.",
                  CODE("--all"))
            : "");
  const char *tested = cure->compiles_only ? "The file then compiles, but the build still fails."
                                           : SAY("In a trial, the %s passed with it.", subject);
  if (cure->later_skipped)
    tested =
        SAY("In a trial, the %s passed with it while the files after it were not optimized. "
            "Those fail too%s.",
            subject,
            cure->copies ? SAY(", and the same code is compiled in %s, where it likely needs the "
                               "same flags",
                               draft_prose(found->draft, cure->copies))
                         : SAY(", and %s looks for their culprits", CODE("--all")));
  return SAY("Workaround: add %s to the compile of %s. It %s. %s", CODE(cure->flags), source,
             cure->effect, tested);
}

static const char *say_where_it_fails(const bundle_findings *found) {
  const PB(Culprit) *culprit = found->answer.culprit;
  const char *step = name_step_and_file(found, culprit);
  if (!culprit_is_wrong_code(culprit))
    return SAY("The compiler %s while it runs %s.", culprit_failure_verb(culprit), step);
  if (culprit_is_whole_file(culprit))
    return SAY("The %s starts to fail with %s.", result_subject(found->answer.session), step);
  return SAY("The %s passes with every optimization before %s, and fails once that runs too.",
             result_subject(found->answer.session), step);
}

/* Returns a sentence after a space, or else "". */
static const char *say_whether_skipping_cures(const bundle_findings *found) {
  const PB(Culprit) *culprit = found->answer.culprit;
  bool cures = culprit->cures_alone == PB_(CULPRIT__CURE__CURE_YES);
  if (!cures && culprit->cures_alone != PB_(CULPRIT__CURE__CURE_NO))
    return "";
  return SAY(" %s only that step %s it.", culprit->step->downgradable ? "Downgrading" : "Skipping",
             cures ? "cures" : "does not cure");
}

/* Likewise. */
static const char *say_company(const bundle_findings *found) {
  const char *company = keep_prose(found, difference_story_company(&found->answer));
  return company ? SAY(" %s", company) : "";
}

static const char *say_difference(const bundle_findings *found) {
  g_autoptr(GPtrArray) sentences = difference_story_explain(&found->answer);
  g_ptr_array_add(sentences, NULL);
  const char *story = keep_prose(found, g_strjoinv(" ", (char **)sentences->pdata));
  if (culprit_is_links(found->answer.culprit))
    return story;
  return SAY("The difference is in %s. %s", name_step(found, found->answer.culprit), story);
}

static void add_culprit(GPtrArray *answer, const bundle_findings *found) {
  const PB(Culprit) *culprit = found->answer.culprit;
  if (culprit->difference) {
    ADD(answer, "%s", say_difference(found));
  } else if (answer_clears_compiler(&found->answer)) {
    ADD(answer, "The %s starts to fail at %s, which %sonly exposes the cause.%s",
        result_subject(found->answer.session), name_step_and_file(found, culprit),
        answer_is_shown(&found->answer) ? "" : "probably ", say_company(found));
  } else {
    ADD(answer, "%s%s%s", say_where_it_fails(found), say_company(found),
        say_whether_skipping_cures(found));
    if (culprit->transformation)
      ADD(answer, "Within that step, the failure comes with %s.",
          CODE(draft_keep(found->draft, transformation_describe(culprit->transformation))));
  }
  if (culprit->fails_differently)
    ADD(answer,
        "%s the %s fails in another way than with everything on, so this may be another bug.",
        culprit->difference ? "There" : "At that step", result_subject(found->answer.session));
}

static const char *say_if_undiagnosed(const bundle_findings *found) {
  if (found->answer.cause || !culprit_is_wrong_code(found->answer.culprit))
    return NULL;
  return SAY("The cause has not been diagnosed, so the program%s may be at fault.",
             answer_is_difference(&found->answer) ? "" : " or another step");
}

static void add_answer(report_document *out, const bundle_findings *found) {
  g_autoptr(GPtrArray) answer = g_ptr_array_new();
  if (found->answer.cause)
    cause_report_lead(found, answer);
  else
    add_culprit(answer, found);
  const char *rest[] = {say_if_undiagnosed(found), say_workaround(found), found->story.advice};
  for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
    if (rest[i])
      ADD(answer, "%s", rest[i]);
  if (found->answer.cause && found->answer.culprit)
    add_culprit(answer, found);
  document_answer(out, answer);
}

static const char *say_step_numbers(const bundle_findings *found) {
  const PB(Culprit) *culprit = found->answer.step;
  const char *limit_option = stock_of_pipeline(culprit->pipeline).limit_option;
  const char *text = SAY("%" PRIu64 " in its pipeline", culprit->step->number);
  if (culprit->number)
    text = SAY("%s, %" PRIu64 " of %" PRIu64 " in the build", text, culprit->number,
               found->answer.session->steps);
  if (culprit->step->stock_number && limit_option)
    text = SAY("%s, %" PRIu64 " for %s", text, culprit->step->stock_number, CODE(limit_option));
  return text;
}

static void add_step_facts(GPtrArray *facts, const bundle_findings *found) {
  const PB(Culprit) *culprit = found->answer.step;
  const PB(Step) *step = culprit->step;
  ADD(facts, "Pipeline: %s", CODE_BYTES(culprit->pipeline->key));
  g_autofree char *file = culprit_file(culprit, found->answer.tree);
  if (step->id->symbol.len)
    ADD(facts, "Symbol: %s%s", CODE_BYTES(step->id->symbol),
        step->line ? SAY(", at %s", CODE(SAY("%s:%u", file, step->line))) : "");
  if (step->number)
    ADD(facts, "Step: %s", say_step_numbers(found));
}

static void add_facts(report_document *out, const bundle_findings *found) {
  const PB(Culprit) *culprit = found->answer.step;
  if (!culprit)
    return;
  const PB(Conclusion) *conclusion = found->answer.conclusion;
  g_autoptr(GPtrArray) facts = g_ptr_array_new();
  const standalone_compile *compile = findings_any_compile(found);
  const char *version = compile ? standalone_ask(compile, "--version") : NULL;
  const char *banner = draft_match(found->draft, "\\A(.+)", version);
  const char *target =
      draft_match(found->draft, "^Target: (.+)", found->tracker.compiler ?: version);
  if (banner || culprit->pipeline->compiler.len)
    ADD(facts, "Compiler: %s%s", banner ? CODE(banner) : CODE_BYTES(culprit->pipeline->compiler),
        target ? SAY(", for %s", CODE(target)) : "");
  if (found->answer.culprit && options_have_baseline(found->answer.session->options))
    ADD(facts, "Baseline: %s", keep_prose(found, difference_story_baseline(&found->answer)));
  if (!answer_clears_compiler(&found->answer) && !culprit_is_links(culprit))
    add_step_facts(facts, found);
  if (conclusion->confidence > 0)
    ADD(facts, "Confidence: %.1f%%, with a failure that shows in about %.0f%% of runs",
        MIN(100 * conclusion->confidence, 99.9), 100 * conclusion->failure_rate);
  if (conclusion->n_culprits > 1)
    ADD(facts,
        "The search found %zu culprits, each with a bundle of its own. The trials here "
        "skipped the others in other files%s.",
        conclusion->n_culprits,
        options_have_baseline(found->answer.session->options)
            ? ", or built those files as in the baseline"
            : "");
  document_list(out, facts, false);
}

/* ---- The sections ---- */

static void add_change(report_document *out, const bundle_findings *found) {
  const step_dump *step = &found->step;
  if (!step->before) {
    if (step->assembly_diff && *step->assembly_diff) {
      document_heading(out, "What the step changed in the assembly");
      document_diff(out, step->assembly_diff);
    }
    return;
  }
  if (step->narrowed)
    document_heading(out, "What the transformation changed");
  else
    document_heading(out, step->after ? "What the step changed" : "What the step was given");
  if (found->answer.step != found->answer.culprit)
    document_paragraph(
        out, SAY("This is %s, %s.",
                 found->dumped == found->answer.culprit ? "the culprit" : "the step at fault",
                 name_step(found, found->dumped)));
  const char *language = step_dump_language(step, step->before);
  if (!step->after)
    document_paragraph(out, SAY("%s has the %s just before the step, which did not get to its end.",
                                CODE(step->before), language));
  else if (step->narrowed)
    document_paragraph(out,
                       SAY("%s has the %s that the step gives when it is stopped just before "
                           "the transformation, and %s just after. %s is the step's input.",
                           CODE(step->before), language, CODE(step->after), CODE(step->input)));
  else
    document_paragraph(out, SAY("%s has the %s just before the step, and %s just after.%s",
                                CODE(step->before), language, CODE(step->after),
                                step->diff && !*step->diff
                                    ? " They are the same: the step only informs later ones."
                                    : ""));
  if (step->assembly_diff && *step->assembly_diff) {
    document_paragraph(out, "This is its effect on the assembly, with all later steps skipped:");
    document_diff(out, step->assembly_diff);
  } else if (step->diff && *step->diff) {
    document_diff(out, step->diff);
  }
}

static void add_exposure(report_document *out, const bundle_findings *found) {
  const step_dump *step = &found->exposure;
  if (!step->diff || !*step->diff)
    return;
  document_heading(out, "What the culprit then changed");
  document_paragraph(out, SAY("%s and %s are on either side of %s.", CODE(step->before),
                              CODE(step->after), name_step(found, found->answer.culprit)));
  document_diff(out, step->diff);
}

static void add_compared_files(report_document *out, const bundle_findings *found) {
  const difference_files *files = &found->compared;
  if (files->source_diff) {
    document_paragraph(out, SAY("%s has the project's own lines after preprocessing, from the "
                                "baseline's to the build's:",
                                CODE(DIFFERENCE_SOURCE_DIFF)));
    document_diff(out, files->source_diff);
  }
  if (files->assembly_diff) {
    document_paragraph(out, SAY("%s goes from %s to %s%s:", CODE(DIFFERENCE_ASSEMBLY_DIFF),
                                CODE(DIFFERENCE_GOOD_ASSEMBLY), CODE(DIFFERENCE_OWN_ASSEMBLY),
                                files->is_narrowed ? ", in the code at fault" : ""));
    document_diff(out, files->assembly_diff);
  }
}

static void add_difference(report_document *out, const bundle_findings *found) {
  const PB(Culprit) *culprit = found->answer.culprit;
  if (!culprit || !culprit->difference ||
      (!culprit->difference->n_findings && !found->compared.assembly_diff))
    return;
  g_autoptr(source_finder) sources = source_finder_new(found->answer.tree);
  g_autoptr(GPtrArray) findings = difference_story_findings(&found->answer, sources, SIZE_MAX);
  g_autoptr(GPtrArray) blanked = g_ptr_array_new();
  for (guint i = 0; i < findings->len; i++)
    ADD(blanked, "%s", draft_prose(found->draft, findings->pdata[i]));
  document_heading(out, difference_story_heading(&found->answer));
  document_list(out, blanked, false);
  add_compared_files(out, found);
}

static const char *compile_line(const bundle_findings *found, const char *side, const char *extra) {
  const standalone_compile *compile = &found->compile;
  return SAY("%s %s%s%s -c %s -o %s.o\n", draft_quote(found->draft, compile->program),
             compile->preprocessed_flags, *extra ? " " : "", extra, compile->preprocessed, side);
}

static const char *say_what_the_script_shows(const bundle_findings *found) {
  if (!culprit_is_wrong_code(found->answer.step))
    return SAY("the bad compile %s.", culprit_failure_verb(found->answer.step));
  if (!found->scripts.confirmed)
    return "the two compiles differ. No trial has shown that the first is good and the second bad.";
  return SAY("the good and the bad code differ. In trials, the %s passed with the first and failed "
             "with the second%s.",
             result_subject(found->answer.session),
             found->scripts.rest_held ? ", with the other files built as in the search" : "");
}

static void add_script(report_document *out, const bundle_findings *found) {
  const reproducer *scripts = &found->scripts;
  document_paragraph(out,
                     SAY("%s %s with the stock compiler alone, and exits with 0 as long as %s",
                         CODE("reproduce.sh"),
                         scripts->commands ? "compiles and links the link's preprocessed sources"
                                           : "compiles the preprocessed source",
                         say_what_the_script_shows(found)));
  add_block(out, found, "sh",
            scripts->commands
                ?: SAY("%s%s", scripts->good ? compile_line(found, "good", scripts->good) : "",
                       compile_line(found, "bad", scripts->bad)));
}

static void add_reducer_test(report_document *out, const bundle_findings *found) {
  const reproducer *scripts = &found->scripts;
  document_paragraph(out, SAY("%s is the test for a reducer:", CODE("interesting.sh")));
  add_block(
      out, found, "sh",
      SAY("cvise ./interesting.sh %s\n%s", found->compile.preprocessed,
          scripts->interesting_takes_dump
              ? SAY("%s./interesting.sh %s", found->step.stock.replay->reducer, found->step.input)
              : ""));
}

static void add_replay(report_document *out, const bundle_findings *found) {
  static const char *const results[] = {
      [REPLAY_FAILS] = "this command fails",
      [REPLAY_CHANGES_NOTHING] = "this command changes nothing",
      [REPLAY_DIFFERS] = "this command changes the code in another way",
  };
  const pass_replay *replayed = &found->replayed;
  if (replayed->result == REPLAY_MATCHES)
    document_paragraph(out, SAY("The pass replays by itself. This command, which is %s, was run "
                                "and %s:",
                                CODE("replay.sh"),
                                culprit_is_wrong_code(found->answer.step)
                                    ? "gave the same code as the whole step"
                                    : SAY("%s too", culprit_failure_verb(found->answer.step))));
  else
    document_paragraph(out,
                       SAY("The pass does not replay by itself: %s. It may rely on an analysis "
                           "that an earlier pass left, or on other options.",
                           results[replayed->result]));
  add_block(out, found, "sh",
            SAY("%s %s %s -o -", draft_quote(found->draft, replayed->program), replayed->options,
                found->step.input));
  const char *complaint = draft_match(found->draft, "(.+)", replayed->output);
  if (replayed->result == REPLAY_FAILS && complaint)
    add_block(out, found, "text", complaint);
}

/* Returns NULL if the program leads the report, or there can be none. */
static const char *say_how_to_reduce(const bundle_findings *found) {
  if (found->tries)
    return NULL;
  if (found->reduced)
    return SAY("No program could be cut loose from the project. %s is a smaller form of the "
               "blamed file, which fails the test in its place.",
               CODE(found->reduced->name));
  const session_answer *answer = &found->answer;
  bool is_first = !answer->culprit || answer->culprit == answer->conclusion->culprits[0];
  if (!found->has_compile || !is_first ||
      !g_regex_match_simple("^ii?$", found->compile.preprocessed_extension, G_REGEX_RAW, 0))
    return NULL;
  return SAY("There is no reduced program yet. %s, with this folder as %s, makes a short one that "
             "stands alone. It then leads this report, with what the other installed compilers "
             "do with it.",
             CODE(SAY("bisectctl reduce %s --output DIR", found->answer.session->name)),
             CODE("DIR"));
}

static void add_reproduction(report_document *out, const bundle_findings *found) {
  const char *reducing = say_how_to_reduce(found);
  if (!findings_any_compile(found) && !found->replayed.program && !reducing)
    return;
  document_heading(out, found->tries ? "In the project" : "To reproduce");
  if (reducing)
    document_paragraph(out, reducing);
  if (found->scripts.written)
    add_script(out, found);
  if (found->scripts.crash_output)
    add_block(out, found, "text", found->scripts.crash_output);
  if (found->scripts.interesting)
    add_reducer_test(out, found);
  if (found->replayed.program)
    add_replay(out, found);
  if (found->has_compile)
    document_paragraph(out, SAY("%s has the build's exact command and the compiler's version%s.",
                                CODE("command.txt"),
                                found->compile.preprocessed ? SAY(", and %s is %s, preprocessed",
                                                                  CODE(found->compile.preprocessed),
                                                                  CODE(found->compile.source))
                                                            : ""));
}

static void add_tracker_facts(report_document *out, const bundle_findings *found) {
  const tracker_facts *facts = &found->tracker;
  if (!facts->compiler)
    return;
  const standalone_compile *compile = findings_any_compile(found);
  document_heading(out, "For the tracker");
  add_block(out, found, "text",
            SAY("$ %s -v\n%s", draft_quote(found->draft, compile->program), facts->compiler));
  document_paragraph(out, SAY("The build's command for %s%s:", CODE(compile->source),
                              !facts->messages   ? ""
                              : *facts->messages ? ", and its messages"
                                                 : ", which prints no message"));
  add_block(out, found, "text", SAY("$ %s\n%s", facts->command, facts->messages ?: ""));
  const char *sentences[] = {facts->on_sanitizers, facts->on_flags, facts->on_warnings};
  g_autoptr(GPtrArray) checks = g_ptr_array_new();
  for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++)
    if (sentences[i])
      ADD(checks, "%s", sentences[i]);
  if (checks->len)
    document_list(out, checks, false);
  if (facts->warnings)
    add_block(out, found, "text", facts->warnings);
}

static void add_chain(report_document *out, const bundle_findings *found) {
  const PB(Culprit) *culprit = found->answer.culprit;
  if (!culprit || culprit->difference || !culprit_is_wrong_code(culprit) ||
      (found->answer.cause && !culprit->n_chain))
    return;
  document_heading(out, "The chain");
  if (!culprit->n_chain) {
    document_paragraph(out, SAY("The step may only expose the mistake of another. A search with %s "
                                "lists every step that the failure needs.",
                                CODE("--minimize")));
    return;
  }
  document_paragraph(out,
                     SAY("The %s fails with just these steps, and not without any one of them:",
                         result_subject(found->answer.session)));
  g_autoptr(GPtrArray) steps = g_ptr_array_new();
  for (size_t i = 0; i < culprit->n_chain; i++)
    ADD(steps, "%s", name_step_and_file(found, culprit->chain[i]));
  document_list(out, steps, true);
}

static const char *say_cost(const bundle_findings *found) {
  const bundle_draft *draft = found->draft;
  return SAY("%u trial%s and %u compile%s, apart from the search's", draft->trials,
             cli_plural(draft->trials), draft->compiles, cli_plural(draft->compiles));
}

static void add_search(report_document *out, const bundle_findings *found) {
  const PB(Session) *session = found->answer.session;
  document_heading(out, "The search");
  document_paragraph(out, SAY("bisectd " PACKAGE_VERSION " found this with %u test%s and %" PRIu64
                              " compile%s. This bundle took %s.",
                              session->tests, cli_plural(session->tests), session->compiles,
                              cli_plural(session->compiles), say_cost(found)));
  search_history_draw(out->page, session, found->trials);
}

static const char *say_title(const bundle_findings *found) {
  const session_answer *answer = &found->answer;
  if (answer_clears_compiler(answer))
    return cause_report_title(found);
  if (!answer->step)
    return "A failure of unknown cause";
  const char *step = name_step(found, answer->step);
  if (answer_is_difference(answer))
    return SAY("A difference from the baseline in %s", step);
  if (!culprit_is_wrong_code(answer->step))
    return SAY("The compiler %s in %s", culprit_failure_verb(answer->step), step);
  if (answer->cause && !answer->cause->step)
    return SAY("A failure of unknown cause after %s", step);
  return SAY("Wrong code after %s", step);
}

void report_text_write(const bundle_findings *found) {
  bundle_draft *draft = found->draft;
  const char *title = say_title(found);
  report_document out = document_begin(title, draft_plain(draft, title));
  if (found->tries) {
    reduced_report_add(&out, found->reduced, found->tries, draft, &found->answer);
    document_heading(&out, found->answer.cause ? "The cause" : "The culprit");
  }
  add_answer(&out, found);
  add_facts(&out, found);
  if (found->answer.cause)
    cause_report_lines(found, &out);
  add_difference(&out, found);
  add_change(&out, found);
  add_exposure(&out, found);
  if (found->answer.cause)
    cause_report_evidence(found, &out);
  add_reproduction(&out, found);
  add_tracker_facts(&out, found);
  add_chain(&out, found);
  if (draft->blanked)
    draft_note(draft, "What looked like a credential has been overwritten with x's.");
  if (draft->notes->len) {
    document_heading(&out, "Left out");
    document_list(&out, draft->notes, false);
  }
  add_search(&out, found);
  g_autofree char *markdown = g_string_free(out.markdown, FALSE);
  g_autofree char *page = html_page_finish(out.page);
  draft_write(draft, "report.md", SAY("%s\n", g_strchomp(markdown)));
  draft_write(draft, "report.html", page);
}

void report_text_print(const bundle_findings *found, const char *folder) {
  bundle_draft *draft = found->draft;
  cli_print("\nBundle: %s/report.html and report.md (%s)", folder, say_cost(found));
  const char *lines[] = {say_workaround(found), say_if_undiagnosed(found)};
  for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
    if (lines[i])
      cli_print("  %s", draft_plain(draft, lines[i]));
  for (guint i = 0; i < draft->notes->len; i++)
    cli_print("  %s", draft_plain(draft, draft->notes->pdata[i]));
}

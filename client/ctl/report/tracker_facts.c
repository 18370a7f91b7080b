#include "client/ctl/report/tracker_facts.h"

#include "client/compiler/stock_flags.h"
#include "client/ctl/report/reduction_files.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/result.h"

#define WARNINGS "-Wall -Wextra"
#define UBSAN "-fsanitize=undefined"
#define SANITIZERS UBSAN " -fsanitize=address"

static program_run compile_with_warnings(const standalone_compile *compile, const char *extra) {
  standalone_compile loud = *compile;
  loud.flags = compile->flags_with_warnings;
  program_run result;
  standalone_compile_source(
      &loud,
      draft_printf(compile->draft, "%s -fdiagnostics-color=never %s", extra, compile->action),
      draft_scratch(compile->draft, ".o"), &result);
  return result;
}

static program_run compile_reduced_with_warnings(const standalone_compile *compile,
                                                 const reduction *reduced) {
  bundle_draft *draft = compile->draft;
  g_auto(GStrv) words = flags_split(reduced->flags);
  const char *flags = "";
  for (char **word = words; *word; word++)
    if (!g_str_equal(*word, "-w"))
      flags = draft_printf(draft, "%s %s", flags, draft_quote(draft, *word));
  program_run result;
  standalone_run_compiler(compile,
                          draft_printf(draft, "%s " WARNINGS " -c %s -o %s", flags, reduced->name,
                                       draft_quote(draft, draft_scratch(draft, ".o"))),
                          &result);
  return result;
}

static void try_warnings(tracker_facts *self, const standalone_compile *compile,
                         const reduction *reduced) {
  bundle_draft *draft = compile->draft;
  program_run result = reduced ? compile_reduced_with_warnings(compile, reduced)
                               : compile_with_warnings(compile, WARNINGS " -Wno-error");
  self->warnings = *result.output ? result.output : NULL;
  const char *outcome = process_failed(&result.ran) ? "does not compile"
                        : self->warnings            ? "gets the warnings below"
                                                    : "gets no warning";
  if (!reduced && strstr(draft_printf(draft, " %s ", compile->flags_with_warnings), " -w "))
    outcome = draft_printf(draft, "shows nothing, since the build has %s", draft_code(draft, "-w"));
  self->on_warnings =
      draft_printf(draft, "With %s, %s %s.", draft_code(draft, WARNINGS),
                   draft_code(draft, reduced ? reduced->name : compile->source), outcome);
}

/* ---- With a reduced program ---- */

static const char *say_run(const script_run *ran) {
  return ran->status == SCRIPT_SHOWS ? "still fails" : "exits with 0";
}

static const char *try_sanitizers(bundle_draft *draft, const reduction *reduced) {
  script_run ran = reduction_try(draft, "", SANITIZERS);
  const char *flags = draft_code(draft, SANITIZERS), *name = draft_code(draft, reduced->name);
  if (ran.status == SCRIPT_CANNOT_TELL)
    return draft_printf(draft, "%s could not be built and run with %s.", name, flags);
  const char *report = draft_match(draft, "(runtime error: .*|ERROR: \\w+Sanitizer.*)", ran.output);
  if (report)
    return draft_printf(draft, "With %s added, the optimized %s reports %s.", flags, name,
                        draft_code(draft, report));
  return draft_printf(draft, "With %s added, the sanitizers report nothing, and %s %s.", flags,
                      name, say_run(&ran));
}

static const char *try_flags(bundle_draft *draft, const reduction *reduced, const char *flags) {
  script_run ran = reduction_try(draft, "", flags);
  return draft_printf(
      draft, "With %s added, %s %s.", draft_code(draft, flags), draft_code(draft, reduced->name),
      ran.status == SCRIPT_CANNOT_TELL ? "could not be built and run" : say_run(&ran));
}

/* ---- With the project ---- */

static const char *recall_sanitizers(bundle_draft *draft, const session_answer *answer) {
  for (size_t i = 0; answer->cause && i < answer->cause->n_evidence; i++) {
    const PB(Cause__Evidence) *tried = answer->cause->evidence[i];
    bool passed = tried->verdict == PB_(VERDICT__VERDICT_GOOD);
    if (tried->flags != PB_(SWITCH__SWITCH_SANITIZERS) ||
        (!passed && tried->verdict != PB_(VERDICT__VERDICT_BAD)))
      continue;
    return draft_printf(
        draft,
        "Trial %u had ASan, and the checks of %s that an optimizer relies on: %s. The %s %s%s%s.",
        tried->trial, draft_code(draft, UBSAN),
        draft_prose(draft, draft_keep(draft, prose_from_sentence(tried->change))),
        result_subject(answer->session), passed ? "passed" : "failed",
        tried->seen.len ? ", and " : "",
        draft_prose(draft, draft_keep(draft, prose_from_sentence(tried->seen))));
  }
  return draft_printf(draft, "%s has not been tried.", draft_code(draft, UBSAN));
}

void tracker_facts_try_flags(tracker_facts *self, experiment_runner *runner) {
  const standalone_compile *compile = runner->compile;
  bundle_draft *draft = compile->draft;
  const char *flags = compile->stock.tracker_flags;
  if (!flags || !culprit_is_wrong_code(runner->answer->step))
    return;
  experiment_result result = experiment_run_flags(runner, flags);
  if (experiment_was_judged(result))
    self->on_flags =
        draft_printf(draft, "With %s for %s, the %s %s.", draft_code(draft, flags),
                     draft_code(draft, compile->source), result_subject(runner->answer->session),
                     result == EXPERIMENT_PASSES ? "passes" : "still fails");
}

/* The checks are about wrong code in C and C++. */
void tracker_facts_gather(tracker_facts *self, const standalone_compile *compile,
                          const session_answer *answer, const reduction *reduced) {
  bundle_draft *draft = compile->draft;
  const char *flags = compile->stock.tracker_flags;
  self->compiler = standalone_ask(compile, "-v");
  self->command = standalone_exact_command(compile);
  if (!culprit_is_wrong_code(answer->step))
    return;
  program_run usual = compile_with_warnings(compile, "");
  self->messages = process_failed(&usual.ran) ? NULL : usual.output;
  if (!g_regex_match_simple("^m?ii?$", compile->preprocessed_extension, G_REGEX_RAW, 0))
    return;
  try_warnings(self, compile, reduced);
  self->on_sanitizers = reduced ? try_sanitizers(draft, reduced) : recall_sanitizers(draft, answer);
  if (flags && reduced)
    self->on_flags = try_flags(draft, reduced, flags);
  else if (flags && !self->on_flags)
    self->on_flags = draft_printf(draft, "%s has not been tried.", draft_code(draft, flags));
}

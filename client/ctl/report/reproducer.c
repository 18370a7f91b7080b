#include "client/ctl/report/reproducer.h"

#include <stdio.h>

#include "client/compiler/stock_flags.h"
#include "client/ctl/report/script_text.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/stock_claim.h"

static bool is_hang(const PB(Culprit) *culprit) {
  return culprit->kind == PB_(CULPRIT__KIND__KIND_HANG);
}

static const char *compile_arguments(const standalone_compile *compile, const char *extra,
                                     const char *action) {
  return draft_printf(compile->draft, "%s%s%s %s %s", compile->preprocessed_flags,
                      *extra ? " " : "", extra, action, compile->preprocessed);
}

static bool write_and_run(const reproducer *self, const standalone_compile *compile,
                          const PB(Culprit) *culprit) {
  g_autoptr(GString) script = script_begin(compile, culprit, ".s");
  /* The good flags may mean something else to another version. */
  if (self->good)
    g_string_append_printf(script, "%scompile good %s || exit 2\n",
                           culprit_is_wrong_code(culprit) ? "" : "! is_same_version || ",
                           compile_arguments(compile, self->good, compile->assembly_flags));
  g_string_append_printf(script, "compile bad %s\n",
                         compile_arguments(compile, self->bad, compile->assembly_flags));
  compile->draft->compiles += self->good ? 2 : 1;
  return script_finish(script, compile, culprit, "diff -u good.s bad.s", self->crash_output);
}

/* ---- Choosing the two compiles ---- */

/* Flags with which the failure should not show, and flags with which it should. */
typedef struct flag_pair {
  const char *good, *bad;
} flag_pair;

/* Does nothing if the pair has no good flags. */
static void add_pair(GArray *pairs, bundle_draft *draft, flag_pair flags, const char *suffix) {
  if (!flags.good)
    return;
  flag_pair added = {draft_printf(draft, "%s%s", flags.good, suffix),
                     draft_printf(draft, "%s%s", flags.bad, suffix)};
  g_array_append_val(pairs, added);
}

static flag_pair around_transformation(bundle_draft *draft, const PB(Culprit) *culprit) {
  if (claim_get_status(culprit, CLAIM_TRANSFORMATION) == CLAIM_REFUTED)
    return (flag_pair){0};
  return (flag_pair){draft_keep(draft, stock_transformation_flags(culprit, false)),
                     draft_keep(draft, stock_transformation_flags(culprit, true))};
}

static void add_limit_pairs(GArray *pairs, const standalone_compile *compile,
                            const PB(Culprit) *culprit, const char *suffix) {
  bundle_draft *draft = compile->draft;
  uint64_t limit = culprit->step->stock_number;
  flag_pair around_step = {draft_keep(draft, compile->stock.limit_flags(limit - 1)),
                           draft_keep(draft, compile->stock.limit_flags(limit))};
  add_pair(pairs, draft, around_transformation(draft, culprit), suffix);
  add_pair(pairs, draft, around_step, suffix);
}

/* The pair whose two compiles differ least comes first. */
static GArray *list_pairs(const standalone_compile *compile, const PB(Culprit) *culprit,
                          const char *cure) {
  bundle_draft *draft = compile->draft;
  GArray *pairs = g_array_new(FALSE, FALSE, sizeof(flag_pair));
  if (!compile->stock.limit_option) {
    add_pair(pairs, draft, around_transformation(draft, culprit), "");
  } else if (culprit->step->stock_number) {
    add_limit_pairs(pairs, compile, culprit, "");
    /* With -g, some stock versions crash at most limits. */
    if (flags_mention_debug_info(compile->preprocessed_flags))
      add_limit_pairs(pairs, compile, culprit, " -g0");
  }
  g_auto(stock_skip) skip = compile->stock.skip_step(culprit);
  if (skip.safe_to_run)
    add_pair(pairs, draft, (flag_pair){skip.flags, ""}, "");
  add_pair(pairs, draft, (flag_pair){cure, ""}, "");
  return pairs;
}

/* ---- Wrong code ---- */

static const char *build_preprocessed(const standalone_compile *compile,
                                      const experiment_spec *spec) {
  bundle_draft *draft = compile->draft;
  const char *object = draft_scratch(draft, ".o");
  const char *line =
      draft_printf(draft, "%s -o %s", compile_arguments(compile, spec->flags, compile->action),
                   draft_quote(draft, object));
  program_run result;
  return standalone_run_compiler(compile, line, &result) ? object : NULL;
}

static experiment_result test_preprocessed(experiment_runner *runner, const char *flags) {
  return experiment_run(runner, &(experiment_spec){.flags = flags, .build = build_preprocessed});
}

static bool test_tells_apart(experiment_runner *runner, flag_pair flags) {
  return test_preprocessed(runner, flags.good) == EXPERIMENT_PASSES &&
         test_preprocessed(runner, flags.bad) == EXPERIMENT_FAILS;
}

/* Writes the script for the first pair with which it works. With `confirm`, that must also be a
 * pair that the test tells apart. */
static void write_first_pair(reproducer *self, experiment_runner *runner,
                             const PB(Culprit) *culprit, const GArray *pairs, bool confirm) {
  for (guint i = 0; i < pairs->len && !self->written; i++) {
    flag_pair flags = g_array_index(pairs, flag_pair, i);
    if (confirm && !test_tells_apart(runner, flags))
      continue;
    self->good = flags.good;
    self->bad = flags.bad;
    self->confirmed = confirm;
    self->rest_held = runner->scope != ASIDE_WHOLE_BUILD;
    self->written = write_and_run(self, runner->compile, culprit);
  }
}

/* Any two limits give different code, which need not be the bug. So a pair that the test confirms
 * is preferred to a closer one that it does not. */
static void show_wrong_code(reproducer *self, experiment_runner *runner, const PB(Culprit) *culprit,
                            const GArray *pairs) {
  if (runner->usable)
    write_first_pair(self, runner, culprit, pairs, true);
  if (!self->written)
    write_first_pair(self, runner, culprit, pairs, false);
}

/* ---- Crashes and hangs ---- */

static bool survives(const standalone_compile *compile, const char *flags, program_run *result) {
  bundle_draft *draft = compile->draft;
  return standalone_run_compiler(
      compile,
      draft_printf(draft, "%s -o %s", compile_arguments(compile, flags, compile->assembly_flags),
                   draft_quote(draft, draft_scratch(draft, ".s"))),
      result);
}

static void show_compiler_failure(reproducer *self, const standalone_compile *compile,
                                  const PB(Culprit) *culprit, const GArray *pairs) {
  program_run result;
  for (guint i = 0; i < pairs->len && !self->good; i++)
    if (survives(compile, g_array_index(pairs, flag_pair, i).good, &result))
      self->good = g_array_index(pairs, flag_pair, i).good;
  self->bad = "";
  if (!is_hang(culprit) && !survives(compile, "", &result))
    self->crash_output = result.output;
  self->written = write_and_run(self, compile, culprit);
}

void reproducer_write(reproducer *self, experiment_runner *runner, const PB(Culprit) *culprit,
                      const char *cure) {
  bundle_draft *draft = runner->compile->draft;
  g_autoptr(GArray) pairs = list_pairs(runner->compile, culprit, cure);
  if (culprit_is_wrong_code(culprit))
    show_wrong_code(self, runner, culprit, pairs);
  else
    show_compiler_failure(self, runner->compile, culprit, pairs);
  if (self->written)
    return;
  remove(draft_path(draft, "reproduce.sh"));
  draft_note(draft,
             "There is no %s: with the preprocessed source alone, no stock flags showed the "
             "failure. The compile may need other files, such as a plugin, modules or a profile.",
             draft_code(draft, "reproduce.sh"));
}

/* ---- The test for a reducer ---- */

static void add_case(GString *script, const char *pattern, const char *line, const char *test) {
  g_string_append_printf(script,
                         "%s)\n"
                         "  log=$(timeout -k 5 \"$seconds\" %s \"$file\" -o /dev/null 2>&1)\n"
                         "  status=$?\n"
                         "  printf '%%s\\n' \"$log\" | { %s; }\n"
                         "  ;;\n",
                         pattern, line, test);
}

void reproducer_write_interesting(reproducer *self, const standalone_compile *compile,
                                  const PB(Culprit) *culprit, const step_dump *step,
                                  const pass_replay *replayed) {
  bundle_draft *draft = compile->draft;
  g_autoptr(GString) script = g_string_new(NULL);
  g_string_printf(
      script,
      "#!/bin/sh\n"
      "# Exits with 0 if the compiler still fails in the same way on a file: the one given, as by\n"
      "# llvm-reduce, or else the source in the current folder, as under cvise. A low\n"
      "# TIMEOUT_SECONDS makes reducing a hang faster.\n"
      "export LLVM_DISABLE_SYMBOLIZATION=1\n"
      "%sfile=${1:-%s}\n"
      "case $file in\n",
      script_settings(compile), compile->preprocessed);
  bool replays = replayed->result == REPLAY_MATCHES;
  if (replays)
    add_case(script, step->stock.replay->reducer_files,
             draft_printf(draft, "%s %s", draft_quote(draft, replayed->program), replayed->options),
             script_failure_test(compile, culprit, replayed->output, "-"));
  add_case(script, "*",
           draft_printf(draft, "\"$compiler\" %s %s", compile->preprocessed_flags,
                        compile->assembly_flags),
           script_failure_test(compile, culprit, self->crash_output, "-"));
  g_string_append(script, "esac\n");
  draft_write(draft, "interesting.sh", script->str);
  program_run result;
  draft->compiles++;
  self->interesting = draft_shell(draft, "sh ./interesting.sh", &result);
  if (self->interesting && replays)
    self->interesting_takes_dump =
        draft_shell(draft, draft_printf(draft, "sh ./interesting.sh %s", step->input), &result);
  if (!self->interesting) {
    remove(draft_path(draft, "interesting.sh"));
    draft_note(draft, "There is no script for a reducer: it did not see the failure.");
  }
}

#include "client/ctl/result/difference_story.h"

#include "client/ctl/base/cli.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/prose.h"
#include "client/ctl/result/result.h"

enum { LISTED_NAMES = 8 };

#define ADD(lines, ...) g_ptr_array_add(lines, g_strdup_printf(__VA_ARGS__))

static GPtrArray *new_texts(void) { return g_ptr_array_new_with_free_func(g_free); }

static char *name_file(const session_answer *answer) {
  g_autofree char *place = culprit_place(answer->culprit, answer->tree);
  return prose_code(bytes_of(place));
}

/* ---- The baseline ---- */

char *difference_story_baseline(const session_answer *answer) {
  const PB(Options) *options = answer->session->options;
  g_autofree char *compiler = prose_code(options->good_compiler);
  g_autofree char *flags = prose_code(options->good_flags);
  if (!options->good_flags.len)
    return g_steal_pointer(&compiler);
  return options->good_compiler.len ? g_strdup_printf("%s and %s", compiler, flags)
                                    : g_strdup_printf("the same compiler with %s", flags);
}

char *difference_story_company(const session_answer *answer) {
  const PB(Culprit) *culprit = answer->culprit;
  if (!culprit->n_together_with)
    return culprit->rest_held && !culprit->difference
               ? g_strdup("For that, the other files were built as in the baseline.")
               : NULL;
  g_autoptr(GPtrArray) files = new_texts();
  for (size_t i = 0; i < culprit->n_together_with; i++)
    g_ptr_array_add(files, bytes_to_text(culprit_pipeline_name(culprit->together_with[i])));
  g_autofree char *list = prose_list(files, LISTED_NAMES);
  return g_strdup_printf("The failure needs %s to be the build's own too. Any other file was built "
                         "as in the baseline.",
                         list);
}

static char *say_how_to_hold(const session_answer *answer) {
  const PB(Options) *options = answer->session->options;
  bool is_links = culprit_is_links(answer->culprit);
  g_autofree char *file = name_file(answer);
  g_autofree char *flags = prose_code(options->good_flags);
  if (!options->good_compiler.len)
    return is_links ? g_strdup_printf("add %s to the links", flags)
                    : g_strdup_printf("add %s to the compile of %s", flags, file);
  g_autofree char *baseline = difference_story_baseline(answer);
  return is_links ? g_strdup_printf("link with %s", baseline)
                  : g_strdup_printf("build %s with %s", file, baseline);
}

char *difference_story_cure(const session_answer *answer) {
  if (!answer->culprit->difference || answer->culprit->cures_alone != PB_(CULPRIT__CURE__CURE_YES))
    return NULL;
  g_autofree char *how = say_how_to_hold(answer);
  return g_strdup_printf("%s. In a trial, the %s passed with just that change.", how,
                         result_subject(answer->session));
}

/* ---- What the search saw ---- */

static void explain_links(GPtrArray *lines, const session_answer *answer) {
  const PB(Difference) *difference = answer->culprit->difference;
  ADD(lines, "The difference is in the link or the runtime library.");
  ADD(lines,
      "With every file compiled as in the baseline, the %s passes with the baseline's links, and "
      "fails with the build's own.",
      result_subject(answer->session));
  g_autoptr(GPtrArray) outputs = new_texts();
  for (size_t i = 0; i < difference->n_outputs; i++)
    g_ptr_array_add(outputs, bytes_to_text(difference->outputs[i]));
  g_autofree char *list = prose_list(outputs, LISTED_NAMES);
  if (outputs->len)
    ADD(lines, "The links make %s.", list);
}

static void explain_functions(GPtrArray *lines, const session_answer *answer) {
  const PB(Difference) *difference = answer->culprit->difference;
  const PB(Difference__Group) *group = culprit_group(answer->culprit);
  g_autoptr(GPtrArray) functions = new_texts();
  for (size_t i = 0; group && i < group->n_symbols; i++)
    g_ptr_array_add(functions, culprit_demangle(group->symbols[i]) ?: g_strdup(""));
  g_autofree char *list = prose_list(functions, LISTED_NAMES);
  g_autofree char *why = prose_from_sentence(difference->no_groups);
  if (functions->len)
    ADD(lines, "Within the file, the failure comes with the build's own function%s %s%s.",
        cli_plural(functions->len), list,
        functions->len > 1 ? ", which cannot be swapped one by one" : "");
  else if (!answer->culprit->step->id->symbol.len)
    ADD(lines, "It was not narrowed to a function.%s%s", *why ? " " : "", why);
}

static void explain_file(GPtrArray *lines, const session_answer *answer) {
  ADD(lines,
      "The %s passes with this file built as in the baseline, and fails once it is the "
      "build's own.",
      result_subject(answer->session));
  char *company = difference_story_company(answer);
  if (company)
    g_ptr_array_add(lines, company);
  ADD(lines, "No step of the optimizer was found to explain that.");
  explain_functions(lines, answer);
}

GPtrArray *difference_story_explain(const session_answer *answer) {
  GPtrArray *lines = new_texts();
  bool is_links = culprit_is_links(answer->culprit);
  if (is_links)
    explain_links(lines, answer);
  else
    explain_file(lines, answer);
  if (answer->culprit->cures_alone == PB_(CULPRIT__CURE__CURE_NO))
    ADD(lines,
        "With only %s as in the baseline, the whole build still fails: there may be another "
        "culprit.",
        is_links ? "the links" : "this file");
  return lines;
}

/* ---- How the two differ ---- */

static char *say_finding(const PB(Difference__Finding) *finding, bytes pipeline,
                         source_finder *sources) {
  g_autoptr(GString) where = g_string_new(NULL);
  if (finding->place && finding->place->line) {
    g_autofree char *file = source_finder_show(sources, finding->place->file, pipeline);
    g_autofree char *place = g_strdup_printf("%s:%u", file, finding->place->line);
    g_autofree char *code = prose_code(bytes_of(place));
    g_string_append(where, code);
  }
  g_autofree char *function = culprit_demangle(finding->symbol);
  g_autofree char *name = function ? prose_code(bytes_of(function)) : NULL;
  if (name)
    g_string_append_printf(where, "%s %s", where->len ? ", in" : "In", name);
  g_autofree char *text = prose_from_sentence(finding->text);
  return g_strconcat(where->str, where->len ? ": " : "", text, NULL);
}

GPtrArray *difference_story_findings(const session_answer *answer, source_finder *sources,
                                     size_t limit) {
  const PB(Difference) *difference = answer->culprit->difference;
  GPtrArray *lines = new_texts();
  for (size_t i = 0; i < MIN(difference->n_findings, limit); i++)
    g_ptr_array_add(lines,
                    say_finding(difference->findings[i], answer->culprit->pipeline->key, sources));
  if (difference->n_findings > limit)
    ADD(lines, "And %zu more, which " CODE_BEGIN "--json" CODE_END " lists",
        difference->n_findings - limit);
  return lines;
}

const char *difference_story_heading(const session_answer *answer) {
  return culprit_is_links(answer->culprit) ? "How the links differ" : "How the two compiles differ";
}

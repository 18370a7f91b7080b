#include "client/ctl/report/reduced_report.h"

#include "client/ctl/base/installed_compilers.h"

/* ---- Other compilers ---- */

/* Returns the first group of `pattern` in what a compiler prints for an option, or else "". */
static const char *ask(bundle_draft *draft, const char *program, const char *option,
                       const char *pattern) {
  program_run result;
  if (!draft_shell(draft, draft_printf(draft, "%s %s", draft_quote(draft, program), option),
                   &result))
    return "";
  return draft_match(draft, pattern, result.output) ?: "";
}

static const char *version_of(bundle_draft *draft, const char *program) {
  return ask(draft, program, "--version", "\\A(.+)");
}

static const char *processor_of(bundle_draft *draft, const char *program) {
  return ask(draft, program, "-dumpmachine", "\\A([^-\\n]+)");
}

/* GCC's first word is the name that it was called by. */
static bool has_version(const GArray *tries, const char *version) {
  for (guint i = 0; i < tries->len; i++)
    if (g_strcmp0(strchr(g_array_index(tries, compiler_try, i).version, ' '),
                  strchr(version, ' ')) == 0)
      return true;
  return false;
}

GArray *reduced_report_try_compilers(const reduction *reduced, bundle_draft *draft) {
  GArray *tries = g_array_new(FALSE, FALSE, sizeof(compiler_try));
  compiler_try own = {reduced->compiler, version_of(draft, reduced->compiler),
                      reduction_try(draft, "", "")};
  g_array_append_val(tries, own);
  const char *processor = processor_of(draft, reduced->compiler);
  g_autoptr(GPtrArray) installed = installed_compilers_find();
  for (guint i = 0; i < installed->len && process_check(NULL); i++) {
    const installed_compiler *other = installed->pdata[i];
    const char *version = other->sample->is_plain_c ? version_of(draft, other->program) : "";
    if (!*version || has_version(tries, version) ||
        !g_str_equal(processor_of(draft, other->program), processor))
      continue;
    compiler_try tried = {draft_keep(draft, g_strdup(other->program)), version,
                          reduction_try(draft, other->program, "")};
    g_array_append_val(tries, tried);
  }
  return tries;
}

/* ---- The text ---- */

/* Returns what follows the colon in the script's verdict. It may quote the user's flags. */
static const char *say_outcome(bundle_draft *draft, const script_run *ran) {
  const char *outcome = draft_match(draft, ": (.*)", ran->verdict) ?: ran->verdict;
  const char *flags = draft_match(draft, "left out: (.*)", outcome);
  if (!flags)
    return draft_prose(draft, outcome);
  return draft_printf(draft, "%.*s%s", (int)(strlen(outcome) - strlen(flags)), outcome,
                      draft_code(draft, flags));
}

static const char *say_commands(const reduction *reduced, bundle_draft *draft,
                                const session_answer *answer) {
  const char *compiler = draft_quote(draft, reduced->compiler);
  const char *input = reduction_input(reduced, draft, answer);
  if (reduced->failure != REDUCTION_RUNS_WRONG)
    return draft_printf(draft, "%s %s %s", compiler, reduced->flags, input);
  return draft_printf(draft, "%s %s %s -o good && ./good\n%s %s %s -o bad && ./bad", compiler,
                      reduction_reference_flags(reduced, draft), input, compiler, reduced->flags,
                      input);
}

static void add_program(report_document *out, const reduction *reduced, const script_run *ran,
                        bundle_draft *draft, const session_answer *answer) {
  const char *name = draft_code(draft, reduced->name);
  document_heading(out, "The reduced program");
  document_block(out, g_str_has_suffix(reduced->name, ".cc") ? "c++" : "c", reduced->text);
  document_block(out, "sh", say_commands(reduced, draft, answer));
  const char *expected = reduced->failure != REDUCTION_RUNS_WRONG ? "should compile"
                         : answer_clears_compiler(answer) ? "is meant to exit with 0 either way"
                                                          : "should exit with 0 either way";
  document_paragraph(
      out, draft_printf(draft, "%s %s. When this report was made: %s%s", name, expected,
                        say_outcome(draft, ran),
                        ran->status == SCRIPT_SHOWS ? "" : " So the failure did not show."));
  g_autoptr(GPtrArray) checks = g_ptr_array_new();
  for (guint i = 0; i < reduced->checks->len; i++)
    g_ptr_array_add(checks, (char *)draft_keep(
                                draft, prose_from_sentence(bytes_of(reduced->checks->pdata[i]))));
  if (checks->len)
    document_list(out, checks, false);
}

static void add_ir(report_document *out, const reduction *reduced, bundle_draft *draft) {
  enum { MAX_SHOWN_BYTES = 8000 };
  document_paragraph(out, draft_printf(draft, "%s is its LLVM IR. These commands were run on it:",
                                       draft_code(draft, "reduced.ll")));
  document_block(out, "sh", reduced->ir_command);
  if (strlen(reduced->ir) <= MAX_SHOWN_BYTES)
    document_block(out, "llvm", reduced->ir);
}

static void add_compilers(report_document *out, const GArray *tries, bundle_draft *draft) {
  static const char *const shows[] = {
      [SCRIPT_SHOWS] = "yes", [SCRIPT_DOES_NOT_SHOW] = "no", [SCRIPT_CANNOT_TELL] = "cannot tell"};
  static const char *const headings[] = {"Compiler", "Version", "Fails", "What happens"};
  g_autoptr(GPtrArray) cells = g_ptr_array_new();
  for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
    g_ptr_array_add(cells, (char *)headings[i]);
  for (guint i = 0; i < tries->len; i++) {
    const compiler_try *tried = &g_array_index(tries, compiler_try, i);
    const char *row[] = {draft_code(draft, path_name(tried->program)),
                         draft_code(draft, tried->version), shows[tried->ran.status],
                         say_outcome(draft, &tried->ran)};
    for (size_t column = 0; column < G_N_ELEMENTS(row); column++)
      g_ptr_array_add(cells, (char *)row[column]);
  }
  document_heading(out, "Other compilers");
  document_table(out, cells, G_N_ELEMENTS(headings));
  document_paragraph(
      out, draft_printf(draft,
                        "%s tries any other. It exits with 0 if the failure shows, 1 if it does "
                        "not, and 2 if it cannot tell.",
                        draft_code(draft, "COMPILER=... ./reproduce.sh")));
}

void reduced_report_add(report_document *out, const reduction *reduced, const GArray *tries,
                        bundle_draft *draft, const session_answer *answer) {
  add_program(out, reduced, &g_array_index(tries, compiler_try, 0).ran, draft, answer);
  if (reduced->ir)
    add_ir(out, reduced, draft);
  add_compilers(out, tries, draft);
}

/* One run of the test shows which functions run. The others lose their bodies, and what only they
 * needed goes with them. That changes nothing that the program does, so the smaller file is safe to
 * run in the user's tree. */
#include "client/reduce/in_project.h"

#include "client/ctl/base/cli.h"
#include "client/ctl/diagnose/experiment.h"
#include "client/ctl/result/cure.h"
#include "client/reduce/source/cursors.h"
#include "client/reduce/source/slice.h"

/* It marks a function by writing a byte at that function's offset in a file. */
#define MARKER                                                                                     \
  "extern int bisect_open(const char *, int, ...) __asm__(\"open\");\n"                            \
  "extern long bisect_pwrite(int, const void *, unsigned long, long) __asm__(\"pwrite\");\n"       \
  "extern int bisect_close(int) __asm__(\"close\");\n"                                             \
  "extern int *bisect_errno(void) __asm__(\"__errno_location\");\n"                                \
  "static char bisect_marked[%u];\n"                                                               \
  "static void bisect_mark(int function) {\n"                                                      \
  "  int before, file;\n"                                                                          \
  "  if (bisect_marked[function]) return;\n"                                                       \
  "  bisect_marked[function] = 1;\n"                                                               \
  "  before = *bisect_errno();\n"                                                                  \
  "  file = bisect_open(\"%s\", 1);\n"                                                             \
  "  bisect_pwrite(file, \"1\", 1, function);\n"                                                   \
  "  bisect_close(file);\n"                                                                        \
  "  *bisect_errno() = before;\n"                                                                  \
  "}\n"

typedef struct project_file {
  const parsed_source *source;
  experiment_runner runner;
  /* Of unsigned, rising: the offsets of the bodies that have a mark. */
  GArray *bodies;
  /* Of CXCursor: the definitions that other files or the loader may use. */
  GArray *exported;
  /* For each body, '1' if it ran. */
  char *ran;
  gsize ran_size;
} project_file;

static enum CXChildVisitResult find_body(CXCursor child, G_GNUC_UNUSED CXCursor parent,
                                         void *offset) {
  if (child.kind == CXCursor_CompoundStmt)
    *(unsigned *)offset = cursor_start(child);
  return CXChildVisit_Continue;
}

/* Returns 0 if it has none. */
static unsigned body_of(CXCursor function) {
  unsigned offset = 0;
  clang_visitChildren(function, find_body, &offset);
  return offset;
}

static bool heading_has(const project_file *self, CXCursor declaration, const char *pattern) {
  unsigned start = cursor_start(declaration);
  unsigned end = body_of(declaration) ?: cursor_end(declaration);
  g_autofree char *heading = g_strndup(self->source->text + start, end - start);
  return g_regex_match_simple(pattern, heading, G_REGEX_RAW, 0);
}

static enum CXChildVisitResult survey(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, void *data) {
  project_file *self = data;
  if (!clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
    return CXChildVisit_Continue;
  unsigned body = clang_isDeclaration(cursor.kind) ? body_of(cursor) : 0;
  if (!body && cursor.kind != CXCursor_VarDecl)
    return CXChildVisit_Recurse;
  if (body && self->source->text[body] == '{' &&
      !heading_has(self, cursor, "\\b(constexpr|consteval|_*naked_*)\\b"))
    g_array_append_val(self->bodies, body);
  bool is_external =
      clang_getCursorLinkage(cursor) == CXLinkage_External &&
      !clang_Cursor_isFunctionInlined(cursor) &&
      (body || !clang_Cursor_hasVarDeclExternalStorage(cursor) || clang_isCursorDefinition(cursor));
  bool may_run_code = !body && self->source->subject->cplusplus && clang_isCursorDefinition(cursor);
  if (is_external || may_run_code || heading_has(self, cursor, "\\b_*(\\w+structor|used)_*\\b"))
    g_array_append_val(self->exported, cursor);
  return CXChildVisit_Continue;
}

/* An experiment_build_fn, whose data is the text to compile. */
static const char *compile_text(const standalone_compile *compile, const experiment_spec *spec) {
  bundle_draft *draft = compile->draft;
  bool cplusplus = g_str_equal(compile->preprocessed_extension, "ii");
  const char *path = draft_scratch(draft, cplusplus ? ".cc" : ".c");
  const char *object = draft_scratch(draft, ".o");
  program_run result;
  bool made =
      file_write(path, bytes_of(spec->data), false, NULL) &&
      standalone_run_compiler(compile,
                              draft_printf(draft, "%s %s %s %s -o %s", compile->preprocessed_flags,
                                           spec->flags, compile->action, draft_quote(draft, path),
                                           draft_quote(draft, object)),
                              &result);
  return made ? object : NULL;
}

static experiment_result test_with(project_file *self, const char *text, const char *flags) {
  if (!subject_may_go_on(self->source->subject))
    return EXPERIMENT_UNTRIED;
  return experiment_run(
      &self->runner,
      &(experiment_spec){.flags = flags, .build = compile_text, .data = (char *)text});
}

static void learn_what_runs(project_file *self) {
  const char *text = self->source->text;
  const char *marks = draft_scratch(self->source->subject->draft, ".marks");
  g_autofree char *escaped = g_strescape(marks, NULL);
  g_autoptr(GString) marked = g_string_new(NULL);
  g_string_printf(marked, MARKER, self->bodies->len + 1, escaped);
  unsigned done = 0;
  for (guint i = 0; i < self->bodies->len; i++) {
    unsigned inside = g_array_index(self->bodies, unsigned, i) + 1;
    g_string_append_len(marked, text + done, inside - done);
    g_string_append_printf(marked, "bisect_mark(%u);", i);
    done = inside;
  }
  g_string_append(marked, text + done);
  cli_remark("running the test to see which functions it needs");
  if (file_write(marks, bytes_of(""), false, NULL) &&
      test_with(self, marked->str, "-O0") == EXPERIMENT_PASSES)
    g_file_get_contents(marks, &self->ran, &self->ran_size, NULL);
}

static int compare_offsets(const void *a, const void *b) {
  return (*(const unsigned *)a > *(const unsigned *)b) -
         (*(const unsigned *)a < *(const unsigned *)b);
}

static bool may_run(CXCursor function, void *data) {
  const project_file *self = data;
  unsigned body = body_of(function);
  guint index;
  return !g_array_binary_search(self->bodies, &body, compare_offsets, &index) ||
         (index < self->ran_size && self->ran[index]);
}

/* Returns the slice's text if the test fails with it as the user's does, or else NULL. */
static char *try_slice(project_file *self, slice_request request, const char *cure) {
  request.stays_in_project = true;
  g_auto(source_slice) slice = slice_make(self->source, &request);
  cli_remark("running the test with a smaller %s", self->source->subject->compile.source);
  bool holds = test_with(self, slice.text, "") == EXPERIMENT_FAILS &&
               test_with(self, slice.text, cure) == EXPERIMENT_PASSES;
  return holds ? g_steal_pointer(&slice.text) : NULL;
}

/* An exported function that never runs may still be named by another file, and the link tells. */
static char *find_smallest(project_file *self, const char *cure) {
  g_autoptr(GArray) running = g_array_new(FALSE, FALSE, sizeof(CXCursor));
  for (guint i = 0; i < self->exported->len; i++)
    if (may_run(g_array_index(self->exported, CXCursor, i), self))
      g_array_append_val(running, g_array_index(self->exported, CXCursor, i));
  const slice_request requests[] = {{.needed = running, .may_run = may_run, .data = self},
                                    {.needed = self->exported, .may_run = may_run, .data = self},
                                    {.needed = self->exported}};
  char *text = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(requests) && !text; i++)
    if (self->ran_size || !requests[i].may_run)
      text = try_slice(self, requests[i], cure);
  return text;
}

/* Returns the narrowest flags that are known to cure the test. */
static const char *choose_cure(const reduce_subject *subject) {
  g_auto(tested_cure) known = cure_find(&subject->answer);
  if (known.flags && !answer_is_difference(&subject->answer))
    return draft_keep(subject->draft, g_steal_pointer(&known.flags));
  const PB(Culprit) *culprit = subject->answer.culprit;
  if (!culprit || culprit->cures_alone != PB_(CULPRIT__CURE__CURE_YES))
    return "-O0";
  g_auto(stock_skip) skip = subject->compile.stock.skip_step(culprit);
  bool is_usable = skip.flags && skip.safe_to_run && !subject->at_link_time;
  return is_usable ? draft_keep(subject->draft, g_steal_pointer(&skip.flags)) : "-O0";
}

/* Takes `text`. */
static reduction *describe(const reduce_subject *subject, char *text, const char *cure) {
  reduction *result = reduction_new();
  result->failure = REDUCTION_NEEDS_PROJECT;
  result->name = g_strdup(subject->cplusplus ? "reduced.cc" : "reduced.c");
  result->text = text;
  result->compiler = g_strdup(subject->compile.program);
  result->flags = g_strdup(subject->compile.preprocessed_flags);
  result->libraries = g_strdup("");
  g_ptr_array_add(
      result->checks,
      g_strdup_printf("In place of %s it fails the project's test, which passes with %s.",
                      subject->compile.source, cure));
  return result;
}

reduction *in_project_reduce(const parsed_source *source, GError **error) {
  const reduce_subject *subject = source->subject;
  if (!subject->draft->work->build || subject->answer.session->options->build_is_test) {
    error_set(error,
              "nothing was reduced, since this work tree has no test to judge a smaller file");
    return NULL;
  }
  g_autoptr(GArray) bodies = g_array_new(FALSE, FALSE, sizeof(unsigned));
  g_autoptr(GArray) exported = g_array_new(FALSE, FALSE, sizeof(CXCursor));
  project_file self = {.source = source, .bodies = bodies, .exported = exported};
  experiment_runner_init(&self.runner, &subject->compile, &subject->answer,
                         aside_scope_for_limits(subject->answer.culprit));
  clang_visitChildren(clang_getTranslationUnitCursor(source->unit), survey, &self);
  g_array_sort(bodies, compare_offsets);
  learn_what_runs(&self);
  const char *cure = choose_cure(subject);
  char *text = find_smallest(&self, cure);
  experiment_runner_clear(&self.runner);
  g_free(self.ran);
  if (text)
    return describe(subject, text, cure);
  if (process_check(error))
    error_set(error, "nothing was reduced, since %s",
              subject_may_go_on(subject) ? "no smaller file failed the test in the same way"
                                         : "the time limit came first");
  return NULL;
}

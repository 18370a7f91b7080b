#include "client/reduce/interest/attempt.h"

#include <unistd.h>

#include "client/checks/checks.h"
#include "client/ctl/judge/sanitizer_reports.h"
#include "lib/support/text.h"

enum { LINK_LIMIT_MS = 60000 };

/* A reducer passes through these on its way, and they leave the program defined. */
static const char harmless_warnings[] =
    "^(unused|unneeded|tautological|.*parentheses|misleading-indentation|"
    "dangling-else|empty-body|self-assign|sign-compare|switch|comment|bool-|int-in-bool-context|"
    "constant-|literal-conversion|overflow$|bitfield-constant|single-bit|char-subscripts|address$|"
    "pointer-bool|logical-|bitwise-|for-loop-analysis|reorder|mismatched-tags|unknown-|"
    "implicit-const-int-float|pointer-sign|psabi|overloaded-virtual|inconsistent-missing-override)";

bool attempt_compile(check_attempt *self, const recipe_check *check, const char *folder) {
  attempt_clear(self);
  *self = (check_attempt){.check = check, .folder = folder};
  self->compiled = sandbox_run(&(sandbox_spec){.argv = check->compile,
                                               .folder = folder,
                                               .variables = check->tool_variables,
                                               .limit_ms = check->compile_limit_ms,
                                               .is_tool = true});
  if (!sandbox_succeeded(&self->compiled))
    return false;
  self->stage = check->link[0] ? ATTEMPT_LINK : ATTEMPT_BUILT;
  return true;
}

/* Where the link optimizes, it is the link that may crash or hang. */
bool attempt_link(check_attempt *self) {
  if (self->stage != ATTEMPT_LINK)
    return self->stage > ATTEMPT_LINK;
  const recipe_check *check = self->check;
  uint64_t limit_ms = check->expectation == EXPECT_HANG ? check->compile_limit_ms : LINK_LIMIT_MS;
  self->linked = sandbox_run(&(sandbox_spec){.argv = check->link,
                                             .folder = self->folder,
                                             .variables = check->tool_variables,
                                             .limit_ms = limit_ms,
                                             .is_tool = true});
  if (!sandbox_succeeded(&self->linked))
    return false;
  self->stage = ATTEMPT_BUILT;
  return true;
}

static void note_promise(check_attempt *self, uint64_t promise) {
  self->promises |= (uint64_t)1 << (promise < 64 ? promise : PB_(PROMISE__PROMISE_OTHER));
}

/* A sighting_fn. */
static void note_sighting(PB(Sighting) *sighting, void *context) {
  note_promise(context, sighting->promise);
  message_free(sighting);
}

static void read_sanitizers(check_attempt *self) {
  const char *messages = self->ran.messages;
  if (!strstr(messages, "Sanitizer") && !strstr(messages, "runtime error: "))
    return;
  sanitizer_reports *reports = sanitizer_reports_new(note_sighting, self);
  g_auto(GStrv) lines = g_strsplit(messages, "\n", 0);
  for (char **line = lines; *line; line++)
    sanitizer_reports_read_line(reports, *line);
  sanitizer_reports_end_log(reports);
  sanitizer_reports_free(reports);
  if (strstr(messages, "use-of-uninitialized-value"))
    note_promise(self, PB_(PROMISE__PROMISE_INITIALIZED));
  if (!self->promises)
    note_promise(self, PB_(PROMISE__PROMISE_OTHER));
}

static void read_sightings(check_attempt *self) {
  g_autofree char *path = g_build_filename(self->folder, RECIPE_SIGHTINGS, NULL);
  g_autofree char *log = NULL;
  if (!g_file_get_contents(path, &log, NULL, NULL))
    return;
  unlink(path);
  g_auto(GStrv) lines = g_strsplit(log, "\n", 0);
  for (char **line = lines; *line; line++) {
    char *flags;
    uint64_t promise = g_ascii_strtoull(*line, &flags, 10);
    if (flags != *line && !(g_ascii_strtoull(flags, NULL, 10) & CHECK_FLAG_UNCHECKED))
      note_promise(self, promise);
  }
}

void attempt_run(check_attempt *self) {
  sandbox_result_clear(&self->ran);
  self->ran = sandbox_run(&(sandbox_spec){.argv = (char *[]){"./" RECIPE_PROGRAM, NULL},
                                          .folder = self->folder,
                                          .variables = self->check->program_variables,
                                          .limit_ms = self->check->run_limit_ms});
  self->stage = ATTEMPT_RAN;
  self->promises = 0;
  read_sanitizers(self);
  read_sightings(self);
}

void attempt_clear(check_attempt *self) {
  sandbox_result_clear(&self->compiled);
  sandbox_result_clear(&self->linked);
  sandbox_result_clear(&self->ran);
}

/* Some of GCC's warnings have no option. Their words then serve, less what they quote. */
static char *name_warning(const char *words) {
  char *option = text_first_match("\\[-W([\\w+#-]+)[^\\]]*\\]$", words);
  return option ?: g_strstrip(g_strndup(words, strcspn(words, "'")));
}

GPtrArray *attempt_warnings(const check_attempt *self) {
  static const char mark[] = "warning: ";
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  g_auto(GStrv) lines = g_strsplit(self->compiled.messages, "\n", 0);
  for (char **line = lines; *line; line++) {
    const char *found = strstr(*line, mark);
    g_autofree char *name = found ? name_warning(found + strlen(mark)) : NULL;
    if (name && !g_regex_match_simple(harmless_warnings, name, G_REGEX_RAW, 0))
      g_ptr_array_add(names, g_steal_pointer(&name));
  }
  return names;
}

bool attempt_same_result(const check_attempt *a, const check_attempt *b) {
  return a->stage == ATTEMPT_RAN && b->stage == ATTEMPT_RAN && a->ran.ending == b->ran.ending &&
         a->ran.status == b->ran.status && g_string_equal(a->ran.report, b->ran.report);
}

const sandbox_result *attempt_last_tool(const check_attempt *self) {
  return self->linked.messages ? &self->linked : &self->compiled;
}

char *attempt_describe_failure(const check_attempt *self) {
  bool is_compile = self->stage == ATTEMPT_COMPILE;
  const sandbox_result *failed = attempt_last_tool(self);
  const char *verb = is_compile ? "compile" : "link";
  if (failed->ending == SANDBOX_OUT_OF_TIME)
    return g_strdup_printf("takes too long to %s %s", verb, self->check->way);
  g_autofree char *said =
      text_first_match("((?:undefined (?:reference|symbol)|error: ).{0,200})", failed->messages);
  return g_strdup_printf("does not %s %s%s%s%s", verb, self->check->way, said ? " (" : "",
                         said ?: "", said ? ")" : "");
}

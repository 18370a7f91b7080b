#include "client/ctl/report/link_reproducer.h"

#include <stdio.h>
#include <sys/stat.h>

#include "client/ctl/report/script_text.h"
#include "client/ctl/result/culprit_text.h"

/* For a link that lacks the project's shared libraries, or has every member of its archives. */
#define LENIENT " -Wl,--unresolved-symbols=ignore-all,--allow-multiple-definition"
#define COMPARE                                                                                    \
  "{ cmp good bad || { objdump -d good >good.s; objdump -d bad >bad.s; diff -u good.s bad.s | "    \
  "head -n 200; false; }; }"

/* Each costs two links, and perhaps two trials. */
enum { MAX_LIMIT_PAIRS = 4 };

/* Flags for a link in which the failure should not show, and for one in which it should. */
typedef struct link_pair {
  const char *good, *bad;
  /* The good link takes the blamed file as it is with the cure. */
  bool cured;
} link_pair;

typedef struct link_search {
  const link_request *request;
  bundle_draft *draft;
  /* The compile that stands for the link's family. */
  const standalone_compile *any;
  /* Where the objects are. */
  const char *folder;
  /* "" or LENIENT. */
  const char *leniency;
} link_search;

/* ---- Commands ---- */

static bool is_cured(const link_search *self, const standalone_compile *compile, bool cured) {
  return cured && compile->job == self->request->blamed->job;
}

static const char *object_name(const link_search *self, guint index, bool cured) {
  const standalone_compile *compile = standalone_link_compile(self->request->link, index);
  return is_cured(self, compile, cured) ? "cured.o" : draft_printf(self->draft, "%u.o", index + 1);
}

/* With debug info, some stock versions crash at most limits. */
static const char *compile_arguments(const link_search *self, guint index, bool cured) {
  const standalone_compile *compile = standalone_link_compile(self->request->link, index);
  bool has_cure = is_cured(self, compile, cured);
  return draft_printf(self->draft, "%s%s%s -g0 -c %s", compile->preprocessed_flags,
                      has_cure ? " " : "", has_cure ? self->request->cure : "",
                      compile->preprocessed);
}

/* `place` goes before each object's name. */
static const char *link_arguments(const link_search *self, const char *extra, bool cured,
                                  const char *place) {
  const standalone_link *link = self->request->link;
  GString *line = g_string_new(NULL);
  g_string_printf(line, "%s -g0 -w%s%s%s", link->flags, self->leniency, *extra ? " " : "", extra);
  for (guint i = 0; i < link->compiles->len; i++)
    g_string_append_printf(line, " %s%s", place, object_name(self, i, cured));
  g_string_append(line, link->libraries);
  return draft_keep(self->draft, g_string_free(line, FALSE));
}

static bool compile_object(const link_search *self, guint index, bool cured) {
  program_run result;
  return standalone_run_compiler(standalone_link_compile(self->request->link, index),
                                 draft_printf(self->draft, "%s -o %s/%s",
                                              compile_arguments(self, index, cured), self->folder,
                                              object_name(self, index, cured)),
                                 &result);
}

/* Returns the output's path, or NULL. */
static const char *run_link(const link_search *self, const char *extra, bool cured,
                            program_run *result) {
  bundle_draft *draft = self->draft;
  standalone_compile linker = *self->any;
  linker.program = self->request->link->program;
  /* An output may hold its own name, so every link writes to one path. */
  const char *output = draft_scratch(draft, "");
  const char *shared = draft_printf(draft, "%s/linked", draft->root);
  const char *line =
      draft_printf(draft, "%s -o %s",
                   link_arguments(self, extra, cured, draft_printf(draft, "%s/", self->folder)),
                   draft_quote(draft, shared));
  return standalone_run_compiler(&linker, line, result) && rename(shared, output) == 0 ? output
                                                                                       : NULL;
}

/* ---- Choosing the two links ---- */

static const char *limit_at(const link_search *self, uint64_t limit) {
  return draft_keep(self->draft, self->any->stock.link_limit_flags(limit));
}

/* This link numbers its steps in its own way. Under ThinLTO a function's steps also run in the
 * modules that import it, so the step's occurrence is only the likeliest. */
static void add_limit_pairs(const link_search *self, GArray *pairs) {
  const PB(StepId) *id = self->request->culprit->step->id;
  program_run result;
  run_link(self, limit_at(self, G_MAXINT32 - 1), false, &result);
  g_autoptr(GArray) numbers = self->any->stock.find_in_log(result.output, id);
  guint likeliest = MIN(id->occurrence, numbers->len) - 1;
  for (guint i = 0; i < MIN(numbers->len, MAX_LIMIT_PAIRS); i++) {
    uint64_t number = g_array_index(numbers, uint64_t, (likeliest + i) % numbers->len);
    link_pair pair = {limit_at(self, number - 1), limit_at(self, number), false};
    g_array_append_val(pairs, pair);
  }
}

static bool compile_cured(const link_search *self) {
  const link_request *request = self->request;
  for (guint i = 0; request->blamed && request->cure && i < request->link->compiles->len; i++)
    if (is_cured(self, standalone_link_compile(request->link, i), true))
      return compile_object(self, i, true);
  return false;
}

/* The pair whose two links differ least comes first. */
static GArray *list_pairs(const link_search *self) {
  GArray *pairs = g_array_new(FALSE, FALSE, sizeof(link_pair));
  if (self->any->stock.link_limit_flags)
    add_limit_pairs(self, pairs);
  g_auto(stock_skip) skip = self->any->stock.skip_step(self->request->culprit);
  if (skip.safe_to_run)
    g_array_append_vals(pairs,
                        &(link_pair){draft_keep(self->draft, g_strdup(skip.flags)), "", false}, 1);
  if (compile_cured(self))
    g_array_append_vals(pairs, &(link_pair){"", "", true}, 1);
  return pairs;
}

/* ---- The script ---- */

/* Adds a command to the script, and to the plain lines for the report. */
static void add_command(const link_search *self, GString *const texts[2], const char *program,
                        const char *name, const char *const arguments[2], bool must_work) {
  const char *quoted = draft_quote(self->draft, program);
  g_string_append_printf(texts[0],
                         "compiler=%s\ncompiler=${COMPILER:-$compiler}\ncompile %s %s%s\n", quoted,
                         name, arguments[0], must_work ? " || exit 2" : "");
  g_string_append_printf(texts[1], "%s %s -o %s\n", quoted, arguments[1], name);
  self->draft->compiles++;
}

static void add_compile(const link_search *self, GString *const texts[2], guint index, bool cured) {
  const char *arguments = compile_arguments(self, index, cured);
  add_command(self, texts, standalone_link_compile(self->request->link, index)->program,
              object_name(self, index, cured), (const char *[]){arguments, arguments}, true);
}

static void add_link(const link_search *self, GString *const texts[2], link_pair pair, bool good) {
  const char *extra = good ? pair.good : pair.bad;
  bool cured = good && pair.cured;
  add_command(self, texts, self->request->link->program, good ? "good" : "bad",
              (const char *[]){link_arguments(self, extra, cured, "\"$out\"/"),
                               link_arguments(self, extra, cured, "")},
              good);
}

static bool write_and_run(const link_search *self, reproducer *into, link_pair pair) {
  const link_request *request = self->request;
  g_autoptr(GString) script = script_begin(self->any, request->culprit, "");
  GString *texts[] = {script, g_string_new(NULL)};
  for (guint i = 0; i < request->link->compiles->len; i++) {
    add_compile(self, texts, i, false);
    if (is_cured(self, standalone_link_compile(request->link, i), pair.cured))
      add_compile(self, texts, i, true);
  }
  if (pair.good)
    add_link(self, texts, pair, true);
  add_link(self, texts, pair, false);
  into->commands = draft_keep(self->draft, g_string_free(texts[1], FALSE));
  into->written = script_finish(script, self->any, request->culprit, COMPARE, into->crash_output);
  return into->written;
}

/* ---- Wrong code ---- */

static const char *take_linked(G_GNUC_UNUSED const standalone_compile *compile,
                               const experiment_spec *spec) {
  return spec->data;
}

static experiment_result test_link(const link_search *self, const char *path) {
  experiment_spec spec = {
      .flags = "", .link = self->request->link->job, .build = take_linked, .data = (char *)path};
  return experiment_run(self->request->runner, &spec);
}

static bool files_differ(const char *first_path, const char *second_path) {
  digest first, second;
  return first_path && second_path && file_digest(first_path, &first) &&
         file_digest(second_path, &second) && !digest_equal(first, second);
}

/* A pair that the test confirms is preferred to a closer one that it does not. A lenient link may
 * give a program that cannot run at all, which is worth one trial and no more. */
static bool show_wrong_code(const link_search *self, reproducer *into) {
  g_autoptr(GArray) pairs = list_pairs(self);
  const link_pair *closest = NULL;
  for (guint i = 0; i < pairs->len; i++) {
    const link_pair *pair = &g_array_index(pairs, link_pair, i);
    program_run result;
    const char *good = run_link(self, pair->good, pair->cured, &result);
    const char *bad = good ? run_link(self, pair->bad, false, &result) : NULL;
    if (!files_differ(good, bad))
      continue;
    closest = closest ?: pair;
    bool passes = test_link(self, good) == EXPERIMENT_PASSES;
    into->confirmed = passes && test_link(self, bad) == EXPERIMENT_FAILS;
    if (into->confirmed)
      return write_and_run(self, into, *pair);
    if (!self->request->runner->usable || (!passes && *self->leniency))
      break;
  }
  return closest && write_and_run(self, into, *closest);
}

/* ---- All of it ---- */

static bool fails_plainly(const link_search *self, const program_run *result) {
  if (!process_failed(&result->ran) || result->ran.timed_out)
    return false;
  for (const char *const *pattern = self->any->stock.crash_signatures; *pattern; pattern++)
    if (draft_match(self->draft, *pattern, result->output))
      return false;
  return true;
}

bool link_reproducer_write(reproducer *self, const link_request *request, GError **error) {
  const standalone_compile *any = request->blamed ?: standalone_link_compile(request->link, 0);
  bundle_draft *draft = any->draft;
  const char *folder = draft_scratch(draft, "");
  mkdir(folder, 0700);
  link_search search = {request, draft, any, draft_quote(draft, folder), ""};
  for (guint i = 0; i < request->link->compiles->len; i++)
    if (!compile_object(&search, i, false))
      return error_set(error, "%s does not compile once it is preprocessed",
                       standalone_link_compile(request->link, i)->source);
  program_run plain;
  run_link(&search, "", false, &plain);
  if (fails_plainly(&search, &plain)) {
    search.leniency = LENIENT;
    run_link(&search, "", false, &plain);
  }
  bool is_wrong_code = culprit_is_wrong_code(request->culprit);
  self->rest_held = request->runner->scope != ASIDE_WHOLE_BUILD;
  self->crash_output = is_wrong_code || plain.ran.timed_out ? NULL : plain.output;
  if (is_wrong_code ? show_wrong_code(&search, self)
                    : write_and_run(&search, self, (link_pair){.bad = ""}))
    return true;
  remove(draft_path(draft, "reproduce.sh"));
  *self = (reproducer){0};
  return error_set(error, "with the link's sources alone, no stock flags showed the failure");
}

#include "client/reduce/shrink/ir_runs.h"

#include <sys/stat.h>

#include "client/compiler/stock_flags.h"

enum {
  BUDGET_US = 20 * G_USEC_PER_SEC,
  BUILD_SECONDS = 20,
  /* The bad program has longer, so that a slow one is not taken for one that never ends. */
  GOOD_SECONDS = 1,
  BAD_SECONDS = 3,
};

#define SAY(...) draft_printf(self->subject->draft, __VA_ARGS__)
#define QUOTE(word) draft_quote(self->subject->draft, word)

const char *ir_find_tool(const ir_runner *self, const char *name) {
  const standalone_compile *compile = &self->subject->compile;
  const char *path =
      draft_keep(compile->draft,
                 compile->stock.replay->find_tool(compile->program, compile->major_version, name));
  return path ? QUOTE(path) : NULL;
}

static void take_flags(ir_runner *self) {
  g_auto(GStrv) words = flags_split(self->reduced->flags);
  self->linker = QUOTE(self->reduced->compiler);
  if (self->subject->cplusplus && !strstr(path_name(self->reduced->compiler), "++"))
    self->linker = SAY("%s %s", self->linker, self->subject->compile.stock.cplusplus_flags);
  for (char **word = words; *word; word++) {
    if (g_str_equal(*word, "-mllvm") && word[1]) {
      word++;
      self->opt = SAY("%s %s", self->opt, QUOTE(*word));
      self->llc = SAY("%s %s", self->llc, QUOTE(*word));
    } else if (g_regex_match_simple(
                   "^(-m(32|x32)$|--target=|-stdlib=|-pthread|-fopenmp|-fsanitize)", *word,
                   G_REGEX_RAW, 0)) {
      self->linker = SAY("%s %s", self->linker, QUOTE(*word));
    }
  }
}

bool ir_runner_init(ir_runner *self, const reduce_subject *subject, const reduction *reduced,
                    GError **error) {
  *self = (ir_runner){
      .subject = subject,
      .reduced = reduced,
      .folder = draft_scratch(subject->draft, ""),
      .hang_seconds = 1,
      .deadline_us = MIN(g_get_monotonic_time() + BUDGET_US, subject->deadline_us ?: G_MAXINT64)};
  self->opt = ir_find_tool(self, "opt");
  self->llc = ir_find_tool(self, "llc");
  if (!self->opt || !self->llc)
    return error_set(error, "this LLVM's opt and llc are not installed");
  take_flags(self);
  mkdir(self->folder, 0700);
  return file_publish(SAY("%s/%s", self->folder, reduced->name), reduced->text,
                      strlen(reduced->text), error);
}

unsigned ir_seconds_left(const ir_runner *self) {
  int64_t left_us = process_check(NULL) ? self->deadline_us - g_get_monotonic_time() : 0;
  return left_us > 0 ? (unsigned)((left_us + G_USEC_PER_SEC - 1) / G_USEC_PER_SEC) : 0;
}

bool ir_run(const ir_runner *self, unsigned seconds, const char *command_line,
            const char **output) {
  /* A sanitizer reserves terabytes. */
  const char *memory = strstr(self->linker, "-fsanitize") ? "" : "ulimit -v 8000000; ";
  program_run result;
  bool done = draft_shell(self->subject->draft,
                          SAY("cd %s || exit; ulimit -c 0; ulimit -f 400000; %s"
                              "LLVM_DISABLE_SYMBOLIZATION=1 TMPDIR=$PWD timeout -k 1 %u sh -c %s "
                              "</dev/null",
                              QUOTE(self->folder), memory, MAX(seconds, 1), QUOTE(command_line)),
                          &result);
  if (output)
    *output = result.output;
  return done;
}

/* ---- Commands ---- */

static const char *optimize(const ir_runner *self, ir_way way, const char *name) {
  return SAY("%s -S %s " IR_FILE " -o %s.ll", self->opt, QUOTE(SAY("-passes=%s", way.passes)),
             name);
}

static const char *generate(const ir_runner *self, ir_way way, const char *name) {
  return SAY("%s %s -relocation-model=pic -filetype=obj %s -o %s.o", self->llc, way.level,
             *way.passes ? SAY("%s.ll", name) : IR_FILE, name);
}

static const char *make_object(const ir_runner *self, ir_way way, const char *name) {
  if (!*way.passes)
    return generate(self, way, name);
  return SAY("%s\n%s", optimize(self, way, name), generate(self, way, name));
}

static const char *link_object(const ir_runner *self, const char *name) {
  const char *libraries = self->reduced->libraries;
  return SAY("%s %s.o%s%s -o %s", self->linker, name, *libraries ? " " : "", libraries, name);
}

static const char *failing_tool(const ir_runner *self, ir_way way) {
  return *way.passes ? optimize(self, way, "bad") : generate(self, way, "bad");
}

static const char *test_tool(const ir_runner *self, ir_way way, unsigned hang_seconds) {
  const char *tool = failing_tool(self, way), *signature = self->reduced->crash_signature;
  if (self->reduced->failure == REDUCTION_HANGS_COMPILER)
    return SAY("timeout -k 1 %u %s\n[ $? = 124 ]\n", hang_seconds, tool);
  return SAY("timeout -k 1 %d %s >log 2>&1\n%s\n", BUILD_SECONDS, tool,
             signature ? SAY("[ $? != 0 ] && grep -aqF -e %s log", QUOTE(signature))
                       : "[ $? -gt 128 ]");
}

/* Most changes to the IR leave the object as it was, which spares the link and the run. */
static const char *test_program(const ir_runner *self, ir_way way, const char *name,
                                unsigned seconds, const char *comparison) {
  return SAY("%s\n"
             "known=%s/%s-$(cksum <%s.o | tr ' ' -)\n"
             "if [ ! -s \"$known\" ]; then\n"
             "  %s\n"
             "  status=0\n"
             "  timeout -k 1 %u ./%s >/dev/null 2>&1 || status=$?\n"
             "  echo $status >\"$known.$$\"\n"
             "  mv \"$known.$$\" \"$known\"\n"
             "fi\n"
             "read -r status <\"$known\"\n"
             "[ \"$status\" %s 0 ]\n",
             make_object(self, way, name), QUOTE(self->folder), name, name, link_object(self, name),
             seconds, name, comparison);
}

const char *ir_test(const ir_runner *self, ir_recipe recipe) {
  if (self->reduced->failure != REDUCTION_RUNS_WRONG)
    return test_tool(self, recipe.bad, self->hang_seconds);
  return SAY("set -e\n%s%s", test_program(self, recipe.bad, "bad", BAD_SECONDS, "!="),
             test_program(self, recipe.good, "good", GOOD_SECONDS, "="));
}

bool ir_shows(const ir_runner *self, ir_recipe recipe) {
  return ir_seconds_left(self) && ir_run(self, BUILD_SECONDS, ir_test(self, recipe), NULL);
}

const char *ir_confirm(const ir_runner *self, ir_recipe recipe) {
  enum { HANG_FACTOR = 3 };
  if (self->reduced->failure != REDUCTION_RUNS_WRONG) {
    unsigned seconds = HANG_FACTOR * self->hang_seconds;
    if (!ir_run(self, BUILD_SECONDS + seconds, test_tool(self, recipe.bad, seconds), NULL))
      return NULL;
    return SAY("%s  # %s\n", failing_tool(self, recipe.bad),
               self->reduced->failure == REDUCTION_HANGS_COMPILER ? "never ends" : "crashes");
  }
  const char *good = SAY("%s\n%s\n./good  # exits with 0\n", make_object(self, recipe.good, "good"),
                         link_object(self, "good"));
  const char *bad = SAY("%s\n%s\n", make_object(self, recipe.bad, "bad"), link_object(self, "bad"));
  const char *test = SAY("set -e\n%s%s! timeout -k 1 %d ./bad", good, bad, BAD_SECONDS);
  return ir_run(self, BUILD_SECONDS, test, NULL) ? SAY("%s%s./bad  # fails\n", good, bad) : NULL;
}

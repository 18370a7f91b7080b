#include "client/reduce/interest/workbench.h"

#include "client/compiler/stock_flags.h"
#include "client/ctl/trial/rerun.h"
#include "client/reduce/interest/sandbox.h"
#include "client/shared/arguments.h"
#include "client/shared/link_commands.h"
#include "lib/common/variables.h"
#include "lib/lone_plan.h"
#include "lib/support/text.h"

enum { COMPILE_LIMIT_MS = 120000, RUN_LIMIT_MS = 10000, NEWEST_VERSION = 40, OLDEST_VERSION = 9 };

/* It names no header, and is both C and C++. Every NaN is one value. The branch is what makes
 * MemorySanitizer look at the value. A finished program may have definitions of its own. */
static const char observer_source[] =
    "#ifdef __cplusplus\nextern \"C\"\n#endif\n"
    "int dprintf(int, const char *, ...);\n"
    "static void note(char kind, unsigned long long bits) {\n"
    "  static volatile int rare;\n"
    "  int i;\n"
    "  for (i = 0; i < 64; i++)\n"
    "    if (bits >> i & 1)\n"
    "      rare = 1;\n"
    "  dprintf(" G_STRINGIFY(
        SANDBOX_REPORT_FD) ", \"%c%llx\\n\", kind, bits);\n"
                           "}\n"
                           "__attribute__((weak)) void observe_integer(long long value) { "
                           "note('i', (unsigned long long)value); }\n"
                           "__attribute__((weak)) void observe_real(double value) {\n"
                           "  unsigned long long bits;\n"
                           "  __builtin_memcpy(&bits, &value, sizeof bits);\n"
                           "  note('r', (bits & ~0ULL >> 1) > 0x7ffULL << 52 ? 0xfffULL << 51 : "
                           "bits);\n"
                           "}\n";

/* ---- Flags ---- */

/* These silence the compiler, name the project's folders, write files when the program runs, or
 * hide what it imports. */
static const char unwanted_flags[] =
    "^(-w|-Qunused-arguments|-fno-crash-diagnostics|-f\\w+-prefix-map=.*|-f\\w+-compilation-dir=.*|"
    "-?-static(-pie)?|-shared|-pg|-?-coverage|-f(test-coverage|coverage-mapping)|"
    "-f(cs-)?profile-(arcs|(instr-)?generate.*)|-frandom-seed=.*)$";

/* Those that GCC and clang both take, and that change what a program means. */
static const char portable_flags[] =
    "^(-std=.*|-ansi|-pthread|-m(?!llvm|tune|no-omit|omit|prefer).*|-ffp-contract=(off|fast)|"
    "-f(no-)?(wrapv|strict-(overflow|aliasing)|(un)?signed-char|short-(enums|wchar)|ms-extensions|"
    "gnu89-inline|permissive|exceptions|rtti|common|builtin.*|rounding-math|char8_t|"
    "delete-null-pointer-checks|access-control|pack-struct.*))$";
static const char clang_flags[] = "^(--target=|-stdlib=|--gcc-toolchain=)";

/* A candidate is built in another folder, so a file such as a plugin needs its whole path. */
static char *with_absolute_path(const standalone_compile *compile, const char *word) {
  const char *equals = strchr(word, '=');
  const char *value = word[0] == '-' && equals ? equals + 1 : word;
  g_autofree char *path = g_canonicalize_filename(value, compile->folder);
  if (!strchr(value, '.') || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return g_strdup(word);
  return g_strdup_printf("%.*s%s", (int)(value - word), word, path);
}

/* Returns the link that optimizes the subject's code, or NULL. */
static const build_job *find_link(const reduce_subject *subject) {
  const job_table *jobs = subject->answer.tree->jobs;
  if (subject->at_link_time) {
    const PB(Pipeline) *pipeline = subject->answer.step->pipeline;
    return jobs_find(jobs, pipeline->job.len ? pipeline->job : pipeline->key);
  }
  if (!flags_optimize_at_link_time(subject->compile.flags))
    return NULL;
  JOBS_EACH (jobs, job)
    if (job->kind == TREE__RECORD__KIND__LINK && job->census && job->census->setup_digest.len)
      return job;
  return NULL;
}

/* Returns those of its driver's flags that bear on the code. One command builds the program, so the
 * level stays the compile's. */
static const char *link_flags(const workbench *self, const build_job *link) {
  static const char optimizing[] =
      "^-(f|m(?!llvm)|-param=|-ld-path=|Wl,--?(mllvm|plugin-opt|lto-))";
  if (!link || !link->census)
    return "";
  AUTO_MESSAGE Tree__Command *line =
      link_commands_load(self->subject->answer.tree->folder, link->census->output);
  g_auto(GStrv) compiling = flags_split(self->subject->compile.preprocessed_flags);
  g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
  /* A link that did not go through a driver has left only its linker's name. */
  if (!line && link->command &&
      g_str_has_prefix(draft_keep(self->draft, bytes_to_text(link->command->compiler->name)),
                       "lld"))
    return "-fuse-ld=lld";
  for (size_t i = 0; line && i < line->n_arguments; i++) {
    g_autofree char *word = bytes_to_text(line->arguments[i]);
    if (text_matches(optimizing, word) && !g_strv_contains((const char *const *)compiling, word))
      g_ptr_array_add(kept, g_steal_pointer(&word));
  }
  return draft_keep(self->draft, arguments_quote(kept));
}

static const char *own_flags(const workbench *self, const build_job *link) {
  const standalone_compile *compile = &self->subject->compile;
  g_auto(GStrv) words = flags_split(
      draft_printf(self->draft, "%s %s", compile->preprocessed_flags, link_flags(self, link)));
  g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
  for (char **word = words; *word; word++)
    if (!text_matches(unwanted_flags, *word))
      g_ptr_array_add(kept, with_absolute_path(compile, *word));
  return draft_keep(compile->draft, arguments_quote(kept));
}

static const char *plain_flags(const workbench *self, bool is_clang) {
  g_auto(GStrv) words = flags_split(self->own.flags);
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  for (char **word = words; *word; word++) {
    if (word[1] && text_matches("^-(mllvm|X\\w+)$", *word))
      word++;
    else if (text_matches(portable_flags, *word) || (is_clang && text_matches(clang_flags, *word)))
      g_ptr_array_add(kept, *word);
  }
  return draft_keep(self->draft, arguments_quote(kept));
}

/* ---- Compilers ---- */

static const char *libraries_for(const workbench *self, const bench_compiler *compiler) {
  bool links_cplusplus =
      strstr(path_name(compiler->program), "++") || strstr(compiler->flags, "--driver-mode=g++");
  if (!self->subject->cplusplus || links_cplusplus)
    return "-lm";
  return strstr(compiler->flags, "-stdlib=libc++") ? "-lc++ -lm" : "-lstdc++ -lm";
}

static bench_compiler plain_compiler(const workbench *self, const char *program, const char *name) {
  bench_compiler compiler = {.program = program, .name = name, .is_clang = strstr(name, "clang")};
  compiler.flags = plain_flags(self, compiler.is_clang);
  compiler.libraries = libraries_for(self, &compiler);
  return compiler;
}

/* Returns its name and version, or NULL. */
static const char *identify(const workbench *self, const char *program) {
  g_auto(sandbox_result) said =
      sandbox_run(&(sandbox_spec){.argv = (char *[]){(char *)program, "-v", NULL},
                                  .folder = self->folder,
                                  .limit_ms = RUN_LIMIT_MS,
                                  .is_tool = true});
  const char *family = draft_match(self->draft, "(clang|gcc) version \\d", said.messages);
  const char *version = draft_match(self->draft, "(?:clang|gcc) version ([\\d.]+)", said.messages);
  return family ? draft_printf(self->draft, "%s %s", family, version) : NULL;
}

/* Returns the paths of the programs NAME and NAME-VERSION, which belong to the draft. The system's
 * default comes first, as the likeliest to have its sanitizers' libraries, and then the newest. */
static GPtrArray *find_versions(bundle_draft *draft, const char *name) {
  GPtrArray *paths = g_ptr_array_new();
  for (unsigned version = NEWEST_VERSION + 1; version >= OLDEST_VERSION; version--) {
    g_autofree char *file =
        version > NEWEST_VERSION ? g_strdup(name) : g_strdup_printf("%s-%u", name, version);
    const char *path = draft_keep(draft, g_find_program_in_path(file));
    if (path)
      g_ptr_array_add(paths, (char *)path);
  }
  return paths;
}

static bool find_second(workbench *self, bool wants_clang) {
  static const char *const drivers[2][2] = {{"gcc", "g++"}, {"clang", "clang++"}};
  g_autoptr(GPtrArray) programs =
      find_versions(self->draft, drivers[wants_clang][self->subject->cplusplus]);
  for (guint i = 0; i < programs->len; i++) {
    const char *name = identify(self, programs->pdata[i]);
    if (name && !g_str_equal(name, self->own.name)) {
      self->second = plain_compiler(self, programs->pdata[i], name);
      return true;
    }
  }
  return false;
}

bool workbench_init(workbench *self, const reduce_subject *subject, GError **error) {
  const standalone_compile *compile = &subject->compile;
  bundle_draft *draft = subject->draft;
  *self = (workbench){.subject = subject,
                      .draft = draft,
                      .file_name = subject->cplusplus ? "reduced.cc" : "reduced.c",
                      .folder = draft_scratch(draft, "-bench"),
                      .observers = g_hash_table_new(g_str_hash, g_str_equal)};
  if (g_mkdir_with_parents(self->folder, 0700) != 0)
    return error_set(error, "cannot make %s: %s", self->folder, g_strerror(errno));
  const build_job *link = find_link(subject);
  self->link = link ? link->command : NULL;
  const char *name = draft_keep(draft, bytes_to_text(compile->job->command->compiler->name));
  self->own = (bench_compiler){.program = compile->program,
                               .name = name,
                               .is_clang = strstr(name, "clang"),
                               .flags = own_flags(self, link)};
  self->own.libraries = libraries_for(self, &self->own);
  self->own_plain = plain_compiler(self, compile->program, name);
  if (!find_second(self, !self->own.is_clang))
    find_second(self, self->own.is_clang);
  g_autoptr(GPtrArray) formatters = find_versions(draft, "clang-format");
  self->formatter = formatters->len ? formatters->pdata[0] : NULL;
  return true;
}

void workbench_clear(workbench *self) { g_clear_pointer(&self->observers, g_hash_table_unref); }

bool workbench_put(const workbench *self, const char *text, GError **error) {
  g_autofree char *path = g_build_filename(self->folder, self->file_name, NULL);
  return file_write(path, bytes_of(text), false, error);
}

/* ---- Checks ---- */

static void set_command(char ***words, const char *line) {
  g_strfreev(*words);
  *words = flags_split(line);
}

/* It is never optimized, so one serves all of a compiler's builds but that for MemorySanitizer. A
 * failure here shows in the link. */
static const char *observer_for(workbench *self, const bench_compiler *compiler, const char *extra,
                                const recipe_check *check) {
  bundle_draft *draft = self->draft;
  const char *line = draft_printf(
      draft, "%s %s %s -O0 -w -fPIC -c", draft_quote(draft, compiler->program),
      plain_flags(self, compiler->is_clang), strstr(extra, "-fsanitize=memory") ? extra : "");
  const char *object = g_hash_table_lookup(self->observers, line);
  if (object)
    return object;
  const char *source = draft_scratch(draft, strrchr(self->file_name, '.'));
  object = draft_scratch(draft, ".o");
  g_hash_table_insert(self->observers, (char *)line, (char *)object);
  file_write(source, bytes_of(observer_source), false, NULL);
  g_auto(GStrv) argv = flags_split(draft_printf(
      draft, "%s %s -o %s", line, draft_quote(draft, source), draft_quote(draft, object)));
  g_auto(sandbox_result) made = sandbox_run(&(sandbox_spec){.argv = argv,
                                                            .folder = self->folder,
                                                            .variables = check->tool_variables,
                                                            .limit_ms = COMPILE_LIMIT_MS,
                                                            .is_tool = true});
  return object;
}

static const char *warning_flags(const workbench *self, const bench_compiler *compiler) {
  /* Quoted lines of source could pass for warnings. A program for clang may have attributes that
   * GCC lacks. */
  const char *common =
      compiler->is_clang ? "-Wall -Qunused-arguments -fno-crash-diagnostics -fno-caret-diagnostics"
                         : "-Wall -Wno-attributes -fno-diagnostics-show-caret";
  return self->subject->cplusplus ? common
                                  : draft_printf(self->draft, "%s -Wstrict-prototypes", common);
}

recipe_check *workbench_check(workbench *self, const bench_compiler *compiler, const char *extra,
                              const char *way, recipe_expectation expectation) {
  bundle_draft *draft = self->draft;
  recipe_check *check = recipe_check_new(way, expectation);
  check->compile_limit_ms = COMPILE_LIMIT_MS;
  check->run_limit_ms = RUN_LIMIT_MS;
  const Tree__Command *recorded = self->subject->compile.job->command;
  for (size_t i = 0; compiler != &self->second && i < recorded->n_environment; i++)
    recipe_append(&check->tool_variables,
                  draft_keep(draft, bytes_to_text(recorded->environment[i])));
  const char *start = draft_printf(draft, "%s %s %s", draft_quote(draft, compiler->program),
                                   compiler->flags, extra);
  set_command(&check->compile, draft_printf(draft, "%s %s -c %s -o " RECIPE_OBJECT, start,
                                            warning_flags(self, compiler), self->file_name));
  const char *observer = draft_quote(draft, observer_for(self, compiler, extra, check));
  set_command(&check->link,
              draft_printf(draft, "%s -w " RECIPE_OBJECT " %s -o " RECIPE_PROGRAM " %s", start,
                           observer, compiler->libraries));
  return check;
}

const char *workbench_original_messages(workbench *self) {
  if (self->original_messages)
    return self->original_messages;
  const standalone_compile *compile = &self->subject->compile;
  program_run result = {0};
  standalone_compile_source(compile, compile->action, draft_scratch(self->draft, ".o"), &result);
  return self->original_messages = result.output ?: "";
}

static const char *adapter_for(const workbench *self, bool in_link) {
  const Tree__Command *line =
      in_link && self->link ? self->link : self->subject->compile.job->command;
  return draft_keep(self->draft, bytes_to_text(line->compiler->adapter));
}

bool workbench_has_adapter(const workbench *self, bool in_link) {
  return (!in_link || self->link || !self->own.is_clang) &&
         g_file_test(adapter_for(self, in_link), G_FILE_TEST_IS_REGULAR);
}

/* Last, so that the command still begins with the build's flags. */
static void load_adapter(const workbench *self, char ***words) {
  const build_job *job = self->subject->compile.job;
  g_autoptr(command) parsed = family_read_command(rerun_family(job), *words);
  g_autoptr(GPtrArray) arguments = arguments_copy(*words);
  rerun_family(job)->apply_plan(parsed, arguments, job->command->compiler);
  for (guint i = 0; i < arguments->len; i++)
    if (!g_strv_contains((const char *const *)*words, arguments->pdata[i]))
      recipe_append(words, arguments->pdata[i]);
}

void workbench_add_plan(const workbench *self, recipe_check *check, const PB(PipelinePlan) *plan,
                        bool in_link) {
  const char *path = draft_scratch(self->draft, ".plan");
  file_publish_message(path, plan, NULL);
  recipe_append(&check->tool_variables, draft_printf(self->draft, ENV_PLAN_FILE "=%s", path));
  recipe_append(&check->tool_variables, ENV_JOB "=candidate");
  if (in_link && self->link)
    recipe_append(&check->link, draft_printf(self->draft, "-Wl,--load-pass-plugin=%s",
                                             adapter_for(self, in_link)));
  else
    load_adapter(self, in_link ? &check->link : &check->compile);
}

/* rustc, run by cargo or by any other build. One crate is one job. With an adapter it has a
 * pipeline for each stage of each codegen unit. */
#include <errno.h>
#include <unistd.h>

#include "client/compiler/compiler.h"
#include "client/compiler/examine.h"
#include "client/compiler/llvm/examine.h"
#include "client/compiler/llvm/limit.h"
#include "client/compiler/llvm/link.h"
#include "client/compiler/llvm/stock.h"
#include "client/compiler/llvm/tool.h"
#include "client/compiler/rustc/command_line.h"
#include "client/job/job_key.h"
#include "client/shared/link_objects.h"
#include "lib/common/variables.h"
#include "lib/support/text.h"

/* From rustc's job to its linker: the file in which to leave a Record of the link. */
#define ENV_RUST_LINK "BISECT_RUST_LINK"

/* The kinds of --emit that optimized code goes into, besides `link`. */
static const char *const code_kinds[][2] = {
    {"obj", ".o"}, {"asm", ".s"}, {"llvm-bc", ".bc"}, {"llvm-ir", ".ll"}};

/* Code that runs only within the build, and the probes by which a build script learns about rustc.
 * Cargo names the crate to rustc, but not to a build script. */
static bool serves_the_build(const tool_call *self, const rust_command *crate) {
  return crate->proc_macro ||
         g_str_has_prefix(crate->crate_name ? crate->crate_name : "", "build_script_") ||
         (getenv("CARGO") && getenv("OUT_DIR") && !getenv("CARGO_CRATE_NAME")) ||
         g_str_equal(crate->base->source, "-") || call_is_probe(self, crate->base->source);
}

/* The name depends on the target and on attributes in the source, so rustc is asked. Of several
 * crate types the first stands for all, as they hold the same code. */
static char *linked_output(const tool_call *self, const rust_command *crate) {
  const char *given = g_hash_table_lookup(crate->emits, "link");
  if (given && *given)
    return g_strdup(given);
  g_autoptr(GPtrArray) question = arguments_copy(self->argv);
  g_free(question->pdata[0]);
  question->pdata[0] = g_strdup(self->program);
  g_ptr_array_add(question, g_strdup("--print=file-names"));
  g_autofree char *names = examine_output((const char **)question->pdata);
  g_autofree char *first = text_first_match("^(.+)", names);
  g_autofree char *folder = crate->named_output ? g_path_get_dirname(crate->named_output)
                                                : g_strdup(crate->out_dir ? crate->out_dir : ".");
  return first ? g_build_filename(folder, first, NULL) : NULL;
}

/* Returns NULL if the command makes no code. */
static char *find_output(const tool_call *self, const rust_command *crate) {
  if (!g_hash_table_size(crate->emits) || g_hash_table_contains(crate->emits, "link"))
    return linked_output(self, crate);
  for (size_t i = 0; i < G_N_ELEMENTS(code_kinds); i++)
    if (g_hash_table_contains(crate->emits, code_kinds[i][0]))
      return rust_command_emitted(crate, code_kinds[i][0], code_kinds[i][1]);
  return NULL;
}

/* Returns the path of the dependency file that rustc will write, for g_free. */
static char *add_rust_options(const rust_command *crate, const char *scratch,
                              GPtrArray *arguments) {
  /* The incremental cache would return code from another plan, and keep ours for later builds. But
   * without one rustc splits the crate differently, so it gets an empty one. */
  if (crate->incremental)
    g_ptr_array_add(arguments, g_strdup_printf("-Cincremental=%s/incremental", scratch));
  if (g_hash_table_contains(crate->emits, "dep-info"))
    return rust_command_emitted(crate, "dep-info", ".d");
  char *rule = g_build_filename(scratch, "inputs.d", NULL);
  g_ptr_array_add(arguments, g_strdup_printf("--emit=%sdep-info=%s",
                                             g_hash_table_size(crate->emits) ? "" : "link,", rule));
  return rule;
}

static void add_crates(const rust_command *crate, Tree__Record *record) {
  for (guint i = 0; i < crate->crates->len; i++) {
    g_autofree char *path = path_absolute(crate->crates->pdata[i]);
    if (g_str_has_suffix(path, ".rlib"))
      link_objects_add_whole(record, path);
  }
}

/* Only under LTO does the code of other crates pass through this one's pipelines. */
static void add_crates_to_input(Tree__Record *record) {
  digest input = digest_from_bytes(record->input_digest);
  for (size_t i = 0; i < record->n_ingredients; i++)
    digest_add(&input, record->ingredients[i]->digest.data, record->ingredients[i]->digest.len);
  g_free(record->input_digest.data);
  record->input_digest = bytes_copy(digest_to_bytes(&input));
}

/* The link may bring in objects that other jobs compiled from C. */
static void add_link(Tree__Record *record, const char *note_path) {
  AUTO_MESSAGE Tree__Record *note = file_read_message(note_path, &tree__record__descriptor);
  if (!note)
    return;
  for (size_t i = 0; i < note->n_ingredients; i++)
    MESSAGE_APPEND(record, ingredients, message_copy(note->ingredients[i]));
  record->why = bytes_copy(note->why);
}

static int run_with_adapter(const tool_call *self, const Tree__Compiler *compiler,
                            GPtrArray *arguments) {
  /* The flag is unstable, and the variable is how a stable rustc is told to take such flags. */
  setenv("RUSTC_BOOTSTRAP", "1", 1);
  g_ptr_array_add(arguments, g_strdup_printf("-Zllvm-plugins=%.*s", BYTES_ARG(compiler->adapter)));
  return call_run(self, (char **)arguments->pdata);
}

/* The stock limit counts all threads together. With a jobserver that has no tokens, rustc takes its
 * codegen units one at a time and in a fixed order, and makes the same code as ever. */
static void give_empty_jobserver(void) {
  int ends[2];
  if (pipe(ends) < 0) {
    GError *error = NULL;
    error_set(&error, "cannot make a pipe for rustc: %s", g_strerror(errno));
    call_fail(error);
  }
  g_autofree char *flags = g_strdup_printf("-j --jobserver-fds=%d,%d --jobserver-auth=%d,%d",
                                           ends[0], ends[1], ends[0], ends[1]);
  setenv("CARGO_MAKEFLAGS", flags, 1);
}

static void add_llvm_option(G_GNUC_UNUSED const limit_job *job, GPtrArray *arguments,
                            const char *option) {
  g_ptr_array_add(arguments, g_strconcat("-Cllvm-args=", option, NULL));
}

static int run_with_limit(const tool_call *self, const rust_command *crate,
                          const Tree__Compiler *compiler, const GPtrArray *arguments,
                          const char *scratch) {
  g_autofree char *cache = g_build_filename(scratch, "incremental", NULL);
  if (crate->optimized)
    give_empty_jobserver();
  return limit_run(&(limit_job){.call = self,
                                .compiler = compiler,
                                .stage = BISECT_STAGE_COMPILE,
                                .arguments = arguments,
                                .add_option = add_llvm_option,
                                .output = crate->base->output,
                                .cache = cache,
                                .has_threads = true,
                                .unoptimized = !crate->optimized});
}

static int run_crate(const tool_call *self, const rust_command *crate,
                     const Tree__Compiler *compiler) {
  job_plan planned;
  AUTO_MESSAGE Tree__Record *record =
      job_key_name_compile(self, crate->base, crate->base->output, &planned);
  /* Our flag is part of the hash by which crates know one another. */
  record->records_flags = true;
  record->remove_to_rebuild = getenv("CARGO_CRATE_NAME") != NULL;
  llvm_tool_begin(self, record, compiler, crate->setup);
  call_journal(self, record);
  add_crates(crate, record);

  g_autofree char *scratch = g_strdup_printf("%s/scratch/%d.rustc", self->folder, (int)getpid());
  folder_remove(scratch);
  g_mkdir_with_parents(scratch, 0700);
  g_autoptr(GPtrArray) arguments = arguments_copy(self->argv);
  g_autofree char *rule = add_rust_options(crate, scratch, arguments);
  g_autofree char *link_note = g_build_filename(scratch, "link", NULL);
  setenv(ENV_RUST_LINK, link_note, 1);
  /* The baseline has no rustc of its own, so a held crate is built as the build says. */
  int status = record->held            ? call_run(self, (char **)arguments->pdata)
               : compiler->adapter.len ? run_with_adapter(self, compiler, arguments)
                                       : run_with_limit(self, crate, compiler, arguments, scratch);
  call_note_inputs(self, crate->base, rule, NULL, record, NULL);
  if (crate->link_time_optimized)
    add_crates_to_input(record);
  add_link(record, link_note);
  folder_remove(scratch);
  call_finish(self, record, status);
  return status;
}

static int run_rustc(const tool_call *self) {
  g_autoptr(rust_command) crate = rust_command_parse(self->argv);
  command *base = crate->base;
  if (crate->asks_a_question || !base->source || getenv(ENV_JOB))
    call_pass_on(self, self->argv);
  if (serves_the_build(self, crate))
    call_stand_aside(self);
  base->output = find_output(self, crate);
  if (!base->output)
    call_pass_on(self, self->argv);
  if (g_str_equal(path_name(base->output), "-") || g_strcmp0(crate->named_output, "-") == 0)
    llvm_tool_leave_out(self, base->source, "-", bytes_of(WHY_STANDARD_OUTPUT));
  AUTO_MESSAGE Tree__Compiler *compiler = compiler_identify(self);
  if (!compiler_is_searched(compiler))
    llvm_tool_leave_out(self, base->source, base->output, compiler->why_not);
  if (!compiler->adapter.len && limit_is_overridden(base->arguments))
    llvm_tool_leave_out(self, base->source, base->output, bytes_of(LIMIT_WHY_OVERRIDDEN));
  return run_crate(self, crate, compiler);
}

/* A link that rustc runs makes the crate's own output, so it is no job. The crate's record gets
 * what went into it. */
static void take_link(const tool_call *self, const link_line *line) {
  if (!getenv(ENV_RUST_LINK))
    return;
  AUTO_MESSAGE Tree__Record *note = message_new(&tree__record__descriptor);
  link_line_add_objects(line, self, note);
  llvm_link_leave_out(note, line,
                      bytes_of("rustc runs the linker; use -C lto without -C linker-plugin-lto"));
  GError *error = NULL;
  if (!file_publish_message(getenv(ENV_RUST_LINK), note, &error))
    call_fail(error);
  call_stand_aside(self);
}

static void examine(const tool_call *self, const char *program, Tree__Compiler *compiler) {
  static const llvm_host rustc = {.name = "rustc",
                                  .version_options = {"--version", "--verbose"},
                                  .own_version = "^rustc ([^ \n]+)",
                                  .sample = "sample.rs",
                                  .sample_options = "-O --crate-type=lib --emit=obj",
                                  .plugin_option = "-Zllvm-plugins="};
  llvm_examine_host(self, program, &rustc, compiler);
}

static bool probe_flags(G_GNUC_UNUSED const tool_call *self, const char *program,
                        Tree__Compiler *compiler) {
  g_autofree char *help = examine_output(
      (const char *[]){program, "-Cllvm-args=" LIMIT_HELP_OPTION, "/dev/null", NULL});
  return limit_read_help(help, compiler);
}

static bool is_driver(G_GNUC_UNUSED const char *tool_name) { return false; }

const compiler_family rustc_family = {
    .compiler_names = " rustc ",
    .capabilities = FAMILY_AUDITS,
    .examine = examine,
    .probe_flags = probe_flags,
    .is_driver = is_driver,
    .run_tool = run_rustc,
    .take_link = take_link,
    .stock = &llvm_stock,
};

#include "client/compiler/llvm/opt_llc.h"

#include <unistd.h>

#include "client/compiler/compiler.h"
#include "client/compiler/llvm/limit.h"
#include "client/compiler/llvm/tool.h"
#include "client/job/job_key.h"
#include "client/job/producers.h"
#include "lib/common/variables.h"

static bool is_llc(const tool_call *self) { return g_str_equal(self->tool_name, "llc"); }

/* Any option may have its value as the next argument, so only a file's name or content tells that
 * it is the input. */
static bool is_ir(const char *word) {
  if (g_str_has_suffix(word, ".ll") || g_str_has_suffix(word, ".mir"))
    return g_file_test(word, G_FILE_TEST_IS_REGULAR);
  g_autoptr(GBytes) content = file_map(word);
  size_t size = 0;
  const char *data = content ? g_bytes_get_data(content, &size) : NULL;
  static const char *const openings[] = {"BC\xc0\xde", "\xde\xc0\x17\x0b", "; ModuleID"};
  for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
    if (size >= strlen(openings[i]) && memcmp(data, openings[i], strlen(openings[i])) == 0)
      return true;
  return false;
}

/* Returns the regular file that a descriptor is redirected to or from, or NULL. */
static char *redirected(const char *descriptor) {
  return g_file_test(descriptor, G_FILE_TEST_IS_REGULAR) ? realpath(descriptor, NULL) : NULL;
}

/* LLVM's options take one dash or two. */
static const char *option_name(const char *word) {
  return word[0] != '-' ? "" : word + (word[1] == '-' ? 2 : 1);
}

/* `output` stays NULL if it is standard output, and that is not a file. */
static command *read_step(const tool_call *self) {
  command *step = g_new0(command, 1);
  step->arguments = arguments_expand(self->argv);
  step->roles = g_new0(role, step->arguments->len);
  step->source = "-";
  char **words = (char **)step->arguments->pdata;
  const char *output = NULL;
  const char *type = "asm";
  for (guint i = 1; words[i]; i++) {
    const char *name = option_name(words[i]);
    step->roles[i] = ROLE_FLAG;
    if (g_str_equal(name, "o") && words[i + 1]) {
      step->roles[i] = step->roles[i + 1] = ROLE_OUTPUT;
      output = words[++i];
    } else if (g_str_has_prefix(name, "o=")) {
      step->roles[i] = ROLE_OUTPUT;
      output = name + 2;
    } else if (g_str_has_prefix(name, "filetype")) {
      type = strchr(name, '=') ? strchr(name, '=') + 1 : words[i + 1];
    } else if (words[i][0] != '-' && is_ir(words[i])) {
      step->roles[i] = ROLE_SOURCE;
      step->source = words[i];
    }
  }
  if (!output && is_llc(self) && !g_str_equal(step->source, "-")) {
    const char *extension = g_strcmp0(type, "obj") == 0 ? ".o" : ".s";
    bool known = g_str_has_suffix(step->source, ".ll") || g_str_has_suffix(step->source, ".bc");
    step->output = known ? path_with_extension(step->source, extension)
                         : g_strconcat(step->source, extension, NULL);
  } else {
    step->output =
        output && !g_str_equal(output, "-") ? g_strdup(output) : redirected("/dev/stdout");
  }
  return step;
}

/* `name` may have wildcards. */
static bool has_option(const command *step, const char *name) {
  for (guint i = 1; i < step->arguments->len; i++)
    if (g_pattern_match_simple(name, option_name(step->arguments->pdata[i])))
      return true;
  return false;
}

/* Pipelines are numbered in the order of their keys. So a step that reads another job's output has
 * a key that continues that job's, as in "a.c -> a.bc -> a.o", and comes after it. */
static void continue_producers_key(const tool_call *self, Tree__Record *record) {
  g_autofree char *producer = producers_find(self->folder, record->source);
  if (!producer)
    return;
  g_autofree char *key = bytes_to_text(record->key);
  g_free(record->key.data);
  record->key = bytes_printf("%s%s", producer, g_strrstr(key, " -> "));
}

static digest digest_step_setup(const command *step) {
  digest sum = {{0}};
  for (guint i = 1; i < step->arguments->len; i++) {
    const char *name = option_name(step->arguments->pdata[i]);
    if (name[0] == 'O' || name[0] == 'm' || g_str_has_prefix(name, "passes"))
      digest_add_text(&sum, name);
  }
  return sum;
}

static int run_with_adapter(const tool_call *self, const command *step,
                            const Tree__Compiler *compiler) {
  g_autoptr(GPtrArray) arguments = arguments_copy(self->argv);
  g_ptr_array_insert(arguments, 1,
                     g_strdup_printf("-%s=%.*s", is_llc(self) ? "load" : "load-pass-plugin",
                                     BYTES_ARG(compiler->adapter)));
  if (self->current.trial->audit && is_llc(self) && has_option(step, "run-pass*"))
    g_ptr_array_insert(arguments, 2, g_strdup("-run-pass=" AUDIT_LLC_PASS));
  return call_run(self, (char **)arguments->pdata);
}

static void add_option(G_GNUC_UNUSED const limit_job *job, GPtrArray *arguments,
                       const char *option) {
  g_ptr_array_insert(arguments, 1, g_strdup(option));
}

static int run_with_limit(const tool_call *self, const command *step,
                          const Tree__Compiler *compiler) {
  g_autoptr(GPtrArray) arguments = arguments_copy(self->argv);
  return limit_run(&(limit_job){.call = self,
                                .compiler = compiler,
                                .stage = is_llc(self) ? BISECT_STAGE_LINK : BISECT_STAGE_COMPILE,
                                .arguments = arguments,
                                .add_option = add_option,
                                .output = step->output,
                                .reads_standard_input = g_str_equal(step->source, "-")});
}

static int run_step(const tool_call *self, const command *step, const Tree__Compiler *compiler) {
  job_plan planned;
  AUTO_MESSAGE Tree__Record *record = job_key_name_compile(self, step, step->output, &planned);
  bool audit = self->current.trial->audit;
  if (self->current.trial->census && !audit)
    continue_producers_key(self, record);
  /* The input is read before the tool runs, because the output may overwrite it. */
  if (!audit)
    call_note_inputs(self, step, "", NULL, record, NULL);
  llvm_tool_begin(self, record, compiler, digest_step_setup(step));
  call_journal(self, record);
  /* The baseline has no such tool of its own, so a held step runs as the build says. */
  int status = record->held            ? call_run(self, self->argv)
               : compiler->adapter.len ? run_with_adapter(self, step, compiler)
                                       : run_with_limit(self, step, compiler);
  call_finish(self, record, status);
  return status;
}

static bool is_installed_with_llvm(const tool_call *self) {
  g_autofree char *real = realpath(self->program, NULL);
  return real && strstr(real, "llvm");
}

/* From 16 on, opt refuses a plugin when it uses the legacy pass manager, as it does for the passes
 * of code generation. Returns why the command cannot be audited, or NULL. */
static const char *why_not_audited(const tool_call *self, const command *step,
                                   const Tree__Compiler *compiler) {
  bool legacy = has_option(step, "enable-new-pm=0") || has_option(step, "enable-new-pm=false") ||
                has_option(step, "bugpoint-enable-legacy-pm");
  if (is_llc(self)) {
    bool uses_new = has_option(step, "passes*") || (has_option(step, "enable-new-pm*") && !legacy);
    return uses_new ? "llc is audited only with the legacy pass manager" : NULL;
  }
  g_autofree char *name = bytes_to_text(compiler->name);
  bool names_passes =
      has_option(step, "passes*") || has_option(step, "p") || has_option(step, "p=*");
  bool new_by_default = has_option(step, "O?") || g_str_has_prefix(name, "opt 14.");
  if (names_passes || (new_by_default && !legacy))
    return NULL;
  return "opt is audited only with the new pass manager; name its passes with -passes";
}

/* An audit rebuilds nothing, so it accepts a run that uses pipes, as most of lit's tests do. */
static int audit_step(const tool_call *self, command *step) {
  g_autofree char *input = g_str_equal(step->source, "-") ? redirected("/dev/stdin") : NULL;
  step->source = input ? input : step->source;
  step->output = step->output ? step->output : g_strdup("-");
  if (getenv(ENV_JOB) || has_option(step, "version") || has_option(step, "help*") ||
      call_is_probe(self, step->source))
    call_pass_on(self, self->argv);
  AUTO_MESSAGE Tree__Compiler *compiler = compiler_identify(self);
  bytes why_not =
      compiler->adapter.len ? bytes_of(why_not_audited(self, step, compiler)) : compiler->why_not;
  if (why_not.len)
    llvm_tool_leave_out(self, step->source, step->output, why_not);
  return run_step(self, step, compiler);
}

/* opt and llc are common names. So a program is asked what it is only if it is used as LLVM's are,
 * to turn a file or a stream into code. */
static bool makes_code_for_build(const tool_call *self, const command *step) {
  if (has_option(step, "version") || has_option(step, "help") || has_option(step, "disable-output"))
    return false;
  bool piped = g_str_equal(step->source, "-");
  if (piped && (!step->output || !is_installed_with_llvm(self)))
    return false;
  return !call_is_probe(self, step->source) && !(step->output && call_is_probe(self, step->output));
}

/* Returns nothing if the command can follow a plan. */
static bytes why_not_searched(const command *step, const Tree__Compiler *compiler) {
  if (!compiler_is_searched(compiler))
    return compiler->why_not;
  if (compiler->adapter.len)
    return bytes_of(NULL);
  g_autofree char *input = path_absolute(step->source);
  g_autofree char *output = path_absolute(step->output);
  if (g_str_equal(input, output))
    return bytes_of("it overwrites its input, and without an adapter it may have to run twice");
  return bytes_of(limit_is_overridden(step->arguments) ? LIMIT_WHY_OVERRIDDEN : NULL);
}

static int search_step(const tool_call *self, const command *step) {
  if (getenv(ENV_JOB) || !makes_code_for_build(self, step))
    call_pass_on(self, self->argv);
  if (!step->output)
    llvm_tool_leave_out(
        self, step->source, "-",
        bytes_of("it is compiled into a pipe, so no file can be marked for rebuilding"));
  if (is_llc(self) && (has_option(step, "O0") || has_option(step, "O=0")))
    llvm_tool_leave_out(self, step->source, step->output, bytes_of(""));
  AUTO_MESSAGE Tree__Compiler *compiler = compiler_identify(self);
  bytes why_not = why_not_searched(step, compiler);
  if (why_not.len)
    llvm_tool_leave_out(self, step->source, step->output, why_not);
  return run_step(self, step, compiler);
}

int opt_llc_run(const tool_call *self) {
  tool_call direct = *self;
  direct.tests_run_it_directly = true;
  g_autoptr(command) step = read_step(self);
  return self->current.trial->audit ? audit_step(&direct, step) : search_step(&direct, step);
}

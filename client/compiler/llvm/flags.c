#include "client/compiler/llvm/flags.h"

#include <sys/stat.h>

#include "client/compiler/by_file.h"
#include "client/compiler/examine.h"
#include "client/compiler/llvm/dialect.h"
#include "client/compiler/llvm/limit.h"
#include "client/compiler/stock_flags.h"

enum {
  /* The stock limit skips the pass that writes a ThinLTO object, and so leaves the file empty. */
  CLANG_SKIPS_THIN_WRITER = LIMIT_FIRST_OWN_FEATURE,
  CLANG_LACKS_MARKS = LIMIT_FIRST_OWN_FEATURE << 1,
};

static unsigned probe_old_clang(const char *program) {
  g_autofree char *log = NULL;
  const char *thin[] = {
      program, "-c",  "-O1",       "-flto=thin",     "-mllvm", "-opt-bisect-limit=0",
      "-xc",   "-o-", "/dev/null", CLANG_START_MARK, NULL};
  unsigned features = 0;
  if (!examine_succeeds(thin, NULL, &log)) {
    features |= CLANG_LACKS_MARKS;
    thin[G_N_ELEMENTS(thin) - 2] = NULL;
    g_clear_pointer(&log, g_free);
    examine_succeeds(thin, NULL, &log);
  }
  return features | (log && strstr(log, "ThinLTOBitcodeWriter") ? CLANG_SKIPS_THIN_WRITER : 0);
}

static bool lists_limit(const char *const *argv, Tree__Compiler *compiler) {
  g_autofree char *help = examine_output(argv);
  return limit_read_help(help, compiler);
}

bool llvm_probe_flags(const tool_call *self, const char *program, Tree__Compiler *compiler) {
  if (g_str_equal(self->tool_name, "lld"))
    return lists_limit(
        (const char *[]){program, "-flavor", "gnu", "-mllvm", LIMIT_HELP_OPTION, "/dev/null", NULL},
        compiler);
  if (!self->family->is_driver(self->tool_name))
    return lists_limit((const char *[]){program, LIMIT_HELP_OPTION, NULL}, compiler);
  if (!lists_limit((const char *[]){program, "-cc1", "-mllvm", LIMIT_HELP_OPTION, "-x", "c",
                                    "/dev/null", NULL},
                   compiler))
    return false;
  compiler->features |= compiler->limit_only ? probe_old_clang(program) : 0;
  return true;
}

bool clang_is_too_old_for_marks(const Tree__Compiler *compiler) {
  return compiler->features & CLANG_LACKS_MARKS;
}

static void remove_marks(GPtrArray *arguments) {
  for (guint i = arguments->len; i-- > 1;)
    if (option_listed(" " CLANG_START_MARK " " CLANG_END_MARK " ", arguments->pdata[i]))
      g_ptr_array_remove_index(arguments, i);
}

/* A driver that is given no level may get one from a configuration file. */
static bool is_unoptimized(const command *compile) {
  const char *level = command_option(compile, compile->msvc_style ? "/O" : "-O");
  return level ? option_listed(" -O0 /Od ", level) : compile->frontend;
}

/* Each of several targets or stages would count its own steps, under the one limit. */
static bool has_several_back_ends(const command *compile) {
  static const char *const prefixes[] = {"--offload", "--cuda-gpu",      "-fopenmp-targets",
                                         "-fsycl",    "-fembed-bitcode", NULL};
  guint architectures = 0;
  bool has_prefix = false;
  for (guint i = 1; i < compile->arguments->len; i++) {
    const char *option = compile->options[i];
    architectures += g_strcmp0(option, "-arch") == 0;
    has_prefix |= option && option_has_prefix(option, prefixes);
  }
  const char *language = flags_value_before_source(compile, "-x");
  return !compile->frontend &&
         (architectures > 1 || has_prefix || (language && option_listed(" cuda hip ", language)));
}

static bool reads_standard_input(const command *compile) {
  return option_listed(" - /dev/stdin ", compile->source);
}

static bool reads_other_pipe(const command *compile) {
  struct stat source;
  return !reads_standard_input(compile) && stat(compile->source, &source) == 0 &&
         S_ISFIFO(source.st_mode);
}

static const char *why_no_limit(const command *compile, const Tree__Compiler *compiler) {
  if (limit_is_overridden(compile->arguments))
    return LIMIT_WHY_OVERRIDDEN;
  if (reads_other_pipe(compile))
    return "its source is a pipe, which cannot be read again";
  if (has_several_back_ends(compile))
    return "the command runs LLVM several times, and one limit would apply to all";
  if ((compiler->features & CLANG_SKIPS_THIN_WRITER) &&
      g_strcmp0(command_option(compile, "-flto"), "-flto=thin") == 0)
    return "under a limit it writes no ThinLTO object";
  return NULL;
}

static int run_by_file(const tool_call *self, const command *compile, GPtrArray *arguments,
                       const Tree__Compiler *compiler, const char *why) {
  g_autofree char *both = g_strdup_printf("%s; %.*s", why, BYTES_ARG(compiler->why_not));
  Tree__Compiler by_file = *compiler;
  by_file.way = WAY(FILE);
  by_file.limit_only = false;
  by_file.why_not = bytes_of(both);
  return by_file_run(self, compile, arguments, &by_file);
}

/* A compile always has a use for the option, so no driver need be told not to warn of it. */
static void add_option(const limit_job *job, GPtrArray *arguments, const char *option) {
  int at = command_first_option(job->compile);
  g_ptr_array_insert(arguments, at, g_strdup(option));
  g_ptr_array_insert(arguments, at, g_strdup("-mllvm"));
}

int flags_run_driver(const tool_call *self, const command *compile, GPtrArray *arguments,
                     const Tree__Compiler *compiler, const char *cache) {
  const char *why = why_no_limit(compile, compiler);
  if (why)
    return run_by_file(self, compile, arguments, compiler, why);
  return limit_run(&(limit_job){.call = self,
                                .compiler = compiler,
                                .stage = BISECT_STAGE_COMPILE,
                                .arguments = arguments,
                                .add_option = add_option,
                                .output = compile->output,
                                .compile = compile,
                                .cache = cache,
                                .reads_standard_input = reads_standard_input(compile),
                                .unoptimized = is_unoptimized(compile)});
}

int flags_run_clang(const tool_call *self, const command *compile, GPtrArray *arguments,
                    const Tree__Compiler *compiler) {
  /* Otherwise every trial that crashes the compiler leaves a reproducer in /tmp. */
  if (!compile->frontend)
    command_insert(compile, arguments, "-fno-crash-diagnostics", NULL);
  if (clang_is_too_old_for_marks(compiler))
    remove_marks(arguments);
  return flags_run_driver(self, compile, arguments, compiler, NULL);
}

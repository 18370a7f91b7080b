/* LLVM's own programs: clang, opt, llc and lld. */
#include "client/compiler/family.h"

#include "client/compiler/llvm/dialect.h"
#include "client/compiler/llvm/examine.h"
#include "client/compiler/llvm/flags.h"
#include "client/compiler/llvm/link.h"
#include "client/compiler/llvm/opt_llc.h"
#include "client/compiler/llvm/stock.h"
#include "client/compiler/stock_flags.h"

enum { FIRST_CLANG_WITH_DUMPDIR = 17 };

static bool is_driver(const char *tool_name) { return g_str_has_prefix(tool_name, "clang"); }

static void apply_plan(const command *compile, GPtrArray *arguments,
                       const Tree__Compiler *compiler) {
  g_autofree char *plugin = g_strdup_printf("-fpass-plugin=%.*s", BYTES_ARG(compiler->adapter));
  /* Otherwise every trial that crashes the compiler leaves a reproducer in /tmp. */
  const char *no_reproducer = compile->frontend ? NULL : "-fno-crash-diagnostics";
  command_insert(compile, arguments, plugin, no_reproducer, NULL);
}

static bool expose_output(const command *compile, GPtrArray *arguments) {
  if (compile->records_flags || compile->runs_assembler)
    return false;
  command_insert(compile, arguments, "-fno-temp-file", NULL);
  return true;
}

static void join_experiment(const command *compile, GPtrArray *arguments,
                            const Tree__Experiment *experiment) {
  /* Asking for remarks, here of no pass, makes clang keep each instruction's line in the IR. Unlike
   * -gline-tables-only it leaves the object, and any -g of the build's, as they are. */
  if (experiment->examines)
    command_insert(compile, arguments, "-Rpass=^$", NULL);
  /* A precompiled header was made without the switch. */
  if (experiment->flags && !compile->frontend)
    command_insert(compile, arguments, "-Xclang", "-fno-validate-pch", NULL);
}

/* Under -save-temps or -fno-integrated-as the front end writes assembly. clang-cl takes neither. */
static bool runs_front_ends(const command *compound) {
  return compound->msvc_style || !(compound->keeps_temporaries || compound->runs_assembler);
}

/* The wrapper meets a front end only if it runs as a process. clang does that unasked whenever it
 * has more than one job to run, so the options can be left out where they would show in the output.
 */
static void expose_front_ends(const command *compound, GPtrArray *arguments,
                              const Tree__Compiler *compiler) {
  if (!compound->records_flags && !clang_is_too_old_for_marks(compiler))
    command_insert(compound, arguments, "-fno-integrated-cc1", "-fno-crash-diagnostics", NULL);
}

static void replace_front_end(const command *front_end, GPtrArray *driver_arguments) {
  for (guint i = 1; i < front_end->arguments->len; i++)
    if (front_end->roles[i] == ROLE_DEPENDENCY)
      arguments_add(driver_arguments, "-Xclang", front_end->arguments->pdata[i]);
  arguments_add(driver_arguments, "-x", flags_value_before_source(front_end, "-x") ?: "none");
  arguments_add(driver_arguments, "-c", front_end->source);
  arguments_add(driver_arguments, "-o", front_end->output);
}

static void name_side_files(const command *compound, G_GNUC_UNUSED const char *source,
                            const Tree__Compiler *compiler, GPtrArray *arguments) {
  g_autofree char *name = bytes_to_text(compiler->name);
  g_autofree char *prefix = g_strconcat(compound->names_output ? compound->output : "a", "-", NULL);
  if (stock_major_version(name, "clang") >= FIRST_CLANG_WITH_DUMPDIR &&
      !command_option(compound, "-dumpdir"))
    arguments_add(arguments, "-dumpdir", prefix);
}

static char *kept_object_prefix(const command *compound, G_GNUC_UNUSED const char *source) {
  bool beside_output = g_str_has_suffix(command_option(compound, "-save-temps"), "=obj");
  gsize folder_length = (gsize)(path_name(compound->output) - compound->output);
  return g_strndup(compound->output, beside_output ? folder_length : 0);
}

const compiler_family llvm_family = {
    /* An adapter that was loaded without the wrapper calls its compiler LLVM. */
    .compiler_names = " clang opt llc lld LLVM ",
    .capabilities = FAMILY_AUDITS,
    .examine = llvm_examine,
    .probe_flags = llvm_probe_flags,
    .is_driver = is_driver,
    .run_tool = opt_llc_run,
    .choose_dialect = clang_dialect,
    .variables = (const char *const[]){"CCC_OVERRIDE_OPTIONS", NULL},
    .apply_plan = apply_plan,
    .run_with_flags = flags_run_clang,
    .expose_output = expose_output,
    .join_experiment = join_experiment,
    .runs_front_ends = runs_front_ends,
    .expose_front_ends = expose_front_ends,
    .replace_front_end = replace_front_end,
    .allow_unused_options = "-Qunused-arguments",
    .name_side_files = name_side_files,
    .kept_object_prefix = kept_object_prefix,
    .begin_link = llvm_link_begin,
    .run_link = llvm_link_run,
    .measure_link = llvm_link_measure,
    .single_thread_option = "--threads=1",
    /* With a symbolizer, or without. */
    .stack_frame = "^( *#[0-9]+ |[0-9]+ +\\S+ +)0x[0-9a-f]{16}( |$)",
    .runtime_library = "^(lib)?clang_rt\\.",
    .stock = &llvm_stock,
};

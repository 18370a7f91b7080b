/* GCC: gcc, g++ and gfortran. */
#include "client/compiler/family.h"

#include "client/compiler/gcc/dialect.h"
#include "client/compiler/gcc/examine.h"
#include "client/compiler/gcc/flags.h"
#include "client/compiler/gcc/link.h"
#include "client/compiler/gcc/probe.h"
#include "client/compiler/gcc/stock.h"

static const driver_dialect *choose_dialect(G_GNUC_UNUSED char *const *words) {
  return &gcc_dialect;
}

static void apply_plan(const command *compile, GPtrArray *arguments,
                       const Tree__Compiler *compiler) {
  g_autofree char *plugin = g_strdup_printf("-fplugin=%.*s", BYTES_ARG(compiler->adapter));
  /* Without -pass-exit-codes, a crash gives the same status as an error in the source. */
  command_insert(compile, arguments, plugin, "-pass-exit-codes", NULL);
}

static bool expose_output(const command *compile, GPtrArray *arguments) {
  if (!command_option(compile, "-pipe"))
    return true;
  g_ptr_array_set_size(arguments, 0);
  for (guint i = 0; i < compile->arguments->len; i++)
    if (g_strcmp0(compile->options[i], "-pipe") != 0)
      arguments_add(arguments, compile->arguments->pdata[i], NULL);
  return true;
}

/* What GCC puts before a source's name to name the files that a compile writes on the side, such
 * as coverage notes: "prog-a.gcno" for `gcc a.c b.c -o prog`, but "a.gcno" for `gcc a.c -o a`. */
static char *side_file_prefix(const command *compound, const char *source) {
  const char *name = path_name(compound->output);
  bool suffixed = g_str_equal(name, "a.out") || g_str_has_suffix(name, ".exe");
  g_autofree char *product = suffixed ? path_with_extension(name, "") : g_strdup(name);
  g_autofree char *stem = path_with_extension(path_name(source), "");
  bool shortened = compound->inputs == 1 && g_str_equal(product, stem);
  return g_strdup_printf("%.*s%s%s", (int)(name - compound->output), compound->output,
                         shortened ? "" : product, shortened ? "" : "-");
}

static void name_side_files(const command *compound, const char *source,
                            G_GNUC_UNUSED const Tree__Compiler *compiler, GPtrArray *arguments) {
  g_autofree char *prefix = side_file_prefix(compound, source);
  const char *name = path_name(source);
  if (!command_option(compound, "-dumpdir"))
    arguments_add(arguments, "-dumpdir", prefix);
  if (!command_option(compound, "-dumpbase")) {
    arguments_add(arguments, "-dumpbase", name);
    if (strchr(name, '.'))
      arguments_add(arguments, "-dumpbase-ext", strrchr(name, '.'));
  }
}

static char *kept_object_prefix(const command *compound, const char *source) {
  g_autofree char *prefix = side_file_prefix(compound, source);
  bool in_current_folder = g_str_has_suffix(command_option(compound, "-save-temps"), "=cwd");
  return g_strdup(in_current_folder ? path_name(prefix) : prefix);
}

const compiler_family gcc_family = {
    .compiler_names = " gcc ",
    .capabilities = FAMILY_LISTS_INPUTS | FAMILY_WRITES_ASSEMBLY,
    .examine = gcc_examine,
    .probe_flags = gcc_probe_flags,
    .choose_dialect = choose_dialect,
    .variables = (const char *const[]){"GCC_EXEC_PREFIX", NULL},
    .apply_plan = apply_plan,
    .run_with_flags = gcc_run_with_flags,
    .expose_output = expose_output,
    .name_side_files = name_side_files,
    .dependency_prefix = side_file_prefix,
    .kept_object_prefix = kept_object_prefix,
    .begin_link = gcc_link_begin,
    .end_link = gcc_link_end,
    .run_link_stage = gcc_link_stage,
    .stack_frame = "^0x[0-9a-f]{6,} ([A-Za-z_]|\\?{3})",
    .runtime_library = "^lib(gcc(_eh)?|stdc\\+\\+)\\.a$",
    .stock = &gcc_stock,
};

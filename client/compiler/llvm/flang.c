/* flang, LLVM's Fortran compiler. Its own passes, on MLIR, come first and are not steps. */
#include "client/compiler/examine.h"
#include "client/compiler/family.h"
#include "client/compiler/llvm/dialect.h"
#include "client/compiler/llvm/flags.h"
#include "client/compiler/llvm/limit.h"
#include "client/compiler/llvm/stock.h"

static void examine(G_GNUC_UNUSED const tool_call *self, const char *program,
                    Tree__Compiler *compiler) {
  g_autofree char *version =
      examine_version(compiler, program, "flang", "flang(?:-new)? version ([0-9.]+)");
  if (version)
    compiler->why_not = bytes_printf("bisectd has no adapter for flang");
}

static bool probe_flags(G_GNUC_UNUSED const tool_call *self, const char *program,
                        Tree__Compiler *compiler) {
  g_autofree char *help = examine_output(
      (const char *[]){program, "-fc1", "-mllvm", LIMIT_HELP_OPTION, "/dev/null", NULL});
  return limit_read_help(help, compiler);
}

static int run_with_flags(const tool_call *self, const command *compile, GPtrArray *arguments,
                          const Tree__Compiler *compiler) {
  return flags_run_driver(self, compile, arguments, compiler, NULL);
}

const compiler_family flang_family = {
    .compiler_names = " flang ",
    .examine = examine,
    .probe_flags = probe_flags,
    .choose_dialect = flang_dialect,
    .run_with_flags = run_with_flags,
    .allow_unused_options = "-Qunused-arguments",
    .stock = &flang_stock,
};

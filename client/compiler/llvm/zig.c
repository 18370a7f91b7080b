/* `zig cc` and `zig c++`, which run a clang that is inside zig. */
#include "client/compiler/examine.h"
#include "client/compiler/family.h"
#include "client/compiler/llvm/dialect.h"
#include "client/compiler/llvm/flags.h"
#include "client/compiler/llvm/limit.h"
#include "client/compiler/llvm/stock.h"
#include "lib/support/text.h"

/* `zig clang` is that clang itself, without zig's cache in front of it. */
static void examine(G_GNUC_UNUSED const tool_call *self, const char *program,
                    Tree__Compiler *compiler) {
  g_autofree char *own = examine_output((const char *[]){program, "version", NULL});
  g_autofree char *banner = examine_output((const char *[]){program, "clang", "--version", NULL});
  g_autofree char *version = text_first_match("^(\\S+)", own);
  g_autofree char *clang = text_first_match("clang version ([0-9.]+)", banner);
  compiler->name = bytes_printf("zig %s (clang %s)", version ?: "(unknown)", clang ?: "unknown");
  compiler->why_not = bytes_printf("bisectd has no adapter for zig");
}

static bool probe_flags(G_GNUC_UNUSED const tool_call *self, const char *program,
                        Tree__Compiler *compiler) {
  g_autofree char *help = examine_output((const char *[]){
      program, "clang", "-fsyntax-only", "-mllvm", LIMIT_HELP_OPTION, "-xc", "/dev/null", NULL});
  return limit_read_help(help, compiler);
}

/* An object from the cache comes with no log, and ours must not stay there. So a compile gets an
 * empty one. The libraries that zig builds are in another. */
static int run_with_flags(const tool_call *self, const command *compile, GPtrArray *arguments,
                          const Tree__Compiler *compiler) {
  g_autofree char *cache = g_dir_make_tmp("bisectd-zig-XXXXXX", NULL);
  if (!cache) {
    GError *error = NULL;
    error_set(&error, "cannot make a folder for zig's cache in %s", g_get_tmp_dir());
    call_fail(error);
  }
  setenv("ZIG_LOCAL_CACHE_DIR", cache, 1);
  command_insert(compile, arguments, "-fno-crash-diagnostics", NULL);
  int status = flags_run_driver(self, compile, arguments, compiler, cache);
  folder_remove(cache);
  return status;
}

const compiler_family zig_family = {
    .compiler_names = " zig ",
    .examine = examine,
    .probe_flags = probe_flags,
    .choose_dialect = zig_dialect,
    .run_with_flags = run_with_flags,
    .allow_unused_options = "-Qunused-arguments",
    .stock = &llvm_stock,
};

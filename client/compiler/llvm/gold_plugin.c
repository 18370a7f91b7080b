#include "client/compiler/llvm/gold_plugin.h"

#include "client/compiler/compiler.h"
#include "client/compiler/examine.h"
#include "client/compiler/family.h"
#include "client/compiler/llvm/limit.h"
#include "lib/support/text.h"

/* The plugin reads LLVM's options only once it has bitcode, so it is asked through the link at
 * hand. It answers and ends the linker. */
static char *ask(const tool_call *self, const char *option) {
  g_autoptr(GPtrArray) arguments = arguments_copy(self->argv);
  g_ptr_array_add(arguments, g_strconcat("-plugin-opt=", option, NULL));
  return examine_output((const char **)arguments->pdata);
}

static void examine(const tool_call *self, G_GNUC_UNUSED const char *program,
                    Tree__Compiler *compiler) {
  g_autofree char *banner = ask(self, "--version");
  g_autofree char *version = text_first_match("LLVM version ([0-9.]+)", banner);
  compiler->name = bytes_printf("LLVM %s", version ?: "(unknown)");
  compiler->why_not = bytes_printf("only lld can load the adapter; link with -fuse-ld=lld");
}

/* The link at hand may take no bitcode from its archives, and then there is no answer. Later links
 * can still be given a limit, which is as old as ThinLTO. */
static bool probe_flags(const tool_call *self, G_GNUC_UNUSED const char *program,
                        Tree__Compiler *compiler) {
  g_autofree char *help = ask(self, LIMIT_HELP_OPTION);
  return limit_read_help(help, compiler) || !help || !strstr(help, "OPTIONS:");
}

static bool is_driver(G_GNUC_UNUSED const char *tool_name) { return false; }

/* An option goes to the plugin that was named last. */
static const char *last_plugin(const link_line *line) {
  const char *found = NULL;
  for (char **at = (char **)line->arguments->pdata + 1; *at; at++) {
    const char *option = *at + g_str_has_prefix(*at, "--");
    if (g_str_equal(option, "-plugin"))
      found = at[1];
    else if (g_str_has_prefix(option, "-plugin="))
      found = option + strlen("-plugin=");
  }
  return found;
}

Tree__Compiler *gold_plugin_identify(const tool_call *linker, const link_line *line) {
  static const compiler_family plugins = {
      .examine = examine, .probe_flags = probe_flags, .is_driver = is_driver};
  const char *plugin = last_plugin(line);
  if (!plugin || !strstr(path_name(plugin), "LLVMgold"))
    return NULL;
  g_autoptr(GPtrArray) arguments = arguments_copy(linker->argv);
  g_free(arguments->pdata[0]);
  arguments->pdata[0] = path_absolute(linker->program);
  tool_call as_compiler = *linker;
  as_compiler.program = plugin;
  as_compiler.argv = (char **)arguments->pdata;
  as_compiler.family = &plugins;
  return compiler_identify(&as_compiler);
}

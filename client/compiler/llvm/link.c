#include "client/compiler/llvm/link.h"

#include "client/compiler/compiler.h"
#include "client/compiler/llvm/gold_plugin.h"
#include "client/compiler/llvm/limit.h"
#include "client/compiler/llvm/stock.h"
#include "client/compiler/llvm/tool.h"
#include "client/job/job_key.h"
#include "client/job/warnings.h"
#include "client/shared/command.h"
#include "lib/common/variables.h"

/* A fat object holds bitcode within ELF. */
static bool has_bitcode(const Tree__Record *record, const link_line *line) {
  for (size_t i = 0; i < record->n_ingredients; i++)
    if (record->ingredients[i]->bitcode)
      return true;
  return link_line_has(line, "--fat-lto-objects");
}

/* One executable holds all of lld's flavors, and the name that it is called by chooses. */
static bool is_elf_lld(const tool_call *self) {
  g_autofree char *real = realpath(self->program, NULL);
  if (!real || !strstr(path_name(real), "lld"))
    return false;
  if (g_strcmp0(self->argv[1], "-flavor") == 0)
    return g_strcmp0(self->argv[2], "gnu") == 0;
  return !g_regex_match_simple("wasm|ld64|link", path_name(self->argv[0]), G_REGEX_RAW, 0);
}

static digest digest_link_setup(char *const *words) {
  g_autoptr(GRegex) optimizing =
      g_regex_new("^--?(lto-|plugin-opt=)((CG)?O[0-9]|mcpu=)", G_REGEX_RAW, 0, NULL);
  digest sum = {{0}};
  for (char *const *at = words + 1; *at; at++)
    if (g_regex_match(optimizing, *at, 0, NULL))
      digest_add_text(&sum, *at);
  return sum;
}

/* Of an option given twice, the last is taken. lld knows the plugin's spellings too. */
static void add_options(Tree__Record *record, const Tree__Compiler *compiler, bool is_lld,
                        const link_line *line, GPtrArray *arguments) {
  /* The stock limit counts all threads together, in whatever order they come. */
  g_ptr_array_add(arguments, compiler->adapter.len ? g_strdup_printf("--load-pass-plugin=%.*s",
                                                                     BYTES_ARG(compiler->adapter))
                                                   : g_strdup("-plugin-opt=jobs=1"));
  /* The cache would return code from another plan, and keep ours for later builds. */
  g_ptr_array_add(arguments, g_strdup(is_lld ? "--thinlto-cache-dir=" : "-plugin-opt=cache-dir="));
  /* What a partition holds depends on the plan, so it could have no stable key. */
  if (arguments_match(line->arguments, "^--?(plugin-opt=)?lto-partitions")) {
    g_ptr_array_add(arguments, g_strdup("-plugin-opt=lto-partitions=1"));
    record->records_flags = true;
  }
}

static void add_llvm_option(G_GNUC_UNUSED const limit_job *job, GPtrArray *arguments,
                            const char *option) {
  g_ptr_array_add(arguments, g_strconcat("-plugin-opt=", option, NULL));
}

/* The back end runs in the linker, so that needs the switch's options for LLVM. The others have
 * done their work in the compiles. */
static void add_switch(const Tree__Experiment *experiment, const Tree__Compiler *compiler,
                       GPtrArray *arguments) {
  g_autofree char *name = bytes_to_text(compiler->name);
  unsigned major_version = stock_major_version(name, "lld") ?: stock_major_version(name, "LLVM");
  g_autofree char *flags = llvm_stock.switch_flags((PB(Switch))experiment->flags, major_version);
  g_auto(GStrv) words = g_strsplit(flags ?: "", " ", -1);
  for (char **word = words; *word; word++)
    if (g_str_equal(*word, "-mllvm"))
      add_llvm_option(NULL, arguments, word[1]);
}

void llvm_link_leave_out(Tree__Record *record, const link_line *line, bytes reason) {
  if (has_bitcode(record, line))
    record->why =
        bytes_printf("its link-time optimization is not searched: %.*s", BYTES_ARG(reason));
}

static Tree__Compiler *identify_lld(const tool_call *self) {
  tool_call as_compiler = *self;
  as_compiler.tool_name = "lld";
  as_compiler.family = &llvm_family;
  return compiler_identify(&as_compiler);
}

/* Returns nothing if the link can follow a plan. `compiler` may be NULL. */
static bytes why_not_searched(const Tree__Compiler *compiler, const link_line *line) {
  if (!compiler)
    return bytes_of("the linker is not lld for ELF, and has no LLVMgold.so; link with clang");
  if (!compiler_is_searched(compiler))
    return compiler->why_not;
  bool conflicts = !compiler->adapter.len && limit_is_overridden(line->arguments);
  return bytes_of(conflicts ? LIMIT_WHY_OVERRIDDEN : NULL);
}

void llvm_link_begin(const tool_call *self, const link_line *line, Tree__Record *record,
                     GPtrArray *arguments) {
  if (!has_bitcode(record, line))
    return;
  bool is_lld = is_elf_lld(self);
  AUTO_MESSAGE Tree__Compiler *compiler =
      is_lld ? identify_lld(self) : gold_plugin_identify(self, line);
  bytes why_not = why_not_searched(compiler, line);
  if (why_not.len) {
    llvm_link_leave_out(record, line, why_not);
    return;
  }
  char *const *words = (char **)line->arguments->pdata;
  add_options(record, compiler, is_lld, line, arguments);
  job_key_name_link(self, record);
  if (record->in_experiment)
    add_switch(self->current.trial->experiment, compiler, arguments);
  llvm_tool_begin(self, record, compiler, digest_link_setup(words));
  warnings_tell_adapter(self, record->key, true);
  setenv(ENV_WORK_TREE, self->root, 1);
}

bool llvm_link_run(const tool_call *self, const Tree__Record *record, const GPtrArray *arguments,
                   int *wait_status) {
  const Tree__Compiler *compiler = record->command ? record->command->compiler : NULL;
  if (!compiler || compiler->adapter.len || family_of_compiler(compiler->name) != &llvm_family)
    return false;
  g_autofree char *output = bytes_to_text(record->output);
  *wait_status = limit_run(&(limit_job){
      .call = self,
      .compiler = compiler,
      .stage = BISECT_STAGE_LINK,
      .arguments = arguments,
      .add_option = add_llvm_option,
      .output = output,
      .has_threads = arguments_match(arguments, "^--?(plugin-opt=thinlto$|lto=thin)")});
  return true;
}

uint64_t llvm_link_measure(const Tree__Record *record) {
  uint64_t size = 0;
  for (size_t i = 0; i < record->n_ingredients; i++) {
    const Tree__Ingredient *object = record->ingredients[i];
    if (object->bitcode && !object->full_lto_size)
      return 0;
    size += object->full_lto_size;
  }
  return size;
}

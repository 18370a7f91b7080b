#include "wrapper/llvm_tool.h"

#include "wrapper/compiler.h"

enum { FIRST_LLD_WITH_PLUGINS = 16 };

/* A program built with LLVM inside it may export none of it. lld opens a plugin only once it has
 * bitcode, so the dynamic loader is asked instead. */
static bool can_load(const char *program, const char *const *question, const char *adapter) {
  g_autofree char *preload = g_strconcat("LD_PRELOAD=", adapter, NULL);
  g_autofree char *output =
      compiler_ask((const char *[]){"/usr/bin/env", preload, program, question[0], question[1],
                                    question[2], NULL},
                   "LD_BIND_NOW", NULL);
  return output != NULL;
}

void llvm_tool_examine(const call *self, Tree__Compiler *compiler, const char *program) {
  static const char *const questions[][3] = {
      {"--version"}, {"-flavor", "gnu", "--version"}, {"--version", "--verbose"}};
  bool lld = self->kind == TOOL_LINKER;
  bool rustc = self->kind == TOOL_RUSTC;
  const char *const *question = questions[lld ? 1 : rustc ? 2 : 0];
  g_autofree char *banner =
      compiler_ask((const char *[]){program, question[0], question[1], question[2], NULL},
                   "POSIXLY_CORRECT", NULL);
  g_autofree char *llvm = compiler_match("(?:LLVM version:?|LLD) ([0-9.]+)", banner);
  g_autofree char *release = compiler_match("^rustc ([^ \n]+)", banner);
  const char *name = lld ? "lld" : rustc ? "rustc" : self->kind == TOOL_OPT ? "opt" : "llc";
  compiler->name = bytes_printf("%s %s", name, release ? release : llvm ? llvm : "(unknown)");
  compiler_add_libraries(compiler, program);

  int major = llvm ? (int)g_ascii_strtoll(llvm, NULL, 10) : 0;
  g_autofree char *adapter =
      g_strdup_printf("%.*s/llvm-%d.so", BYTES_ARG(self->current.trial->modules), major);
  if (!llvm)
    compiler->why_not = bytes_printf("%s does not say which LLVM it has", program);
  else if (lld && major < FIRST_LLD_WITH_PLUGINS)
    compiler->why_not = bytes_printf("lld %s takes no plugin; link with lld %d or later", llvm,
                                     FIRST_LLD_WITH_PLUGINS);
  else if (!g_file_test(adapter, G_FILE_TEST_EXISTS))
    compiler->why_not =
        bytes_printf("bisectd has no adapter for the LLVM %s of %s; if that version "
                     "is supported, install llvm-%d-dev and build bisectd again",
                     llvm, name, major);
  else if (!can_load(program, question, adapter))
    compiler->why_not =
        bytes_printf("%s cannot load %s, which was built for another LLVM", program, adapter);
  else
    compiler->adapter = bytes_of(g_steal_pointer(&adapter));
}

void llvm_tool_begin(const call *self, Tree__Record *record, const Tree__Compiler *compiler,
                     digest setup) {
  compiler_digest(compiler, &setup);
  record->setup_digest = bytes_copy(digest_to_bytes(&setup));
  /* Without arguments, which bisectctl would take for a C compiler's. */
  record->command = message_new(&tree__command__descriptor);
  record->command->compiler = message_copy(compiler);
  call_journal(self, record);
  compiler_tell_adapter(self, compiler, record->key,
                        record->source.len ? record->source : record->output);
}

void llvm_tool_leave_out(const call *self, const char *source, const char *output, bytes why) {
  call_leave_out(self, source, output, why);
  call_pass_on(self, self->argv);
}

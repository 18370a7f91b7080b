#include "client/compiler/llvm/tool.h"

#include "client/compiler/compiler.h"

void llvm_tool_begin(const tool_call *self, Tree__Record *record, const Tree__Compiler *compiler,
                     digest setup) {
  compiler_digest(compiler, &setup);
  record->setup_digest = bytes_copy(digest_to_bytes(&setup));
  /* The arguments are left out, because bisectctl would read them as a C compiler's. */
  record->command = message_new(&tree__command__descriptor);
  record->command->compiler = message_copy(compiler);
  compiler_tell_adapter(self, compiler, record->key,
                        record->source.len ? record->source : record->output);
}

void llvm_tool_leave_out(const tool_call *self, const char *source, const char *output, bytes why) {
  call_leave_out(self, source, output, why);
  call_pass_on(self, self->argv);
}

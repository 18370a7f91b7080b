/* The programs besides clang that load the LLVM adapter: lld, opt, llc and rustc. */
#ifndef CLIENT_COMPILER_LLVM_TOOL_H
#define CLIENT_COMPILER_LLVM_TOOL_H

#include "client/job/call.h"

/* Makes the record that of a job with pipelines, for the caller to journal, and tells the adapter
 * of it. `setup` covers the flags that choose optimizations. Such a job is never run again by
 * itself. */
void llvm_tool_begin(const tool_call *self, Tree__Record *record, const Tree__Compiler *compiler,
                     digest setup);

/* Journals that a compile runs without an adapter, and becomes the tool. An empty `why` says that
 * there is nothing to search. */
_Noreturn void llvm_tool_leave_out(const tool_call *self, const char *source, const char *output,
                                   bytes why);

#endif

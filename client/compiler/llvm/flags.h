/* Searching LLVM's own programs with stock flags, when they have no adapter. */
#ifndef CLIENT_COMPILER_LLVM_FLAGS_H
#define CLIENT_COMPILER_LLVM_FLAGS_H

#include "client/compiler/family.h"

/* For clang, opt, llc and lld. */
family_probe_flags_fn llvm_probe_flags;

/* Whether clang lacks the options that keep it from warning of those that we add. */
bool clang_is_too_old_for_marks(const Tree__Compiler *compiler);

/* For any driver that takes -mllvm. `cache` is as in limit_job. */
int flags_run_driver(const tool_call *self, const command *compile, GPtrArray *arguments,
                     const Tree__Compiler *compiler, const char *cache);

family_run_without_adapter_fn flags_run_clang;

#endif

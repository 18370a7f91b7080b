// Writes the code just before and just after one step, for `bisectctl dump` and the bundle.
// lib/common/variables.h says how it is asked for. One pipeline of a process at most is dumped.
#ifndef CLIENT_ADAPTERS_LLVM_GATE_DUMP_H
#define CLIENT_ADAPTERS_LLVM_GATE_DUMP_H

#include <llvm/ADT/Any.h>

#include "client/adapters/llvm/base/legacy_stack.h"
#include "client/adapters/llvm/base/pipeline.h"

namespace bisect_llvm {

// `step` is a Decision's `allowed_step`.
bool dump_wanted(const Pipeline &pipeline, uint64_t step);

// For the new pass manager. `ir` is its unit, and `argument` is the pass's name in -passes=, or
// empty.
void dump_before_ir(const llvm::Any &ir, llvm::StringRef argument);
void dump_after_ir();

// For the legacy pass manager's running pass. It also arranges the dump after the pass.
void dump_around_legacy(const LegacyFrame &frame, llvm::StringRef argument);

} // namespace bisect_llvm

#endif

// Hashes of IR and of machine code, by which to tell whether a pass has changed it.
#ifndef CLIENT_ADAPTERS_LLVM_BASE_CODE_HASH_H
#define CLIENT_ADAPTERS_LLVM_BASE_CODE_HASH_H

#include <cstdint>

#include "client/adapters/code_hash.h"

namespace llvm {
class Function;
class MachineFunction;
} // namespace llvm

namespace bisect_llvm {

uint64_t hash_ir(const llvm::Function &function);
uint64_t hash_machine_code(const llvm::MachineFunction &function);

} // namespace bisect_llvm

#endif

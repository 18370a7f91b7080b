#include "client/adapters/llvm/gate/global_gate.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>

#include "client/adapters/llvm/base/private_state.h"
#include "client/adapters/llvm/gate/compilation.h"

namespace bisect_llvm {
namespace {

// The user's own -opt-bisect-limit stays in the part that it inherits.
class GlobalGate final : public llvm::OptBisect {
public:
  explicit GlobalGate(const llvm::OptBisect &stock) : OptBisect(stock) {}

  bool isEnabled() const override { return true; }
#if LLVM_VERSION_MAJOR >= 21
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef unit) const override {
    return const_cast<GlobalGate *>(this)->should_run(pass, unit);
  }
#elif LLVM_VERSION_MAJOR >= 16
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef unit) override {
    return should_run(pass, unit);
  }
#else
  bool shouldRunPass(const llvm::Pass *pass, llvm::StringRef unit) override {
    return should_run(pass, unit);
  }
#endif

private:
  template <typename PassId> bool should_run(PassId pass, llvm::StringRef unit) {
    const llvm::Module *module = legacy_stack_top().module;
    // Once the context has a CodegenGate, it is that which asks here, about the user's limit.
    if (!module || &module->getContext().getOptPassGate() != this)
      return !OptBisect::isEnabled() || OptBisect::shouldRunPass(pass, unit);
    Compilation::of(*module, Phase::CodeGeneration, /*unoptimized=*/false);
    return module->getContext().getOptPassGate().shouldRunPass(pass, unit);
  }
};

} // namespace

void global_gate_install() { private_replace_global_gate<GlobalGate>(); }

} // namespace bisect_llvm

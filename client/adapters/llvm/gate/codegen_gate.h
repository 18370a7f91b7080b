// Makes steps of the legacy pass manager's passes, which ask their context's OptPassGate.
#ifndef CLIENT_ADAPTERS_LLVM_GATE_CODEGEN_GATE_H
#define CLIENT_ADAPTERS_LLVM_GATE_CODEGEN_GATE_H

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/OptBisect.h>

#include "client/adapters/llvm/base/legacy_stack.h"
#include "client/adapters/llvm/base/pipeline.h"
#include "client/adapters/llvm/gate/codegen_changes.h"
#include "client/adapters/llvm/gate/combiners.h"
#include "client/adapters/llvm/gate/crash_handler.h"

namespace llvm {
class LLVMContext;
}

namespace bisect_llvm {

class CodegenGate final : public llvm::OptPassGate {
public:
  // Takes the place of the context's gate for as long as it lives. That gate, which may hold the
  // user's own -opt-bisect-limit, is still asked, and a pass runs only if both agree.
  CodegenGate(llvm::LLVMContext &context, Pipeline &pipeline, CrashHandler &crash_handler);
  ~CodegenGate() override;

  // While the new pass manager runs, it may ask here too. Its passes are counted elsewhere.
  void set_optimizing_ir(bool optimizing) { optimizing_ir_ = optimizing; }

  // Returns false, and does nothing, if no legacy pass is running.
  bool announce_fatal_pass();

  bool isEnabled() const override { return true; }
#if LLVM_VERSION_MAJOR >= 21
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef unit) const override {
    return const_cast<CodegenGate *>(this)->should_run(pass, pass, unit);
  }
#elif LLVM_VERSION_MAJOR >= 16
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef unit) override {
    return should_run(pass, pass, unit);
  }
#else
  bool shouldRunPass(const llvm::Pass *pass, llvm::StringRef unit) override;
#endif

private:
  template <typename PassId>
  bool should_run(PassId id, llvm::StringRef name, llvm::StringRef description) {
    const bool user_allows = !users_gate_.isEnabled() || users_gate_.shouldRunPass(id, description);
    return plan_allows(name, description) && user_allows;
  }
  bool plan_allows(llvm::StringRef name, llvm::StringRef description);
  const PassKind &kind_of(llvm::StringRef name, const llvm::Pass *pass);

  llvm::LLVMContext &context_;
  llvm::OptPassGate &users_gate_;
  Pipeline &pipeline_;
  CrashHandler &crash_handler_;
  bool optimizing_ir_ = false;
  PassKinds kinds_;
  CodegenChanges changes_;
  Combiners combiners_;
  // The pass that asked last.
  LegacyFrame latest_;
  // It was told to take its -O0 form.
  bool downgraded_ = false;
};

} // namespace bisect_llvm

#endif

// Makes steps of the new pass manager's passes, which optimize IR.
#ifndef BISECT_LLVM_IR_GATE_H
#define BISECT_LLVM_IR_GATE_H

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <llvm/ADT/Any.h>
#include <llvm/ADT/StringMap.h>

#include "attachment.h"

namespace llvm {
class PassInstrumentationCallbacks;
}

namespace bisect {

// Serves one run of the optimizer, on one thread.
class IrGate {
public:
  // Gives the name in -passes= for a class name, or nothing.
  using PipelineNames = std::function<llvm::StringRef(llvm::StringRef)>;

  // `callbacks` keeps the gate alive. It opens a pipeline when the first pass shows the module.
  static std::shared_ptr<IrGate> install(llvm::PassInstrumentationCallbacks &callbacks,
                                         PipelineNames names);

  explicit IrGate(PipelineNames names) : pipeline_names_(std::move(names)) {}
  ~IrGate();
  IrGate(const IrGate &) = delete;
  IrGate &operator=(const IrGate &) = delete;

  // Says, before any pass runs, that this is the -O0 pipeline.
  void set_unoptimized() { unoptimized_ = true; }
  // Says, before any pass runs, what the pipeline is for. The first word on it stands.
  void suggest_phase(Phase phase) { phase_ = phase_.value_or(phase); }

  // Null before the first pass, and if another gate counts the passes.
  Pipeline *pipeline() const { return attachment_ ? &attachment_->pipeline() : nullptr; }

private:
  struct RunningPass {
    const PassKind *kind;
    bisect_unit unit;
    std::string symbol;
    uint64_t step;
    // Pipeline::passes_told once it was told of this pass, or 0 if it was not.
    uint64_t told;
  };

  bool attach(const llvm::Any &ir);
  bool follows_passes() const;
  const PassKind &kind_of(llvm::StringRef class_name);
  bool should_run(llvm::StringRef class_name, const llvm::Any &ir);
  void skipped();
  void started(llvm::StringRef class_name, const llvm::Any &ir);
  void ended(llvm::StringRef class_name, bool changed);
  void announce_fatal_pass();

  PipelineNames pipeline_names_;
  bool unoptimized_ = false;
  std::optional<Phase> phase_;
  bool saw_pass_ = false;
  // Null if another gate counts these passes.
  std::shared_ptr<Attachment> attachment_;
  llvm::StringMap<PassKind> kinds_;
  // About the pass that is about to start or be skipped. A required pass has none.
  std::optional<Decision> decision_;
  // Outermost first.
  std::vector<RunningPass> running_;
};

} // namespace bisect

#endif

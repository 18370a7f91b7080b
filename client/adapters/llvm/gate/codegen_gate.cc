#include "client/adapters/llvm/gate/codegen_gate.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Pass.h>

#include "client/adapters/llvm/gate/dump.h"

namespace bisect_llvm {
namespace {

Unit unit_of(const LegacyFrame &frame) {
  if (!frame.pass)
    return {};
  const llvm::PassKind kind = frame.pass->getPassKind();
  if (!frame.function)
    return {kind == llvm::PT_Module ? BISECT_UNIT_MODULE : BISECT_UNIT_OTHER, {}};
  if (kind == llvm::PT_Loop || kind == llvm::PT_Region)
    return unit_in(kind == llvm::PT_Loop ? BISECT_UNIT_LOOP : BISECT_UNIT_REGION, *frame.function,
                   frame.entry);
  return unit_in(legacy_machine_function(frame) ? BISECT_UNIT_MACHINE_FUNCTION
                                                : BISECT_UNIT_FUNCTION,
                 *frame.function);
}

// The -O0 form of instruction selection may describe a variable by a virtual register. Optimized
// code that tracks variables by instruction never updates such a DBG_VALUE, and LiveDebugValues
// then crashes on it: with -g, stock 14 and 19 do so at most limits. So it is made undefined.
void drop_virtual_debug_values(llvm::MachineFunction &function) {
  if (!function.useDebugInstrRef())
    return;
  for (llvm::MachineBasicBlock &block : function)
    for (llvm::MachineInstr &instruction : block)
      if (instruction.isDebugValue() &&
          llvm::any_of(instruction.debug_operands(), [](const llvm::MachineOperand &operand) {
            return operand.isReg() && operand.getReg().isVirtual();
          }))
        instruction.setDebugValueUndef();
}

// Only stack coloring removes lifetime markers, and later passes crash on them. Up to LLVM 19 it
// does that even when it is skipped, and has a list of them by the time that it asks.
bool leaves_lifetime_markers(llvm::StringRef skipped_pass) {
  return LLVM_VERSION_MAJOR >= 20 &&
         (skipped_pass == "stack-coloring" || skipped_pass == "Merge disjoint stack slots");
}

void drop_lifetime_markers(llvm::MachineFunction &function) {
  for (llvm::MachineBasicBlock &block : function)
    for (llvm::MachineInstr &instruction : llvm::make_early_inc_range(block))
      if (instruction.getOpcode() == llvm::TargetOpcode::LIFETIME_START ||
          instruction.getOpcode() == llvm::TargetOpcode::LIFETIME_END)
        instruction.eraseFromParent();
}

} // namespace

CodegenGate::CodegenGate(llvm::LLVMContext &context, Pipeline &pipeline,
                         CrashHandler &crash_handler)
    : context_(context), users_gate_(context.getOptPassGate()), pipeline_(pipeline),
      crash_handler_(crash_handler) {
  context_.setOptPassGate(*this);
}

CodegenGate::~CodegenGate() { context_.setOptPassGate(users_gate_); }

#if LLVM_VERSION_MAJOR < 16
bool CodegenGate::shouldRunPass(const llvm::Pass *pass, llvm::StringRef unit) {
  return should_run(pass, pass->getPassName(), unit);
}
#endif

const PassKind &CodegenGate::kind_of(llvm::StringRef name, const llvm::Pass *pass) {
  if (const PassKind *known = kinds_.find(name))
    return *known;
  llvm::SmallVector<llvm::StringRef, 2> spellings;
  if (pass)
    spellings = {pass->getPassName(), argument_of(*pass)};
  return kinds_.add(name, name, spellings);
}

bool CodegenGate::plan_allows(llvm::StringRef name, llvm::StringRef description) {
  LegacyFrame frame = legacy_stack_top();
  if (!frame.pass && optimizing_ir_)
    return true;
  // A pass on an SCC leaves no frame, so the top one is its manager's.
  if (frame.pass && frame.pass->getAsPMDataManager())
    frame = {};
  if (pipeline_.wants_required())
    crash_handler_.arm();
  if (std::exchange(downgraded_, false) && frame.function == latest_.function)
    if (llvm::MachineFunction *function = legacy_machine_function(frame))
      drop_virtual_debug_values(*function);
  if (pipeline_.wants_detail())
    changes_.report_previous(pipeline_, frame);
  const PassKind &kind = kind_of(name, frame.pass);
  const Decision decision =
      pipeline_.decide(Asker::BackEnd, kind, unit_of(frame), [&] { return description.str(); });
  changes_.watch(decision.allowed_step);
  if (frame.pass)
    combiners_.configure(
        *frame.pass, [&] { return argument_of(*frame.pass); }, pipeline_, decision);
  if (frame.pass && dump_wanted(pipeline_, decision.allowed_step))
    dump_around_legacy(frame, argument_of(*frame.pass));
  if (!decision.run && leaves_lifetime_markers(name))
    if (llvm::MachineFunction *function = legacy_machine_function(frame))
      drop_lifetime_markers(*function);
  latest_ = frame;
  downgraded_ = !decision.run && kind.role() == Role::Downgradable;
  return decision.run;
}

bool CodegenGate::announce_fatal_pass() {
  LegacyFrame frame = legacy_stack_top();
  if (!frame.pass)
    return false;
  if (frame.pass == latest_.pass && frame.function == latest_.function)
    return true;
  const llvm::StringRef argument = LLVM_VERSION_MAJOR >= 22 ? argument_of(*frame.pass) : "";
  const llvm::StringRef name = argument.empty() ? frame.pass->getPassName() : argument;
  frame.entry = nullptr;
  pipeline_.announce_fatal(kind_of(name, frame.pass), unit_of(frame));
  return true;
}

} // namespace bisect_llvm

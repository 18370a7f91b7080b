#include "client/adapters/llvm/gate/dump.h"

#include <cstdlib>
#include <fstream>
#include <optional>

#include <llvm/Analysis/LoopPass.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/LegacyPassManagers.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>

#include "client/adapters/llvm/base/ir_unit.h"
#include "client/adapters/llvm/base/mir.h"
#include "client/adapters/llvm/base/private_state.h"
#include "client/adapters/llvm/gate/dump_part.h"
#include "lib/common/variables.h"

namespace bisect_llvm {
namespace {

// The step that has started and not ended.
struct DumpedStep {
  llvm::Module *module;
  // What it runs on, or is about.
  GlobalSet subject;
  // Only for a step that may change any function. Which ones the first part holds is known only
  // when it has ended.
  std::unique_ptr<Snapshot> input;
  ModuleState input_state;
};
std::optional<DumpedStep> dumped;

std::string dump_path(const llvm::Twine &name) {
  return (llvm::Twine(std::getenv(ENV_DUMP_FOLDER)) + "/" + name).str();
}

// A failure is left for bisectctl to report, when it finds no file.
void write_dump(const llvm::Twine &name, llvm::function_ref<void(llvm::raw_ostream &)> print) {
  const std::string path = dump_path(name), unfinished = path + ".new";
  std::error_code error;
  llvm::raw_fd_ostream file(unfinished, error);
  if (error)
    return;
  print(file);
  file.close();
  if (file.has_error())
    file.clear_error();
  else
    std::rename(unfinished.c_str(), path.c_str());
}

// Unnamed values are printed by position, so one new instruction would change every later line.
void name_values(llvm::Module &module) {
  module.getContext().setDiscardValueNames(false);
  // Without a table, the names in a function would not be kept distinct.
  for (llvm::Function &function : module)
    if (!private_name_table(function))
      private_name_table(function) = std::make_unique<llvm::ValueSymbolTable>();
  for (llvm::Function &function : module)
    for (llvm::BasicBlock &block : function) {
      if (block.isEntryBlock())
        for (llvm::Argument &argument : function.args())
          if (!argument.hasName())
            argument.setName("arg");
      if (!block.hasName())
        block.setName("bb");
      for (llvm::Instruction &instruction : block)
        if (!instruction.hasName() && !instruction.getType()->isVoidTy())
          instruction.setName("v");
    }
}

// Passes visit a value's uses in order, so a replay needs that order.
void write_ir(const llvm::Twine &stem) {
  write_dump(stem + ".ll", [&](auto &file) {
    dumped->module->print(file, nullptr, /*ShouldPreserveUseListOrder=*/true);
  });
}

std::unique_ptr<Snapshot> snapshot_ir(const char *side, bool open) {
  return std::make_unique<Snapshot>([&](const GlobalSet &roots) {
    cut_module(*dumped->module, roots, {}, open);
    write_ir(llvm::Twine(side) + DUMP_PART_SUFFIX);
  });
}

void write_ir_and_part(const char *side, bool open) {
  write_ir(side);
  snapshot_ir(side, open)->finish(dumped->subject);
}

// Machine code may name a global that its IR does not, such as the stack's guard.
GlobalSet globals_of(const llvm::MachineFunction &code) {
  GlobalSet globals;
  for (const llvm::MachineBasicBlock &block : code)
    for (const llvm::MachineInstr &instruction : block.instrs()) {
      for (const llvm::MachineOperand &operand : instruction.operands())
        if (operand.isGlobal())
          globals.insert(operand.getGlobal());
      for (const llvm::MachineMemOperand *access : instruction.memoperands())
        if (const auto *global = llvm::dyn_cast_or_null<llvm::GlobalValue>(access->getValue()))
          globals.insert(global);
    }
  return globals;
}

void write_mir_and_part(const char *side, const llvm::MachineModuleInfo &owner,
                        const llvm::MachineFunction &code) {
  const auto print = [&](auto &file) { mir_print(file, owner, &code); };
  write_dump(llvm::Twine(side) + ".mir", print);
  Snapshot([&](const GlobalSet &roots) {
    cut_module(*dumped->module, roots, globals_of(code), false);
    write_dump(llvm::Twine(side) + DUMP_PART_SUFFIX ".mir", print);
  }).finish(dumped->subject);
}

// Before instruction selection there is a machine function, but it is empty.
void write_legacy(const char *side, const LegacyFrame &frame) {
  using Owner = llvm::MachineModuleInfoWrapperPass;
  const llvm::MachineFunction *code = legacy_machine_function(frame);
  if (code && !code->empty())
    write_mir_and_part(
        side, static_cast<Owner *>(frame.pass->getResolver()->findImplPass(&Owner::ID))->getMMI(),
        *code);
  else
    write_ir_and_part(side, false);
}

void write_legacy_after(const LegacyFrame &frame) {
  if (dumped)
    write_legacy("after", frame);
  dumped.reset();
}

// The legacy pass manager tells nobody when a pass ends, and required passes may run before the
// next question. So a pass that writes the dump is put right behind the one that is running.
template <typename Base> struct Follower : Base {
  static inline char id;
  explicit Follower(const LegacyFrame &followed) : Base(id), frame(followed) {}
  llvm::StringRef getPassName() const override { return "bisectd dump"; }
  void getAnalysisUsage(llvm::AnalysisUsage &usage) const override { usage.setPreservesAll(); }
  LegacyFrame frame;
};

struct FunctionFollower final : Follower<llvm::FunctionPass> {
  using Follower::Follower;
  bool runOnFunction(llvm::Function &) override {
    write_legacy_after(frame);
    return false;
  }
};

struct LoopFollower final : Follower<llvm::LoopPass> {
  using Follower::Follower;
  bool runOnLoop(llvm::Loop *, llvm::LPPassManager &) override {
    write_legacy_after(frame);
    return false;
  }
};

void insert_after(llvm::Pass *running, llvm::Pass *added) {
  llvm::PMDataManager &manager = running->getResolver()->getPMDataManager();
  auto &passes = private_passes(manager);
  added->setResolver(new llvm::AnalysisResolver(manager));
  passes.insert(llvm::find(passes, running) + 1, added);
}

void begin_dump(const llvm::Module &module, llvm::StringRef manager, llvm::StringRef argument) {
  dumped = DumpedStep{const_cast<llvm::Module *>(&module), {}, {}, {}};
  name_values(*dumped->module);
  write_dump(DUMP_PASS_FILE,
             [&](auto &file) { file << LLVM_VERSION_MAJOR << ' ' << manager << ' ' << argument; });
}

void add_known_subject() {
  std::string symbol;
  std::getline(std::ifstream(dump_path(DUMP_ABOUT_FILE)), symbol);
  if (const llvm::Function *function = dumped->module->getFunction(symbol))
    add_with_callees(dumped->subject, *function);
}

} // namespace

bool dump_wanted(const Pipeline &pipeline, uint64_t step) {
  static const char *const wanted = std::getenv(ENV_DUMP_FOLDER) ? std::getenv(ENV_DUMP_STEP) : "";
  return step && pipeline.wants_detail() && wanted && step == std::strtoull(wanted, nullptr, 10);
}

void dump_before_ir(const llvm::Any &ir, llvm::StringRef argument) {
  begin_dump(*module_of(ir), "new", argument);
  const auto *scc = ir_as<llvm::LazyCallGraph::SCC>(ir);
  const llvm::Function *function = scc ? nullptr : unit_of(ir).function;
  if (function)
    dumped->subject.insert(function);
  else if (scc)
    for (const llvm::LazyCallGraph::Node &node : *scc)
      add_with_callees(dumped->subject, node.getFunction());
  else
    add_known_subject();
  write_ir_and_part("before", !function);
  if (function)
    return;
  dumped->input_state = state_of(*dumped->module);
  dumped->input = snapshot_ir("before", true);
}

void dump_after_ir() {
  if (!dumped)
    return;
  if (dumped->input) {
    add_changed(dumped->subject, dumped->input_state, state_of(*dumped->module));
    dumped->input->finish(dumped->subject);
  }
  write_ir_and_part("after", dumped->input != nullptr);
  dumped.reset();
}

void dump_around_legacy(const LegacyFrame &frame, llvm::StringRef argument) {
  if (!frame.module)
    return;
  begin_dump(*frame.module, "legacy", argument);
  if (frame.function)
    dumped->subject.insert(frame.function);
  write_legacy("before", frame);
  if (frame.pass->getPassKind() == llvm::PT_Loop)
    insert_after(frame.pass, new LoopFollower(frame));
  // This one also stands in if the pass deletes its loop.
  if (frame.function_pass)
    insert_after(frame.function_pass, new FunctionFollower(frame));
}

} // namespace bisect_llvm

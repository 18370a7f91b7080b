// Unlike debugify, this touches only the functions that the pass gets, and makes each node of
// metadata once. The nodes are kept in a pool of FunctionInfo, and the Nth function of any unit
// uses the Nth entry. No two entries share a line, so a line is recognized wherever it has been
// moved.
#include "client/adapters/llvm/audit/synthetic_check.h"

#include <deque>

#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/ValueHandle.h>

namespace bisect_llvm::audit {
namespace {

struct FunctionInfo {
  llvm::DISubprogram *subprogram = nullptr;
  std::vector<llvm::DILocation *> locations;

  // Of the function that uses it now: how many of the locations it has, and the lines that have a
  // variable.
  std::string symbol;
  size_t locations_used = 0;
  std::vector<unsigned> variables;
};

// The numbers of the latest comparisons that met a line, its variable, and that with a value.
struct LastSeen {
  unsigned location = 0;
  unsigned variable = 0;
  unsigned value = 0;
};

// Nothing may come between these calls and the return.
const llvm::Instruction *last_to_run(const llvm::BasicBlock &block) {
  if (const llvm::Instruction *call = block.getTerminatingMustTailCall())
    return call;
  const llvm::Instruction *call = block.getTerminatingDeoptimizeCall();
  return call ? call : block.getTerminator();
}

class SyntheticCheck final : public Check {
public:
  SyntheticCheck(llvm::Module &module, bool itemize) : module_(module), itemize_(itemize) {}

  Expected prepare(const Bodies &bodies) override;
  Findings compare(const Bodies &bodies) override;
  void withdraw() override;

private:
  void declare_unit();
  FunctionInfo &next_info(llvm::DIBuilder &builder);
  llvm::DILocation *next_location(FunctionInfo &info);
  llvm::DILocalVariable *variable_at(llvm::DIBuilder &builder, FunctionInfo &info,
                                     const llvm::DILocation *location, uint64_t bits);
  uint64_t bits_of(const llvm::Value &value) const;
  void attach_to_ir(llvm::DIBuilder &builder, FunctionInfo &info, llvm::Function &function);
  void attach_to_machine(llvm::DIBuilder &builder, FunctionInfo &info,
                         llvm::MachineFunction &function);
  void mark_seen(const Body &body);
  void count_losses(const FunctionInfo &info, Findings &findings) const;

  llvm::Module &module_;
  bool itemize_;
  llvm::DICompileUnit *unit_ = nullptr;
  std::deque<FunctionInfo> infos_;
  size_t infos_used_ = 0;
  // By line and size.
  llvm::DenseMap<std::pair<unsigned, uint64_t>, llvm::DILocalVariable *> variables_;
  // The functions that may have some of our info.
  std::vector<llvm::WeakVH> instrumented_;
  // By line. There is no line 0.
  std::vector<LastSeen> last_seen_{1};
  unsigned comparison_ = 0;
};

void SyntheticCheck::declare_unit() {
  if (!unit_) {
    llvm::DIBuilder builder(module_);
    unit_ = builder.createCompileUnit(llvm::dwarf::DW_LANG_C, builder.createFile("synthetic", "/"),
                                      "bisectd", /*isOptimized=*/true, "", 0);
    builder.finalize();
  }
  // A pass may have stripped the module.
  if (llvm::NamedMDNode *units = module_.getOrInsertNamedMetadata("llvm.dbg.cu");
      !units->getNumOperands())
    units->addOperand(unit_);
  if (!module_.getModuleFlag("Debug Info Version"))
    module_.addModuleFlag(llvm::Module::Warning, "Debug Info Version",
                          llvm::DEBUG_METADATA_VERSION);
}

FunctionInfo &SyntheticCheck::next_info(llvm::DIBuilder &builder) {
  if (infos_used_ == infos_.size()) {
    llvm::DISubprogram *subprogram = builder.createFunction(
        unit_, "function", "", unit_->getFile(), 1,
        builder.createSubroutineType(builder.getOrCreateTypeArray({})), 1, llvm::DINode::FlagZero,
        llvm::DISubprogram::SPFlagDefinition | llvm::DISubprogram::SPFlagOptimized);
    builder.finalizeSubprogram(subprogram);
    infos_.emplace_back().subprogram = subprogram;
  }
  FunctionInfo &info = infos_[infos_used_++];
  info.locations_used = 0;
  info.variables.clear();
  return info;
}

llvm::DILocation *SyntheticCheck::next_location(FunctionInfo &info) {
  if (info.locations_used == info.locations.size()) {
    info.locations.push_back(
        llvm::DILocation::get(module_.getContext(), last_seen_.size(), 1, info.subprogram));
    last_seen_.emplace_back();
  }
  return info.locations[info.locations_used++];
}

// A variable is known by its line, which it keeps when a pass clones it.
llvm::DILocalVariable *SyntheticCheck::variable_at(llvm::DIBuilder &builder, FunctionInfo &info,
                                                   const llvm::DILocation *location,
                                                   uint64_t bits) {
  const unsigned line = location->getLine();
  info.variables.push_back(line);
  llvm::DILocalVariable *&variable = variables_[{line, bits}];
  if (!variable)
    variable = builder.createAutoVariable(
        info.subprogram, "v" + std::to_string(line), unit_->getFile(), line,
        builder.createBasicType("u" + std::to_string(bits), bits, llvm::dwarf::DW_ATE_unsigned));
  return variable;
}

uint64_t SyntheticCheck::bits_of(const llvm::Value &value) const {
  llvm::Type *type = value.getType();
  return type->isSized() ? module_.getDataLayout().getTypeAllocSizeInBits(type).getKnownMinValue()
                         : 0;
}

void SyntheticCheck::attach_to_ir(llvm::DIBuilder &builder, FunctionInfo &info,
                                  llvm::Function &function) {
  llvm::DIExpression *plain = builder.createExpression();
  const auto give_variable = [&](llvm::Value &value, const llvm::Instruction &at,
                                 const llvm::Instruction &before) {
    const llvm::DILocation *location = at.getDebugLoc().get();
    auto &next = const_cast<llvm::Instruction &>(before);
    builder.insertDbgValueIntrinsic(&value, variable_at(builder, info, location, bits_of(value)),
                                    plain, location,
#if LLVM_VERSION_MAJOR >= 20
                                    next.getIterator());
#else
                                    &next);
#endif
  };
  for (llvm::BasicBlock &block : function) {
    for (llvm::Instruction &instruction : block)
      instruction.setDebugLoc(next_location(info));
    // A block that a pass left without a terminator is for the verifier to find.
    if (!block.getTerminator() || block.isEHPad())
      continue;
    const llvm::Instruction &after_phis = *block.getFirstInsertionPt();
    for (llvm::Instruction &next : llvm::make_range(
             block.begin(), const_cast<llvm::Instruction *>(last_to_run(block))->getIterator()))
      if (!next.getType()->isVoidTy())
        give_variable(next, next,
                      llvm::isa<llvm::PHINode>(next) ? after_phis : *next.getNextNode());
  }
  const llvm::Instruction *last = last_to_run(function.getEntryBlock());
  if (info.variables.empty() && last)
    give_variable(*llvm::ConstantInt::get(llvm::Type::getInt32Ty(module_.getContext()), 0), *last,
                  *last);
}

void SyntheticCheck::attach_to_machine(llvm::DIBuilder &builder, FunctionInfo &info,
                                       llvm::MachineFunction &function) {
  constexpr uint64_t register_bits = 64;
  const llvm::MCInstrDesc &debug_value =
      function.getSubtarget().getInstrInfo()->get(llvm::TargetOpcode::DBG_VALUE);
  llvm::DIExpression *plain = builder.createExpression();
#if LLVM_VERSION_MAJOR >= 16
  function.setUseDebugInstrRef(false);
#endif
  function.getVariableDbgInfo().clear();
  for (llvm::MachineBasicBlock &block : function) {
    for (llvm::MachineInstr &next : llvm::make_early_inc_range(block.instrs()))
      if (next.isDebugInstr())
        next.eraseFromBundle();
      else
        next.setDebugLoc(next.isMetaInstruction() ? nullptr : next_location(info));
    const auto after_phis = block.SkipPHIsAndLabels(block.begin());
    for (auto at = block.begin(); at != block.end() && !at->isTerminator(); ++at) {
      if (at->isMetaInstruction() || !at->getNumExplicitDefs() || !at->getOperand(0).isReg() ||
          !at->getOperand(0).getReg())
        continue;
      llvm::BuildMI(block, at->isPHI() ? after_phis : std::next(at), at->getDebugLoc(), debug_value,
                    /*IsIndirect=*/false, at->getOperand(0).getReg(),
                    variable_at(builder, info, at->getDebugLoc().get(), register_bits), plain);
    }
  }
}

void SyntheticCheck::withdraw() {
  for (llvm::Value *function : instrumented_)
    if (function)
      llvm::stripDebugInfo(llvm::cast<llvm::Function>(*function));
  instrumented_.clear();
  infos_used_ = 0;
}

Expected SyntheticCheck::prepare(const Bodies &bodies) {
  withdraw();
  declare_unit();
  llvm::DIBuilder builder(module_, /*AllowUnresolved=*/true, unit_);
  Expected expected;
  for (const Body &body : bodies) {
    // Debugify leaves out what the linker may replace, such as C++'s inline functions.
    if (!body.function->hasExactDefinition())
      continue;
    FunctionInfo &info = next_info(builder);
    info.symbol = symbol_of(*body.function);
    instrumented_.emplace_back(body.function);
    body.function->setSubprogram(info.subprogram);
    if (body.machine)
      attach_to_machine(builder, info, *body.machine);
    else
      attach_to_ir(builder, info, *body.function);
    expected.locations += info.locations_used;
    expected.values += info.variables.size();
  }
  return expected;
}

void SyntheticCheck::mark_seen(const Body &body) {
  // A pass may make up lines of its own.
  const auto at = [&](unsigned line) -> LastSeen & {
    return last_seen_[line < last_seen_.size() ? line : 0];
  };
  walk(
      body,
      [&](const Operation &operation) {
        if (operation.location)
          at(operation.location->getLine()).location = comparison_;
      },
      [&](const Description &description) {
        // To debugify, a value of the wrong size is as good as none, unless it is an integer.
        if (const llvm::Value *value = description.value; value && !value->getType()->isIntegerTy())
          if (const auto bits = description.variable->getSizeInBits();
              bits && bits_of(*value) && *bits != bits_of(*value))
            return;
        LastSeen &seen = at(description.variable->getLine());
        seen.variable = comparison_;
        if (description.has_value)
          seen.value = comparison_;
      });
}

void SyntheticCheck::count_losses(const FunctionInfo &info, Findings &findings) const {
  Lost lost;
  const auto note = [&](NoteKind kind, unsigned line, const char *prefix) {
    if (itemize_)
      findings.notes.push_back(
          {kind, "", info.symbol, "synthetic", line, prefix ? prefix + std::to_string(line) : ""});
  };
  for (const llvm::DILocation *location :
       llvm::ArrayRef<llvm::DILocation *>(info.locations).take_front(info.locations_used))
    if (last_seen_[location->getLine()].location != comparison_) {
      lost.locations++;
      note(NOTE_KIND(LOCATION_DROPPED), location->getLine(), nullptr);
    }
  for (const unsigned line : info.variables)
    if (last_seen_[line].value != comparison_) {
      (last_seen_[line].variable == comparison_ ? lost.undefined : lost.values)++;
      note(NOTE_KIND(VARIABLE_DROPPED), line, "v");
    }
  if (lost.any())
    findings.lost[info.symbol] += lost;
}

Findings SyntheticCheck::compare(const Bodies &bodies) {
  comparison_++;
  // The pass may have moved or copied the info to other functions.
  const llvm::DenseSet<llvm::Value *> known(instrumented_.begin(), instrumented_.end());
  for (const Body &body : bodies) {
    if (!known.count(body.function))
      instrumented_.emplace_back(body.function);
    if (body.function->hasExactDefinition())
      mark_seen(body);
  }
  Findings findings;
  for (size_t i = 0; i < infos_used_; i++)
    count_losses(infos_[i], findings);
  return findings;
}

} // namespace

std::unique_ptr<Check> make_synthetic_check(llvm::Module &module, bool itemize) {
  return std::make_unique<SyntheticCheck>(module, itemize);
}

} // namespace bisect_llvm::audit

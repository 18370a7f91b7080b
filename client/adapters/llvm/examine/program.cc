#include "client/adapters/llvm/examine/program.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

#include "client/adapters/llvm/examine/assembly.h"
#include "client/adapters/llvm/examine/effects.h"
#include "client/adapters/llvm/examine/facts.h"
#include "client/adapters/llvm/examine/floats.h"
#include "client/adapters/llvm/examine/memory.h"
#include "client/adapters/llvm/examine/races.h"
#include "client/adapters/llvm/examine/restrict.h"
#include "client/adapters/llvm/examine/undefined.h"
#include "client/checks/reliance.h"

namespace bisect_llvm::examine {
namespace {

// Returns a detail with room for the two operands, or nothing if the breach is not about them.
std::string detail_with_operands(const llvm::Instruction &instruction, PB(Promise) promise) {
  if (!instruction.isBinaryOp() || instruction.getType()->getScalarSizeInBits() > 64)
    return "";
  const std::string bits = std::to_string(instruction.getType()->getScalarSizeInBits()) + " bits";
  if (promise == PROMISE(SHIFT))
    return "%d is shifted by %d, and has " + bits;
  const char *sign = instruction.getOpcode() == llvm::Instruction::Add   ? "+"
                     : instruction.getOpcode() == llvm::Instruction::Sub ? "-"
                     : instruction.getOpcode() == llvm::Instruction::Mul ? "*"
                                                                         : nullptr;
  return sign && !instruction.hasNoUnsignedWrap()
             ? std::string("%d ") + sign + " %d does not fit in " + bits
             : "";
}

// For `ffs` and the like, the front end counts the zeros of any value, and then selects another
// result for 0.
bool is_guarded_count(const llvm::Instruction &instruction) {
  const llvm::Intrinsic::ID id = intrinsic_of(instruction);
  if (id != llvm::Intrinsic::ctlz && id != llvm::Intrinsic::cttz)
    return false;
  const llvm::Value *value = &instruction;
  while (value->hasOneUse() && llvm::isa<llvm::BinaryOperator, llvm::CastInst>(value->user_back()))
    value = value->user_back();
  return value->hasOneUse() && llvm::isa<llvm::SelectInst>(value->user_back()) &&
         value->user_back()->getOperand(0) != value;
}

// In C it is undefined to compute such a value at all, so there is no need to follow it to a use.
// Vector code is left out, as the headers of intrinsics rely on lanes that are never used.
void check_result(Runtime &runtime, llvm::Instruction &instruction) {
  llvm::Instruction *point = point_after(instruction);
  if (!point || !instruction.getType()->isIntOrPtrTy() || is_guarded_count(instruction))
    return;
  Builder builder(point);
  for (const Breach &breach : breaches_of_result(builder, instruction)) {
    llvm::Constant *site = runtime.site(instruction);
    const std::string detail = detail_with_operands(instruction, breach.promise);
    if (detail.empty()) {
      runtime.check(builder, breach, site);
      continue;
    }
    const auto operand = [&](unsigned index) {
      return builder.CreateSExt(instruction.getOperand(index), builder.getInt64Ty());
    };
    runtime.call(builder, RUNTIME(bisect_check_values),
                 {breach.condition, builder.getInt32(breach.promise), site, runtime.text(detail),
                  operand(0), operand(1)});
  }
}

// A caller in another file has its own check, but it is here that the promise must be withdrawn.
void check_parameters(Runtime &runtime, llvm::Function &function) {
  Builder builder(point_of_entry(function));
  for (llvm::Argument &argument : function.args())
    for (const Breach &breach : breaches_of_attributes(
             builder, &argument, function.getAttributes().getParamAttrs(argument.getArgNo()),
             "argument " + std::to_string(argument.getArgNo() + 1)))
      runtime.check(builder, breach, runtime.site(function, place_of(function)));
}

// The optimizer may call such a function where the program does not, so every function notes it.
void note_library_definitions(Runtime &runtime, llvm::ArrayRef<llvm::Function *> functions) {
  const llvm::TargetLibraryInfoImpl library{llvm::Triple(runtime.module().getTargetTriple())};
  for (const llvm::Function *defined : functions) {
    llvm::LibFunc known;
    if (defined->hasLocalLinkage() || defined->hasAvailableExternallyLinkage() ||
        !library.getLibFunc(*defined, known))
      continue;
    const std::string symbol = symbol_of(*defined).str();
    for (llvm::Function *function : functions) {
      Builder builder(point_of_entry(*function));
      runtime.check(builder,
                    {builder.getTrue(), reliance_of_definition(symbol.c_str()),
                     "the program defines " + symbol, CHECK_FLAG_UNCHECKED},
                    runtime.site(*defined, place_of(*defined)));
    }
  }
}

void note_reliances(Runtime &runtime, const Survey &survey) {
  for (llvm::Instruction *instruction : survey.code) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(instruction);
    const llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !callee->isDeclaration())
      continue;
    const std::string name = callee->getName().str();
    if (const PB(Promise) promise = reliance_of_call(name.c_str()))
      runtime.note_unchecked(*instruction, promise, "a call of " + name);
  }
}

void check_function(Runtime &runtime, EffectChecks &effects, llvm::Function &function) {
  const Survey survey = survey_of(function);
  check_memory(runtime, survey);
  check_restrict(runtime, survey);
  check_races(runtime, survey);
  for (llvm::Instruction *instruction : survey.code) {
    if (!survey.only_copied.contains(instruction))
      check_result(runtime, *instruction);
    check_undefined(runtime, *instruction);
    check_assembly(runtime, *instruction);
  }
  note_float_licences(runtime, survey.code);
  note_reliances(runtime, survey);
  check_parameters(runtime, function);
  effects.add(survey);
}

} // namespace

void check_program(Runtime &runtime, llvm::ArrayRef<llvm::Function *> functions) {
  EffectChecks effects(runtime, functions);
  for (llvm::Function *function : functions)
    check_function(runtime, effects, *function);
  note_library_definitions(runtime, functions);
}

} // namespace bisect_llvm::examine

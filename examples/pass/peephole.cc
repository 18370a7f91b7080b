// A small out-of-tree LLVM pass that guards each of its rewrites with libbisect. One of its rules
// is wrong on purpose.

// libtool defines this, and LLVM uses it as a name.
#undef PIC

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <bisect.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// Ask once the pattern has matched, so that only real rewrites are numbered. There is no pipeline
// to pass: libbisect finds the one that bisectd's adapter runs, and allows everything without it.
bool may_apply(const char *rule) { return bisect_transformation_begin(nullptr, rule) > 0; }

bool commit(Instruction &old, Value *replacement) {
  old.replaceAllUsesWith(replacement);
  old.eraseFromParent();
  bisect_transformation_commit(nullptr);
  return true;
}

// x << 1 becomes x + x.
bool add_for_shift(Instruction &old) {
  Value *x = nullptr;
  if (!match(&old, m_Shl(m_Value(x), m_One())) || !may_apply("add-for-shift"))
    return false;
  return commit(old, IRBuilder<>(&old).CreateAdd(x, x, "doubled"));
}

// x / 8 becomes x >> 3. This is the planted bug: it rounds a negative x the wrong way.
bool shift_for_divide(Instruction &old) {
  Value *x = nullptr;
  const APInt *divisor = nullptr;
  if (!match(&old, m_SDiv(m_Value(x), m_Power2(divisor))) || !may_apply("shift-for-divide"))
    return false;
  return commit(old, IRBuilder<>(&old).CreateAShr(x, divisor->logBase2(), "divided"));
}

// x * 10 becomes (x << 1) + (x << 3). It is a trial: the sum is built, and taken out again if it
// turns out too long.
bool expand_multiply(Instruction &old) {
  constexpr size_t longest = 3;
  Instruction *x = nullptr;
  const APInt *factor = nullptr;
  if (!match(&old, m_Mul(m_Instruction(x), m_APInt(factor))) || factor->isZero() ||
      !may_apply("expand-multiply"))
    return false;
  SmallVector<Instruction *> added;
  IRBuilder<ConstantFolder, IRBuilderCallbackInserter> builder(
      old.getContext(), ConstantFolder(), {[&](Instruction *next) { added.push_back(next); }});
  builder.SetInsertPoint(&old);
  Value *sum = nullptr;
  for (unsigned bit = 0; bit < factor->getBitWidth(); bit++) {
    if (!(*factor)[bit])
      continue;
    Value *term = bit ? builder.CreateShl(x, bit, "term") : x;
    sum = sum ? builder.CreateAdd(sum, term, "expanded") : term;
  }
  if (added.size() <= longest)
    return commit(old, sum);
  // Putting the code back needs no permission, so no limit can leave half of the sum behind.
  for (Instruction *next : reverse(added))
    next->eraseFromParent();
  bisect_transformation_undo(nullptr);
  return false;
}

// It is not marked as required: only a pass that can be skipped is a step.
struct PeepholePass : PassInfoMixin<PeepholePass> {
  static StringRef name() { return "PeepholePass"; }

  static PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    bool changed = false;
    for (Instruction &next : make_early_inc_range(instructions(function)))
      changed |= add_for_shift(next) || shift_for_divide(next) || expand_multiply(next);
    return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

void register_pass(PassBuilder &builder) {
  builder.registerOptimizerLastEPCallback([](ModulePassManager &passes, auto &&...) {
    passes.addPass(createModuleToFunctionPassAdaptor(PeepholePass()));
  });
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "peephole", "1", register_pass};
}

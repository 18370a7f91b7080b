#include "client/adapters/llvm/examine/undefined.h"

#include <llvm/Analysis/ValueTracking.h>

#include "client/adapters/llvm/examine/facts.h"

namespace bisect_llvm::examine {
namespace {

// A global in a section of its own may be one element of an array that the linker makes.
std::optional<uint64_t> size_of_object(const llvm::Value &object) {
  if (const auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&object))
    return size_of(*slot);
  const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(&object);
  if (!global || global->isDeclarationForLinker() || global->isInterposable() ||
      global->hasSection() || global->isThreadLocal())
    return std::nullopt;
  return global->getParent()->getDataLayout().getTypeAllocSize(global->getValueType());
}

// Before a thunk has adjusted `this`, the front end already gives it the derived class's alignment.
bool is_of_thunk(const llvm::Instruction &instruction) {
  const llvm::DILocation *location = instruction.getDebugLoc();
  return location && location->getScope()->getSubprogram()->isThunk();
}

class UndefinedChecks {
public:
  UndefinedChecks(Runtime &runtime, llvm::Instruction &instruction)
      : runtime_(runtime), instruction_(instruction), builder_(&instruction) {}

  void add_all();

private:
  void add(const Breach &breach) {
    if (!is_zero(breach.condition))
      runtime_.check(builder_, breach, runtime_.site(instruction_));
  }
  llvm::Value *unless_empty(llvm::Value *size, llvm::Value *condition) {
    return builder_.CreateAnd(condition, builder_.CreateIsNotNull(size));
  }

  bool is_plainly_right(const Access &access) const;
  void add_bounds(const Access &access);
  void add_alignment(const Access &access);
  void add_overlap(llvm::MemCpyInst &copy);
  void add_assumption(llvm::CallBase &assumption);
  void add_arguments(llvm::CallBase &call);

  Runtime &runtime_;
  llvm::Instruction &instruction_;
  Builder builder_;
};

// Most accesses are at a fixed offset in a named object, and need no check.
bool UndefinedChecks::is_plainly_right(const Access &access) const {
  const llvm::DataLayout &layout = runtime_.module().getDataLayout();
  int64_t offset = 0;
  const llvm::Value *object =
      llvm::GetPointerBaseWithConstantOffset(access.pointer->get(), offset, layout);
  const std::optional<uint64_t> room = size_of_object(*object);
  const auto *size = llvm::dyn_cast<llvm::ConstantInt>(access.size);
  const auto start = static_cast<uint64_t>(offset);
  return room && size && start <= *room && size->getZExtValue() <= *room - start &&
         llvm::commonAlignment(object->getPointerAlignment(layout), start) >= access.alignment;
}

void UndefinedChecks::add_bounds(const Access &access) {
  llvm::Value *object = llvm::getUnderlyingObject(access.pointer->get(), /*MaxLookup=*/0);
  const std::optional<uint64_t> room = size_of_object(*object);
  if (!room || !is_plain_pointer(*object))
    return;
  llvm::Value *start = address_of(builder_, *access.pointer);
  llvm::Value *offset = builder_.CreateSub(start, address_of(builder_, object));
  llvm::Value *size = builder_.CreateZExtOrTrunc(access.size, offset->getType());
  llvm::Value *end = builder_.getInt64(*room);
  llvm::Value *starts_outside = builder_.CreateICmpUGT(offset, end);
  llvm::Value *outside = builder_.CreateOr(
      starts_outside, builder_.CreateICmpUGT(size, builder_.CreateSub(end, offset)));
  const bool writes = access.kind & CHECK_WRITE;
  add({unless_empty(size, outside), PROMISE(BOUNDS),
       std::string(writes ? "a write" : "a read") + " goes outside an object of " +
           std::to_string(*room) + " bytes",
       writes ? CHECK_FLAG_WRITES : 0});
}

void UndefinedChecks::add_alignment(const Access &access) {
  const uint64_t alignment = access.alignment.value();
  if (alignment > 1 && !is_of_thunk(instruction_))
    add({unless_empty(access.size, is_misaligned(builder_, *access.pointer, alignment)),
         PROMISE(ALIGNMENT),
         "an access is not aligned to " + std::to_string(alignment) + " bytes"});
}

// LLVM allows a copy onto itself, which is how a struct is assigned to itself.
void UndefinedChecks::add_overlap(llvm::MemCpyInst &copy) {
  llvm::Value *to = address_of(builder_, copy.getRawDest());
  llvm::Value *distance = builder_.CreateSub(to, address_of(builder_, copy.getRawSource()));
  llvm::Value *size = builder_.CreateZExtOrTrunc(copy.getLength(), distance->getType());
  llvm::Value *forwards = builder_.CreateICmpULT(distance, size);
  llvm::Value *near =
      builder_.CreateOr(forwards, builder_.CreateICmpULT(builder_.CreateNeg(distance), size));
  add({unless_empty(distance, near), PROMISE(RESTRICT), "the two sides of a memcpy overlap"});
}

void UndefinedChecks::add_assumption(llvm::CallBase &assumption) {
  add({builder_.CreateNot(assumption.getArgOperand(0)), PROMISE(UNREACHABLE),
       "a condition that is assumed to hold is false"});
  for (unsigned index = 0; index < assumption.getNumOperandBundles(); index++) {
    const llvm::OperandBundleUse fact = assumption.getOperandBundleAt(index);
    if (fact.Inputs.empty() || !is_plain_pointer(*fact.Inputs[0]))
      continue;
    if (fact.getTagName() == "nonnull")
      add({builder_.CreateIsNull(fact.Inputs[0]), PROMISE(NOT_NULL),
           "a pointer that is assumed not to be null is null"});
    if (fact.getTagName() == "align" && fact.Inputs.size() == 2)
      if (const auto *alignment = llvm::dyn_cast<llvm::ConstantInt>(fact.Inputs[1]))
        add({is_misaligned(builder_, fact.Inputs[0], alignment->getZExtValue()), PROMISE(ALIGNMENT),
             "a pointer lacks the alignment that it is assumed to have"});
  }
}

// Without noundef a wrong argument is only poison, which the callee may leave unused.
void UndefinedChecks::add_arguments(llvm::CallBase &call) {
  const llvm::Function *callee = call.getCalledFunction();
  for (unsigned index = 0; index < call.arg_size(); index++) {
    llvm::Value *argument = call.getArgOperand(index);
    if (!call.paramHasAttr(index, llvm::Attribute::NoUndef) ||
        llvm::isa<llvm::UndefValue, llvm::AllocaInst>(argument))
      continue;
    llvm::AttributeSet attributes = call.getAttributes().getParamAttrs(index);
    if (callee && callee->isDeclaration())
      attributes =
          attributes.addAttributes(call.getContext(), callee->getAttributes().getParamAttrs(index));
    for (const Breach &breach : breaches_of_attributes(builder_, argument, attributes,
                                                       "argument " + std::to_string(index + 1)))
      add(breach);
  }
}

void UndefinedChecks::add_all() {
  const auto accesses = accesses_of(instruction_);
  for (const Access &access : accesses)
    if (!is_plainly_right(access)) {
      add_bounds(access);
      add_alignment(access);
    }
  auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction_);
  if (auto *copy = llvm::dyn_cast<llvm::MemCpyInst>(&instruction_); copy && accesses.size() == 2)
    add_overlap(*copy);
  else if (intrinsic_of(instruction_) == llvm::Intrinsic::assume)
    add_assumption(*call);
  else if (call && !llvm::isa<llvm::IntrinsicInst>(call))
    add_arguments(*call);
  else if (llvm::isa<llvm::UnreachableInst>(instruction_))
    add({builder_.getTrue(), PROMISE(UNREACHABLE), "code that is marked as unreachable runs"});
  else if (llvm::isa<llvm::ReturnInst>(instruction_) &&
           instruction_.getFunction()->doesNotReturn() &&
           point_of_exit(instruction_) == &instruction_)
    add({builder_.getTrue(), PROMISE(UNREACHABLE), "a function that is marked not to return does"});
}

} // namespace

void check_undefined(Runtime &runtime, llvm::Instruction &instruction) {
  UndefinedChecks(runtime, instruction).add_all();
}

} // namespace bisect_llvm::examine

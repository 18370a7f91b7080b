#include "client/adapters/llvm/examine/memory.h"

#include <llvm/IR/Dominators.h>

#include "client/adapters/llvm/examine/type_path.h"
#include "client/checks/overwrites.h"

namespace bisect_llvm::examine {
namespace {

// A larger local would take too long to fill at every call.
constexpr uint64_t largest_followed_local = 64 << 10;

llvm::StringRef callee_name(const llvm::CallBase &call) {
  return call.getCalledOperand()->stripPointerCasts()->getName();
}

bool is_setjmp(const llvm::Instruction *instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(instruction);
  return call && call->hasFnAttr(llvm::Attribute::ReturnsTwice) && call->getType()->isIntegerTy() &&
         callee_name(*call).contains("setjmp");
}

// One whose address escapes stays in memory, so longjmp does not undo a change to it.
bool may_live_in_register(const Local &local) {
  return !local.escapes && local.size <= largest_followed_local &&
         llvm::none_of(local.accesses,
                       [](const llvm::Instruction *access) { return access->isVolatile(); });
}

bool is_always_written_first(const Local &local, const llvm::DominatorTree &dominators) {
  return llvm::any_of(local.accesses, [&](const llvm::Instruction *store) {
    return llvm::isa<llvm::StoreInst>(store) &&
           llvm::all_of(local.accesses, [&](const llvm::Instruction *other) {
             return llvm::isa<llvm::StoreInst>(other) || dominators.dominates(store, other);
           });
  });
}

class MemoryChecks {
public:
  MemoryChecks(Runtime &runtime, const Survey &survey)
      : runtime_(runtime), survey_(survey), function_(survey.function) {}

  void add_all();

private:
  void choose_locals();
  void follow_life(const Local &local);
  void forget_types(llvm::Instruction *point, llvm::Value *start, llvm::Value *size);
  void forget_copied_arguments();
  void add(llvm::Instruction &instruction);
  void add_access(llvm::Instruction &instruction, const Access &access);
  void add_copy(llvm::CallBase &call, llvm::Value *from, llvm::Value *size);
  void add_call(llvm::CallBase &call);
  void add_allocation(llvm::CallBase &call);
  void add_overwrite(llvm::CallBase &call);
  void add_setjmp(llvm::Instruction &call);
  void add_exit(llvm::Instruction &exit);

  Runtime &runtime_;
  const Survey &survey_;
  llvm::Function &function_;
  std::vector<const Local *> followed_;
  // Most locals are simple and written first. No check of theirs could fire, so they have none.
  llvm::SmallPtrSet<const llvm::Value *, 16> safe_;
  // The simple locals that the program has declared. Even to copy one is to read it.
  llvm::SmallPtrSet<const llvm::Value *, 16> variables_;
};

void MemoryChecks::choose_locals() {
  const bool calls_setjmp = llvm::any_of(survey_.code, is_setjmp);
  const llvm::DominatorTree dominators(function_);
  for (const Local &local : survey_.locals) {
    if (!calls_setjmp && local_is_simple(local) && is_always_written_first(local, dominators))
      safe_.insert(local.slot);
    else
      followed_.push_back(&local);
    llvm::Type *type = local.slot->getAllocatedType();
    if (!local.starts.empty() && (type->isIntOrPtrTy() || type->isFloatingPointTy()))
      variables_.insert(local.slot);
  }
}

void MemoryChecks::forget_types(llvm::Instruction *point, llvm::Value *start, llvm::Value *size) {
  Builder builder(point);
  runtime_.call(builder, RUNTIME(bisect_check_allocated), {start, size});
}

void MemoryChecks::follow_life(const Local &local) {
  llvm::Value *size = Builder(function_.getContext()).getInt64(local.size);
  if (local.size > largest_followed_local) {
    for (llvm::Instruction *point : local_beginnings(local))
      forget_types(point, local.slot, size);
    return;
  }
  llvm::Constant *site = runtime_.site(function_, local.place);
  for (llvm::Instruction *point : local_beginnings(local)) {
    Builder builder(point);
    runtime_.call(builder, RUNTIME(bisect_check_local_begins), {local.slot, size, site});
  }
  for (llvm::Instruction *end : local.ends) {
    Builder builder(end);
    runtime_.call(builder, RUNTIME(bisect_check_local_ends), {local.slot, size, site});
  }
}

void MemoryChecks::forget_copied_arguments() {
  for (llvm::Argument &argument : function_.args())
    if (argument.hasByValAttr() && is_plain_pointer(argument))
      if (const auto size = size_of(runtime_.module(), argument.getParamByValType()))
        forget_types(point_of_entry(function_), &argument,
                     Builder(function_.getContext()).getInt64(*size));
}

void MemoryChecks::add_access(llvm::Instruction &instruction, const Access &access) {
  llvm::Value *pointer = *access.pointer;
  if (safe_.contains(pointer))
    return;
  llvm::Constant *type = runtime_.text(instruction.isAtomic() ? "" : type_path_of(instruction));
  llvm::Constant *site = runtime_.site(instruction);
  if (access.kind == CHECK_READ) {
    const bool needs_value = !survey_.only_copied.contains(&instruction) ||
                             (variables_.contains(pointer) && !instruction.use_empty());
    Builder builder(&instruction);
    runtime_.call(builder, RUNTIME(bisect_check_load),
                  {pointer, access.size, type, builder.getInt1(needs_value), site});
  } else {
    Builder builder(instruction.getNextNode());
    runtime_.call(builder, RUNTIME(bisect_check_store), {pointer, access.size, type, site});
  }
}

// The first argument is the destination. `from` is null for a fill.
void MemoryChecks::add_copy(llvm::CallBase &call, llvm::Value *from, llvm::Value *size) {
  llvm::Instruction *point = point_after(call);
  llvm::Value *to = call.getArgOperand(0);
  if (!point || !is_plain_pointer(*to) || !size->getType()->isIntegerTy())
    return;
  Builder builder(point);
  runtime_.call(
      builder, RUNTIME(bisect_check_copy),
      {to, from && is_plain_pointer(*from) ? from : runtime_.text(""), size, runtime_.site(call)});
}

void MemoryChecks::add_allocation(llvm::CallBase &call) {
  const llvm::Attribute sizes = call.getAttributes().getFnAttr(llvm::Attribute::AllocSize);
  llvm::Instruction *point = point_after(call);
  if (!sizes.isValid() || !point || !is_plain_pointer(call))
    return;
  Builder builder(point);
  const auto argument = [&](unsigned index) {
    return builder.CreateZExtOrTrunc(call.getArgOperand(index), builder.getInt64Ty());
  };
  const auto [each, count] = sizes.getAllocSizeArgs();
  llvm::Value *size = argument(each);
  forget_types(point, &call, count ? builder.CreateMul(size, argument(*count)) : size);
}

void MemoryChecks::add_overwrite(llvm::CallBase &call) {
  const overwrite_arguments *at =
      overwrite_by_call(callee_name(call).str().c_str(), call.arg_size());
  const auto is_size = [&](unsigned index) {
    return call.getArgOperand(index)->getType()->isIntegerTy(64);
  };
  if (!at || !is_plain_pointer(*call.getArgOperand(at->start)) || !is_size(at->size) ||
      (at->count && !is_size(at->count)))
    return;
  Builder builder(&call);
  llvm::Value *size = call.getArgOperand(at->size);
  runtime_.call(builder, RUNTIME(bisect_check_overwritten),
                {call.getArgOperand(at->start),
                 at->count ? builder.CreateMul(size, call.getArgOperand(at->count)) : size});
}

void MemoryChecks::add_call(llvm::CallBase &call) {
  const llvm::StringRef name = callee_name(call);
  const auto is_any = [&](std::initializer_list<llvm::StringRef> names) {
    return call.arg_size() >= 3 && llvm::is_contained(names, name);
  };
  if (llvm::isa<llvm::MemTransferInst>(call) ||
      is_any({"memcpy", "memmove", "mempcpy", "__memcpy_chk", "__memmove_chk"}))
    return add_copy(call, call.getArgOperand(1), call.getArgOperand(2));
  if (llvm::isa<llvm::MemSetInst>(call) || is_any({"memset", "__memset_chk"}))
    return add_copy(call, nullptr, call.getArgOperand(2));
  add_allocation(call);
  const llvm::Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration() || callee->isIntrinsic())
    return;
  Builder builder(&call);
  for (llvm::Value *argument : call.args())
    if (is_plain_pointer(*argument) && !llvm::isa<llvm::Constant, llvm::AllocaInst>(argument))
      runtime_.call(builder, RUNTIME(bisect_check_passed), {argument, runtime_.site(call)});
  add_overwrite(call);
}

void MemoryChecks::add_setjmp(llvm::Instruction &call) {
  llvm::Instruction *point = point_after(call);
  if (!point)
    return;
  Builder builder(point);
  for (const Local *local : followed_)
    if (may_live_in_register(*local) && local->slot->comesBefore(point_of_entry(function_)))
      runtime_.call(builder, RUNTIME(bisect_check_setjmp),
                    {&call, local->slot,
                     add_slot(function_, llvm::ArrayType::get(builder.getInt8Ty(), local->size)),
                     builder.getInt64(local->size), runtime_.site(function_, local->place)});
}

void MemoryChecks::add_exit(llvm::Instruction &exit) {
  Builder builder(point_of_exit(exit));
  for (const Local *local : followed_)
    runtime_.call(builder, RUNTIME(bisect_check_local_freed),
                  {local->slot, builder.getInt64(local->size)});
}

void MemoryChecks::add(llvm::Instruction &instruction) {
  if (is_setjmp(&instruction))
    add_setjmp(instruction);
  else if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    add_call(*call);
  else if (llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(instruction))
    add_exit(instruction);
  else
    for (const Access &access : accesses_of(instruction))
      add_access(instruction, access);
}

// Lives come last, so that each begins before the check of the first access.
void MemoryChecks::add_all() {
  choose_locals();
  for (llvm::Instruction *instruction : survey_.code)
    add(*instruction);
  for (const Local *local : followed_)
    follow_life(*local);
  forget_copied_arguments();
}

} // namespace

void check_memory(Runtime &runtime, const Survey &survey) {
  MemoryChecks(runtime, survey).add_all();
}

} // namespace bisect_llvm::examine

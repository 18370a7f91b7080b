#include "client/adapters/llvm/examine/restrict.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Dominators.h>

namespace bisect_llvm::examine {
namespace {

bool is_restrict(const llvm::Argument &argument) {
  return argument.hasNoAliasAttr() && !argument.hasStructRetAttr() && !argument.hasByValAttr();
}

// Whether the instruction may hand a restrict pointer on, so that a pointer from memory may be
// based on it.
bool leaks_restrict(llvm::Instruction &instruction, const PointerSources &sources) {
  const auto is_based = [&](const llvm::Value *value) {
    return value->getType()->isPointerTy() &&
           llvm::any_of(sources.of(value), [](const llvm::Value *source) {
             const auto *argument = llvm::dyn_cast<llvm::Argument>(source);
             return argument && is_restrict(*argument);
           });
  };
  if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return is_based(store->getValueOperand()) && !sources.looks_through(store->getPointerOperand());
  if (instruction.getType()->isVectorTy() && llvm::isa<llvm::GetElementPtrInst>(instruction))
    return is_based(instruction.getOperand(0));
  return !llvm::isa<llvm::LoadInst, llvm::GetElementPtrInst, llvm::BitCastInst, llvm::ICmpInst,
                    llvm::PHINode, llvm::SelectInst, llvm::ReturnInst, llvm::MemIntrinsic>(
             instruction) &&
         llvm::any_of(instruction.operand_values(), is_based);
}

// Returns the base as checks.h numbers it, or nothing if it is unknown or cannot matter.
std::optional<unsigned> base_among(llvm::ArrayRef<const llvm::Value *> sources, bool any_leaks) {
  std::optional<unsigned> common;
  for (const llvm::Value *source : sources) {
    const auto *argument = llvm::dyn_cast<llvm::Argument>(source);
    const bool is_known = argument || llvm::isa<llvm::GlobalVariable>(source) ||
                          (llvm::isa<llvm::LoadInst>(source) && !any_leaks);
    const unsigned base = argument && is_restrict(*argument) ? argument->getArgNo() + 1 : 0;
    if (!is_known || common.value_or(base) != base)
      return std::nullopt;
    common = base;
  }
  return common;
}

struct ScopeMembers {
  // Each begins a new run.
  Instructions declarations;
  // The accesses that are in it and in no other of its domain, and those said not to alias them.
  Instructions inside;
  Instructions outside;
};
using ScopeTable = llvm::MapVector<const llvm::MDNode *, ScopeMembers>;

llvm::SmallVector<const llvm::MDNode *, 4> scopes_in(const llvm::MDNode *list) {
  llvm::SmallVector<const llvm::MDNode *, 4> scopes;
  if (list)
    for (const llvm::MDOperand &operand : list->operands())
      if (const auto *scope = llvm::dyn_cast<llvm::MDNode>(operand))
        scopes.push_back(scope);
  return scopes;
}

const llvm::MDNode *domain_of(const llvm::MDNode *scope) {
  return llvm::AliasScopeNode(scope).getDomain();
}

ScopeTable scopes_of(const Instructions &code) {
  ScopeTable scopes;
  for (llvm::Instruction *instruction : code) {
    if (const auto *declaration = llvm::dyn_cast<llvm::NoAliasScopeDeclInst>(instruction))
      for (const llvm::MDNode *scope : scopes_in(declaration->getScopeList()))
        scopes[scope].declarations.push_back(instruction);
    if (accesses_of(*instruction).empty())
      continue;
    const auto own = scopes_in(instruction->getMetadata(llvm::LLVMContext::MD_alias_scope));
    for (const llvm::MDNode *scope : own)
      if (llvm::none_of(own, [&](const llvm::MDNode *other) {
            return other != scope && domain_of(other) == domain_of(scope);
          }))
        scopes[scope].inside.push_back(instruction);
    for (const llvm::MDNode *scope :
         scopes_in(instruction->getMetadata(llvm::LLVMContext::MD_noalias)))
      if (!llvm::is_contained(own, scope))
        scopes[scope].outside.push_back(instruction);
  }
  return scopes;
}

// A scope with no declaration should hold for the whole function. But the passes that version a
// loop declare none, and mean one run of the loop. They give their domains names.
bool has_known_extent(const llvm::MDNode *node, const ScopeMembers &scope) {
  const auto is_name = [](const llvm::MDOperand &part) { return llvm::isa<llvm::MDString>(part); };
  return !scope.declarations.empty() ||
         (domain_of(node) && llvm::none_of(domain_of(node)->operands(), is_name));
}

bool may_free(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call && !llvm::isa<llvm::IntrinsicInst>(call) && !call->onlyReadsMemory() &&
         !call->hasFnAttr(llvm::Attribute::NoFree) &&
         llvm::any_of(call->args(), [](const llvm::Use &use) { return is_plain_pointer(*use); });
}

// Memory that is freed may come back as another object. So this returns a slot with a number that
// changes whenever that may happen, and that makes another run when it is added to one.
llvm::Value *count_frees(const Survey &survey) {
  constexpr uint64_t beyond_any_run = uint64_t{1} << 40;
  Builder builder(point_of_entry(survey.function));
  llvm::Value *slot = add_slot(survey.function, builder.getInt64Ty());
  builder.CreateStore(builder.getInt64(0), slot);
  for (llvm::Instruction *instruction : survey.code)
    if (may_free(*instruction)) {
      builder.SetInsertPoint(instruction);
      llvm::Value *count = builder.CreateLoad(builder.getInt64Ty(), slot);
      builder.CreateStore(builder.CreateAdd(count, builder.getInt64(beyond_any_run)), slot);
    }
  return slot;
}

void check_scope(Runtime &runtime, const ScopeMembers &scope, const llvm::DominatorTree &dominators,
                 llvm::Value *frees) {
  llvm::Function &function = *scope.inside.front()->getFunction();
  llvm::PointerType *type = byte_pointer_type(function.getContext());
  llvm::Value *slot = add_slot(function, type);
  const bool is_declared = !scope.declarations.empty();
  for (const bool is_inside : {true, false})
    for (llvm::Instruction *instruction : is_inside ? scope.inside : scope.outside) {
      // One that has been hoisted above the declaration is no part of the run before.
      if (is_declared && llvm::none_of(scope.declarations, [&](const llvm::Instruction *start) {
            return dominators.dominates(start, instruction);
          }))
        continue;
      Builder builder(instruction);
      llvm::Value *run = builder.CreateLoad(type, slot);
      if (is_declared)
        run = builder.CreateGEP(builder.getInt8Ty(), run,
                                builder.CreateLoad(builder.getInt64Ty(), frees));
      for (const Access &access : accesses_of(*instruction))
        runtime.call(builder, RUNTIME(bisect_check_restrict_access),
                     {run, builder.getInt32(is_inside), *access.pointer, access.size,
                      builder.getInt32(access.kind), runtime.site(*instruction)});
    }
  for (llvm::Instruction *start :
       is_declared ? scope.declarations : Instructions{point_of_entry(function)}) {
    Builder builder(start);
    builder.CreateStore(runtime.call(builder, RUNTIME(bisect_check_restrict_enter), {}), slot);
  }
}

} // namespace

void check_restrict(Runtime &runtime, const Survey &survey) {
  if (llvm::none_of(survey.function.args(), is_restrict))
    return;
  const PointerSources sources(survey.locals);
  const bool any_leaks = llvm::any_of(survey.code, [&](llvm::Instruction *instruction) {
    return leaks_restrict(*instruction, sources);
  });
  Builder builder(point_of_entry(survey.function));
  llvm::Value *run = runtime.call(builder, RUNTIME(bisect_check_restrict_enter), {});
  for (llvm::Instruction *instruction : survey.code) {
    builder.SetInsertPoint(instruction);
    for (const Access &access : accesses_of(*instruction))
      if (const auto base = base_among(sources.of(*access.pointer), any_leaks))
        runtime.call(builder, RUNTIME(bisect_check_restrict_access),
                     {run, builder.getInt32(*base), *access.pointer, access.size,
                      builder.getInt32(access.kind), runtime.site(*instruction)});
  }
}

void check_scopes(Runtime &runtime, const Survey &survey) {
  ScopeTable scopes = scopes_of(survey.code);
  scopes.remove_if([](const auto &entry) {
    const auto &[node, scope] = entry;
    return scope.inside.empty() || scope.outside.empty() || !has_known_extent(node, scope);
  });
  if (scopes.empty())
    return;
  const llvm::DominatorTree dominators(survey.function);
  llvm::Value *frees = count_frees(survey);
  for (const auto &entry : scopes)
    check_scope(runtime, entry.second, dominators, frees);
}

} // namespace bisect_llvm::examine

#include "client/adapters/llvm/examine/effects.h"

#include <llvm/Analysis/ValueTracking.h>
#if LLVM_VERSION_MAJOR >= 17
#include <llvm/IR/AttributeMask.h>
#endif
#include <llvm/IR/InstIterator.h>
#if LLVM_VERSION_MAJOR >= 16
#include <llvm/Support/ModRef.h>
#endif
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace bisect_llvm::examine {
namespace {

// A set of effects has CHECK_READ and CHECK_WRITE for each region of memory.
enum : unsigned {
  region_of_globals,
  // What is reached through a pointer that was itself in memory.
  region_of_loaded,
  region_of_first_argument,
  region_count = 32,
};
constexpr unsigned region_bits = 2;
constexpr uint64_t any_access = CHECK_READ | CHECK_WRITE;

constexpr uint64_t in_region(unsigned region, uint64_t access) {
  return access << region * region_bits;
}

constexpr uint64_t outside_arguments(uint64_t access) {
  return in_region(region_of_globals, access) | in_region(region_of_loaded, access);
}

// Returns nothing for a local or a constant, and for a pointer that might be derived from anything.
// The counters of coverage and of sanitizers are put in without regard to effects.
std::optional<unsigned> region_of_object(const llvm::Value &object) {
  if (const auto *argument = llvm::dyn_cast<llvm::Argument>(&object)) {
    const unsigned region = region_of_first_argument + argument->getArgNo();
    if (!argument->hasByValAttr() && region < region_count)
      return region;
  }
  if (const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(&object))
    if (!global->isConstant() && global->getName().take_front(2) != "__")
      return region_of_globals;
  if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(&object)) {
    const llvm::Value *holder = llvm::getUnderlyingObject(load->getPointerOperand());
    if (holder != load && region_of_object(*holder))
      return region_of_loaded;
  }
  return std::nullopt;
}

std::optional<unsigned> region_of(const llvm::Value *pointer, const PointerSources &sources) {
  const auto objects = sources.of(pointer);
  const std::optional<unsigned> first =
      objects.empty() ? std::nullopt : region_of_object(*objects.front());
  const bool agree = llvm::all_of(
      objects, [&](const llvm::Value *object) { return region_of_object(*object) == first; });
  return agree ? first : std::nullopt;
}

uint64_t forbidden_access(bool may_read, bool may_write) {
  // A step may add a load of what the function only writes, and leave the value unused.
  return may_write ? 0 : may_read ? uint64_t{CHECK_WRITE} : any_access;
}

uint64_t forbidden_by_marks(const llvm::AttributeList &attributes, unsigned argument) {
  const bool may_read = !attributes.hasParamAttr(argument, llvm::Attribute::ReadNone);
  return forbidden_access(
      may_read, may_read && !attributes.hasParamAttr(argument, llvm::Attribute::ReadOnly));
}

uint64_t forbidden_by_function(const llvm::Function &function, bool through_arguments) {
#if LLVM_VERSION_MAJOR >= 16
  using Location = llvm::MemoryEffects::Location;
  const llvm::ModRefInfo allowed =
      function.getMemoryEffects().getModRef(through_arguments ? Location::ArgMem : Location::Other);
  return forbidden_access(llvm::isRefSet(allowed), llvm::isModSet(allowed));
#else
  const bool excluded =
      function.doesNotAccessMemory() || function.onlyAccessesInaccessibleMemory() ||
      (!through_arguments &&
       (function.onlyAccessesArgMemory() || function.onlyAccessesInaccessibleMemOrArgMem()));
  return forbidden_access(!excluded, !excluded && !function.onlyReadsMemory());
#endif
}

uint64_t forbidden_effects(const llvm::Function &function) {
  uint64_t forbidden =
      outside_arguments(forbidden_by_function(function, /*through_arguments=*/false));
  for (const llvm::Argument &argument : function.args())
    if (const auto region = region_of_object(argument); region && is_plain_pointer(argument))
      forbidden |=
          in_region(*region, forbidden_by_function(function, /*through_arguments=*/true) |
                                 forbidden_by_marks(function.getAttributes(), argument.getArgNo()));
  return forbidden;
}

// The attributes pure and const treat arguments like other memory, and allow for a function's own
// locals and allocations, which a loaded pointer may lead to. What a step infers does not.
uint64_t checked_effects(const llvm::Function &function) {
  const bool may_be_declared = forbidden_by_function(function, /*through_arguments=*/true) ==
                               forbidden_by_function(function, /*through_arguments=*/false);
  return forbidden_effects(function) &
         ~in_region(region_of_loaded, may_be_declared ? any_access : 0);
}

// The inliner passes what is recorded for a parameter on to the calls that get it.
uint64_t forbidden_by_call(const llvm::CallBase &call) {
  uint64_t forbidden = 0;
  for (const llvm::Argument &parameter : call.getCalledFunction()->args())
    if (const auto region = region_of_object(parameter))
      forbidden |=
          in_region(*region, forbidden_by_marks(call.getAttributes(), parameter.getArgNo()));
  return forbidden;
}

// What memset and its like do is known without their help.
llvm::Value *breaks_own_marks(Builder &builder, llvm::CallBase &call) {
  llvm::Value *broken = builder.getFalse();
  for (const Access &access : accesses_of(call))
    if (forbidden_by_marks(call.getAttributes(), access.pointer->getOperandNo()) & access.kind)
      broken = builder.CreateOr(builder.CreateIsNotNull(access.size), broken);
  return broken;
}

// Gives each call of it that has such marks a place for its check. Returns whether there are any.
bool prepare_marked_calls(llvm::Function &callee) {
  bool has_any = false;
  for (llvm::User *user : callee.users()) {
    auto *call = llvm::dyn_cast<llvm::CallBase>(user);
    if (!call || call->getCalledFunction() != &callee || !forbidden_by_call(*call))
      continue;
    has_any = true;
    if (llvm::isa<llvm::InvokeInst>(call))
      llvm::SplitCriticalEdge(call, /*SuccNum=*/0);
  }
  return has_any;
}

// The linker may choose another file's copy of a function, and a tail call returns for it.
bool can_report(const llvm::Function &function) {
  return function.hasExactDefinition() && function.isDSOLocal() &&
         llvm::none_of(function, [](const llvm::BasicBlock &block) {
           return block.getTerminatingMustTailCall();
         });
}

llvm::Value *effects_of_accesses(Builder &builder, llvm::Instruction &instruction,
                                 const PointerSources &sources) {
  llvm::Value *effects = builder.getInt64(0);
  if (instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load))
    return effects;
  for (const Access &access : accesses_of(instruction))
    if (const auto region = region_of(*access.pointer, sources))
      effects = builder.CreateOr(
          builder.CreateSelect(builder.CreateIsNull(access.size), builder.getInt64(0),
                               builder.getInt64(in_region(*region, access.kind))),
          effects);
  return effects;
}

// A function that only reads was declared so by the program, or by a flag such as -fno-math-errno.
bool is_recorded_to_keep_errno(const llvm::Function &function) {
#if LLVM_VERSION_MAJOR >= 21
  if (llvm::isModSet(function.getMemoryEffects().getModRef(llvm::IRMemLocation::ErrnoMem)))
    return false;
#endif
  return !function.onlyReadsMemory() &&
         (forbidden_by_function(function, /*through_arguments=*/false) & CHECK_WRITE);
}

// A call's own mark does not count, since InstCombine copies it from the function that it is in.
bool lets_exception_out(const llvm::Instruction *instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(instruction);
  if (!call)
    return llvm::isa<llvm::ResumeInst>(instruction);
  const llvm::Function *callee = call->getCalledFunction();
  return !call->isMustTailCall() && !call->isInlineAsm() &&
         !(callee && (callee->doesNotThrow() || callee->isIntrinsic()));
}

// All the pads of a function have one type.
llvm::Type *type_of_pads(llvm::Function &function) {
  for (const llvm::BasicBlock &block : function)
    if (block.isLandingPad())
      return block.getLandingPadInst()->getType();
  llvm::LLVMContext &context = function.getContext();
  return llvm::StructType::get(byte_pointer_type(context), llvm::Type::getInt32Ty(context));
}

// Returns the resume of a new pad that does nothing else.
llvm::Instruction *add_cleanup(llvm::CallInst &call) {
  llvm::Function &function = *call.getFunction();
  Builder builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
  // That of C runs cleanups for the exceptions of any language, and every program can link it.
  if (!function.hasPersonalityFn())
    function.setPersonalityFn(llvm::cast<llvm::Constant>(
        function.getParent()
            ->getOrInsertFunction("__gcc_personality_v0",
                                  llvm::FunctionType::get(builder.getInt32Ty(), /*isVarArg=*/true))
            .getCallee()));
  llvm::Instruction *resume =
      builder.CreateResume(builder.CreateLandingPad(type_of_pads(function), 0));
  call.removeFnAttr(llvm::Attribute::NoUnwind);
  llvm::changeToInvokeAndSplitBasicBlock(&call, resume->getParent());
  return resume;
}

void check_way_out(Runtime &runtime, llvm::Instruction &way) {
  llvm::Constant *site = runtime.site(way);
  auto *call = llvm::dyn_cast<llvm::CallInst>(&way);
  Builder builder(call ? add_cleanup(*call) : &way);
  runtime.check(builder,
                {builder.getTrue(), PROMISE(EFFECTS),
                 "an exception leaves a function that is marked not to throw"},
                site);
}

// The unwinder skips a pad that is no cleanup and catches only other exceptions.
void let_exceptions_through(llvm::Function &function) {
  function.removeFnAttr(llvm::Attribute::NoUnwind);
  for (llvm::BasicBlock &block : function)
    if (block.isLandingPad())
      block.getLandingPadInst()->setCleanup(true);
}

} // namespace

EffectChecks::EffectChecks(Runtime &runtime, llvm::ArrayRef<llvm::Function *> functions)
    : runtime_(runtime) {
  llvm::SmallPtrSet<const llvm::Function *, 32> able;
  std::vector<const llvm::Function *> callers;
  for (const llvm::Function *function : functions) {
    if (can_report(*function))
      able.insert(function);
    if (forbidden_effects(*function))
      callers.push_back(function);
  }
  for (llvm::Function *callee : functions)
    if (able.contains(callee) && prepare_marked_calls(*callee) && reporting_.insert(callee).second)
      callers.push_back(callee);
  while (!callers.empty()) {
    const llvm::Function *caller = callers.back();
    callers.pop_back();
    for (const llvm::Instruction &instruction : llvm::instructions(caller))
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        if (const llvm::Function *callee = call->getCalledFunction();
            able.contains(callee) && reporting_.insert(callee).second)
          callers.push_back(callee);
  }
}

llvm::GlobalVariable *EffectChecks::handover() {
  if (!handover_) {
    llvm::Constant *none = Builder(runtime_.module().getContext()).getInt64(0);
    handover_ =
        new llvm::GlobalVariable(runtime_.module(), none->getType(), /*isConstant=*/false,
                                 llvm::GlobalValue::InternalLinkage, none, "bisectd.effects",
                                 nullptr, llvm::GlobalValue::GeneralDynamicTLSModel);
  }
  return handover_;
}

llvm::Value *EffectChecks::effects_of_call(Builder &builder, llvm::CallBase &call,
                                           const PointerSources &sources) {
  llvm::Value *callees = builder.CreateLoad(builder.getInt64Ty(), handover());
  llvm::Value *effects = builder.CreateAnd(callees, outside_arguments(any_access));
  for (const llvm::Argument &parameter : call.getCalledFunction()->args()) {
    const auto theirs = region_of_object(parameter);
    const auto ours = theirs && is_plain_pointer(parameter)
                          ? region_of(call.getArgOperand(parameter.getArgNo()), sources)
                          : std::nullopt;
    if (!ours)
      continue;
    llvm::Value *done =
        builder.CreateAnd(builder.CreateLShr(callees, uint64_t{*theirs} * region_bits), any_access);
    effects = builder.CreateOr(effects, builder.CreateShl(done, uint64_t{*ours} * region_bits));
  }
  return effects;
}

void EffectChecks::add_exit(llvm::Instruction &exit, llvm::Value *gathered) {
  const llvm::Function &function = *exit.getFunction();
  Builder builder(point_of_exit(exit));
  llvm::Value *effects = builder.CreateLoad(builder.getInt64Ty(), gathered);
  const auto check = [&](uint64_t kinds, const char *detail) {
    if (const uint64_t forbidden = checked_effects(function) & kinds)
      runtime_.check(builder,
                     {builder.CreateIsNotNull(builder.CreateAnd(effects, forbidden)),
                      PROMISE(EFFECTS), detail},
                     runtime_.site(function, place_of(function)));
  };
  check(outside_arguments(CHECK_WRITE),
        "the function writes memory that it is marked not to write");
  check(outside_arguments(CHECK_READ), "the function reads memory that it is marked not to read");
  check(~outside_arguments(any_access),
        "the function uses an argument's memory in a way that it is marked not to");
  // A caller is right to rely on what is recorded, and is not blamed if that is false.
  if (reporting_.contains(&function))
    builder.CreateStore(builder.CreateAnd(effects, ~forbidden_effects(function)), handover());
}

void EffectChecks::add_call(llvm::CallBase &call) {
  if (!call.getCalledFunction() || !forbidden_by_call(call) || !point_after(call))
    return;
  Builder builder(point_after(call));
  llvm::Value *broken =
      reporting_.contains(call.getCalledFunction())
          ? builder.CreateIsNotNull(builder.CreateAnd(
                builder.CreateLoad(builder.getInt64Ty(), handover()), forbidden_by_call(call)))
          : breaks_own_marks(builder, call);
  if (!is_zero(broken))
    runtime_.check(builder,
                   {broken, PROMISE(EFFECTS),
                    "a call uses an argument's memory in a way that it is marked not to"},
                   runtime_.site(call));
}

void EffectChecks::add(const Survey &survey) {
  llvm::Function &function = survey.function;
  for (llvm::Instruction *instruction : survey.code)
    if (auto *call = llvm::dyn_cast<llvm::CallBase>(instruction))
      add_call(*call);
  if (!reporting_.contains(&function) && !forbidden_effects(function))
    return;
  const PointerSources sources(survey.locals);
  Builder builder(point_of_entry(function));
  llvm::Value *gathered = add_slot(function, builder.getInt64Ty());
  builder.CreateStore(builder.getInt64(0), gathered);
  for (llvm::Instruction *instruction : survey.code) {
    if (llvm::isa<llvm::ReturnInst>(instruction))
      add_exit(*instruction, gathered);
    llvm::Instruction *point = point_after(*instruction);
    if (!point)
      continue;
    builder.SetInsertPoint(point);
    auto *call = llvm::dyn_cast<llvm::CallBase>(instruction);
    llvm::Value *effects = call && reporting_.contains(call->getCalledFunction())
                               ? effects_of_call(builder, *call, sources)
                               : effects_of_accesses(builder, *instruction, sources);
    if (!is_zero(effects))
      builder.CreateStore(
          builder.CreateOr(builder.CreateLoad(builder.getInt64Ty(), gathered), effects), gathered);
  }
}

void check_errno(Runtime &runtime, llvm::Instruction &instruction) {
  // The fact cannot matter to a module that never looks at errno.
  llvm::Function *locate = runtime.module().getFunction("__errno_location");
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!locate || !locate->isDeclaration() || !locate->arg_empty() || !callee ||
      !callee->isDeclaration() || callee->isIntrinsic() || !is_recorded_to_keep_errno(*callee) ||
      !point_after(instruction))
    return;
  Builder builder(&instruction);
  llvm::Value *address = builder.CreateCall(locate);
  llvm::Value *before = builder.CreateLoad(builder.getInt32Ty(), address, /*isVolatile=*/true);
  builder.SetInsertPoint(point_after(instruction));
  llvm::Value *after = builder.CreateLoad(builder.getInt32Ty(), address, /*isVolatile=*/true);
  runtime.check(builder,
                {builder.CreateICmpNE(before, after), PROMISE(EFFECTS),
                 symbol_of(*callee).str() + " sets errno, and is marked not to"},
                runtime.site(instruction));
}

llvm::StringSet<> throwing_functions(const llvm::Module &module) {
  llvm::StringSet<> names;
  for (const llvm::Function &function : module)
    if (!function.isDeclaration() && !function.doesNotThrow())
      names.insert(function.getName());
  return names;
}

// All are found before a mark is erased, since a caller is right to rely on its callee's.
void check_unwinding(Runtime &runtime, llvm::ArrayRef<llvm::Function *> functions,
                     const llvm::StringSet<> &at_first) {
  std::vector<std::pair<llvm::Function *, Instructions>> doubtful;
  for (llvm::Function *function : functions) {
    if (!function->doesNotThrow() || !at_first.contains(function->getName()))
      continue;
    Instructions ways;
    llvm::copy_if(instructions_of(*function), std::back_inserter(ways), lets_exception_out);
    if (!ways.empty())
      doubtful.emplace_back(function, std::move(ways));
  }
  for (const auto &[function, ways] : doubtful) {
    for (llvm::Instruction *way : ways)
      check_way_out(runtime, *way);
    let_exceptions_through(*function);
  }
}

llvm::AttributeList without_effects(llvm::LLVMContext &context, llvm::AttributeList attributes) {
  llvm::AttributeMask effects;
  effects.addAttribute(llvm::Attribute::ReadNone)
      .addAttribute(llvm::Attribute::ReadOnly)
      .addAttribute(llvm::Attribute::WriteOnly)
      .addAttribute(llvm::Attribute::Speculatable);
#if LLVM_VERSION_MAJOR >= 16
  effects.addAttribute(llvm::Attribute::Memory);
#else
  effects.addAttribute(llvm::Attribute::ArgMemOnly)
      .addAttribute(llvm::Attribute::InaccessibleMemOnly)
      .addAttribute(llvm::Attribute::InaccessibleMemOrArgMemOnly);
#endif
  for (const unsigned index : attributes.indexes())
    attributes = attributes.removeAttributesAtIndex(context, index, effects);
  return attributes;
}

} // namespace bisect_llvm::examine

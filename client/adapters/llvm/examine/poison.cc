#include "client/adapters/llvm/examine/poison.h"

#include <llvm/Analysis/VectorUtils.h>

#include "client/adapters/llvm/examine/facts.h"

namespace bisect_llvm::examine {
namespace {

// Of two shadows, the larger wins.
enum : uint32_t {
  shadow_defined,
  // Some bits may be undef. That is never logged, since the other bits may be all that is used. But
  // no fact about such a value is taken to be false.
  shadow_undef,
  // The constants, which steps rightly store, pass and return where nothing will read them.
  shadow_all_undef,
  shadow_poison,
  shadow_first_fault,
};

bool has_shadow(const llvm::Type *type) {
  const llvm::Type *lane = type->getScalarType();
  return !llvm::isa<llvm::ScalableVectorType>(type) &&
         (lane->isIntOrPtrTy() || lane->isFloatingPointTy());
}

llvm::Type *shadow_type(llvm::Type *type) {
  llvm::Type *number = llvm::Type::getInt32Ty(type->getContext());
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? llvm::FixedVectorType::get(number, vector->getNumElements()) : number;
}

llvm::Constant *shadow_of_constant(llvm::Constant &constant) {
  if (auto *vector = llvm::dyn_cast<llvm::ConstantVector>(&constant)) {
    llvm::SmallVector<llvm::Constant *, 8> lanes;
    for (llvm::Value *lane : vector->operand_values())
      lanes.push_back(shadow_of_constant(*llvm::cast<llvm::Constant>(lane)));
    return llvm::ConstantVector::get(lanes);
  }
  return llvm::ConstantInt::get(shadow_type(constant.getType()),
                                llvm::isa<llvm::PoisonValue>(constant)  ? shadow_poison
                                : llvm::isa<llvm::UndefValue>(constant) ? shadow_all_undef
                                                                        : shadow_defined);
}

// Whether each lane of the result depends on just that lane of each operand.
bool works_by_lane(const llvm::Instruction &instruction) {
  if (llvm::isa<llvm::BitCastInst>(instruction))
    return shadow_type(instruction.getType()) == shadow_type(instruction.getOperand(0)->getType());
  return instruction.isBinaryOp() || instruction.isUnaryOp() || instruction.isCast() ||
         llvm::isa<llvm::CmpInst, llvm::GetElementPtrInst>(instruction) ||
         llvm::isTriviallyVectorizable(intrinsic_of(instruction));
}

bool is_reduction(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && call->getCalledFunction()->getName().contains(".vector.reduce.");
}

class PoisonChecks {
public:
  PoisonChecks(Runtime &runtime, FaultTable &faults, llvm::Function &function)
      : runtime_(runtime), faults_(faults), function_(function), builder_(function.getContext()) {}

  void add_all(const Instructions &code);

private:
  llvm::Value *shadow(llvm::Value *value);
  llvm::Value *worse(llvm::Value *first, llvm::Value *second);
  llvm::Value *reshape(llvm::Value *shadow, llvm::Type *type);
  llvm::Value *computed_from(llvm::Value *operand, llvm::Type *type);
  llvm::Value *lane_within(llvm::Value *index, llvm::Type *vector);
  llvm::Value *of_operands(llvm::Instruction &instruction);
  llvm::Value *of_shuffle(llvm::ShuffleVectorInst &shuffle);
  llvm::Value *inherited(llvm::Instruction &instruction);
  llvm::Value *with_breaches(llvm::Value *shadow, const Breaches &breaches, llvm::Constant *site);

  void check_escape(llvm::Value *shadow);
  void check_use(llvm::Instruction &user, llvm::Value *value, const char *detail);
  void check_return(llvm::ReturnInst &exit);
  void check_operands(llvm::Instruction &instruction);

  void add_parameters();
  void add_result(llvm::Instruction &instruction);

  Runtime &runtime_;
  FaultTable &faults_;
  llvm::Function &function_;
  Builder builder_;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> shadows_;
};

llvm::Value *PoisonChecks::shadow(llvm::Value *value) {
  if (auto *constant = llvm::dyn_cast<llvm::Constant>(value))
    return shadow_of_constant(*constant);
  llvm::Value *known = shadows_.lookup(value);
  return known ? known : llvm::Constant::getNullValue(shadow_type(value->getType()));
}

llvm::Value *PoisonChecks::worse(llvm::Value *first, llvm::Value *second) {
  if (is_zero(first) || is_zero(second) || first == second)
    return is_zero(first) ? second : first;
  return builder_.CreateSelect(builder_.CreateICmpUGT(first, second), first, second);
}

// Returns the shadow with the lanes of `type`, each of which has the worst if their number differs.
llvm::Value *PoisonChecks::reshape(llvm::Value *shadow, llvm::Type *type) {
  if (shadow->getType() == type)
    return shadow;
  if (is_zero(shadow))
    return llvm::Constant::getNullValue(type);
  if (shadow->getType()->isVectorTy())
    shadow = builder_.CreateIntMaxReduce(shadow);
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? builder_.CreateVectorSplat(vector->getNumElements(), shadow) : shadow;
}

// What is computed from undef may have defined bits, as `undef & 0` has.
llvm::Value *PoisonChecks::computed_from(llvm::Value *operand, llvm::Type *type) {
  llvm::Value *given = reshape(shadow(operand), type);
  return builder_.CreateSelect(
      builder_.CreateICmpEQ(given, llvm::ConstantInt::get(type, shadow_all_undef)),
      llvm::ConstantInt::get(type, shadow_undef), given);
}

llvm::Value *PoisonChecks::lane_within(llvm::Value *index, llvm::Type *vector) {
  return builder_.CreateURem(
      builder_.CreateZExtOrTrunc(index, builder_.getInt32Ty()),
      builder_.getInt32(llvm::cast<llvm::FixedVectorType>(vector)->getNumElements()));
}

llvm::Value *PoisonChecks::of_operands(llvm::Instruction &instruction) {
  llvm::Type *type = shadow_type(instruction.getType());
  llvm::Value *worst = llvm::Constant::getNullValue(type);
  for (llvm::Value *operand : instruction.operand_values())
    worst = worse(worst, computed_from(operand, type));
  return worst;
}

llvm::Value *PoisonChecks::of_shuffle(llvm::ShuffleVectorInst &shuffle) {
  llvm::SmallVector<int, 8> lanes;
  llvm::SmallVector<llvm::Constant *, 8> chosen;
  for (const int lane : shuffle.getShuffleMask()) {
    lanes.push_back(std::max(lane, 0));
    chosen.push_back(builder_.getInt1(lane >= 0));
  }
  llvm::Value *moved = builder_.CreateShuffleVector(shadow(shuffle.getOperand(0)),
                                                    shadow(shuffle.getOperand(1)), lanes);
  llvm::Constant *mask = llvm::ConstantVector::get(chosen);
  return mask->isAllOnesValue()
             ? moved
             : builder_.CreateSelect(mask, moved,
                                     llvm::ConstantInt::get(moved->getType(), shadow_undef));
}

llvm::Value *PoisonChecks::inherited(llvm::Instruction &instruction) {
  llvm::Type *type = shadow_type(instruction.getType());
  const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
  if (works_by_lane(instruction) || is_reduction(instruction))
    return of_operands(instruction);
  if (llvm::isa<llvm::SelectInst>(instruction)) {
    llvm::Value *if_true = shadow(operand(1));
    llvm::Value *if_false = shadow(operand(2));
    llvm::Value *chosen =
        if_true == if_false ? if_true : builder_.CreateSelect(operand(0), if_true, if_false);
    return worse(chosen, computed_from(operand(0), type));
  }
  if (llvm::isa<llvm::BitCastInst>(instruction) && !is_zero(shadow(operand(0)))) {
    // The lanes are cut anew, so all that is known is that some bits may be undefined.
    llvm::Value *any = builder_.CreateIsNotNull(reshape(shadow(operand(0)), type));
    return builder_.CreateZExt(any, type);
  }
  if (instruction.getNumOperands() == 0 || !has_shadow(operand(0)->getType()))
    return llvm::Constant::getNullValue(type);
  if (auto *shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction))
    return of_shuffle(*shuffle);
  if (llvm::isa<llvm::ExtractElementInst>(instruction))
    return builder_.CreateExtractElement(shadow(operand(0)),
                                         lane_within(operand(1), operand(0)->getType()));
  if (llvm::isa<llvm::InsertElementInst>(instruction))
    return builder_.CreateInsertElement(shadow(operand(0)), shadow(operand(1)),
                                        lane_within(operand(2), type));
  return llvm::Constant::getNullValue(type);
}

llvm::Value *PoisonChecks::with_breaches(llvm::Value *shadow, const Breaches &breaches,
                                         llvm::Constant *site) {
  for (const Breach &breach : breaches) {
    llvm::Value *is_first =
        is_zero(shadow) ? breach.condition
                        : builder_.CreateAnd(breach.condition, builder_.CreateIsNull(shadow));
    const uint32_t number = faults_.add(breach.promise, breach.detail, site);
    shadow =
        builder_.CreateSelect(is_first, llvm::ConstantInt::get(shadow->getType(), number), shadow);
  }
  return shadow;
}

// Shadows do not follow a value out of the function. But no step may make poison of a value that
// the program stores, passes or returns, so one that a false fact has spoilt is logged there.
void PoisonChecks::check_escape(llvm::Value *shadow) {
  if (!llvm::isa<llvm::Constant>(shadow) || !shadow->getType()->isVectorTy())
    faults_.report(builder_, reshape(shadow, builder_.getInt32Ty()));
}

void PoisonChecks::check_use(llvm::Instruction &user, llvm::Value *value, const char *detail) {
  llvm::Value *worst = reshape(shadow(value), builder_.getInt32Ty());
  if (is_zero(worst))
    return;
  const uint32_t here = faults_.add(PROMISE(UNREACHABLE), detail, runtime_.site(user));
  llvm::Value *is_constant =
      builder_.CreateOr(builder_.CreateICmpEQ(worst, builder_.getInt32(shadow_poison)),
                        builder_.CreateICmpEQ(worst, builder_.getInt32(shadow_all_undef)));
  faults_.report(builder_, builder_.CreateSelect(is_constant, builder_.getInt32(here), worst));
}

void PoisonChecks::check_return(llvm::ReturnInst &exit) {
  llvm::Value *result = exit.getReturnValue();
  if (!result || !has_shadow(result->getType()) || point_of_exit(exit) != &exit)
    return;
  Breaches breaches = breaches_of_attributes(builder_, result,
                                             function_.getAttributes().getRetAttrs(), "the result");
  for (llvm::Argument &argument : function_.args())
    if (argument.hasReturnedAttr() && argument.getType() == result->getType() &&
        result->getType()->isIntOrPtrTy())
      breaches.push_back({builder_.CreateICmpNE(result, &argument), PROMISE(RANGE),
                          "the result is not the argument that it is recorded to be"});
  check_escape(
      with_breaches(shadow(result), breaches, runtime_.site(function_, place_of(function_))));
}

void PoisonChecks::check_operands(llvm::Instruction &instruction) {
  builder_.SetInsertPoint(&instruction);
  for (const Access &access : accesses_of(instruction))
    if (llvm::isa<llvm::ConstantInt>(access.size) && !is_zero(access.size))
      check_use(instruction, *access.pointer, "memory is accessed through an undefined address");
  const auto *branch = llvm::dyn_cast<llvm::BranchInst>(&instruction);
  auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (llvm::isa<llvm::SwitchInst>(instruction) || (branch && branch->isConditional()))
    check_use(instruction, branch ? branch->getCondition() : instruction.getOperand(0),
              "a branch depends on an undefined value");
  else if (instruction.isIntDivRem())
    check_use(instruction, instruction.getOperand(1), "a divisor is undefined");
  else if (llvm::isa<llvm::StoreInst>(instruction))
    check_escape(shadow(instruction.getOperand(0)));
  else if (auto *exit = llvm::dyn_cast<llvm::ReturnInst>(&instruction))
    check_return(*exit);
  else if (llvm::isa<llvm::AssumeInst>(instruction))
    check_use(instruction, instruction.getOperand(0), "an assumption is undefined");
  else if (call && !llvm::isa<llvm::IntrinsicInst>(call))
    for (llvm::Value *argument : call->args())
      check_escape(shadow(argument));
}

void PoisonChecks::add_parameters() {
  builder_.SetInsertPoint(point_of_entry(function_));
  for (llvm::Argument &argument : function_.args()) {
    if (!has_shadow(argument.getType()))
      continue;
    const Breaches breaches = breaches_of_attributes(
        builder_, &argument, function_.getAttributes().getParamAttrs(argument.getArgNo()),
        "argument " + std::to_string(argument.getArgNo() + 1));
    if (breaches.empty())
      continue;
    llvm::Value *made =
        with_breaches(shadow(&argument), breaches, runtime_.site(function_, place_of(function_)));
    shadows_[&argument] = made;
  }
}

void PoisonChecks::add_result(llvm::Instruction &instruction) {
  llvm::Instruction *point = point_after(instruction);
  if (!point || !has_shadow(instruction.getType()))
    return;
  builder_.SetInsertPoint(point);
  llvm::Value *made = inherited(instruction);
  const Breaches breaches = breaches_of_result(builder_, instruction);
  shadows_[&instruction] =
      breaches.empty() ? made : with_breaches(made, breaches, runtime_.site(instruction));
}

void PoisonChecks::add_all(const Instructions &code) {
  add_parameters();
  std::vector<std::pair<llvm::PHINode *, llvm::PHINode *>> phis;
  for (llvm::Instruction *instruction : code)
    if (auto *phi = llvm::dyn_cast<llvm::PHINode>(instruction)) {
      if (!has_shadow(phi->getType()))
        continue;
      phis.emplace_back(phi, Builder(phi).CreatePHI(shadow_type(phi->getType()), 0));
      shadows_[phi] = phis.back().second;
    } else {
      check_operands(*instruction);
      add_result(*instruction);
    }
  for (const auto &[phi, shadow_phi] : phis)
    for (const llvm::Use &incoming : phi->incoming_values())
      shadow_phi->addIncoming(shadow(incoming), phi->getIncomingBlock(incoming));
}

} // namespace

uint32_t FaultTable::add(PB(Promise) promise, llvm::StringRef detail, llvm::Constant *site) {
  rows_.push_back(llvm::ConstantStruct::getAnon(
      {Builder(site->getContext()).getInt32(promise), site, runtime_.text(detail)}));
  return shadow_first_fault + rows_.size() - 1;
}

void FaultTable::report(Builder &builder, llvm::Value *number) {
  const auto *known = llvm::dyn_cast<llvm::ConstantInt>(number);
  if (known && known->getZExtValue() < shadow_first_fault)
    return;
  if (!reporter_)
    reporter_ = llvm::Function::Create(
        llvm::FunctionType::get(builder.getVoidTy(), {number->getType()}, false),
        llvm::GlobalValue::InternalLinkage, "bisectd.report", runtime_.module());
  builder.CreateCall(reporter_, {number});
}

void FaultTable::finish() {
  if (!reporter_)
    return;
  llvm::LLVMContext &context = reporter_->getContext();
  for (const auto kind :
       {llvm::Attribute::NoUnwind, llvm::Attribute::NoInline, llvm::Attribute::OptimizeNone})
    reporter_->addFnAttr(kind);
  Builder builder(llvm::BasicBlock::Create(context, "", reporter_));
  llvm::BasicBlock *log = llvm::BasicBlock::Create(context, "", reporter_);
  llvm::BasicBlock *done = llvm::BasicBlock::Create(context, "", reporter_);
  llvm::Value *index =
      builder.CreateSub(reporter_->getArg(0), builder.getInt32(shadow_first_fault));
  builder.CreateCondBr(builder.CreateICmpULT(index, builder.getInt32(rows_.size())), log, done);

  builder.SetInsertPoint(log);
  llvm::Type *text = byte_pointer_type(context);
  auto *row = llvm::StructType::get(builder.getInt32Ty(), text, text);
  auto *type = llvm::ArrayType::get(row, rows_.size());
  auto *table = new llvm::GlobalVariable(runtime_.module(), type, /*isConstant=*/true,
                                         llvm::GlobalValue::PrivateLinkage,
                                         llvm::ConstantArray::get(type, rows_), "bisectd.faults");
  const auto column = [&](unsigned number) {
    return builder.CreateLoad(
        row->getElementType(number),
        builder.CreateGEP(type, table, {builder.getInt32(0), index, builder.getInt32(number)}));
  };
  runtime_.call(builder, RUNTIME(bisect_check),
                {builder.getTrue(), column(0), builder.getInt32(0), column(1), column(2)});
  builder.CreateBr(done);
  Builder(done).CreateRetVoid();
}

void check_poison(Runtime &runtime, FaultTable &faults, llvm::Function &function,
                  const Instructions &code) {
  PoisonChecks(runtime, faults, function).add_all(code);
}

} // namespace bisect_llvm::examine

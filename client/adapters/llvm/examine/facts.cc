#include "client/adapters/llvm/examine/facts.h"

#if LLVM_VERSION_MAJOR >= 17
#include <llvm/IR/AttributeMask.h>
#endif
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Operator.h>

namespace bisect_llvm::examine {
namespace {

[[maybe_unused]] llvm::Value *is_negative(Builder &builder, llvm::Value *value) {
  return builder.CreateICmpSLT(value, llvm::Constant::getNullValue(value->getType()));
}

llvm::Value *is_outside(Builder &builder, llvm::Value *value, const llvm::ConstantRange &range) {
  const auto constant = [&](const llvm::APInt &number) {
    return llvm::ConstantInt::get(value->getType(), number);
  };
  return builder.CreateICmpUGT(builder.CreateSub(value, constant(range.getLower())),
                               constant(range.getUpper() - range.getLower() - 1));
}

class ResultFacts {
public:
  ResultFacts(Builder &builder, llvm::Instruction &result) : builder_(builder), result_(result) {}

  Breaches find();

private:
  llvm::Value *operand(unsigned index) const { return result_.getOperand(index); }
  unsigned width() const { return result_.getType()->getScalarSizeInBits(); }
  void add(llvm::Value *condition, PB(Promise) promise, const llvm::Twine &detail) {
    found_.push_back({condition, promise, detail.str()});
  }
  void add_overflow(llvm::Value *condition, bool is_signed);

  llvm::Value *wraps(bool is_signed);
  void add_arithmetic();
  void add_shift();
  void add_conversion_to_integer();
  void add_address();
  void add_newer_flags();
  void add_intrinsic();
  void add_metadata();
  void add_call(llvm::CallBase &call);

  Builder &builder_;
  llvm::Instruction &result_;
  Breaches found_;
};

void ResultFacts::add_overflow(llvm::Value *condition, bool is_signed) {
  add(condition, PROMISE(NO_OVERFLOW),
      llvm::Twine("the result of ") + result_.getOpcodeName() + " does not fit in " +
          llvm::Twine(width()) + (is_signed ? " signed bits" : " unsigned bits"));
}

// The operation is done again, since a compiler may assume that the flagged one does not wrap.
llvm::Value *ResultFacts::wraps(bool is_signed) {
  llvm::Type *wide = result_.getType()->getWithNewBitWidth(
      std::max<uint64_t>(llvm::PowerOf2Ceil(uint64_t{2} * width()), 8));
  const auto widen = [&](llvm::Value *value) {
    return builder_.CreateIntCast(value, wide, is_signed);
  };
  llvm::Value *first = widen(operand(0));
  llvm::Value *exact = builder_.CreateBinOp(llvm::cast<llvm::BinaryOperator>(result_).getOpcode(),
                                            first, widen(operand(1)));
  return builder_.CreateICmpNE(exact, widen(builder_.CreateTrunc(exact, result_.getType())));
}

void ResultFacts::add_arithmetic() {
  if (result_.hasNoSignedWrap())
    add_overflow(wraps(true), true);
  if (result_.hasNoUnsignedWrap())
    add_overflow(wraps(false), false);
}

void ResultFacts::add_shift() {
  llvm::Value *too_far =
      builder_.CreateICmpUGE(operand(1), llvm::ConstantInt::get(result_.getType(), width()));
  add(too_far, PROMISE(SHIFT),
      "a shift of " + llvm::Twine(width()) + " bits is by that many or more, or is negative");
  if (llvm::isa<llvm::Constant>(too_far) && !is_zero(too_far))
    return;
  if (result_.getOpcode() == llvm::Instruction::Shl)
    add_arithmetic();
  else if (result_.isExact())
    add(builder_.CreateICmpNE(builder_.CreateShl(&result_, operand(1)), operand(0)), PROMISE(RANGE),
        "a shift that is marked as exact loses bits");
}

// The bounds are rounded outwards, so that no value that fits is beyond them.
void ResultFacts::add_conversion_to_integer() {
  const bool is_signed = result_.getOpcode() == llvm::Instruction::FPToSI;
  llvm::Type *type = operand(0)->getType();
  const auto bound = [&](const llvm::APInt &number, llvm::RoundingMode rounding) {
    llvm::APFloat value(type->getScalarType()->getFltSemantics());
    value.convertFromAPInt(number, /*IsSigned=*/true, rounding);
    return llvm::ConstantFP::get(type, value);
  };
  const llvm::APInt end = llvm::APInt::getOneBitSet(width() + 2, width() - is_signed);
  const llvm::APInt below = (is_signed ? -end : llvm::APInt(width() + 2, 0)) - 1;
  llvm::Value *low =
      builder_.CreateFCmpULE(operand(0), bound(below, llvm::RoundingMode::TowardNegative));
  llvm::Value *high =
      builder_.CreateFCmpOGE(operand(0), bound(end, llvm::RoundingMode::TowardPositive));
  add(builder_.CreateOr(low, high), PROMISE(NO_OVERFLOW),
      "a floating-point value does not fit in an integer of " + llvm::Twine(width()) + " bits");
}

// A pointer that only leaves its object is not looked for. Many programs make one harmlessly, and
// its object is known only after some steps, which would then get the blame.
void ResultFacts::add_address() {
  auto &address = llvm::cast<llvm::GetElementPtrInst>(result_);
  const bool is_in_named_object =
      llvm::isa<llvm::AllocaInst, llvm::GlobalValue>(address.stripInBoundsConstantOffsets());
  if (!is_plain_pointer(address) || address.hasAllZeroIndices() || is_in_named_object)
    return;
  // An access through a wild address shows itself.
  const bool is_only_accessed = llvm::all_of(address.users(), [&](const llvm::User *user) {
    return llvm::getLoadStorePointerOperand(user) == &address;
  });
  const auto start = [&] { return address_of(builder_, operand(0)); };
#if LLVM_VERSION_MAJOR >= 19
  if (address.hasNoUnsignedWrap() && !address.hasAllConstantIndices()) {
    llvm::Value *end = address_of(builder_, &address);
    add(builder_.CreateICmpULT(end, start()), PROMISE(NO_OVERFLOW),
        "an unsigned offset takes a pointer past the end of memory");
  }
#endif
  if (address.isInBounds() && !is_only_accessed && !address.getFunction()->nullPointerIsDefined()) {
    llvm::Value *from_null = builder_.CreateIsNull(start());
    add(builder_.CreateAnd(from_null, builder_.CreateIsNotNull(address_of(builder_, &address))),
        PROMISE(NOT_NULL), "an offset is added to a null pointer");
  }
}

void ResultFacts::add_newer_flags() {
#if LLVM_VERSION_MAJOR >= 18
  if (auto *either = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&result_);
      either && either->isDisjoint())
    add(builder_.CreateIsNotNull(builder_.CreateAnd(operand(0), operand(1))), PROMISE(RANGE),
        "the operands of an or that is marked as disjoint share a bit");
  if (llvm::isa<llvm::PossiblyNonNegInst>(result_) && result_.hasNonNeg())
    add(is_negative(builder_, operand(0)), PROMISE(RANGE),
        "a value that is marked as not negative is negative");
#endif
#if LLVM_VERSION_MAJOR >= 19
  if (llvm::isa<llvm::TruncInst>(result_))
    for (const bool is_signed : {true, false})
      if (is_signed ? result_.hasNoSignedWrap() : result_.hasNoUnsignedWrap())
        add_overflow(
            builder_.CreateICmpNE(
                builder_.CreateIntCast(&result_, operand(0)->getType(), is_signed), operand(0)),
            is_signed);
#endif
#if LLVM_VERSION_MAJOR >= 20
  if (auto *compare = llvm::dyn_cast<llvm::ICmpInst>(&result_);
      compare && compare->hasSameSign() && operand(0)->getType()->isIntOrIntVectorTy())
    add(is_negative(builder_, builder_.CreateXor(operand(0), operand(1))), PROMISE(RANGE),
        "values that are marked as having the same sign differ in it");
#endif
}

void ResultFacts::add_intrinsic() {
  const llvm::Intrinsic::ID id = intrinsic_of(result_);
  if ((id == llvm::Intrinsic::ctlz || id == llvm::Intrinsic::cttz) && !is_zero(operand(1)))
    add(builder_.CreateIsNull(operand(0)), PROMISE(RANGE),
        "the leading or trailing zeros of 0 are counted");
  if (id == llvm::Intrinsic::abs && !is_zero(operand(1)))
    add(builder_.CreateICmpEQ(
            operand(0),
            llvm::ConstantInt::get(result_.getType(), llvm::APInt::getSignedMinValue(width()))),
        PROMISE(NO_OVERFLOW), "the absolute value of the lowest integer does not fit");
}

void ResultFacts::add_metadata() {
  if (const llvm::MDNode *ranges = result_.getMetadata(llvm::LLVMContext::MD_range))
    add(is_outside(builder_, &result_, llvm::getConstantRangeFromMetadata(*ranges)), PROMISE(RANGE),
        "a value is outside the range that is recorded for it");
  if (!is_plain_pointer(result_))
    return;
  if (result_.hasMetadata(llvm::LLVMContext::MD_nonnull))
    add(builder_.CreateIsNull(&result_), PROMISE(NOT_NULL),
        "a pointer that is loaded as not null is null");
  if (const llvm::MDNode *node = result_.getMetadata(llvm::LLVMContext::MD_align))
    add(is_misaligned(
            builder_, &result_,
            llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(0))->getZExtValue()),
        PROMISE(ALIGNMENT), "a pointer that is loaded lacks the alignment that is recorded for it");
}

void ResultFacts::add_call(llvm::CallBase &call) {
  add_intrinsic();
  llvm::AttributeSet attributes = call.getAttributes().getRetAttrs();
  if (const llvm::Function *callee = call.getCalledFunction(); callee && callee->isDeclaration())
    attributes = attributes.addAttributes(call.getContext(), callee->getAttributes().getRetAttrs());
  found_.append(breaches_of_attributes(builder_, &call, attributes, "the result of a call"));
}

Breaches ResultFacts::find() {
  const unsigned opcode = result_.getOpcode();
  if (result_.isShift())
    add_shift();
  else if (opcode == llvm::Instruction::Add || opcode == llvm::Instruction::Sub ||
           opcode == llvm::Instruction::Mul)
    add_arithmetic();
  else if (llvm::isa<llvm::PossiblyExactOperator>(result_) && result_.isExact())
    add(builder_.CreateICmpNE(builder_.CreateMul(&result_, operand(1)), operand(0)), PROMISE(RANGE),
        "a division that is marked as exact leaves a remainder");
  else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(result_))
    add_conversion_to_integer();
  else if (llvm::isa<llvm::GetElementPtrInst>(result_))
    add_address();
  else if (auto *call = llvm::dyn_cast<llvm::CallBase>(&result_))
    add_call(*call);
  else
    add_newer_flags();
  add_metadata();
  llvm::erase_if(found_, [](const Breach &breach) { return is_zero(breach.condition); });
  return std::move(found_);
}

} // namespace

Breaches breaches_of_result(Builder &builder, llvm::Instruction &instruction) {
  return ResultFacts(builder, instruction).find();
}

Breaches breaches_of_attributes(Builder &builder, llvm::Value *value, llvm::AttributeSet attributes,
                                llvm::StringRef subject) {
  Breaches found;
#if LLVM_VERSION_MAJOR >= 19
  if (attributes.hasAttribute(llvm::Attribute::Range))
    found.push_back(
        {is_outside(builder, value, attributes.getAttribute(llvm::Attribute::Range).getRange()),
         PROMISE(RANGE), (subject + " is outside the range that is recorded for it").str()});
#endif
  if (!is_plain_pointer(*value) || attributes.hasAttribute(llvm::Attribute::ByVal))
    return found;
  const bool null_is_valid = builder.GetInsertBlock()->getParent()->nullPointerIsDefined();
  if (attributes.hasAttribute(llvm::Attribute::NonNull) ||
      (attributes.getDereferenceableBytes() && !null_is_valid))
    found.push_back({builder.CreateIsNull(value), PROMISE(NOT_NULL),
                     (subject + " is null, and is marked as never null").str()});
  const uint64_t alignment = attributes.getAlignment().valueOrOne().value();
  if (alignment > 1)
    found.push_back({is_misaligned(builder, value, alignment), PROMISE(ALIGNMENT),
                     (subject + " is not aligned to " + llvm::Twine(alignment) + " bytes").str()});
  return found;
}

llvm::Value *is_misaligned(Builder &builder, llvm::Value *pointer, uint64_t alignment) {
  return builder.CreateIsNotNull(builder.CreateAnd(address_of(builder, pointer), alignment - 1));
}

llvm::AttributeList without_value_facts(llvm::LLVMContext &context,
                                        llvm::AttributeList attributes) {
  llvm::AttributeMask facts;
  facts.addAttribute(llvm::Attribute::NonNull)
      .addAttribute(llvm::Attribute::NoUndef)
      .addAttribute(llvm::Attribute::Returned)
      .addAttribute(llvm::Attribute::Dereferenceable)
      .addAttribute(llvm::Attribute::DereferenceableOrNull);
#if LLVM_VERSION_MAJOR >= 17
  facts.addAttribute(llvm::Attribute::NoFPClass);
#endif
#if LLVM_VERSION_MAJOR >= 19
  facts.addAttribute(llvm::Attribute::Range);
#endif
  for (const unsigned index : attributes.indexes()) {
    attributes = attributes.removeAttributesAtIndex(context, index, facts);
    // That of a copy on the stack is part of the calling convention.
    if (index != llvm::AttributeList::FunctionIndex &&
        !attributes.hasAttributeAtIndex(index, llvm::Attribute::ByVal))
      attributes = attributes.removeAttributeAtIndex(context, index, llvm::Attribute::Alignment);
  }
  return attributes;
}

} // namespace bisect_llvm::examine

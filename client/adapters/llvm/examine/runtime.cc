#include "client/adapters/llvm/examine/runtime.h"

#include "client/adapters/llvm/base/pipeline.h"

namespace bisect_llvm::examine {
namespace {

std::string site_field(llvm::StringRef text) {
  std::string field;
  for (const char letter : text)
    if (letter == '\t')
      field += "\\t";
    else if (letter == '\n')
      field += "\\n";
    else if (letter == '\r')
      field += "\\r";
    else
      field.append(letter == '\\' ? 2 : 1, letter);
  return field + '\t';
}

} // namespace

llvm::StringRef symbol_of(const llvm::Function &function) {
  return unit_in(BISECT_UNIT_FUNCTION, function).symbol;
}

llvm::Constant *Runtime::text(llvm::StringRef content) {
  llvm::PointerType *type = byte_pointer_type(module_.getContext());
  if (content.empty())
    return llvm::ConstantPointerNull::get(type);
  llvm::Constant *&known = texts_[content];
  if (!known) {
    llvm::Constant *letters = llvm::ConstantDataArray::getString(module_.getContext(), content);
    auto *global =
        new llvm::GlobalVariable(module_, letters->getType(), /*isConstant=*/true,
                                 llvm::GlobalValue::PrivateLinkage, letters, "bisectd.text");
    global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    global->setAlignment(llvm::Align(1));
    known = llvm::ConstantExpr::getPointerCast(global, type);
  }
  return known;
}

llvm::Constant *Runtime::site(const llvm::Function &function, Place place) {
  return text(site_field(pipeline_) + site_field(symbol_of(function)) +
              site_field(place_file_name(place, function)) + std::to_string(place.line));
}

llvm::Constant *Runtime::site(const llvm::Instruction &instruction) {
  return site(*instruction.getFunction(), place_of(instruction));
}

llvm::Value *Runtime::call(Builder &builder, llvm::StringRef name, llvm::FunctionType *type,
                           llvm::ArrayRef<llvm::Value *> arguments) {
  llvm::SmallVector<llvm::Value *, 6> converted;
  for (const auto [argument, wanted] : llvm::zip(arguments, type->params()))
    converted.push_back(wanted->isPointerTy() ? builder.CreatePointerCast(argument, wanted)
                                              : builder.CreateZExtOrTrunc(argument, wanted));
  llvm::CallInst *made = builder.CreateCall(module_.getOrInsertFunction(name, type), converted);
  made->setDoesNotThrow();
  if (llvm::Function *callee = made->getCalledFunction()) {
    callee->setDoesNotThrow();
    // The loader may run a resolver, and the checked code that it calls, before the PLT is ready.
    callee->addFnAttr(llvm::Attribute::NonLazyBind);
  }
  return made;
}

void Runtime::check(Builder &builder, const Breach &breach, llvm::Constant *site) {
  if (!is_zero(breach.condition))
    call(builder, RUNTIME(bisect_check),
         {breach.condition, builder.getInt32(breach.promise), builder.getInt32(breach.flags), site,
          text(breach.detail)});
}

void Runtime::note_unchecked(llvm::Instruction &instruction, PB(Promise) promise,
                             llvm::StringRef detail) {
  Builder builder(&instruction);
  check(builder, {builder.getTrue(), promise, detail.str(), CHECK_FLAG_UNCHECKED},
        site(instruction));
}

} // namespace bisect_llvm::examine

#include "client/adapters/llvm/examine/type_path.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Metadata.h>
#include <llvm/IR/Module.h>

#include "client/checks/checks.h"

namespace bisect_llvm::examine {
namespace {

// A type is its name, and then pairs of a member's type and its offset. A scalar has one pair, for
// the more general type that it may alias. That ends in char, and then the root, which has no pair.
llvm::StringRef type_name(const llvm::MDNode &type) {
  const auto *name = llvm::dyn_cast<llvm::MDString>(type.getOperand(0));
  return name ? name->getString() : "";
}

const llvm::MDNode *node_at(const llvm::MDNode &node, unsigned index) {
  return index < node.getNumOperands() ? llvm::dyn_cast<llvm::MDNode>(node.getOperand(index))
                                       : nullptr;
}

uint64_t number_at(const llvm::MDNode &node, unsigned index) {
  const auto *number = index < node.getNumOperands()
                           ? llvm::mdconst::dyn_extract<llvm::ConstantInt>(node.getOperand(index))
                           : nullptr;
  return number ? number->getZExtValue() : 0;
}

// Returns the member that holds the offset, and makes the offset relative to it.
const llvm::MDNode *member_at(const llvm::MDNode &type, uint64_t &offset) {
  unsigned index = 1;
  while (index + 3 < type.getNumOperands() && number_at(type, index + 3) <= offset)
    index += 2;
  offset -= number_at(type, index + 1);
  return node_at(type, index);
}

// A struct may go by the symbol of its type's name, and "p2 int" is a pointer to a pointer to int.
std::string readable(llvm::StringRef name) {
  llvm::StringRef rest = name;
  if (size_t depth = 0;
      rest.consume_front("p") && !rest.consumeInteger(10, depth) && rest.consume_front(" "))
    return readable(rest) + " " + std::string(depth, '*');
  rest = name;
  size_t length = 0;
  const bool is_simple =
      rest.consume_front("_ZTS") && !rest.consumeInteger(10, length) && rest.size() == length;
  return name.empty() ? "struct" : (is_simple ? rest : name).str();
}

std::string struct_path(const llvm::MDNode &tag, const llvm::MDNode &scalar) {
  std::string path;
  uint64_t offset = number_at(tag, 2);
  for (const llvm::MDNode *type = node_at(tag, 0); type != &scalar;
       type = member_at(*type, offset)) {
    if (!type)
      return "";
    path += readable(type_name(*type)) + "@" + std::to_string(offset) + ">";
  }
  return path;
}

// To hand a variable to an OpenMP region, the front end passes its bytes as a 64-bit integer. The
// locals that it does so through are not declared, and so have no lifetime markers.
bool may_pass_to_region(const llvm::Instruction &access) {
  const llvm::Value *pointer = llvm::getLoadStorePointerOperand(&access);
  const auto *slot =
      pointer ? llvm::dyn_cast<llvm::AllocaInst>(pointer->stripPointerCasts()) : nullptr;
  return slot && slot->getAllocatedType()->isIntegerTy(64) &&
         access.getModule()->getModuleFlag("openmp") &&
         llvm::none_of(slot->users(), [](const llvm::User *user) {
           return llvm::cast<llvm::Instruction>(user)->isLifetimeStartOrEnd();
         });
}

} // namespace

std::string type_path_of(const llvm::Instruction &access) {
  const llvm::MDNode *tag = access.getMetadata(llvm::LLVMContext::MD_tbaa);
  const llvm::MDNode *scalar = tag ? node_at(*tag, 1) : nullptr;
  const bool has_newer_format = scalar && node_at(*scalar, 0);
  if (!scalar || has_newer_format || may_pass_to_region(access))
    return "";
  std::string path;
  const llvm::MDNode *type = scalar;
  for (; type && type_name(*type) != "omnipotent char"; type = node_at(*type, 1))
    path += (path.empty() ? "" : ">") + readable(type_name(*type));
  const llvm::MDNode *root = type ? node_at(*type, 1) : nullptr;
  if (path.empty() || !root)
    return "";
  const bool is_cxx = type_name(*root) == "Simple C++ TBAA";
  return struct_path(*tag, *scalar) + path + (is_cxx ? CHECK_CXX_TYPE_ENDING : "");
}

} // namespace bisect_llvm::examine

#include "client/adapters/llvm/base/mir.h"

#include <llvm/CodeGen/MIRPrinter.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>

namespace bisect_llvm {

// llc crashes on a function that has IR but no machine code, unless it is defined elsewhere. So the
// other functions are marked available_externally while the module is printed.
void mir_print(llvm::raw_ostream &file, const llvm::MachineModuleInfo &owner,
               llvm::ArrayRef<const llvm::MachineFunction *> functions) {
  auto &module = const_cast<llvm::Module &>(*functions.front()->getFunction().getParent());
  struct Definition {
    llvm::Function *function;
    llvm::GlobalValue::LinkageTypes linkage;
    llvm::Comdat *comdat;
  };
  std::vector<Definition> others;
  for (llvm::Function &function : module)
    if (!function.isDeclaration() &&
        !llvm::is_contained(functions, owner.getMachineFunction(function))) {
      others.push_back({&function, function.getLinkage(), function.getComdat()});
      function.setLinkage(llvm::GlobalValue::AvailableExternallyLinkage);
      function.setComdat(nullptr);
    }
  // An alias, such as one C++ destructor is of another, must agree with its function.
  std::vector<std::pair<llvm::GlobalAlias *, llvm::GlobalValue::LinkageTypes>> aliases;
  for (llvm::GlobalAlias &alias : module.aliases()) {
    const llvm::GlobalObject *target = alias.getAliaseeObject();
    if (target && target->hasAvailableExternallyLinkage()) {
      aliases.emplace_back(&alias, alias.getLinkage());
      alias.setLinkage(target->getLinkage());
    }
  }
  llvm::printMIR(file, module);
  for (const llvm::MachineFunction *code : functions)
#if LLVM_VERSION_MAJOR >= 20
    llvm::printMIR(file, owner, *code);
#else
    llvm::printMIR(file, *code);
#endif
  for (const auto &[alias, linkage] : aliases)
    alias->setLinkage(linkage);
  for (const Definition &other : others) {
    other.function->setLinkage(other.linkage);
    other.function->setComdat(other.comdat);
  }
}

} // namespace bisect_llvm

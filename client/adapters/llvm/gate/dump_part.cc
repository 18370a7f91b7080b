#include "client/adapters/llvm/gate/dump_part.h"

#include <csignal>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace bisect_llvm {
namespace {

// Types, constants, attributes and metadata are unique in a context, so their addresses will do.
class StateHash {
public:
  void add(size_t value) { sum_ = (sum_ ^ value) * 0x100000001b3 + (sum_ >> 29); }
  void add(const void *address) { add(reinterpret_cast<uintptr_t>(address)); }
  size_t sum() const { return sum_; }

  void add_operands(const llvm::User &user) {
    add(user.getType());
    for (const llvm::Value *operand : user.operand_values())
      add(operand);
  }

  void add_instruction(const llvm::Instruction &instruction) {
    add(&instruction);
    add(instruction.getParent());
    add(instruction.getRawSubclassOptionalData());
    add_operands(instruction);
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      add(call->getAttributes().getRawPointer());
    else if (const auto *comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction))
      add(static_cast<size_t>(comparison->getPredicate()));
    else if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
      add(load->getAlign().value());
    else if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      add(store->getAlign().value());
    llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>, 4> attached;
    instruction.getAllMetadataOtherThanDebugLoc(attached);
    for (const auto &attachment : attached)
      add(attachment.second);
  }

  void add_global(const llvm::GlobalValue &global) {
    add(static_cast<size_t>(global.getLinkage()));
    add(static_cast<size_t>(global.getUnnamedAddr()));
    add_operands(global);
    if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&global))
      add(static_cast<size_t>(variable->isConstant()));
    if (const auto *function = llvm::dyn_cast<llvm::Function>(&global)) {
      add(function->getAttributes().getRawPointer());
      add(static_cast<size_t>(function->getCallingConv()));
      for (const llvm::Instruction &instruction : llvm::instructions(*function))
        add_instruction(instruction);
    }
  }

private:
  size_t sum_ = 0;
};

struct Needs {
  // The constants and globals that are referred to, and the globals whose definitions stay.
  std::set<const llvm::Constant *> mentioned;
  GlobalSet defined;
  std::vector<const llvm::User *> pending;

  void define(const llvm::GlobalValue &global) {
    mentioned.insert(&global);
    if (!defined.insert(&global).second)
      return;
    pending.push_back(&global);
    if (const auto *function = llvm::dyn_cast<llvm::Function>(&global))
      for (const llvm::Instruction &instruction : llvm::instructions(*function))
        pending.push_back(&instruction);
    // An alias needs a definition, and so does the resolver of an ifunc.
    else if (const auto *alias = llvm::dyn_cast<llvm::GlobalAlias>(&global))
      define(*alias->getAliaseeObject());
    else if (const auto *ifunc = llvm::dyn_cast<llvm::GlobalIFunc>(&global))
      define(*ifunc->getResolverFunction());
  }

  void mention(const llvm::Constant &constant) {
    if (!mentioned.insert(&constant).second || llvm::isa<llvm::Function>(constant))
      return;
    if (const auto *global = llvm::dyn_cast<llvm::GlobalValue>(&constant))
      define(*global);
    else
      pending.push_back(&constant);
  }

  void follow() {
    while (!pending.empty()) {
      const llvm::User *user = pending.back();
      pending.pop_back();
      for (const llvm::Value *operand : user->operand_values())
        if (const auto *constant = llvm::dyn_cast_or_null<llvm::Constant>(operand))
          mention(*constant);
    }
  }

  bool keeps_users_of(const llvm::Value &value) const {
    return llvm::all_of(value.users(), [&](const llvm::User *user) {
      if (const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user))
        return defined.count(instruction->getFunction()) != 0;
      const auto *global = llvm::dyn_cast<llvm::GlobalValue>(user);
      return global ? defined.count(global) != 0 : keeps_users_of(*user);
    });
  }
};

void drop_definition(llvm::GlobalValue &global) {
  if (auto *function = llvm::dyn_cast<llvm::Function>(&global)) {
    if (!function->isDeclaration())
      function->deleteBody();
    function->setComdat(nullptr);
  } else if (auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&global)) {
    variable->setInitializer(nullptr);
  } else {
    global.dropAllReferences();
  }
}

// These lists would keep the debug info of the whole file.
void empty_debug_lists(llvm::Module &module) {
  for (llvm::DICompileUnit *unit : module.debug_compile_units()) {
    unit->replaceEnumTypes(nullptr);
    unit->replaceRetainedTypes(nullptr);
    unit->replaceGlobalVariables(nullptr);
    unit->replaceImportedEntities(nullptr);
    unit->replaceMacros(nullptr);
  }
}

GlobalSet receive_globals(int channel) {
  GlobalSet globals;
  const void *address;
  while (recv(channel, static_cast<void *>(&address), sizeof address, MSG_WAITALL) ==
         sizeof address)
    globals.insert(static_cast<const llvm::GlobalValue *>(address));
  return globals;
}

} // namespace

ModuleState state_of(const llvm::Module &module) {
  ModuleState state;
  for (const llvm::GlobalValue &global : module.global_values()) {
    StateHash hash;
    hash.add_global(global);
    state[&global] = hash.sum();
  }
  return state;
}

void add_changed(GlobalSet &globals, const ModuleState &before, const ModuleState &after) {
  std::vector<std::pair<const llvm::GlobalValue *, size_t>> differing;
  std::set_symmetric_difference(before.begin(), before.end(), after.begin(), after.end(),
                                std::back_inserter(differing));
  for (const auto &entry : differing)
    globals.insert(entry.first);
}

void add_with_callees(GlobalSet &globals, const llvm::Function &function) {
  globals.insert(&function);
  for (const llvm::Instruction &instruction : llvm::instructions(function))
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      if (const llvm::Function *callee = call->getCalledFunction())
        globals.insert(callee);
}

void cut_module(llvm::Module &module, const GlobalSet &roots, const GlobalSet &declared,
                bool open) {
  std::vector<llvm::GlobalValue *> globals;
  Needs needs;
  for (llvm::GlobalValue &global : module.global_values()) {
    globals.push_back(&global);
    if (roots.count(&global))
      needs.define(global);
    else if (declared.count(&global))
      needs.mention(global);
  }
  needs.follow();
  for (llvm::GlobalValue *global : globals)
    if (open && llvm::isa<llvm::Function>(global) && global->hasLocalLinkage() &&
        !needs.keeps_users_of(*global))
      global->setLinkage(llvm::GlobalValue::ExternalLinkage);
  for (llvm::GlobalValue *global : globals)
    if (!needs.defined.count(global))
      drop_definition(*global);
  // A constant that nothing uses any more would still count in the order of a global's uses.
  for (llvm::GlobalValue *global : globals)
    global->removeDeadConstantUsers();
  for (llvm::GlobalValue *global : globals)
    if (!needs.mentioned.count(global))
      global->eraseFromParent();
  empty_debug_lists(module);
}

Snapshot::Snapshot(const std::function<void(const GlobalSet &)> &work) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return;
  child_ = fork();
  if (child_ == 0) {
    // The compiler's handlers would remove its outputs, and report a crash.
    for (int number = 1; number < NSIG; number++)
      std::signal(number, SIG_DFL);
    close(ends[0]);
    const GlobalSet roots = receive_globals(ends[1]);
    if (!roots.empty())
      work(roots);
    _exit(0);
  }
  close(ends[1]);
  channel_ = ends[0];
}

Snapshot::~Snapshot() { finish({}); }

void Snapshot::finish(const GlobalSet &roots) {
  if (channel_ < 0)
    return;
  for (const void *address : roots)
    send(channel_, static_cast<const void *>(&address), sizeof address, MSG_NOSIGNAL);
  // Another child may have this end too.
  shutdown(channel_, SHUT_WR);
  close(std::exchange(channel_, -1));
  while (child_ > 0 && waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

} // namespace bisect_llvm

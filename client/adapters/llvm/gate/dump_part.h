// Cuts a module down to a few of its functions, for a dump.
#ifndef CLIENT_ADAPTERS_LLVM_GATE_DUMP_PART_H
#define CLIENT_ADAPTERS_LLVM_GATE_DUMP_PART_H

#include <functional>
#include <map>
#include <set>
#include <sys/types.h>

#include <llvm/IR/Module.h>

namespace bisect_llvm {

// These are only compared, so they may be of globals that have been deleted, or do not exist yet.
using GlobalSet = std::set<const llvm::GlobalValue *>;

// What each global is like, in a form that only this process can compare.
using ModuleState = std::map<const llvm::GlobalValue *, size_t>;
ModuleState state_of(const llvm::Module &module);
// Adds those that were changed, made or deleted.
void add_changed(GlobalSet &globals, const ModuleState &before, const ModuleState &after);

void add_with_callees(GlobalSet &globals, const llvm::Function &function);

// Keeps the definitions of `roots`, and of the variables that they need. Other functions become
// declarations, if they are needed or in `declared`. With `open`, a root that loses a user becomes
// external, since a pass over many functions would take its remaining users for all.
void cut_module(llvm::Module &module, const GlobalSet &roots, const GlobalSet &declared, bool open);

// The process as it is now, in a child that may later destroy its module in order to print a part.
// A copy of the module would lose the order of its uses, and all machine code.
class Snapshot {
public:
  explicit Snapshot(const std::function<void(const GlobalSet &)> &work);
  Snapshot(const Snapshot &) = delete;
  Snapshot &operator=(const Snapshot &) = delete;
  ~Snapshot();

  // Has the child do its work, and waits for that. It does nothing for an empty set.
  void finish(const GlobalSet &roots);

private:
  pid_t child_ = -1;
  int channel_ = -1;
};

} // namespace bisect_llvm

#endif

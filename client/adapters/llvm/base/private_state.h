// All that the adapter uses of LLVM's private state. LLVM promises none of it, so check a new
// version against this header and its source.
//
// Where it can be, a private member is reached by its name, so that a change stops the compile.
// The one guess at a layout is checked at run time. So a version after 22 may be tried.
#ifndef CLIENT_ADAPTERS_LLVM_BASE_PRIVATE_STATE_H
#define CLIENT_ADAPTERS_LLVM_BASE_PRIVATE_STATE_H

#include <memory>
#include <new>
#include <optional>
#include <type_traits>

#include <llvm/ADT/Any.h>
#include <llvm/ADT/SparseBitVector.h>
#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/LegacyPassManagers.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/PassInfo.h>

static_assert(LLVM_VERSION_MAJOR >= 14);

// An Any knows its type by the address of one of these. The adapter exports nothing, so copies of
// its own would match none of LLVM's.
extern template struct llvm::Any::TypeId<const llvm::Module *>;
extern template struct llvm::Any::TypeId<const llvm::LazyCallGraph::SCC *>;
extern template struct llvm::Any::TypeId<const llvm::Function *>;
extern template struct llvm::Any::TypeId<const llvm::Loop *>;

namespace bisect_llvm {

// What the legacy pass manager has noted for a crash report. What does not apply is null.
struct PassStackEntry {
  llvm::Pass *pass;
  llvm::Value *value;
  llvm::Module *module;
};

// Returns nothing if the entry is not the legacy pass manager's. It allocates nothing, and may be
// called in a signal handler.
std::optional<PassStackEntry> private_pass_stack_entry(const llvm::PrettyStackTraceEntry &entry);

// A legacy manager goes through its passes by index, so more may be added while it runs. It frees
// them.
llvm::SmallVectorImpl<llvm::Pass *> &private_passes(llvm::PMDataManager &manager);
llvm::SmallVectorImpl<llvm::PMDataManager *> &private_managers(llvm::PMTopLevelManager &top);

// Has the registry make a legacy pass with `make` from now on. The pass must be registered.
void private_set_pass_constructor(const void *id, llvm::PassInfo::NormalCtor_t make);

// Null in a function that was made while names were being discarded.
std::unique_ptr<llvm::ValueSymbolTable> &private_name_table(llvm::Function &function);

using CombinerRules = llvm::SparseBitVector<>;

// Returns the set of disabled rules within a GlobalISel combiner of LLVM 18 or later, or null if it
// cannot be found. It can be found only while it is empty.
CombinerRules *private_disabled_rules(llvm::Pass &combiner);

#if LLVM_VERSION_MAJOR < 19
// Fills `callbacks` with the name in -passes= of every pass class. Later versions do so unasked.
void private_record_pass_names(llvm::PassInstrumentationCallbacks &callbacks);
#endif

// LLVM has no way to set the gate of the whole process, which is a static OptBisect. So a Gate is
// built in its place, from a copy of it. Call this while the process has one thread.
template <typename Gate> void private_replace_global_gate() {
  static_assert(std::is_base_of_v<llvm::OptBisect, Gate>);
  static_assert(sizeof(Gate) == sizeof(llvm::OptBisect), "it must fit where the OptBisect is");
#if LLVM_VERSION_MAJOR >= 16
  // With no -opt-disable yet read, this is the OptBisect on 22 too.
  auto &gate = static_cast<llvm::OptBisect &>(llvm::getGlobalPassGate());
#elif LLVM_VERSION_MAJOR == 15
  llvm::OptBisect &gate = llvm::getOptBisector();
#else
  llvm::OptBisect &gate = *llvm::OptBisector;
#endif
  const llvm::OptBisect stock = gate;
  gate.~OptBisect();
  new (&gate) Gate(stock);
}

} // namespace bisect_llvm

#endif

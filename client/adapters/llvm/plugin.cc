// The entry points of the LLVM adapter. docs/reference/llvm.md says what it makes a step.
//
// IrGate and CodegenGate translate the questions of LLVM's two pass managers for one Pipeline.
// A Compilation holds that for as long as the compiler works on the module.
#include <mutex>

#include <llvm/Config/llvm-config.h>
#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include "client/adapters/llvm/audit/codegen.h"
#include "client/adapters/llvm/audit/optimization.h"
#include "client/adapters/llvm/base/private_state.h"
#include "client/adapters/llvm/base/process.h"
#include "client/adapters/llvm/gate/global_gate.h"
#include "client/adapters/llvm/gate/ir_gate.h"

namespace bisect_llvm {
namespace {

#if LLVM_VERSION_MAJOR >= 19
PassNameLookup pipeline_names(llvm::PassInstrumentationCallbacks &callbacks) {
  return [&](llvm::StringRef class_name) { return callbacks.getPassNameForClassName(class_name); };
}
#else
struct RecordedNames {
  RecordedNames() { private_record_pass_names(callbacks); }
  llvm::PassInstrumentationCallbacks callbacks;
};

PassNameLookup pipeline_names(llvm::PassInstrumentationCallbacks &) {
  return [](llvm::StringRef class_name) {
    static RecordedNames names;
    // Looking up an unknown name adds it.
    static std::mutex mutex;
    const std::lock_guard<std::mutex> lock(mutex);
    return names.callbacks.getPassNameForClassName(class_name);
  };
}
#endif

bool wanted() { return bisect_context_in_session(process_context()) || process_verbose(); }

void register_callbacks(llvm::PassBuilder &builder) {
  llvm::PassInstrumentationCallbacks *callbacks = builder.getPassInstrumentationCallbacks();
  if (!callbacks || !wanted())
    return;
  IrGate *gate =
      &IrGate::install(*callbacks, pipeline_names(*callbacks), audit::watch_optimization);
  builder.registerPipelineStartEPCallback(
      [gate](llvm::ModulePassManager &, llvm::OptimizationLevel level) {
        gate->suggest_phase(Phase::Compile);
        if (level == llvm::OptimizationLevel::O0)
          gate->set_unoptimized();
      });
  // Only the first suggestion counts. A compile has made its own at PipelineStart by now, and full
  // LTO at its early extension point, so this one takes effect only in ThinLTO.
  builder.registerOptimizerLastEPCallback(
      [gate](auto &&...) { gate->suggest_phase(Phase::ThinLto); });
#if LLVM_VERSION_MAJOR >= 15
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [gate](auto &&...) { gate->suggest_phase(Phase::FullLto); });
#endif
}

// llc's -load only opens the library and calls nothing in it, so this is a constructor.
__attribute__((constructor)) void join_llc() {
  if (process_host() != Host::Llc || !wanted())
    return;
  global_gate_install();
  audit::watch_code_generation();
  // No pass asks about a module without functions.
  process_at_shutdown(pipeline_report_idle_job);
}

} // namespace
} // namespace bisect_llvm

// For a pass of another plugin that guards its transformations with libbisect.
extern "C" int bisect_adapter_transformation(bisect_event event, const char *rule) {
  bisect_llvm::Pipeline *pipeline = bisect_llvm::Pipeline::of_this_thread();
  return pipeline ? pipeline->transformation_event(event, rule) : event == BISECT_EVENT_BEGIN;
}

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "bisectd", PACKAGE_VERSION, bisect_llvm::register_callbacks};
}

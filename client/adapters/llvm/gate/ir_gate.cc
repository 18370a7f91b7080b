#include "client/adapters/llvm/gate/ir_gate.h"

#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/PassManager.h>

#include "client/adapters/llvm/base/ir_unit.h"
#include "client/adapters/llvm/base/process.h"
#include "client/adapters/llvm/gate/dump.h"

namespace bisect_llvm {
namespace {

std::string describe_loop(const llvm::Loop &loop) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (LLVM_VERSION_MAJOR >= 19)
    stream << "loop %" << loop.getName() << " in function "
           << loop.getHeader()->getParent()->getName();
  else if (LLVM_VERSION_MAJOR >= 16)
    stream << loop.getName();
  else
    loop.print(stream, /*Verbose=*/false, /*PrintNested=*/false);
  return stream.str();
}

std::string describe_ir(const llvm::Any &ir) {
  if (const auto *function = ir_as<llvm::Function>(ir))
    return function->getName().str();
  if (const auto *loop = ir_as<llvm::Loop>(ir))
    return describe_loop(*loop);
  if (const auto *scc = ir_as<llvm::LazyCallGraph::SCC>(ir))
    return scc->getName();
  return "[module]";
}

// What these claim to preserve says nothing about whether they changed the code.
bool misreports_change(llvm::StringRef class_name) {
  return class_name == "InferAlignmentPass" || class_name.contains("InvalidateAnalysisPass");
}

// A compile for LTO, or with -emit-llvm, ends its pipeline with one of these.
bool writes_module(llvm::StringRef class_name) {
  return class_name == "BitcodeWriterPass" || class_name == "ThinLTOBitcodeWriterPass" ||
         class_name == "PrintModulePass";
}

} // namespace

IrGate &IrGate::install(llvm::PassInstrumentationCallbacks &callbacks, PassNameLookup names,
                        PassListener::Maker make_listener) {
  using llvm::Any, llvm::StringRef;
  auto gate = std::make_shared<IrGate>(callbacks, std::move(names), make_listener);
  callbacks.registerShouldRunOptionalPassCallback(
      [gate](StringRef pass, const Any &ir) { return gate->should_run(pass, ir); });
  callbacks.registerBeforeNonSkippedPassCallback(
      [gate](StringRef pass, const Any &ir) { gate->started(pass, ir); });
  return *gate;
}

// For each callback and pass, LLVM works out the pass's name and copies the unit to the heap. Most
// compiles have no use for these three, and are spared that.
void IrGate::watch_endings() {
  using llvm::Any, llvm::PreservedAnalyses, llvm::StringRef;
  callbacks_.registerBeforeSkippedPassCallback([this](StringRef, const Any &) { skipped(); });
  callbacks_.registerAfterPassCallback(
      [this](StringRef pass, const Any &ir, const PreservedAnalyses &preserved) {
        ended(pass, &ir, preserved);
      });
  callbacks_.registerAfterPassInvalidatedCallback(
      [this](StringRef pass, const PreservedAnalyses &preserved) {
        ended(pass, nullptr, preserved);
      });
}

IrGate::~IrGate() {
  listener_.reset();
  if (compilation_) {
    finish_examination();
    compilation_->end_ir();
  }
  // Under -disable-llvm-passes no module may ever be shown, but the job still owes a report.
  if (!saw_pass_)
    pipeline_report_idle_job();
}

// Returns whether this gate counts the passes.
bool IrGate::attach(const llvm::Any &ir) {
  if (!std::exchange(saw_pass_, true)) {
    const llvm::Module *module = module_of(ir);
    const Phase phase = phase_.value_or(Phase::Compile);
    auto compilation = module ? Compilation::of(*module, phase, unoptimized_) : nullptr;
    if (!compilation || !compilation->begin_ir([this] { announce_fatal_pass(); }))
      return false;
    compilation_ = std::move(compilation);
    // No analysis has seen the module yet, so changing it here leaves none out of date.
    module_ = const_cast<llvm::Module *>(module);
    compilation_->examiner().before_optimizer(compilation_->pipeline(), *module_);
    if (compilation_->pipeline().wants_endings())
      watch_endings();
  }
  return compilation_ != nullptr;
}

// This is no pass of the pipeline, so it leaves the numbers of the steps alone.
void IrGate::finish_examination() {
  if (!only_writes_)
    compilation_->examiner().after_optimizer(compilation_->pipeline(), *module_);
}

bool IrGate::follows_passes() const {
  return compilation_->pipeline().wants_detail() || compilation_->pipeline().wants_required();
}

const PassKind &IrGate::kind_of(llvm::StringRef class_name) {
  if (const PassKind *known = kinds_.find(class_name))
    return *known;
  constexpr bool prints_pipeline_names = LLVM_VERSION_MAJOR >= 22;
  const bool needed = prints_pipeline_names || compilation_->pipeline().wants_aliases();
  const llvm::StringRef pipeline_name = needed ? pipeline_names_(class_name) : "";
  const llvm::StringRef name =
      prints_pipeline_names && !pipeline_name.empty() ? pipeline_name : class_name;
  const llvm::StringRef spellings[] = {class_name, pipeline_name};
  return kinds_.add(class_name, name, spellings);
}

bool IrGate::should_run(llvm::StringRef class_name, const llvm::Any &ir) {
  if (!attach(ir))
    return true;
  decision_ = compilation_->pipeline().decide(Asker::Optimizer, kind_of(class_name), unit_of(ir),
                                              [&] { return describe_ir(ir); });
  if (dump_wanted(compilation_->pipeline(), decision_->allowed_step) && module_of(ir))
    dump_before_ir(ir, pipeline_names_(class_name));
  return decision_->run;
}

// If the plan allowed the step, then optnone or the user's own limit has stopped it.
void IrGate::skipped() {
  compilation_->pipeline().end_step();
  const auto decision = std::exchange(decision_, std::nullopt);
  if (decision)
    compilation_->pipeline().report_change(decision->allowed_step, false);
  if (decision && dump_wanted(compilation_->pipeline(), decision->allowed_step))
    dump_after_ir();
}

void IrGate::started(llvm::StringRef class_name, const llvm::Any &ir) {
  const auto decision = std::exchange(decision_, std::nullopt);
  if (!saw_pass_)
    only_writes_ = writes_module(class_name);
  if (!attach(ir))
    return;
  Pipeline &pipeline = compilation_->pipeline();
  pipeline.enter_pass();
  if (writes_module(class_name))
    finish_examination();
  if (follows_passes()) {
    const PassKind &kind = kind_of(class_name);
    const Unit unit = unit_of(ir);
    if (!decision)
      pipeline.announce(kind, unit);
    running_.push_back({&kind, unit.kind, unit.symbol.str(), decision ? decision->allowed_step : 0,
                        kind.role() == Role::Plumbing ? 0 : pipeline.passes_told()});
  }
  if (make_listener_)
    listener_ = std::exchange(make_listener_, nullptr)(pipeline, *module_of(ir), pipeline_names_);
  if (listener_)
    listener_->started(class_name, ir);
}

void IrGate::ended(llvm::StringRef class_name, const llvm::Any *ir,
                   const llvm::PreservedAnalyses &preserved) {
  compilation_->pipeline().end_step();
  if (listener_)
    listener_->ended(ir, preserved);
  if (running_.empty())
    return;
  if (!misreports_change(class_name))
    compilation_->pipeline().report_change(running_.back().step,
                                           !ir || !preserved.areAllPreserved());
  if (dump_wanted(compilation_->pipeline(), running_.back().step))
    dump_after_ir();
  running_.pop_back();
}

// The daemon blames the pass that it heard of last. That is another one if the running pass is
// plumbing, or has run other passes within itself, so then it is announced now.
void IrGate::announce_fatal_pass() {
  Pipeline &pipeline = compilation_->pipeline();
  if (running_.empty())
    return;
  const RunningPass &pass = running_.back();
  if (!pass.told || pass.told != pipeline.passes_told())
    pipeline.announce_fatal(*pass.kind, {pass.unit, pass.symbol});
}

} // namespace bisect_llvm

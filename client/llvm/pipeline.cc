#include "pipeline.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/raw_ostream.h>

#include "process.h"

namespace bisect {
namespace {

// Returns the unit's line and sets `file`, or returns 0 if there is no debug info.
uint32_t locate(const Unit &unit, std::string &file) {
  const llvm::DISubprogram *subprogram = unit.function ? unit.function->getSubprogram() : nullptr;
  if (!subprogram)
    return 0;
  if (unit.entry)
    for (const llvm::Instruction &instruction : *unit.entry) {
      const llvm::DILocation *location = instruction.getDebugLoc();
      if (location && location->getLine() && !llvm::isa<llvm::DbgInfoIntrinsic>(instruction)) {
        file = location->getFilename();
        return location->getLine();
      }
    }
  file = subprogram->getFilename();
  return subprogram->getLine();
}

void print_step(bool run, uint64_t number, const char *pass, const std::string &unit) {
  // One write, so that the lines of parallel compiles do not mix.
  llvm::errs() << std::string("BISECT: ") + (run ? "" : "NOT ") + "running pass (" +
                      std::to_string(number) + ") " + pass + " on " + unit + "\n";
}

} // namespace

Unit unit_in(bisect_unit kind, const llvm::Function &function, const llvm::BasicBlock *entry) {
  return {kind, llvm::GlobalValue::dropLLVMManglingEscape(function.getName()), &function, entry};
}

Pipeline::Pipeline(const std::string &source, bool unoptimized) : unoptimized_(unoptimized) {
  const std::string key = process_next_key(source);
  bisect_pipeline_info info = {};
  info.size = sizeof info;
  info.key = key.empty() ? nullptr : key.c_str();
  info.source = key.empty() ? nullptr : source.c_str();
  info.compiler = "LLVM " LLVM_VERSION_STRING;
  process_check(bisect_pipeline_open(process_context(), &info, &handle_));
  wants_ = bisect_pipeline_wants(handle_);
}

Pipeline::~Pipeline() { process_check(bisect_pipeline_close(handle_)); }

int Pipeline::tell(const PassKind &pass, const Unit &unit, uint32_t flags, uint64_t stock_number) {
  unusable_ = true;
  symbol_ = unit.symbol;
  bisect_step step = {};
  step.size = sizeof step;
  step.pass = pass.name();
  step.aliases = pass.aliases();
  step.unit = unit.kind;
  step.symbol = symbol_.empty() ? nullptr : symbol_.c_str();
  step.line = wants_detail() ? locate(unit, file_) : 0;
  step.file = step.line ? file_.c_str() : nullptr;
  step.flags = flags;
  step.stock_number = stock_number;
  const int result = bisect_should_run(handle_, &step);
  passes_told_++;
  unusable_ = result < 0;
  return result;
}

Decision Pipeline::decide(const PassKind &pass, const Unit &unit,
                          llvm::function_ref<std::string()> describe) {
  const Role role = pass.role();
  const uint64_t stock_number = pass.counted_by_stock() ? ++stock_number_ : 0;
  if (unoptimized_ || role == Role::Required || role == Role::Plumbing) {
    announce(pass, unit);
    return {};
  }
  const uint32_t flags = role == Role::Skippable ? 0 : BISECT_STEP_DOWNGRADABLE;
  const bool allowed = process_check(tell(pass, unit, flags, stock_number));
  const uint64_t number = bisect_pipeline_steps(handle_);
  if (process_verbose())
    print_step(allowed, number, pass.name(), describe());
  return {allowed || role == Role::SameAtO0, allowed ? number : 0};
}

void Pipeline::announce(const PassKind &pass, const Unit &unit) {
  if (wants_required() && pass.role() != Role::Plumbing)
    process_check(tell(pass, unit, BISECT_STEP_REQUIRED, 0));
}

void Pipeline::announce_fatal(const PassKind &pass, const Unit &unit) {
  if (!unusable_)
    tell(pass, unit, BISECT_STEP_REQUIRED, 0);
}

bool Pipeline::takes_change(uint64_t step) const {
  return wants_detail() && step && step == bisect_pipeline_steps(handle_);
}

void Pipeline::report_change(uint64_t step, bool changed) {
  if (takes_change(step))
    bisect_step_changed(handle_, changed);
}

} // namespace bisect

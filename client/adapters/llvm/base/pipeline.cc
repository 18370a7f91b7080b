#include "client/adapters/llvm/base/pipeline.h"

#include <list>
#include <mutex>

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/raw_ostream.h>

#include "client/adapters/llvm/base/process.h"
#include "client/shared/known_warnings.h"
#include "lib/audited.h"
#include "lib/examined.h"
#include "lib/sequence.h"

namespace bisect_llvm {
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

// The open pipelines that ask the daemon before every pass. A thread that crashes closes them, so
// each uses its handle only with the mutex held.
struct AskingPipelines {
  std::recursive_mutex mutex;
  std::list<Pipeline *> pipelines;
};

// Never destroyed, as a fatal error may be announced during exit.
AskingPipelines &asking() {
  static auto *const all = new AskingPipelines;
  return *all;
}

// That of the pass which this thread started last. Another thread may close it.
thread_local std::weak_ptr<Pipeline *> pipeline_of_thread;

void print_step(bool run, uint64_t number, const char *pass, const std::string &unit) {
  // One write, so that the lines of parallel compiles do not mix.
  llvm::errs() << std::string("BISECT: ") + (run ? "" : "NOT ") + "running pass (" +
                      std::to_string(number) + ") " + pass + " on " + unit + "\n";
}

} // namespace

std::unique_lock<std::recursive_mutex> Pipeline::lock_handle() const {
  return wants_required() ? std::unique_lock(asking().mutex)
                          : std::unique_lock<std::recursive_mutex>();
}

Unit unit_in(bisect_unit kind, const llvm::Function &function, const llvm::BasicBlock *entry) {
  // ThinLTO adds a hash of the module to a local name that it exports, and that hash depends on
  // the plan.
  const llvm::StringRef name = llvm::GlobalValue::dropLLVMManglingEscape(function.getName());
  return {kind, name.contains('.') ? name.split(".llvm.").first : name, &function, entry};
}

Pipeline::Pipeline(const PipelineIdentity &identity, bool unoptimized)
    : phase_(identity.phase), has_stock_numbers_(identity.has_stock_numbers),
      unoptimized_(unoptimized) {
  bisect_pipeline_info info = {};
  info.size = sizeof info;
  info.key = identity.key.empty() ? nullptr : identity.key.c_str();
  info.source = identity.source.empty() ? nullptr : identity.source.c_str();
  info.compiler = "LLVM " LLVM_VERSION_STRING;
  info.stage = phase_ == Phase::Compile ? BISECT_STAGE_COMPILE : BISECT_STAGE_LINK;
  process_check(bisect_pipeline_open(process_context(), &info, &handle_));
  wants_ = bisect_pipeline_wants(handle_);
  wants_endings_ = (wants_ & ~BISECT_WANT_ALIASES) || pipeline_audit(handle_);
  counters_.emplace(handle_, phase_);
  if (const auto lock = lock_handle())
    asking().pipelines.push_back(this);
}

Pipeline::~Pipeline() {
  int result = 0;
  if (handle_) {
    const auto lock = lock_handle();
    if (lock)
      asking().pipelines.remove(this);
    counters_->finish();
    result = bisect_pipeline_close(handle_);
  }
  process_check(result);
}

void Pipeline::close_other_pipelines() {
  auto lock = lock_handle();
  if (asking().pipelines.size() < 2)
    return;
  for (Pipeline *other : asking().pipelines)
    if (other != this)
      bisect_pipeline_close(std::exchange(other->handle_, nullptr));
  // The mutex stays locked, which stops the other threads at their next pass.
  lock.release();
}

Role Pipeline::role_here(const PassKind &pass) const {
  if (pass.role() == Role::RequiredInLto)
    return phase_ == Phase::Compile ? Role::Skippable : Role::Required;
  if (pass.role() == Role::RequiredInThinLto)
    return phase_ == Phase::ThinLto ? Role::Required : Role::Skippable;
  return pass.role();
}

int Pipeline::tell(const PassKind &pass, const Unit &unit, uint32_t flags, uint64_t stock_number) {
  const auto lock = lock_handle();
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
  step.stock_number = has_stock_numbers_ ? stock_number : 0;
  const int result = bisect_should_run(handle_, &step);
  steps_ = bisect_pipeline_steps(handle_);
  // A compile that has just resumed from a checkpoint has another plan.
  wants_ = bisect_pipeline_wants(handle_);
  passes_told_++;
  unusable_ = result < 0;
  return result;
}

Decision Pipeline::decide(Asker asker, const PassKind &pass, const Unit &unit,
                          llvm::function_ref<std::string()> describe) {
  if (wants_endings())
    end_step();
  enter_pass();
  const Role role = role_here(pass);
  const uint64_t stock_number = pass.counted_by_stock() ? ++stock_number_ : 0;
  if (unoptimized_ || role == Role::Required || role == Role::Plumbing) {
    announce(pass, unit);
    return {};
  }
  const uint32_t flags = (role == Role::Skippable ? 0 : BISECT_STEP_DOWNGRADABLE) |
                         (asker == Asker::BackEnd ? STEP_IN_BACK_END : 0);
  const bool allowed = process_check(tell(pass, unit, flags, stock_number));
  if (allowed)
    counters_->start_step();
  else
    known_warnings_step_skipped();
  if (process_verbose())
    print_step(allowed, steps_, pass.name(), describe());
  return {allowed || role == Role::SameAtO0, allowed ? steps_ : 0};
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
  return wants_detail() && step && step == steps_;
}

void Pipeline::report_change(uint64_t step, bool changed) {
  if (!takes_change(step))
    return;
  const auto lock = lock_handle();
  bisect_step_changed(handle_, changed);
}

void Pipeline::enter_pass() { pipeline_of_thread = self_; }

Pipeline *Pipeline::of_this_thread() {
  const std::shared_ptr<Pipeline *> pipeline = pipeline_of_thread.lock();
  return pipeline ? *pipeline : nullptr;
}

void Pipeline::end_step() {
  const auto lock = lock_handle();
  counters_->end_step();
  bisect_step_end(handle_);
}

uint64_t Pipeline::offer_rules(const std::string &name, uint64_t count) {
  const auto lock = lock_handle();
  sequence_report(handle_, SEQUENCE_COMBINER_RULES, name.c_str(), 0, count);
  uint64_t limit = count;
  sequence_is_limited(handle_, name.c_str(), &limit);
  return std::min(limit, count);
}

void Pipeline::observe_transformations(bisect_observer_fn *observer, void *data) {
  bisect_pipeline_observe(handle_, observer, data);
}

int Pipeline::transformation_event(bisect_event event, const char *rule) {
  const auto lock = lock_handle();
  return process_check(bisect_transformation_event(handle_, event, rule));
}

void pipeline_report_idle_job() {
  if (process_has_job() && process_claim_first_pipeline())
    const Pipeline without_steps({}, /*unoptimized=*/true);
}

} // namespace bisect_llvm

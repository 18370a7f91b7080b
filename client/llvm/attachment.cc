#include "attachment.h"

#include <map>
#include <mutex>

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace bisect {
namespace {

// LLVM tells a plugin nothing when a module is finished, and clang frees neither the module nor its
// context. But clang does take its diagnostic handler off the context just then, before it gives
// the output its name, and other hosts free the handler with the context. So the attachment is
// owned by a handler that stands in for the host's.
class OwningHandler final : public llvm::DiagnosticHandler {
public:
  OwningHandler(std::unique_ptr<llvm::DiagnosticHandler> hosts, std::shared_ptr<Attachment> owned)
      : DiagnosticHandler(*hosts), hosts_(std::move(hosts)), owned_(std::move(owned)) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo &info) override {
    return hosts_->handleDiagnostics(info);
  }
  bool isAnalysisRemarkEnabled(llvm::StringRef pass) const override {
    return hosts_->isAnalysisRemarkEnabled(pass);
  }
  bool isMissedOptRemarkEnabled(llvm::StringRef pass) const override {
    return hosts_->isMissedOptRemarkEnabled(pass);
  }
  bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override {
    return hosts_->isPassedOptRemarkEnabled(pass);
  }
  bool isAnyRemarkEnabled() const override { return hosts_->isAnyRemarkEnabled(); }

private:
  std::unique_ptr<llvm::DiagnosticHandler> hosts_;
  std::shared_ptr<Attachment> owned_;
};

// An entry expires with its context, so a later context at the same address starts afresh.
std::weak_ptr<Attachment> &attachment_slot(const llvm::LLVMContext &context) {
  static std::mutex mutex;
  static std::map<const llvm::LLVMContext *, std::weak_ptr<Attachment>> slots;
  const std::lock_guard<std::mutex> lock(mutex);
  return slots[&context];
}

} // namespace

std::shared_ptr<Attachment> Attachment::of(const llvm::Module &module, bool unoptimized) {
  llvm::LLVMContext &context = module.getContext();
  std::weak_ptr<Attachment> &slot = attachment_slot(context);
  if (auto existing = slot.lock())
    return existing;
  auto attachment = std::make_shared<Attachment>(module, unoptimized);
  slot = attachment;
  // The host's choice of RespectFilters cannot be read. One that turns it off filters for itself.
  context.setDiagnosticHandler(
      std::make_unique<OwningHandler>(context.getDiagnosticHandler(), attachment),
      /*RespectFilters=*/true);
  return attachment;
}

Attachment::Attachment(const llvm::Module &module, bool unoptimized)
    : pipeline_(module.getSourceFileName(), unoptimized), gate_(module.getContext(), pipeline_) {
  if (pipeline_.wants_required())
    death_watch_.emplace([this] { announce_fatal_pass(); });
}

bool Attachment::begin_ir(std::function<void()> announce_fatal_pass) {
  if (announce_fatal_ir_pass_)
    return false;
  announce_fatal_ir_pass_ = std::move(announce_fatal_pass);
  gate_.set_optimizing_ir(true);
  return true;
}

void Attachment::end_ir() {
  announce_fatal_ir_pass_ = nullptr;
  gate_.set_optimizing_ir(false);
}

void Attachment::announce_fatal_pass() {
  if (gate_.announce_fatal_pass())
    return;
  if (announce_fatal_ir_pass_)
    announce_fatal_ir_pass_();
  else // Data and the object file are written outside any pass, and the latest is not to blame.
    pipeline_.announce_fatal(PassKind("Code generation", {}), {BISECT_UNIT_MODULE, {}});
}

} // namespace bisect

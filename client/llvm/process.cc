#include "process.h"

#include <cstdlib>
#include <map>
#include <mutex>
#include <sysexits.h>

#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include "common/environment.h"

namespace bisect {
namespace {

thread_local std::string failure_reason;

llvm::StringRef environment_value(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

bisect_context *new_context() {
  bisect_context *context = bisect_context_new();
  if (!context)
    process_check(BISECT_ERROR_MEMORY);
  bisect_context_set_log(
      context, [](void *, const char *message) { failure_reason = message; }, nullptr);
  return context;
}

} // namespace

bisect_context *process_context() {
  static bisect_context *const context = new_context();
  return context;
}

bool process_verbose() {
  static const bool verbose = environment_value(ENV_VERBOSE) == "1";
  return verbose;
}

bool process_has_job() { return !environment_value(ENV_JOB).empty(); }

std::string process_next_key(const std::string &source) {
  static std::mutex mutex;
  static std::map<std::string, unsigned> uses;
  const std::lock_guard<std::mutex> lock(mutex);
  if (uses.empty() && process_has_job()) {
    uses[""] = 1;
    return "";
  }
  const std::string key = source.empty() ? "-" : source;
  const unsigned use = ++uses[key];
  return use == 1 ? key : key + "#" + std::to_string(use);
}

int process_check(int result) {
  if (result >= 0)
    return result;
  llvm::errs() << std::string("bisectd: error: ") +
                      (failure_reason.empty() ? bisect_strerror(result) : failure_reason) + "\n";
  llvm::sys::RunInterruptHandlers();
  // Where clang's driver runs the compile in its own process, Exit returns to it. It then removes
  // the old output as for any failed compile, but must not print a stack dump.
  if (auto *recovery = llvm::CrashRecoveryContext::GetCurrent())
    recovery->DumpStackAndCleanupOnFailure = false;
  llvm::sys::Process::Exit(EX_TEMPFAIL, /*NoCleanup=*/true);
}

} // namespace bisect

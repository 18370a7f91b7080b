#include "death.h"

#include <csignal>
#include <cstdlib>
#include <mutex>
#include <utility>

#include <llvm/Support/Signals.h>

namespace bisect {
namespace {

constexpr int fatal_signals[] = {SIGSEGV, SIGABRT, SIGILL, SIGBUS, SIGFPE, SIGTRAP};
// Enough for a call to the daemon, and for LLVM's own handler to print a stack dump afterwards.
constexpr size_t signal_stack_bytes = 1 << 20;

struct sigaction earlier_actions[NSIG];
thread_local const std::function<void()> *pending_last_words;

void say_last_words() {
  if (const auto *last_words = std::exchange(pending_last_words, nullptr))
    (*last_words)();
}

void on_fatal_signal(int number) {
  say_last_words();
  // It stays blocked until this handler returns, and then meets the earlier one.
  sigaction(number, &earlier_actions[number], nullptr);
  raise(number);
}

void install_handlers() {
  // report_fatal_error raises no signal. It exits, or, if clang's driver runs the compile in its
  // own process, calls LLVM's handlers and jumps back there. This comes first because it may
  // install LLVM's signal actions.
  llvm::sys::AddSignalHandler([](void *) { say_last_words(); }, nullptr);
  std::atexit(say_last_words);

  struct sigaction action = {};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK;
  for (const int number : fatal_signals)
    sigaction(number, &action, &earlier_actions[number]);
}

// A stack overflow leaves no room for a handler. The new stack serves the thread to its end.
void provide_signal_stack() {
  stack_t stack = {};
  if (sigaltstack(nullptr, &stack) == 0 && stack.ss_size >= signal_stack_bytes)
    return;
  stack = {};
  stack.ss_sp = std::malloc(signal_stack_bytes);
  stack.ss_size = signal_stack_bytes;
  if (stack.ss_sp)
    sigaltstack(&stack, nullptr);
}

} // namespace

DeathWatch::DeathWatch(std::function<void()> last_words) : last_words_(std::move(last_words)) {
  static std::once_flag installed;
  std::call_once(installed, install_handlers);
  provide_signal_stack();
  pending_last_words = &last_words_;
}

DeathWatch::~DeathWatch() {
  if (pending_last_words == &last_words_)
    pending_last_words = nullptr;
}

} // namespace bisect

// Gives a dying compiler a moment to say which pass it was in. This is best effort: the call may
// come in a signal handler, with the heap in any state.
#ifndef BISECT_LLVM_DEATH_H
#define BISECT_LLVM_DEATH_H

#include <functional>

namespace bisect {

class DeathWatch {
public:
  // Calls `last_words`, once, if this thread crashes, gets SIGABRT or meets a fatal error while the
  // watch lives. The process then dies as it would have.
  explicit DeathWatch(std::function<void()> last_words);
  ~DeathWatch();
  DeathWatch(const DeathWatch &) = delete;
  DeathWatch &operator=(const DeathWatch &) = delete;

private:
  std::function<void()> last_words_;
};

} // namespace bisect

#endif

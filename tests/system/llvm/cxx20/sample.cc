// Templates, exceptions and a coroutine. Exits 0 when right.
#include <coroutine>

namespace {

template <typename T> struct Generator {
  struct promise_type {
    T value;
    Generator get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(T next) {
      value = next;
      return {};
    }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  ~Generator() { handle.destroy(); }
  std::coroutine_handle<promise_type> handle;
};

volatile int last = 10;

Generator<int> squares() {
  for (int i = 1;; i++) {
    if (i > last)
      throw long{i};
    co_yield int{i * i};
  }
}

} // namespace

int main() {
  int sum = 0;
  try {
    const Generator<int> generator = squares();
    for (;;) {
      generator.handle.resume();
      sum += generator.handle.promise().value;
    }
  } catch (long end) {
    return sum != 385 || end != 11;
  } catch (...) {
    return 2;
  }
}

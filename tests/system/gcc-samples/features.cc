// Exceptions, templates, virtual calls, coroutines and OpenMP. It uses few headers, so that a sweep
// spends its time in the optimizers.
#include <cstdio>
#ifdef __cpp_impl_coroutine
#include <coroutine>
#endif

namespace {

int live_guards;

struct Guard {
  Guard() { live_guards++; }
  ~Guard() { live_guards--; }
};

struct Refusal {
  int value;
};

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
};

struct Named {
  virtual ~Named() = default;
  virtual char initial() const { return '?'; }
};

template <int Sides> struct Polygon final : Named, Shape {
  explicit Polygon(int side) : edge(side) {
    if (side < 0)
      throw Refusal{side};
  }
  int area() const override { return Sides * edge * edge; }
  int edge;
};

template <typename Item, int Count> struct Row {
  template <typename Combine> Item fold(Combine combine) const {
    Item result = items[0];
    for (int i = 1; i < Count; i++)
      result = combine(result, items[i]);
    return result;
  }
  Item items[Count];
};

#ifdef __cpp_impl_coroutine
struct Counter {
  struct promise_type {
    Counter get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { return value = next, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() { value = -1; }
    int value = 0;
  };
  std::coroutine_handle<promise_type> handle;
};

Counter squares(int count) {
  const Guard guard;
  for (int i = 1; i <= count; i++)
    co_yield (i * i);
}

int add_squares(int count) {
  const Counter counter = squares(count);
  int sum = 0;
  for (counter.handle.resume(); !counter.handle.done(); counter.handle.resume())
    sum += counter.handle.promise().value;
  counter.handle.destroy();
  return sum;
}
#else
int add_squares(int count) { return count; }
#endif

int measure(int side) {
  const Guard guard;
  const Shape *shape = side % 2 ? static_cast<Shape *>(new Polygon<3>(side)) : new Polygon<4>(side);
  const int area = shape->area();
  delete shape;
  return area;
}

const int at_start = std::printf("start\n");

} // namespace

int main(int argc, char **) {
  Row<int, 24> areas{};
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 24; i++)
    areas.items[i] = i * argc;
  for (int &item : areas.items) {
    try {
      item = measure(item - 3);
    } catch (const Refusal &refusal) {
      item = refusal.value * (live_guards + 1);
    }
  }
  const int sum = add_squares(argc + 4);
  const Row<double, 3> halves{{0.5, 1.5 * argc, 2.5}};
  std::printf("%d %d %.2f %d %d\n", areas.fold([](int a, int b) { return a + b; }), sum,
              halves.fold([](double a, double b) { return a * b; }), live_guards, at_start);
}

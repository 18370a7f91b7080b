// A correct program, whose code from the front end looks wrong in several ways.
#include <cstdio>
#include <cstdlib>

// This stands in for OpenMP's library, and runs the region that is below on one thread.
extern "C" void __kmpc_fork_call(void *, int, void (*region)(int *, int *, long), long value) {
  int thread = 0;
  region(&thread, &thread, value);
}

static volatile int zero;
static float passed;

struct Base {
  virtual int get() { return 1; }
  int own = 0;
};

struct Derived : virtual Base {
  int get() override { return number; }
  alignas(64) int number = 0;
};

static int through_thunk() {
  Derived derived;
  Base *volatile base = &derived;
  return base->get();
}

static float through_region(float value) {
#pragma omp parallel firstprivate(value)
  passed = value;
  return passed;
}

static float read_again(void *buffer) {
  FILE *zeros = fopen("/dev/zero", "r");
  if (!zeros)
    return 1;
  *static_cast<int *>(buffer) = 0;
  const size_t count = fread(buffer, sizeof(float), 1, zeros);
  return count == 1 ? *static_cast<float *>(buffer) : 1;
}

int main() {
  return __builtin_ffs(zero) || through_thunk() || through_region(0) != 0 ||
         read_again(malloc(sizeof(float))) != 0;
}

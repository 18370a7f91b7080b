/* Gives as many of GCC's passes as possible something to do, and prints what it computes. */
#include <complex.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { SIZE = 40 };
static int left[SIZE], right[SIZE], spare[SIZE];
static unsigned calls;
static jmp_buf escape;

struct flags {
  unsigned ready : 1, level : 5;
  short pair[2];
};

/* It has no external definition, so the link fails unless it is inlined. */
__attribute__((always_inline)) inline int twice(int value) { return 2 * value; }

__attribute__((cold, noinline)) static void complain(int value) { printf("odd %d\n", value); }

static int scaled(const struct flags *flags, int factor) {
  calls++;
  return (int)flags->level * factor + flags->pair[1];
}

/* Loop distribution splits this under a check for overlap, which the vectorizer resolves. */
__attribute__((noipa)) static void distribute(int *sums, int *triples, const int *first,
                                              const int *second, long count) {
  for (long i = 1; i < count; i++) {
    sums[i] = sums[i - 1] + first[i];
    triples[i] = second[i] * 3;
  }
}

__attribute__((noinline)) static int clamp_sum(const int *values, int count) {
  int sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < count; i++)
    sum += values[i] > 20 ? 20 : values[i];
  if (sum % 2)
    complain(sum);
  return sum;
}

static int classify(int value) {
  switch (value) {
  case 0:
  case 3:
    return 7;
  case 1:
    return twice(value);
  case 2:
  case 9:
    return -4;
  case 1000000:
    return 5;
  default:
    return value / 7;
  }
}

static long add_all(int count, ...) {
  va_list rest;
  va_start(rest, count);
  long sum = 0;
  while (count--)
    sum += va_arg(rest, int) + (long)va_arg(rest, double);
  va_end(rest);
  return sum;
}

static unsigned long factorial(unsigned n) { return n ? n * factorial(n - 1) : 1; }

__attribute__((noinline)) static int interpret(const char *code) {
  static const void *const actions[] = {&&stop, &&add, &&shift};
  int value = 1;
  goto *actions[*code++ - '0'];
add:
  value += 5;
  goto *actions[*code++ - '0'];
shift:
  value <<= 1;
  goto *actions[*code++ - '0'];
stop:
  longjmp(escape, value);
}

/* Under __OPTIMIZE__ these headers need constants to be folded. */
static int use_headers(int value) {
#ifdef __SSE2__
  value += _mm_cvtsi128_si32(_mm_srli_si128(_mm_set_epi32(1, 2, value, 4), 4));
#else
  value *= 2;
#endif
  char text[16];
  snprintf(text, sizeof text, "%d", value);
  return (int)strlen(text) + value + (open("", O_RDONLY) < 0);
}

int main(int argc, char **argv) {
  (void)argv;
  long total = 0;
#pragma omp parallel for reduction(+ : total) num_threads(2)
  for (int i = 0; i < SIZE; i++) {
    left[i] = i * argc + classify(i);
    total += left[i];
  }
  distribute(spare, right, left, left + 1, SIZE - 1);
  struct flags flags = {.ready = 1, .level = 9, .pair = {3, (short)argc}};
  double complex turn = (1.5 + argc * I) * (2 - I);
  long double wide = total / 8.0L;
  int varying[argc + 1];
  memset(varying, 1, sizeof varying);
  printf("%ld %d %d %d\n", total, clamp_sum(right, SIZE), clamp_sum(spare, SIZE - argc),
         varying[1]);
  printf("%d %ld %lu %d\n", scaled(&flags, 4) + scaled(&flags, 4), add_all(2, 1, 2.0, argc, 4.5),
         factorial(9 + argc), use_headers(argc));
  printf("%.2f %.2f %.3Lf %u\n", creal(turn), cimag(turn), wide, calls);
  if (setjmp(escape) == 0)
    interpret("12120");
  return 0;
}

/* Loops, recursion, a switch and a function that must stay unoptimized. Exits 0 when right. */
static volatile int size = 40;

static int triple(int value) { return value * 3; }

static int is_odd(unsigned value);
static int is_even(unsigned value) { return value == 0 || is_odd(value - 1); }
static int is_odd(unsigned value) { return value != 0 && is_even(value - 1); }

__attribute__((noinline)) int weigh(const int *values, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += triple(values[i]);
  return sum;
}

__attribute__((noinline, optnone)) int untouched(int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += i;
  return sum;
}

static int classify(int value) {
  switch (value % 4) {
  case 0:
    return 7;
  case 1:
    return 2;
  case 2:
    return 9;
  default:
    return 4;
  }
}

int main(void) {
  int values[64];
  int count = size;
  for (int i = 0; i < count; i++)
    values[i] = classify(i) + is_even(i);
  return weigh(values, count) != 720 || untouched(count) != 780;
}

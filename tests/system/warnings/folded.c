/* The function `folded` draws a warning only once the optimizer has found a constant in it. */
#ifdef __clang__
__attribute__((warning("it is a constant"))) void constant(void);

int folded(void) {
  int sum = 0;
  for (int i = 0; i < 10; i++)
    sum += i;
  if (__builtin_constant_p(sum))
    constant();
  return sum;
}
#else
char room[4];

static int length(void) { return 8; }

void folded(const char *text) { __builtin_strncpy(room, text, length()); }
#endif

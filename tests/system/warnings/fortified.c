/* Correct code that draws warnings only while it is partly optimized. */
#include <stdio.h>
#include <stdlib.h>

__attribute__((warning("it is never called"))) void never(void);

/* With _FORTIFY_SOURCE, clang warns until it has folded the check of the size. */
char *slurp(FILE *file, size_t size) {
  char *text = malloc(size + 1);
  if (text)
    text[fread(text, 1, size, file)] = '\0';
  return text;
}

static int twice(int number) { return 2 * number; }

int is_even(int number) {
  if (twice(number) % 2)
    never();
  return number % 2 == 0;
}

/* The array takes no room once it is optimized. */
int large_frame(int number) {
  int scratch[1000];
  scratch[7] = number;
  return scratch[7];
}

/* generate DIVISOR OUTPUT: writes a shell expression that divides x. */
#include <bisect.h>
#include <stdio.h>
#include <stdlib.h>

static void complain(void *stream, const char *message) {
  fprintf(stream, "generate: %s\n", message);
}

/* Returns 1 or 0, or an error. Outside a session it is always 1. */
static int should_multiply(int divisor, const char *output) {
  char key[32];
  snprintf(key, sizeof key, "divide by %d", divisor);
  bisect_context *context = bisect_context_new();
  bisect_context_set_log(context, complain, stderr);
  int answer = bisect_should_act(context, key, output);
  bisect_context_free(context);
  return answer;
}

int main(int argc, char **argv) {
  int divisor = argc == 3 ? atoi(argv[1]) : 0;
  if (divisor < 1) {
    fputs("usage: generate DIVISOR OUTPUT\n", stderr);
    return 2;
  }
  int multiply = should_multiply(divisor, argv[2]);
  /* After an error, a guess would mislead the search. */
  if (multiply < 0)
    return 1;
  FILE *output = fopen(argv[2], "w");
  if (!output) {
    perror(argv[2]);
    return 1;
  }
  if (multiply)
    fprintf(output, "x * %d >> 10\n", 1023 / divisor + 1);
  else
    fprintf(output, "x / %d\n", divisor);
  return fclose(output) != 0;
}

#include <stdio.h>

#include "logger.h"

static const char *grade(double value) { return value > 1e17 ? "high" : "low"; }

int main(void) {
  int samples[] = {12, 40, 7, 19, 33, 19, 2, 61, 25, 17};
  size_t count = sizeof samples / sizeof *samples;
  unsigned sum = checksum(samples, count);
  int smoothed = smooth(samples, count);
  measure();
  printf("median %d, smoothed %d, checksum %04x, levels %s %s\n", median(samples, count), smoothed,
         sum, grade(level[0]), grade(level[1]));
  return 0;
}

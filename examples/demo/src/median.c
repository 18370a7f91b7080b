#include "logger.h"

/* Sorts the samples in place. */
int median(int *samples, size_t count) {
  for (size_t i = 1; i < count; i++) {
    int next = samples[i];
    size_t at = i;
    for (; at > 0 && samples[at - 1] > next; at--)
      samples[at] = samples[at - 1];
    samples[at] = next;
  }
  return samples[count / 2];
}

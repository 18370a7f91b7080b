#include "logger.h"

/* A moving average in fixed point. */
int smooth(const int *samples, size_t count) {
  int average = samples[0] * 16;
  for (size_t i = 1; i < count; i++)
    average += (samples[i] * 16 - average) / 4;
  return average / 16;
}

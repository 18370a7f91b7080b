#include "logger.h"

unsigned checksum(const int *samples, size_t count) {
  unsigned low = 0;
  unsigned high = 0;
  for (size_t i = 0; i < count; i++) {
    low = (low + (unsigned)samples[i]) % 255;
    high = (high + low) % 255;
  }
  return high << 8 | low;
}

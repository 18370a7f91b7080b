#include "sensors.h"

int count_enabled(const struct sensor *first) {
  int count = 0;
  for (; first; first = first->next)
    count += first->enabled;
  return count;
}

/* Small negative numbers become huge when read as 64-bit unsigned values. */
void measure_all(struct sensor *first) {
  for (struct sensor *sensor = first; sensor; sensor = sensor->next) {
    if (!sensor->enabled || !sensor->calibration->mask)
      continue;
    for (int channel = 0; channel < 2; channel++) {
      int below = -7 - (sensor->reading[channel] & 31);
      sensor->level[channel] = (double)(unsigned long)below / 7.0;
    }
    count_measurement();
  }
}

#include <stdio.h>
#include <stdlib.h>

#include "sensors.h"

static int measurements;

void count_measurement(void) { measurements++; }

int main(int argc, char **argv) {
  struct calibration calibration = {argv[0], argc};
  struct sensor *first = NULL;
  for (int i = 0; i < 40; i++) {
    struct sensor *sensor = malloc(sizeof *sensor);
    *sensor = (struct sensor){"", i % 3 == 1, {14 + i, 27 * i}, {0}, &calibration, first};
    snprintf(sensor->name, sizeof sensor->name, "sensor %d", i);
    first = sensor;
  }
  measure_all(first);
  for (const struct sensor *sensor = first; sensor; sensor = sensor->next)
    if (sensor->enabled && sensor->level[1] < 1e17)
      return 1;
  return measurements != count_enabled(first);
}

#include "logger.h"

int reading[CHANNELS] = {14, 27};
double level[CHANNELS];

/* A small negative number becomes huge when read as a 64-bit unsigned one. Clang 19 loses that. */
void measure(void) {
  for (int channel = 0; channel < CHANNELS; channel++) {
    int below = -7 - (reading[channel] & 31);
    level[channel] = (double)(unsigned long)below / 7.0;
  }
}

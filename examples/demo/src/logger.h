#ifndef LOGGER_H
#define LOGGER_H

#include <stddef.h>

enum { CHANNELS = 2 };
extern int reading[CHANNELS];
extern double level[CHANNELS];

void measure(void);
int median(int *samples, size_t count);
int smooth(const int *samples, size_t count);
unsigned checksum(const int *samples, size_t count);

#endif

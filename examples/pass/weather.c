/* Exits with 0 if it was compiled correctly. Only the temperature is ever negative. */
static volatile int rain = 40, wind = 12, pressure = 1000, temperature = -13, sun = 9;
static volatile int shown[8];

__attribute__((noinline)) void show(void) {
  shown[0] = rain * 2;
  shown[1] = rain / 4;
  shown[2] = wind * 47;
  shown[3] = wind * 10;
  shown[4] = temperature / 8;
  shown[5] = pressure * 27;
  shown[6] = pressure / 16;
  shown[7] = sun * 23;
}

int main(void) {
  static const int expected[] = {80, 10, 564, 120, -1, 27000, 62, 207};
  show();
  for (int i = 0; i < 8; i++)
    if (shown[i] != expected[i])
      return 1;
  return 0;
}

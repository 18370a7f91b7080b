/* Its input arrives in locals, which a function of another file fills. */
struct settings {
  int channels, mask;
};
void read_port(int port, int *reading, struct settings *settings);

void convert(int port, double *level) {
  int reading[2];
  struct settings settings;
  read_port(port, reading, &settings);
  if (settings.mask != 31)
    return;
  for (int ch = 0; ch < 2; ch++) {
    int below = -7 - (reading[ch] & 31);
    level[ch] = (double)(unsigned long)below / 7.0;
  }
}

struct calibration {
  const char *site;
  int mask;
};

struct sensor {
  char name[16];
  int enabled;
  int reading[2];
  double level[2];
  const struct calibration *calibration;
  struct sensor *next;
};

void count_measurement(void);
int count_enabled(const struct sensor *first);
void measure_all(struct sensor *first);

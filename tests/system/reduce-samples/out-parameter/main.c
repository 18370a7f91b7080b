#include <stdlib.h>

struct settings {
  int channels, mask;
};
void convert(int port, double *level);

void read_port(int port, int *reading, struct settings *settings) {
  *settings = (struct settings){2, 31};
  reading[0] = rand() % 20 + port;
  reading[1] = rand() % 20;
}

int main(int argc, char **argv) {
  double level[2];
  convert(argc + !argv, level);
  return level[1] < 1e17;
}

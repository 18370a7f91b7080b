/* Every product fits an int, though the factors multiplied together do not fit 64 bits. */
enum { SCALE = 8000000 };

int offset, residue;

__attribute__((noinline)) int overshoots(int position) {
  if (position > 0)
    return -1;
  offset = position + SCALE;
  residue = offset * -SCALE - 7;
  return residue * SCALE >= offset;
}

volatile int position = -SCALE;

int main(void) { return overshoots(position) != 0; }

/* The limits cross, so the result is one or the other, and never the heat itself. */
__attribute__((noipa)) int fan_speed(int heat) {
  int speed;
  if (heat < 70)
    speed = 70;
  else
    speed = heat > 69 ? 69 : heat;
  return speed;
}

int main(void) { return fan_speed(90) != 69; }

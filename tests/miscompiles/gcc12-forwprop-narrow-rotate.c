/* A count of 8 or more shifts the left half out, so this is no rotation. */
__attribute__((noipa)) unsigned char scramble(unsigned char key, unsigned round) {
  unsigned char mixed = (key << round) | (key >> (-round & 7));
  return mixed ^ 0x5a;
}

int main(void) {
  return scramble(0xc3, 2) != (0x0f ^ 0x5a) || scramble(0xc3, 11) != (0x06 ^ 0x5a);
}

/* The header is read a byte at a time, and its state is cleared after the first. */
unsigned char header[4] = {1, 2, 3, 4};

__attribute__((noinline)) unsigned acknowledge(const unsigned char *bytes) {
  unsigned kind = bytes[0];
  header[1] = 0;
  unsigned state = bytes[1], length = bytes[2], check = bytes[3];
  return (check << 24 | length << 16 | state << 8) | kind;
}

const unsigned char *volatile input = header;

int main(void) { return acknowledge(input) != 0x04030001; }

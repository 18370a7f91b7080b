/* The slot after 255 is 0, so the loop runs three times. */
unsigned char newest = 255;
short pending;
int polls;

__attribute__((noipa)) void poll_slot(void) { polls++; }

__attribute__((noipa)) void catch_up(void) {
  int last = 0;
  for (; pending >= 0; pending--) {
    int *cursor = &last;
    *cursor = newest;
  }
  for (unsigned char ahead = 0; (unsigned char)(last - 255) + ahead <= 2; ahead++)
    poll_slot();
}

int main(void) {
  catch_up();
  return polls != 3;
}

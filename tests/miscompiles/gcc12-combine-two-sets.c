/* No bit is both kept and dropped, so the error is always 0. */
int state;
long mask;

__attribute__((noipa)) void report(int error) { state = error ? -1 : 9; }

__attribute__((noipa)) void supervise(void) {
  int error = 1;
  while (state >= 0 && state < 2) {
    int before = error;
    unsigned long all = -((state != 0) & (before != 0));
    unsigned long kept = mask & all, dropped = ~mask;
    error = -(dropped & kept);
    mask = error != 0;
    state = ~error + before;
    report(error);
  }
}

int main(void) {
  supervise();
  return state != 9;
}

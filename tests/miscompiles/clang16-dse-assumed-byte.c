/* Only an assumption reads the fallback, through the pointer that a call returns. */
const char *label_or(unsigned code, const char *fallback) {
  if (code < 100)
    return fallback;
  switch (code * code % 1009) {
  case 3: return code % 7 ? "paused" : "held";
  case 40: return code % 11 ? "running" : "busy";
  case 77: return code % 13 ? "stopped" : "ended";
  case 200: return code % 17 ? "failed" : "lost";
  case 350: return code % 19 ? "queued" : "new";
  case 501: return code % 23 ? "idle" : "free";
  case 640: return code % 29 ? "late" : "slow";
  case 900: return code % 31 ? "done" : "kept";
  }
  return "other";
}

unsigned checked(unsigned code) {
  char fallback = '?';
  if (*label_or(code, &fallback) != '?')
    __builtin_unreachable();
  return code;
}

volatile unsigned result;

int main(void) {
  result = checked(5);
  return result != 5;
}

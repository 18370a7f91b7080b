/* Checks an adapter that was built on demand. It gives the inliner, the loop passes, the vectorizer
 * and code generation something to do, on any target and with no headers. */
struct point {
  int x, y;
};

int sink(int);

static int clamp(int value, int limit) { return value > limit ? limit : value; }

static int step(int kind, int value) {
  switch (kind) {
  case 0:
    return value * 3;
  case 1:
    return value / 7;
  case 2:
    return value << 2;
  default:
    return sink(value);
  }
}

int dot(const int *a, const int *b, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}

void move(struct point *points, int count, struct point by) {
  for (int i = 0; i < count; i++) {
    points[i].x = clamp(points[i].x + by.x, 100);
    points[i].y = step(i & 3, points[i].y + by.y);
  }
}

unsigned divisor(unsigned a, unsigned b) { return b ? divisor(b, a % b) : a; }

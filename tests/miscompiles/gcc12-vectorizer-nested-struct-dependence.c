/* Each day's totals take in those of the day before. */
struct counts {
  unsigned of[2];
};

struct day {
  struct counts seen;
};

struct day carry(struct day today, const struct day *before) {
  const struct counts *earlier = &before->seen;
  for (int kind = 0; kind < 2; kind++)
    today.seen.of[kind] += earlier->of[kind];
  return today;
}

int main(void) {
  struct day week[5];
  __builtin_memset(week, 0, sizeof week);
  week[0].seen.of[0] = 9;
  for (int i = 1; i < 5; i++)
    week[i] = carry(week[i], &week[i - 1]);
  return week[3].seen.of[0] != 9;
}

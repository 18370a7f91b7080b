/* The field is longer than the buffer, but strncpy stops reading at the null character. */
#include <string.h>

char field[40];

__attribute__((noipa)) void put_number(unsigned number, int width) {
  char digits[12];
  char *first = digits + width;
  *first = 0;
  for (; number && first > digits; number /= 10)
    *--first = '0' + number % 10;
  strncpy(field, first, 32);
}

int main(void) {
  put_number(4711, 8);
  return strcmp(field, "4711") != 0;
}

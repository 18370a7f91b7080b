/* Two callers differ only in the width of a variadic argument. */
#include <stdarg.h>

static long long balance;
int wide;

__attribute__((noipa)) void post(int account, ...) {
  va_list amounts;
  va_start(amounts, account);
  balance += wide ? va_arg(amounts, long long) : va_arg(amounts, int);
  va_end(amounts);
}

void charge_narrow(void) { post(7, -25, 1); }

void charge_wide(void) { post(7, -25LL, 1); }

int main(void) {
  charge_narrow();
  wide = 1;
  charge_wide();
  return balance != -50;
}

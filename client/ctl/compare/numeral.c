#include "client/ctl/compare/numeral.h"

#include <float.h>
#include <math.h>

enum {
  /* More would not change a double. */
  LEADING_BITS = 64,
  LEADING_DECIMALS = 19,
  /* A longer exponent is more likely a part of a hash. */
  MAX_EXPONENT_DIGITS = 9,
};

/* ---- Reading ---- */

typedef struct cursor {
  const char *at;
  const char *end;
} cursor;

static char peek(const cursor *self, size_t ahead) {
  if (ahead >= (size_t)(self->end - self->at))
    return '\0';
  return self->at[ahead];
}

static bool is_sign(char byte) { return byte == '+' || byte == '-'; }

static size_t count_digits(const cursor *self, size_t ahead, bool hexadecimal) {
  const char *first = self->at + ahead, *next = first;
  while (next < self->end && (hexadecimal ? g_ascii_isxdigit(*next) : g_ascii_isdigit(*next)))
    next++;
  return (size_t)(next - first);
}

static bool has_fraction_at(const cursor *self, size_t ahead) {
  return peek(self, ahead) == '.' && g_ascii_isdigit(peek(self, ahead + 1));
}

static bool take_word(cursor *self, const char *word) {
  size_t length = 0;
  for (; word[length]; length++)
    if (g_ascii_tolower(peek(self, length)) != word[length])
      return false;
  if (is_word_byte(peek(self, length)))
    return false;
  self->at += length;
  return true;
}

static void take_payload(cursor *self) {
  if (peek(self, 0) != '(')
    return;
  size_t length = 1;
  while (is_word_byte(peek(self, length)))
    length++;
  if (peek(self, length) == ')')
    self->at += length + 1;
}

static bool take_name(cursor *self, numeral *number) {
  static const char *const nans[] = {"nan", "nanq", "nans", "qnan", "snan"};
  number->kind = NUMERAL_INFINITE;
  if (take_word(self, "inf") || take_word(self, "infinity"))
    return true;
  number->kind = NUMERAL_NAN;
  for (size_t i = 0; i < G_N_ELEMENTS(nans); i++) {
    if (take_word(self, nans[i])) {
      take_payload(self);
      return true;
    }
  }
  return false;
}

static bool take_mantissa(cursor *self, numeral *number) {
  size_t whole = count_digits(self, 0, number->hexadecimal);
  number->integer = peek(self, whole) != '.';
  size_t fraction = number->integer ? 0 : count_digits(self, whole + 1, number->hexadecimal);
  number->mantissa = self->at;
  self->at += whole + !number->integer + fraction;
  number->mantissa_end = self->at;
  return whole + fraction > 0;
}

/* The exponent's `digits` begin `ahead` bytes on, after its letter or sign. */
static void take_exponent(cursor *self, size_t ahead, size_t digits, numeral *number) {
  for (size_t i = 0; i < digits; i++)
    number->exponent = 10 * number->exponent + (self->at[ahead + i] - '0');
  if (self->at[ahead - 1] == '-')
    number->exponent = -number->exponent;
  number->integer = false;
  self->at += ahead + digits;
}

static bool take_lettered_exponent(cursor *self, const char *letters, numeral *number) {
  if (!peek(self, 0) || !strchr(letters, peek(self, 0)))
    return false;
  bool has_sign = is_sign(peek(self, 1));
  size_t ahead = 1 + has_sign;
  size_t digits = count_digits(self, ahead, false);
  /* Fortran's fields may touch, as in 0.1E+010.2E+01. */
  if (has_sign && digits > 2 && has_fraction_at(self, ahead + digits))
    digits--;
  if (!digits || digits > MAX_EXPONENT_DIGITS)
    return false;
  take_exponent(self, ahead, digits, number);
  return true;
}

/* Fortran drops the letter to make room for a third digit, as in 1.0-100. Anything less like that
 * is a range, a date or the next field. */
static bool take_bare_exponent(cursor *self, numeral *number) {
  bool is_scientific =
      !number->integer && (number->mantissa[0] == '.' || number->mantissa[1] == '.');
  if (!is_scientific || !is_sign(peek(self, 0)) || peek(self, 1) == '0' ||
      count_digits(self, 1, false) != 3 || peek(self, 4) == '.' || is_word_byte(peek(self, 4)))
    return false;
  take_exponent(self, 1, 3, number);
  return true;
}

/* A unit may follow a number, as in 15ms. With digits too it is a name or a hash, such as 3f2a. */
static bool begins_name(const cursor *self) {
  for (size_t i = 0; is_word_byte(peek(self, i)); i++)
    if (!g_ascii_isalpha(peek(self, i)))
      return true;
  return false;
}

static bool take_decimal(cursor *self, numeral *number) {
  if (!take_mantissa(self, number))
    return false;
  bool has_point = !number->integer;
  if (take_lettered_exponent(self, "eEdDqQ", number) || take_bare_exponent(self, number))
    return has_point || !begins_name(self);
  /* A second point makes it a version or an address. */
  return has_point ? !has_fraction_at(self, 0) : !begins_name(self);
}

/* Without an exponent it is an address or a pattern of bits, in which every digit counts. */
static bool take_hexadecimal(cursor *self, numeral *number) {
  self->at += strlen("0x");
  number->hexadecimal = true;
  return take_mantissa(self, number) && take_lettered_exponent(self, "pP", number);
}

size_t numeral_read(const char *text, const char *end, numeral *self) {
  cursor rest = {text, text + MIN(end - text, NUMERAL_MAX_BYTES)};
  *self = (numeral){.negative = peek(&rest, 0) == '-'};
  rest.at += is_sign(peek(&rest, 0));
  char first = peek(&rest, 0);
  bool found;
  if (g_ascii_isalpha(first))
    found = take_name(&rest, self);
  else if (first == '0' && (peek(&rest, 1) == 'x' || peek(&rest, 1) == 'X'))
    found = take_hexadecimal(&rest, self);
  else
    found = take_decimal(&rest, self);
  size_t length = (size_t)(rest.at - text);
  return found && length < NUMERAL_MAX_BYTES ? length : 0;
}

/* ---- Comparing ---- */

/* The number 0.DIGITS times radix to the power. Its first digit is not 0, and zero has none. */
typedef struct magnitude {
  int radix;
  int64_t power;
  size_t count;
  uint8_t digits[4 * NUMERAL_MAX_BYTES];
} magnitude;

static void add_digit(magnitude *self, int digit, bool after_point) {
  if (digit || self->count) {
    self->digits[self->count++] = (uint8_t)digit;
    self->power += !after_point;
  } else {
    self->power -= after_point;
  }
}

static void find_magnitude(const numeral *number, magnitude *self) {
  self->radix = number->hexadecimal ? 2 : 10;
  self->power = number->exponent;
  self->count = 0;
  bool after_point = false;
  for (const char *next = number->mantissa; next < number->mantissa_end; next++) {
    if (*next == '.')
      after_point = true;
    else if (!number->hexadecimal)
      add_digit(self, *next - '0', after_point);
    else
      for (int bit = 3; bit >= 0; bit--)
        add_digit(self, g_ascii_xdigit_value(*next) >> bit & 1, after_point);
  }
}

static size_t leading_digits(const magnitude *self) {
  return self->radix == 2 ? LEADING_BITS : LEADING_DECIMALS;
}

/* 0.DIGITS */
static long double fraction_of(const magnitude *self) {
  uint64_t value = 0;
  long double unit = 1;
  for (size_t i = 0; i < MIN(self->count, leading_digits(self)); i++) {
    value = value * (uint64_t)self->radix + self->digits[i];
    unit *= self->radix;
  }
  return value / unit;
}

/* The smaller divided by the larger. */
static long double ratio_of(const magnitude *a, const magnitude *b) {
  long double ratio = fraction_of(a) / fraction_of(b);
  if (a->radix == b->radix)
    ratio *= powl(a->radix, a->power - b->power);
  else
    ratio *= exp2l(a->power * log2l(a->radix) - b->power * log2l(b->radix));
  return ratio > 1 ? 1 / ratio : ratio;
}

/* The digit at `place` when it is written with the power `power`. */
static int digit_at(const magnitude *self, int64_t power, size_t place) {
  size_t shift = (size_t)(power - self->power);
  return place >= shift && place - shift < self->count ? self->digits[place - shift] : 0;
}

/* For two of one sign and radix, whose powers differ by 1 at most. It subtracts from the left, so
 * that the digits which cancel cost no precision. */
static double error_of_neighbours(const magnitude *a, const magnitude *b) {
  int64_t power = MAX(a->power, b->power);
  long double difference = 0, unit = 1;
  size_t places = MAX(a->count, b->count) + 1;
  for (size_t place = 0; place < places && fabsl(difference) < 0x1p60L; place++) {
    difference = difference * a->radix + (digit_at(a, power, place) - digit_at(b, power, place));
    unit *= a->radix;
  }
  if (difference == 0)
    return 0;
  /* A unit that has overflowed gives 0, though the two differ. */
  return (double)MAX(fabsl(difference) / unit / fraction_of(difference > 0 ? a : b), DBL_MIN);
}

double numeral_error(const numeral *a, const numeral *b) {
  if (a->kind != b->kind)
    return INFINITY;
  if (a->kind != NUMERAL_FINITE)
    return a->kind == NUMERAL_NAN || a->negative == b->negative ? 0 : INFINITY;
  magnitude left, right;
  find_magnitude(a, &left);
  find_magnitude(b, &right);
  if (!left.count || !right.count)
    return left.count != right.count;
  if (a->negative != b->negative)
    return (double)(1 + ratio_of(&left, &right));
  if (left.radix == right.radix && ABS(left.power - right.power) <= 1)
    return error_of_neighbours(&left, &right);
  return (double)(1 - ratio_of(&left, &right));
}

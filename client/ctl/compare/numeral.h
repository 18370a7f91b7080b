/* Numbers as programs print them. They are compared digit by digit, so that neither the range nor
 * the precision of a double is a limit, and the locale plays no part. */
#ifndef CLIENT_CTL_COMPARE_NUMERAL_H
#define CLIENT_CTL_COMPARE_NUMERAL_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A longer one is text. The largest long double has 4933 digits before its point. */
enum { NUMERAL_MAX_BYTES = 8192 };

typedef enum numeral_kind { NUMERAL_FINITE, NUMERAL_INFINITE, NUMERAL_NAN } numeral_kind;

typedef struct numeral {
  numeral_kind kind;
  bool negative;
  bool hexadecimal;
  /* It has neither a point nor an exponent. */
  bool integer;
  /* The digits and any point, within the text that was read. */
  const char *mantissa;
  const char *mantissa_end;
  /* A power of 10, or of 2 if it is hexadecimal. */
  int64_t exponent;
} numeral;

static inline bool is_word_byte(char byte) { return g_ascii_isalnum(byte) || byte == '_'; }

/* Returns the length of the number at `text`, or 0 if there is none. It reads nothing from `end`
 * on, nor beyond NUMERAL_MAX_BYTES. */
size_t numeral_read(const char *text, const char *end, numeral *self);

/* |a - b| / max(|a|, |b|), which is 0 only if they are equal. All NaNs are equal, and so are
 * infinities of one sign. Either is infinitely far from anything else. */
double numeral_error(const numeral *a, const numeral *b);

#endif

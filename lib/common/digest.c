#include "lib/common/digest.h"

#include <endian.h>
/* Inlined, to spare every compiler in a session the loading of one more library. */
#define XXH_INLINE_ALL
#include <xxhash.h>

digest digest_of(const void *data, size_t size) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(data, size));
  digest sum;
  memcpy(sum.value, canonical.digest, DIGEST_BYTES);
  return sum;
}

void digest_add(digest *sum, const void *data, size_t size) {
  digest pair[2] = {*sum, digest_of(data, size)};
  *sum = digest_of(pair, sizeof pair);
}

void digest_add_text(digest *sum, const char *text) { digest_add(sum, text, strlen(text)); }

void digest_add_number(digest *sum, uint64_t number) {
  uint64_t portable = htole64(number);
  digest_add(sum, &portable, sizeof portable);
}

void digest_add_member(digest *sum, digest member) {
  unsigned carry = 0;
  for (size_t i = 0; i < DIGEST_BYTES; i++) {
    carry += (unsigned)sum->value[i] + member.value[i];
    sum->value[i] = (uint8_t)carry;
    carry >>= 8;
  }
}

bool digest_equal(digest a, digest b) { return memcmp(a.value, b.value, DIGEST_BYTES) == 0; }

digest_hex digest_to_hex(digest sum) {
  static const char digits[] = "0123456789abcdef";
  digest_hex hex = {{0}};
  for (size_t i = 0; i < DIGEST_BYTES; i++) {
    hex.text[2 * i] = digits[sum.value[i] >> 4];
    hex.text[2 * i + 1] = digits[sum.value[i] & 15];
  }
  return hex;
}

digest digest_from_bytes(bytes field) {
  digest sum = {{0}};
  if (field.len == DIGEST_BYTES)
    memcpy(sum.value, field.data, DIGEST_BYTES);
  return sum;
}

bytes digest_to_bytes(const digest *sum) { return (bytes){DIGEST_BYTES, (uint8_t *)sum->value}; }

uint64_t digest_step(uint64_t sum, bytes pass, unsigned unit, bytes symbol) {
  sum = XXH3_64bits_withSeed(pass.data, pass.len, sum + unit);
  return XXH3_64bits_withSeed(symbol.data, symbol.len, sum);
}

uint32_t digest_function(bytes symbol) {
  const uint8_t *stop = symbol.len ? memchr(symbol.data, '.', symbol.len) : NULL;
  return (uint32_t)XXH3_64bits(symbol.data, stop ? (size_t)(stop - symbol.data) : symbol.len);
}

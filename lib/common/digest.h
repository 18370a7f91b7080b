/* 128-bit digests (XXH3). They tell accidental differences, and are no defence against forgery. */
#ifndef LIB_COMMON_DIGEST_H
#define LIB_COMMON_DIGEST_H

#include "lib/common/protocol.h"

enum { DIGEST_BYTES = 16 };

typedef struct digest {
  uint8_t value[DIGEST_BYTES];
} digest;

typedef struct digest_hex {
  char text[2 * DIGEST_BYTES + 1];
} digest_hex;

digest digest_of(const void *data, size_t size);

/* Chains one more field onto `sum`, which starts as zeros. Order and boundaries both count. */
void digest_add(digest *sum, const void *data, size_t size);
void digest_add_text(digest *sum, const char *text);
void digest_add_number(digest *sum, uint64_t number);

/* Adds a member to the digest of a set, where order does not count. */
void digest_add_member(digest *sum, digest member);

bool digest_equal(digest a, digest b);
digest_hex digest_to_hex(digest sum);

/* A field of any other length gives zeros. */
digest digest_from_bytes(bytes field);
/* Borrows `sum`. */
bytes digest_to_bytes(const digest *sum);

/* Extends Pipeline.steps_digest, which starts at 0, by one step. */
uint64_t digest_step(uint64_t sum, bytes pass, unsigned unit, bytes symbol);

/* Returns a symbol's hash, as in Pipeline.functions. */
uint32_t digest_function(bytes symbol);

#endif

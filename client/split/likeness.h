/* Whether the two compiles made the same of a function or a variable. */
#ifndef CLIENT_SPLIT_LIKENESS_H
#define CLIENT_SPLIT_LIKENESS_H

#include "client/split/pairing.h"

/* From the most alike to the least. */
typedef enum likeness {
  LIKENESS_SAME,
  /* The bytes are the same, but they refer to things that have no name to be matched by. */
  LIKENESS_UNKNOWN,
  LIKENESS_DIFFERENT,
} likeness;

/* Compares a piece with its partner, which it must have. */
likeness likeness_of(const pairing *pairs, const piece *one);

#endif

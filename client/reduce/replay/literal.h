/* Spells numbers and text as C does. All results are for g_free. */
#ifndef CLIENT_REDUCE_REPLAY_LITERAL_H
#define CLIENT_REDUCE_REPLAY_LITERAL_H

#include "client/reduce/replay/shape.h"

/* Extends the low `bits` of a value as the shape's sign says. */
uint64_t literal_extend(const shape *form, uint64_t value, unsigned bits);
/* Takes an extended value. */
char *literal_integer(const shape *form, uint64_t value, bool cplusplus);
/* It reads back as exactly these bytes, but for a NaN's payload. */
char *literal_real(const shape *form, const uint8_t *content);

/* Whether the characters read better in quotes than as numbers. */
bool literal_is_text(const uint8_t *characters, size_t length);
char *literal_text(const uint8_t *characters, size_t length);

#endif

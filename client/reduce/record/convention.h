/* Where a function's arguments and its result are, by the calling convention of x86-64. */
#ifndef CLIENT_REDUCE_RECORD_CONVENTION_H
#define CLIENT_REDUCE_RECORD_CONVENTION_H

#include <clang-c/Index.h>
#include <glib.h>

#include "client/reduce/record/runtime/log_format.h"

typedef struct value_place {
  /* That of an address, for a value that is passed by one. */
  unsigned size;
  /* For each of its words: the register or -1, and the bytes that are no padding. */
  int registers[2];
  uint8_t masks[2];
  /* An argument is on the stack, from this word on. A result is where the first register points. */
  bool is_in_memory;
  unsigned stack_word;
} value_place;

typedef struct call_convention {
  /* Of value_place, with `this` first if there is one. */
  GArray *arguments;
  value_place result;
  unsigned stack_words;
  /* NULL, or why the places are not all known, in words that follow the function's name. */
  const char *obstacle;
} call_convention;

call_convention convention_of(CXCursor function);
void convention_clear(call_convention *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(call_convention, convention_clear)

/* Sets the members of the shape that say how the function is called. */
void convention_describe(CXCursor function, symbol_shape *shape);

/* Returns a value's bytes, with zeros for padding in registers. `stack` may be NULL for zeros. */
GByteArray *convention_fetch(const value_place *place, const uint64_t *registers,
                             const uint64_t *stack);

#endif

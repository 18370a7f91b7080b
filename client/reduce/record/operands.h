/* Reads from an instruction what it does to memory. ThreadSanitizer's callbacks leave out what
 * cannot race, such as another file's constants, and structs that are passed or returned whole. */
#ifndef CLIENT_REDUCE_RECORD_OPERANDS_H
#define CLIENT_REDUCE_RECORD_OPERANDS_H

#include <stdbool.h>

typedef struct memory_operand {
  /* Within the line, in a form that `lea` takes. */
  const char *text;
  int length;
  unsigned size;
  bool is_written;
} memory_operand;

/* Returns false unless the line is an instruction that loads or stores a known number of bytes,
 * which are not plainly in its own frame or the compiler's own. */
bool operands_find_memory(const char *line, memory_operand *found);

#endif

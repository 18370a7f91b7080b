/* Library functions that replace what is in the program's memory. If one leaves the bytes that were
 * there, only its call tells that they have lost their type. */
#ifndef CLIENT_CHECKS_OVERWRITES_H
#define CLIENT_CHECKS_OVERWRITES_H

#include <string.h>

/* Positions of arguments, from 0. The memory has `size` bytes, times `count` unless that is 0. */
typedef struct overwrite_arguments {
  const char *name;
  unsigned start;
  unsigned size;
  unsigned count;
} overwrite_arguments;

/* Returns NULL for any other function, and if the call has too few arguments. */
static inline const overwrite_arguments *overwrite_by_call(const char *name, unsigned arguments) {
  static const overwrite_arguments known[] = {
      {"bzero", 0, 1, 0},   {"explicit_bzero", 0, 1, 0}, {"__explicit_bzero_chk", 0, 1, 0},
      {"fread", 0, 1, 2},   {"fread_unlocked", 0, 1, 2}, {"__fread_chk", 0, 2, 3},
      {"read", 1, 2, 0},    {"__read_chk", 1, 2, 0},     {"pread", 1, 2, 0},
      {"pread64", 1, 2, 0}, {"recv", 1, 2, 0},           {"recvfrom", 1, 2, 0},
      {"munmap", 0, 1, 0},
  };
  for (size_t i = 0; i < sizeof known / sizeof *known; i++)
    if (strcmp(name, known[i].name) == 0 && known[i].size < arguments && known[i].count < arguments)
      return &known[i];
  return NULL;
}

#endif

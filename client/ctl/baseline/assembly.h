/* One side's assembly, by function, and without what shifts when another function changes. */
#ifndef CLIENT_CTL_BASELINE_ASSEMBLY_H
#define CLIENT_CTL_BASELINE_ASSEMBLY_H

#include "client/ctl/baseline/pair.h"

typedef struct assembly_listing {
  /* As the compiler wrote it. */
  char *text;
  /* The functions' symbols, in that order. */
  GPtrArray *symbols;
  /* From a symbol to its code. That has its own numbers for labels, and ends with its constants. */
  GHashTable *code;
} assembly_listing;

/* Returns NULL if the source cannot be compiled to assembly. */
assembly_listing *assembly_new(command_pair *pair, int side);
/* Takes `text`. */
assembly_listing *assembly_read(char *text);
void assembly_free(assembly_listing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assembly_listing, assembly_free)

/* Whether a bundle should have only the functions that matter. A short file stays whole, so that it
 * can be assembled. */
bool assembly_is_long(const assembly_listing *self);

#endif

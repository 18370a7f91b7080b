/* The table of symbols by which the probes, the log and the rehearsals name what the source has. */
#ifndef CLIENT_REDUCE_RECORD_PROBED_SYMBOLS_H
#define CLIENT_REDUCE_RECORD_PROBED_SYMBOLS_H

#include "client/reduce/record/linker_names.h"
#include "client/reduce/record/listing.h"
#include "client/reduce/record/runtime/log_format.h"

/* What is allowed for a variable of another file whose size is not known. */
enum { UNKNOWN_VARIABLE_BYTES = 4096 };

typedef struct probed_symbol {
  const char *name;
  /* Or the null cursor. */
  CXCursor declaration;
  symbol_shape shape;
  bool is_function;
  /* The source declares it and does not use it, but a pointer may lead to it. */
  bool is_optional;
} probed_symbol;

typedef struct probed_symbols {
  const parsed_source *source;
  linker_names names;
  /* Of probed_symbol. */
  GArray *all;
  /* From a name to its index plus 1. */
  GHashTable *indexes;
  /* Of CXCursor: those whose calls are recorded, the nearest first. */
  GArray *roots;
  /* Why the first blamed function is no root, in words that follow its name, or NULL. */
  const char *obstacle;
} probed_symbols;

probed_symbols *probed_symbols_new(const parsed_source *source, const source_listing *listing);
void probed_symbols_free(probed_symbols *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(probed_symbols, probed_symbols_free)

/* Returns NO_SYMBOL if there is none. */
uint32_t probed_symbols_index(const probed_symbols *self, const char *name);

static inline probed_symbol *probed_symbols_at(const probed_symbols *self, uint32_t index) {
  return &g_array_index(self->all, probed_symbol, index);
}

#endif

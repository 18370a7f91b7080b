/* A source as the compiler's assembly for x86-64, with its symbols. At this level every call shows,
 * also those that C++ makes unasked, and every function and variable has a name. */
#ifndef CLIENT_REDUCE_RECORD_LISTING_H
#define CLIENT_REDUCE_RECORD_LISTING_H

#include "client/reduce/base/subject.h"

typedef struct listed_symbol {
  const char *name;
  uint64_t size;
  /* An undefined symbol is a function if it is called, and neither otherwise. */
  bool is_defined, is_function, is_variable;
  bool is_local, is_read_only, is_thread_local;
  /* The linker keeps one of the copies that several objects have, as of an inline function. */
  bool is_in_group;
  /* The code does more with it than call it. */
  bool is_mentioned;
  /* The build has it from another file, so this copy must stay private. */
  bool is_claimed;
} listed_symbol;

/* Its strings belong to the draft. */
typedef struct source_listing {
  char **lines;
  /* From a name to its listed_symbol. */
  GHashTable *symbols;
} source_listing;

/* Compiles a text with `flags` after the build's own. Returns the assembly, or NULL. */
const char *listing_compile(const reduce_subject *subject, const char *text, const char *flags,
                            GError **error);
source_listing *listing_new(const reduce_subject *subject, const char *assembly, GError **error);
void listing_free(source_listing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(source_listing, listing_free)

/* These two compile a text and link, with none of the build's flags. They return a path or NULL. */
const char *listing_make_object(const reduce_subject *subject, const char *text,
                                const char *extension, const char *flags, GError **error);
const char *listing_link(const reduce_subject *subject, const char *arguments, GError **error);

/* Returns what follows the instruction or directive, if the line has that one. Else NULL. */
const char *listing_operand(const char *line, const char *mnemonic);
/* Returns the symbol whose name the text begins with, or NULL. */
const listed_symbol *listing_symbol_at(const source_listing *self, const char *text);

#endif

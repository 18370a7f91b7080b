/* Finds the declaration that a symbol of the source's object stands for. */
#ifndef CLIENT_REDUCE_RECORD_LINKER_NAMES_H
#define CLIENT_REDUCE_RECORD_LINKER_NAMES_H

#include "client/reduce/source/source.h"

typedef struct linker_names {
  /* From a symbol to its CXCursor, which for a table of virtual functions is the class. */
  GHashTable *cursors;
  /* Of CXCursor: the source's own functions that are templates, or members of one. */
  GArray *templates;
  /* Of CXCursor: its functions that have no symbol even unoptimized, and so may run unseen. */
  GArray *always_inlined;
} linker_names;

linker_names linker_names_new(const parsed_source *source);
void linker_names_clear(linker_names *self);

/* Returns the null cursor if none is known. */
CXCursor linker_names_find(const linker_names *self, const char *symbol);
/* For a function that has none, such as an instance of a destructor, which no expression names:
 * adds each template that it may be an instance of to an array of CXCursor. */
void linker_names_guess(const linker_names *self, const char *symbol, GArray *cursors);

/* Returns a function's symbols, of which a constructor has several. */
GPtrArray *linker_names_of(CXCursor function);
/* Returns the length of a symbol without the number that tells C's static locals apart. */
size_t linker_names_stem(const char *symbol);
bool linker_names_is_function(CXCursor cursor);
/* Whether it is declared in the project, as an instance of the project's template is. */
bool linker_names_is_own(CXCursor cursor);

#endif

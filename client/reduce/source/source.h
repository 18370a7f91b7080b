/* The blamed file as one text, parsed by libclang. The project's own headers and macros are
 * expanded, and the system's headers are still included by name. */
#ifndef CLIENT_REDUCE_SOURCE_SOURCE_H
#define CLIENT_REDUCE_SOURCE_SOURCE_H

#include <clang-c/Index.h>

#include "client/reduce/base/subject.h"

typedef struct parsed_source {
  const reduce_subject *subject;
  /* It compiles by itself with the compile's `preprocessed_flags`, and has no line markers. The
   * unit's main file has just this text, so a cursor's offsets are offsets into it. */
  char *text;
  CXIndex index;
  CXTranslationUnit unit;
  /* Of CXCursor: the definitions of the subject's symbols, or of the functions that hold the
   * cause's places. The culprit's is first. It is empty if none is known to be in the text. */
  GArray *blamed;
  /* Private. */
  struct source_graph *graph;
} parsed_source;

parsed_source *source_open(const reduce_subject *subject, GError **error);
/* Parses another text with the subject's flags. Only its symbols are blamed. */
parsed_source *source_parse(const reduce_subject *subject, const char *text, GError **error);
void source_free(parsed_source *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(parsed_source, source_free)

/* Returns an array of CXCursor: the first blamed function, and then the file's functions that may
 * call it, directly or not, the nearest first. If none is blamed, it has every function. */
GArray *source_roots(const parsed_source *self);

#endif

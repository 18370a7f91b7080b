/* What one side's preprocessor made of a source: its macros, and the lines of the project's own
 * files, which are those that are not system headers. */
#ifndef CLIENT_CTL_BASELINE_PREPROCESSED_H
#define CLIENT_CTL_BASELINE_PREPROCESSED_H

#include "client/ctl/baseline/pair.h"

typedef enum macro_origin {
  /* By the compiler, or by a flag. */
  MACRO_PREDEFINED,
  MACRO_OF_SYSTEM,
  MACRO_OF_PROJECT,
} macro_origin;

typedef struct macro_definition {
  macro_origin origin;
  /* Without any parameters. */
  char *body;
  /* For one of the project: its file, borrowed, and line. */
  const char *file;
  unsigned line;
} macro_definition;

typedef struct preprocessed_source {
  /* From a name to its last macro_definition. The project's stay even after an #undef. */
  GHashTable *macros;
  /* The absolute paths of the project's files, in the order in which they were first read. */
  GPtrArray *files;
  /* Private. From such a path to an array of each line's text. */
  GHashTable *lines;
} preprocessed_source;

/* Returns NULL if the source cannot be preprocessed. */
preprocessed_source *preprocessed_new(command_pair *pair, int side);
void preprocessed_free(preprocessed_source *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(preprocessed_source, preprocessed_free)

/* These return borrowed text, or NULL if there is none. */
const char *preprocessed_macro(const preprocessed_source *self, const char *name);
/* A directive that defines a macro or reads a file gives "#". */
const char *preprocessed_line(const preprocessed_source *self, const char *file, unsigned line);

/* The number of the file's last line that has text. */
unsigned preprocessed_last_line(const preprocessed_source *self, const char *file);

/* Whether two texts, which may be NULL, differ in more than white space. */
bool preprocessed_texts_differ(const char *a, const char *b);

#endif

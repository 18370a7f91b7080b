/* The order in which a compiler's front end evaluates a file's expressions, in a form that is the
 * same for every family. A function is a list of operations, which pass values to one another in
 * the compiler's own temporaries. So f(g(), x++) may be:
 *
 *     CALL g -> t1    READ x -> t2    COMPUTE t2 -> t3    WRITE x <- t3    CALL f <- t1, t2
 */
#ifndef CLIENT_COMPILER_EVALUATION_H
#define CLIENT_COMPILER_EVALUATION_H

#include <glib.h>
#include <stdbool.h>

typedef enum operation_kind {
  OPERATION_COMPUTE,
  /* Gives one of its operands, by the branch that was taken. */
  OPERATION_CHOOSE,
  OPERATION_CALL,
  /* Calls a constructor or a destructor. */
  OPERATION_CONSTRUCT,
  OPERATION_READ,
  /* Its operands are those of the address, and then those of the value. */
  OPERATION_WRITE,
} operation_kind;

typedef struct evaluation_operation {
  operation_kind kind;
  /* The function or variable, which may be mangled. NULL if it is reached through a pointer. */
  const char *name;
  /* In that case: the member of a struct that is read or written, or NULL. It lacks any digits at
   * its end. */
  const char *member;
  /* The variable is on the function's own stack. */
  bool is_local;
  /* The temporary that it sets, or NULL, and those that it uses, from left to right. After those, a
   * call has "&x" for each variable x whose address it is given. */
  const char *result;
  GPtrArray *operands;
  /* Absolute, or from the compile's folder. NULL if it is not known. */
  const char *file;
  unsigned line;
} evaluation_operation;

typedef struct evaluated_function {
  /* As the linker spells it, and as a call does. */
  const char *symbol, *name;
  /* Of evaluation_operation. */
  GArray *operations;
} evaluated_function;

typedef struct evaluation {
  /* Of evaluated_function. */
  GPtrArray *functions;
  /* Owns every string. */
  GStringChunk *strings;
} evaluation;

evaluation *evaluation_new(void);
void evaluation_free(evaluation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(evaluation, evaluation_free)

/* ---- For the families ---- */

typedef struct evaluation_reader {
  /* Returns the flags, for g_free, that make the driver write a dump. `path` and they are quoted
   * for a shell. Any other file that it writes has a name that begins with `path`. */
  char *(*dump_flags)(const char *path);
  /* Adds the functions of that dump, whose lines it may change. */
  void (*read)(evaluation *self, char **lines);
} evaluation_reader;

/* Returns a copy that lives as long as `self`. NULL gives NULL. */
const char *evaluation_keep(evaluation *self, const char *text);
/* Returns such a copy of a group of the first match, or NULL. */
const char *evaluation_match(evaluation *self, const GRegex *pattern, const char *text, int group);
/* Adds such a copy of every match to `found`. */
void evaluation_match_all(evaluation *self, const GRegex *pattern, const char *text,
                          GPtrArray *found);

void evaluation_begin_function(evaluation *self, const char *symbol, const char *name);
/* Adds to the latest function, which takes the operands. */
void evaluation_add(evaluation *self, evaluation_operation added);

#endif

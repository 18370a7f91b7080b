/* Which of C-Vise's passes run, and in what order. Its own schedule spends most of its time on
 * single tokens, and leaves a program that nobody can read. */
#ifndef CLIENT_REDUCE_SHRINK_ROUNDS_H
#define CLIENT_REDUCE_SHRINK_ROUNDS_H

#include "client/shared/files.h"

typedef enum shrink_round {
  /* Drops calls, and the functions that only they needed, before any time goes into those. */
  ROUND_CALLS,
  /* Drops whole declarations and statements, many at a time. */
  ROUND_STATEMENTS,
  /* Drops whole `for` loops: first the outermost, and then the innermost of those that stay. */
  ROUND_OUTER_LOOPS,
  ROUND_INNER_LOOPS,
  /* Drops the elements of long initializers, many at a time. */
  ROUND_ELEMENTS,
  /* Makes what is left plainer, in ways that a person might. */
  ROUND_TIDY,
  /* Inlines, and takes classes and templates apart. */
  ROUND_RESTRUCTURE,
  /* Drops a few tokens at a time. */
  ROUND_TOKENS,
} shrink_round;

/* Returns the round's pass group for this text as JSON, for g_free. */
char *rounds_pass_group(shrink_round round, const char *text);

/* Returns the text in the layout that the round needs, for g_free, or NULL if it has nothing for
 * the round to do. */
char *rounds_prepare(shrink_round round, const char *text);

#endif

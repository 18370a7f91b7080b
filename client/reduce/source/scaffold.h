/* The code that makes a program of a slice. Each function appends to `text`. */
#ifndef CLIENT_REDUCE_SOURCE_SCAFFOLD_H
#define CLIENT_REDUCE_SOURCE_SCAFFOLD_H

#include "client/reduce/source/cursors.h"

/* Returns the name of the function that observes such a value, or NULL unless it is a number. */
const char *scaffold_observer(CXType type);
/* Adds statements that observe the numbers in an object, but for those in unions and in private
 * members. */
void scaffold_observe(GString *text, const char *object, CXType type);

/* These two take an array of CXCursor, and make a program link that lacks those functions and
 * variables. It must never call the functions. */

/* With weak definitions, where it can write them. */
void scaffold_define(GString *text, const GArray *undefined, bool cplusplus);
/* With directives for the assembler, which leave the compiler's work as it was. */
void scaffold_excuse(GString *text, const GArray *undefined);

#endif

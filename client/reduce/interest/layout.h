/* Lays a candidate out for a person to read. */
#ifndef CLIENT_REDUCE_INTEREST_LAYOUT_H
#define CLIENT_REDUCE_INTEREST_LAYOUT_H

#include "client/reduce/interest/workbench.h"

/* Returns the text as clang-format has it, or as it is if that is not installed, for g_free. */
char *layout_format(const workbench *bench, const char *text);
/* The same with empty lines between its definitions, if it is short enough to afford them. */
char *layout_finish(const workbench *bench, const char *text);

#endif

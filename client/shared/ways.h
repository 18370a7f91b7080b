/* The names of the ways in which a compiler can be searched. */
#ifndef CLIENT_SHARED_WAYS_H
#define CLIENT_SHARED_WAYS_H

#include "lib/support/message.h"

/* Names the best way that any compiler may take. */
#define ENV_WAY "BISECT_WAY"
/* The C++ compiler that builds adapters on demand. */
#define ENV_CXX "BISECT_CXX"

/* Returns "adapter", "flags" or "file". */
const char *ways_name(PB(Way__Kind) kind);

/* Returns words that follow "searched", such as "by file, against -O0". */
const char *ways_describe(PB(Way__Kind) kind);

/* Reads ENV_WAY. */
bool ways_read_best(PB(Way__Kind) *best, GError **error);

#endif

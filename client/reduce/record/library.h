/* The functions of the system's libraries that are no outcalls, since all that they do follows from
 * their arguments and what those point to. */
#ifndef CLIENT_REDUCE_RECORD_LIBRARY_H
#define CLIENT_REDUCE_RECORD_LIBRARY_H

#include "client/reduce/record/runtime/log_format.h"

/* `symbol` is as the linker spells it. Any other function has EFFECT_UNKNOWN. */
library_effect library_effect_of(const char *symbol);

#endif

/* Whether a program can have no effect outside its own process, but to print. A reducer's mutation
 * of code that handles files could harm the user's machine. */
#ifndef CLIENT_REDUCE_BASE_IMPORTS_H
#define CLIENT_REDUCE_BASE_IMPORTS_H

#include "client/shared/files.h"

/* Fails unless the dynamically linked program at `path` imports only what is known to be harmless.
 */
bool imports_check(const char *path, GError **error);

/* Fails if the source has assembly that calls the kernel. */
bool imports_check_source(const char *text, GError **error);

/* Whether it calls into a C++ library that may write its memory, which MemorySanitizer cannot see.
 */
bool imports_use_cplusplus_library(const char *path);

#endif

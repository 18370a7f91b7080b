/* Keeps the adapters that were built on demand, and the failures, for all of a user's work trees.
 *
 * An *entry* is a folder for one set of headers, one C++ compiler and one build of bisectd. So
 * clang, opt and lld of one LLVM share an adapter, but each checks it for itself. The result of the
 * build and of each check is a file that is empty or says what went wrong. It is written last, so
 * work that was cut short leaves none. */
#ifndef CLIENT_COMPILER_ADAPTER_CACHE_H
#define CLIENT_COMPILER_ADAPTER_CACHE_H

#include "client/compiler/adapter_request.h"

/* Returns the path of a checked adapter with that file name, which it builds if need be, or waits
 * for. Otherwise it returns NULL and sets `why_not`. Both are for g_free. */
char *adapter_cache_get(const adapter_request *request, const GPtrArray *headers, const char *name,
                        char **why_not);

#endif

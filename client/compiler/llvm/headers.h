/* Finds the headers of the LLVM that a program has in it. */
#ifndef CLIENT_COMPILER_LLVM_HEADERS_H
#define CLIENT_COMPILER_LLVM_HEADERS_H

#include "client/compiler/adapter_request.h"

/* As `find_headers` of adapter_kind. */
char *llvm_headers_find(const adapter_request *request, GPtrArray *folders);

#endif

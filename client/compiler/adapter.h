/* Gets a compiler an adapter: the installed one if that loads, or else one built on demand. */
#ifndef CLIENT_COMPILER_ADAPTER_H
#define CLIENT_COMPILER_ADAPTER_H

#include "client/compiler/adapter_request.h"

/* Where the adapter for that version would be installed, for g_free. */
char *adapter_installed_path(const tool_call *call, const adapter_kind *kind, const char *version);

/* Sets `adapter` or `why_not` in the request's compiler, unless the user wants no adapter. */
void adapter_provide(const adapter_request *request, Tree__Compiler *compiler);

#endif

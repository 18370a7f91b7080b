/* A precompiled header holds what the build's own compiler and flags made of a header, so the
 * baseline must read the header itself. */
#ifndef CLIENT_COMPILER_PRECOMPILED_H
#define CLIENT_COMPILER_PRECOMPILED_H

#include "client/shared/command.h"

/* Returns the arguments of a driver's compile, changed so that it uses no precompiled header.
 * `program` is the build's driver, which may be run, and `folder` is where the build ran it.
 * `inputs` are the files that the build's own compile read, or NULL. The array owns its strings. */
GPtrArray *precompiled_avoid(const char *program, const char *folder, const command *compile,
                             const Tree__Inputs *inputs);

#endif

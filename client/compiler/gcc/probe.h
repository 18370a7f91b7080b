/* Learns which passes a GCC lets its flags turn off, by running it on a sample. */
#ifndef CLIENT_COMPILER_GCC_PROBE_H
#define CLIENT_COMPILER_GCC_PROBE_H

#include "client/compiler/family.h"

family_probe_flags_fn gcc_probe_flags;

/* Returns the array of gcc_pass for a command's target, and remembers it. Fails the job if a
 * compiler that has passed gcc_probe_flags now gives none. */
GArray *gcc_probe_passes(const tool_call *self, const command *compile,
                         const Tree__Compiler *compiler);

#endif

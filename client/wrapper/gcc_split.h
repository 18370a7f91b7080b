/* A command of GCC's that has several sources, or that compiles and links. GCC's front ends write
 * assembly under a random name, so the command is run as one `gcc -c` for each source and a link.
 */
#ifndef BISECT_GCC_SPLIT_H
#define BISECT_GCC_SPLIT_H

#include "shared/command.h"
#include "wrapper/call.h"

/* Returns the wait status that the whole command would have had, if it returns at all. */
int gcc_split(const call *self, const command *compound);

#endif

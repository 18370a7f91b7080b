/* The journal sees a link only as its linker runs. The census also keeps the command of the driver
 * that started it. `folder` is the work tree's state folder, and `output` is absolute. */
#ifndef CLIENT_SHARED_LINK_COMMANDS_H
#define CLIENT_SHARED_LINK_COMMANDS_H

#include "client/shared/command.h"

/* Keeps its program, folder and options, if it can. */
void link_commands_keep(const char *folder, const char *program, const command *link,
                        const char *output);

/* Returns a message to free, or NULL. */
Tree__Command *link_commands_load(const char *folder, bytes output);

#endif

/* The build's functions on a thread's stack. */
#ifndef CLIENT_CTL_ACTIVITY_STACK_H
#define CLIENT_CTL_ACTIVITY_STACK_H

#include "client/ctl/activity/address_space.h"

/* For a thread in a ptrace stop. Writes at most `room` hashes, each once and the innermost first,
 * and returns how many. */
size_t stack_read(pid_t thread, const address_space *space, uint32_t *hashes, size_t room);

#endif

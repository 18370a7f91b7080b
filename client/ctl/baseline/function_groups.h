/* Lists the groups of functions that can be taken from either compile of a file. */
#ifndef CLIENT_CTL_BASELINE_FUNCTION_GROUPS_H
#define CLIENT_CTL_BASELINE_FUNCTION_GROUPS_H

#include "client/ctl/baseline/pair.h"

/* Sets `groups` or `no_groups`, once the sentences on the ABI are in. It may add to those. `key` is
 * the job's. */
void function_groups_add(command_pair *pair, const char *key, PB(Difference) *into);

#endif

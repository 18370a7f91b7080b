/* How often a pass has been at fault, for each change that it makes. */
#ifndef DAEMON_PLAN_PASS_HISTORY_H
#define DAEMON_PLAN_PASS_HISTORY_H

#include "lib/common/protocol.h"

/* Returns 1 for a pass that is not known for bugs, and up to 4. */
double pass_history_weight(bytes pass);

#endif

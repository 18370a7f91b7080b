/* Where a GCC that has no adapter died. */
#ifndef CLIENT_COMPILER_GCC_STOP_H
#define CLIENT_COMPILER_GCC_STOP_H

#include "client/compiler/gcc/steps.h"

/* Tells the daemon, by asking about that step alone. `steps` are those of the attempt's functions.
 */
void gcc_stop_report(bisect_pipeline *pipeline, const gcc_steps *steps, const gcc_attempt *attempt);

#endif

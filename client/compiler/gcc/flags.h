/* Makes a GCC that has no adapter follow a plan, with -fdisable-PASS=FUNCTIONS. */
#ifndef CLIENT_COMPILER_GCC_FLAGS_H
#define CLIENT_COMPILER_GCC_FLAGS_H

#include "client/compiler/family.h"

/* It also runs the stages of a link. */
family_run_without_adapter_fn gcc_run_with_flags;

#endif

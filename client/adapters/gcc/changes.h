// Tells whether a pass changed a function, which GCC's passes do not report.
#ifndef CLIENT_ADAPTERS_GCC_CHANGES_H
#define CLIENT_ADAPTERS_GCC_CHANGES_H

#include "client/adapters/gcc/base/internals.h"

namespace bisect_gcc {

// Covers the current function's GIMPLE or RTL and its flow graph, without the debug statements.
// It takes in addresses, so compare it only within one process.
uint64_t hash_current_function();

} // namespace bisect_gcc

#endif

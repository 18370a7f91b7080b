/* How clang, clang-cl and `clang -cc1` read their command lines. */
#ifndef CLIENT_COMPILER_LLVM_DIALECT_H
#define CLIENT_COMPILER_LLVM_DIALECT_H

#include "client/shared/command.h"

/* Chooses as clang does: by the first argument, the last --driver-mode=, or else its own name. */
const driver_dialect *clang_dialect(char *const *words);
dialect_chooser zig_dialect;
dialect_chooser flang_dialect;

/* clang does not warn of unused options between these. */
#define CLANG_START_MARK "--start-no-unused-arguments"
#define CLANG_END_MARK "--end-no-unused-arguments"

#endif

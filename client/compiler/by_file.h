/* The way for a compiler whose passes cannot be skipped: a file is one step, and skipping that step
 * compiles it with -O0. */
#ifndef CLIENT_COMPILER_BY_FILE_H
#define CLIENT_COMPILER_BY_FILE_H

#include "client/compiler/family.h"

family_run_without_adapter_fn by_file_run;

#endif

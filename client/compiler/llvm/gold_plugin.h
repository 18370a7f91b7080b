/* LLVMgold.so, through which GNU ld, gold and mold optimize bitcode. */
#ifndef CLIENT_COMPILER_LLVM_GOLD_PLUGIN_H
#define CLIENT_COMPILER_LLVM_GOLD_PLUGIN_H

#include "client/job/link_line.h"

/* Returns the plugin as a compiler, to free, or NULL if options that are added at the end of the
 * link's would not reach it. */
Tree__Compiler *gold_plugin_identify(const tool_call *linker, const link_line *line);

#endif

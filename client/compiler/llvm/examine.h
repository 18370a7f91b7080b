/* Learns which LLVM a program has, and whether it loads our adapter. */
#ifndef CLIENT_COMPILER_LLVM_EXAMINE_H
#define CLIENT_COMPILER_LLVM_EXAMINE_H

#include "client/compiler/family.h"

/* A program other than clang that has LLVM inside it. */
typedef struct llvm_host {
  const char *name;
  /* They make it print LLVM's version. */
  const char *version_options[3];
  /* Optional. A pattern whose first group finds the program's own version in that output. */
  const char *own_version;
  /* Of a linker that took no plugins at first: the major version from which it does. */
  int first_with_plugins;
  /* To check an adapter that is built on demand: the kit's sample, the options that optimize it,
   * with spaces between them, and what comes before a plugin's path. */
  const char *sample;
  bool reads_bitcode;
  const char *sample_options;
  const char *plugin_option;
} llvm_host;

/* As family_examine_fn. */
void llvm_examine_host(const tool_call *self, const char *program, const llvm_host *host,
                       Tree__Compiler *compiler);

/* For clang, opt, llc and lld. */
family_examine_fn llvm_examine;

#endif

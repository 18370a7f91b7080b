/* Links of LLVM bitcode. One through lld for ELF, or through LLVM's plugin, is a job. */
#ifndef CLIENT_COMPILER_LLVM_LINK_H
#define CLIENT_COMPILER_LLVM_LINK_H

#include "client/compiler/family.h"

family_begin_link_fn llvm_link_begin;
family_run_link_fn llvm_link_run;
family_measure_link_fn llvm_link_measure;

/* If the link has bitcode, notes in `record` why that is not searched. */
void llvm_link_leave_out(Tree__Record *record, const link_line *line, bytes reason);

#endif

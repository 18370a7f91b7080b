/* Reads the order of evaluation from the IR that clang gives to its optimizer. */
#ifndef CLIENT_COMPILER_LLVM_FRONT_END_CODE_H
#define CLIENT_COMPILER_LLVM_FRONT_END_CODE_H

#include "client/compiler/evaluation.h"

extern const evaluation_reader llvm_evaluation;

#endif

/* Reads the order of evaluation from GCC's dump of GIMPLE. */
#ifndef CLIENT_COMPILER_GCC_FRONT_END_CODE_H
#define CLIENT_COMPILER_GCC_FRONT_END_CODE_H

#include "client/compiler/evaluation.h"

extern const evaluation_reader gcc_evaluation;

#endif

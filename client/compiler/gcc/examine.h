/* Learns which GCC a program is, and gets it an adapter. */
#ifndef CLIENT_COMPILER_GCC_EXAMINE_H
#define CLIENT_COMPILER_GCC_EXAMINE_H

#include "client/compiler/family.h"

family_examine_fn gcc_examine;

#endif

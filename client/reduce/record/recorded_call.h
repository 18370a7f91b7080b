/* All that one call of a function took from the rest of the program in the real test. Addresses
 * are those of that run. */
#ifndef CLIENT_REDUCE_RECORD_RECORDED_CALL_H
#define CLIENT_REDUCE_RECORD_RECORDED_CALL_H

#include "client/reduce/source/source.h"

typedef struct recorded_bytes {
  uint64_t address;
  GBytes *content;
} recorded_bytes;

/* A variable with static storage, or a function, that the source names. */
typedef struct recorded_symbol {
  uint64_t address;
  /* 0 if it is a function, or is not known. */
  uint64_t size;
  CXCursor declaration;
} recorded_symbol;

/* What an outcall wrote into a local of its caller, and was then read. */
typedef struct recorded_output {
  /* The argument that points there, counted from 0 with `this` first, and how far behind that. */
  unsigned argument;
  uint64_t offset;
  GBytes *content;
} recorded_output;

/* A call of a function that the project defines in another file, or of one of the system's whose
 * result depends on more than its arguments and what they point to. */
typedef struct recorded_outcall {
  /* The null cursor if a pointer led to a function that the source does not declare. Its type is
   * then not known: `result` has 8 bytes that begin with any integer or pointer, `real_result` the
   * same for a float or a double, and `outputs` count only the integers and pointers. */
  CXCursor callee;
  uint64_t address;
  GBytes *real_result;
  /* Empty for void. For a reference it is the address. */
  GBytes *result;
  /* Of recorded_bytes: what it changed, of the memory that was then read and had been used before.
   */
  GArray *changes;
  /* Of recorded_output. */
  GArray *outputs;
} recorded_outcall;

typedef struct recorded_call {
  /* A definition, or an instance of a template. */
  CXCursor root;
  /* Of GBytes: each argument, after `this` if there is one. For a reference it is the address, and
   * so it is for a class with a destructor or a copy constructor of its own. */
  GPtrArray *arguments;
  /* Of recorded_bytes, sorted and apart: the memory that was read before it was written, but for
   * the call's own locals and what it allocated itself. */
  GArray *inputs;
  /* Likewise the memory that was written, as the call left it. */
  GArray *outputs;
  /* Of recorded_outcall, in their order. */
  GArray *outcalls;
  /* Of recorded_symbol, sorted. */
  GArray *symbols;
  /* Likewise the tables of virtual functions, each with its class. An object points 16 bytes in. */
  GArray *virtual_tables;
  /* Of uint64_t: the blocks of the heap that it was given, and freed or reallocated. */
  GArray *released;
  /* Of CXCursor: the source's functions that ran. */
  GArray *entered;

  /* Where the miscompiled call is first seen to go wrong: an address in `outputs`, or 0 if it is in
   * the result, in the arguments of an outcall, or in how the call ends. */
  uint64_t wrong_address;
} recorded_call;

#endif

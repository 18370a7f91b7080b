/* What the diagnosis knows about compilers, switches and promises, and its words for them. */
#ifndef DAEMON_DIAGNOSIS_TERMS_H
#define DAEMON_DIAGNOSIS_TERMS_H

#include "lib/common/protocol.h"

#define SWITCH(name) PB_(SWITCH__SWITCH_##name)
#define PROMISE(name) PB_(PROMISE__PROMISE_##name)

/* A set of the compilers that have switches. */
typedef enum compiler_set {
  NO_COMPILER = 0,
  CLANG = 1,
  GCC = 2,
  OTHER_CC = 4,
  ANY_CC = CLANG | GCC | OTHER_CC
} compiler_set;

compiler_set terms_compiler_of(const PB(Pipeline) *pipeline);

/* Such as "signed arithmetic made to wrap". */
const char *terms_describe_switch(PB(Switch) flags);
bool terms_has_switch(compiler_set compilers, PB(Switch) flags);

/* What breaking it is called, such as "signed overflow". */
const char *terms_describe_breach(PB(Promise) promise);
/* Returns the switch that withdraws the promise from a whole file, or SWITCH_NONE. */
PB(Switch) terms_switch_against(PB(Promise) promise);
/* Whether code that breaks it uses whatever happens to lie in memory. */
bool terms_depends_on_layout(PB(Promise) promise);

/* Whether the pass changes no code, and only records facts for later passes. */
bool terms_records_facts(bytes pass);

#endif

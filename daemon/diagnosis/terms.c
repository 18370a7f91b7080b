#include "daemon/diagnosis/terms.h"

#include "lib/support/message.h"

static const struct switch_row {
  compiler_set compilers;
  const char *words;
} switches[] = {
    [SWITCH(UNOPTIMIZED)] = {ANY_CC, "no optimization"},
    [SWITCH(SANITIZERS)] = {ANY_CC, "sanitizers and no optimization"},
    [SWITCH(NO_STRICT_ALIASING)] = {ANY_CC, "no strict aliasing"},
    [SWITCH(WRAPPING)] = {ANY_CC, "signed arithmetic made to wrap"},
    [SWITCH(KEEP_NULL_CHECKS)] = {ANY_CC, "tests for null kept"},
    [SWITCH(ZERO_LOCALS)] = {ANY_CC, "locals set to zero"},
    [SWITCH(NO_STACK_REUSE)] = {ANY_CC, "no sharing of stack slots"},
    [SWITCH(NO_RESTRICT)] = {ANY_CC, "restrict ignored"},
    [SWITCH(NO_LOOP_BOUNDS)] = {GCC, "no loop bounds inferred from arrays"},
    [SWITCH(FLOAT_ENVIRONMENT)] = {ANY_CC, "the rounding mode honoured"},
    [SWITCH(NO_BUILT_INS)] = {ANY_CC, "nothing assumed of standard functions"},
    [SWITCH(NO_ALIAS_MARKS)] = {ANY_CC, "no aliasing inferred from types or scopes"},
    [SWITCH(EXACT_FLOAT)] = {ANY_CC, "exact floating-point arithmetic"},
    [SWITCH(NO_REASSOCIATION)] = {ANY_CC, "floating-point operations kept in order"},
    [SWITCH(NO_FINITE_MATH)] = {ANY_CC, "NaNs and infinities honoured"},
    [SWITCH(NO_RECIPROCALS)] = {ANY_CC, "no division by a reciprocal"},
    [SWITCH(SIGNED_ZEROS)] = {ANY_CC, "the sign of zero honoured"},
    [SWITCH(NO_CONTRACTION)] = {ANY_CC, "no fused multiply-add"},
    [SWITCH(NO_APPROXIMATION)] = {ANY_CC, "no approximate functions"},
    [SWITCH(MATH_ERRNO)] = {ANY_CC, "errno set by math functions"},
    [SWITCH(FULL_COMPLEX_RANGE)] = {ANY_CC, "the full range of complex numbers"},
    [SWITCH(OTHER_SELECTOR)] = {CLANG, "another instruction selector"},
    [SWITCH(OTHER_ALLOCATOR)] = {CLANG, "another register allocator"},
    [SWITCH(NO_SHRINK_WRAP)] = {ANY_CC, "no shrink-wrapping"},
    [SWITCH(FRAME_POINTER)] = {ANY_CC, "a frame pointer"},
    [SWITCH(NO_EXPRESSION_REPLACEMENT)] = {GCC, "no expressions joined at expansion"},
    [SWITCH(NO_COALESCING)] = {GCC, "no variables merged at expansion"},
};

static const struct promise_row {
  const char *breach;
  PB(Switch) against;
  bool depends_on_layout;
} promises[] = {
    [PROMISE(OTHER)] = {"undefined behaviour", SWITCH(NONE), false},
    [PROMISE(ALIASING)] = {"an access as the wrong type", SWITCH(NO_STRICT_ALIASING), false},
    [PROMISE(NO_OVERFLOW)] = {"an overflow", SWITCH(WRAPPING), false},
    [PROMISE(SHIFT)] = {"a shift out of range", SWITCH(NONE), false},
    [PROMISE(RESTRICT)] = {"an overlap of restrict pointers", SWITCH(NO_RESTRICT), false},
    [PROMISE(LIFETIME)] = {"a use of a dead object", SWITCH(NO_STACK_REUSE), true},
    [PROMISE(BOUNDS)] = {"an access out of bounds", SWITCH(NO_LOOP_BOUNDS), true},
    [PROMISE(ALIGNMENT)] = {"a misaligned pointer", SWITCH(NONE), false},
    [PROMISE(NOT_NULL)] = {"a null pointer", SWITCH(KEEP_NULL_CHECKS), false},
    [PROMISE(INITIALIZED)] = {"an uninitialized value", SWITCH(ZERO_LOCALS), true},
    [PROMISE(SETJMP)] = {"a local changed since setjmp", SWITCH(NONE), false},
    [PROMISE(ASM)] = {"assembly with effects that it does not declare", SWITCH(NONE), false},
    [PROMISE(FLOAT_LICENCE)] = {"inexact arithmetic", SWITCH(EXACT_FLOAT), false},
    [PROMISE(RANGE)] = {"a value outside its recorded range", SWITCH(NONE), false},
    [PROMISE(EFFECTS)] = {"an access beyond a function's recorded effects", SWITCH(NONE), false},
    [PROMISE(POINTS_TO)] = {"a pointer to an object not recorded for it", SWITCH(NONE), false},
    [PROMISE(UNREACHABLE)] = {"code marked as unreachable", SWITCH(NONE), false},
    [PROMISE(FLOAT_ENVIRONMENT)] = {"a use of the floating-point environment",
                                    SWITCH(FLOAT_ENVIRONMENT), false},
    [PROMISE(LIBRARY)] = {"its own version of a standard function", SWITCH(NO_BUILT_INS), false},
    [PROMISE(UNOBSERVED)] = {"a look at its calls or allocations", SWITCH(NONE), false},
    [PROMISE(NO_RACE)] = {"a data race", SWITCH(NONE), false},
};

compiler_set terms_compiler_of(const PB(Pipeline) *pipeline) {
  if (bytes_has_prefix(pipeline->compiler, "clang ") ||
      bytes_has_prefix(pipeline->compiler, "lld ") || bytes_has_prefix(pipeline->compiler, "zig "))
    return CLANG;
  if (bytes_has_prefix(pipeline->compiler, "gcc "))
    return GCC;
  bool is_llvm_link =
      pipeline_way(pipeline) == WAY(FLAGS) && pipeline->stage == PB_(STAGE__STAGE_LINK);
  if (is_llvm_link)
    return CLANG;
  return pipeline_way(pipeline) == WAY(FILE) || bytes_has_prefix(pipeline->compiler, "flang ")
             ? OTHER_CC
             : NO_COMPILER;
}

const char *terms_describe_switch(PB(Switch) flags) { return switches[flags].words; }

bool terms_has_switch(compiler_set compilers, PB(Switch) flags) {
  return switches[flags].compilers & compilers;
}

const char *terms_describe_breach(PB(Promise) promise) { return promises[promise].breach; }

PB(Switch) terms_switch_against(PB(Promise) promise) { return promises[promise].against; }

bool terms_depends_on_layout(PB(Promise) promise) { return promises[promise].depends_on_layout; }

bool terms_records_facts(bytes pass) {
  /* LLVM 22 names a step by its pipeline name, and earlier versions by its class. */
  static const char *const prefixes[] = {
      "tree-modref",
      "ipa-modref",
      "tree-local-pure-const",
      "ipa-pure-const",
      "ipa-static-var",
      "ipa-pta",
      "tree-nothrow",
      "tree-ealias",
      "tree-alias",
      "PostOrderFunctionAttrsPass",
      "function-attrs",
      "ReversePostOrderFunctionAttrsPass",
      "rpo-function-attrs",
      "InferFunctionAttrsPass",
      "inferattrs",
      "InferAlignmentPass",
      "infer-alignment",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (bytes_has_prefix(pass, prefixes[i]))
      return true;
  return false;
}

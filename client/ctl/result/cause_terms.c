#include "client/ctl/result/cause_terms.h"

#include <glib.h>

#define PROMISE(name) PB_(PROMISE__PROMISE_##name)
#define SWITCH(name) PB_(SWITCH__SWITCH_##name)

static const promise_terms promises[] = {
    [PROMISE(OTHER)] = {"undefined-behaviour", "an undefined operation",
                        "the program does nothing undefined", NULL},
    [PROMISE(ALIASING)] = {"strict-aliasing", "an access to memory as the wrong type",
                           "pointers to different types never reach the same memory",
                           "Copy the bytes with memcpy, in place of casting the pointer."},
    [PROMISE(NO_OVERFLOW)] = {"signed-overflow", "an arithmetic overflow",
                              "signed and pointer arithmetic never overflows",
                              "Check the operands first, or compute in an unsigned or wider type."},
    [PROMISE(SHIFT)] = {"shift", "a shift out of range",
                        "a shift is by less than the width of its type",
                        "Mask the count, or shift a wider type."},
    [PROMISE(RESTRICT)] = {"restrict", "an overlap of restrict pointers",
                           "memory that a restrict pointer reaches is not changed through another",
                           "Remove restrict there, or pass memory that does not overlap."},
    [PROMISE(LIFETIME)] = {"lifetime", "a use of an object after its end",
                           "an object is not used once its block has ended or it has been freed",
                           "Make the object live as long as the pointers to it."},
    [PROMISE(BOUNDS)] = {"out-of-bounds", "an access out of bounds",
                         "every access stays within its array or object",
                         "Correct the index, or the size of the object."},
    [PROMISE(ALIGNMENT)] = {"alignment", "a misaligned pointer", "a pointer is aligned as declared",
                            "Copy the bytes with memcpy, or align the memory."},
    [PROMISE(NOT_NULL)] = {"null-pointer", "a null pointer where none may be",
                           "a pointer that is used, or declared as not null, is not null",
                           "Test the pointer before that use."},
    [PROMISE(INITIALIZED)] = {"uninitialized", "a read of an uninitialized value",
                              "a variable is set before it is read",
                              "Initialize the variable on every path."},
    [PROMISE(SETJMP)] = {"setjmp", "a read after longjmp of a local that changed since setjmp",
                         "such a local is declared volatile", "Declare the variable volatile."},
    [PROMISE(ASM)] = {"inline-assembly", "inline assembly with effects that it does not declare",
                      "assembly reads and writes only its operands and its clobbers",
                      "Declare all that it reads and writes, as operands or clobbers."},
    [PROMISE(FLOAT_LICENCE)] = {"fast-math", "arithmetic that must be exact",
                                "floating-point arithmetic need not be exact", NULL},
    [PROMISE(RANGE)] = {"value-range", "a value outside its range",
                        "a value is within the range of its type or declaration", NULL},
    [PROMISE(EFFECTS)] = {"memory-effects", "an access beyond a function's stated effects",
                          "a function touches only the memory that its attributes allow",
                          "Remove the attribute, such as const or pure, that is not true."},
    [PROMISE(POINTS_TO)] = {"points-to", "a pointer to an object that it should not reach",
                            "a pointer stays within the object that it came from", NULL},
    [PROMISE(UNREACHABLE)] = {"unreachable", "a run of code that is taken to be unreachable",
                              "such code never runs",
                              "Handle that case, and return a value on every path."},
    [PROMISE(FLOAT_ENVIRONMENT)] =
        {"float-environment", "an undeclared use of the floating-point environment",
         "the rounding mode is the default one, and no one looks at the exceptions",
         "Compile that code with -frounding-math, or under #pragma STDC FENV_ACCESS ON."},
    [PROMISE(LIBRARY)] = {"library-function", "its own definition of a standard function",
                          "such a function does what the standard says, and nothing else",
                          "Rename the function, or compile with -fno-builtin."},
    [PROMISE(UNOBSERVED)] = {"observation", "a look at its own calls or allocations",
                             "calls may be inlined, and allocations left out", NULL},
    [PROMISE(NO_RACE)] = {"data-race", "a data race with another thread or a signal handler",
                          "nothing else uses a plain variable while the code is using it",
                          "Make the variable atomic, or guard it with a mutex. A flag that a "
                          "signal handler sets may be a volatile sig_atomic_t."},
};

const promise_terms *cause_terms_of_promise(PB(Promise) promise) {
  return &promises[(size_t)promise < G_N_ELEMENTS(promises) ? promise : PROMISE(OTHER)];
}

const licence_terms *cause_terms_of_licence(PB(Switch) cure) {
  static const licence_terms all = {"-ffast-math", "change floating-point results for speed"};
  static const struct {
    PB(Switch) cure;
    licence_terms terms;
  } licences[] = {
      {SWITCH(NO_REASSOCIATION), {"-fassociative-math", "reorder floating-point operations"}},
      {SWITCH(NO_FINITE_MATH), {"-ffinite-math-only", "assume that no value is NaN or infinite"}},
      {SWITCH(NO_RECIPROCALS), {"-freciprocal-math", "divide by multiplying with a reciprocal"}},
      {SWITCH(SIGNED_ZEROS), {"-fno-signed-zeros", "ignore the sign of zero"}},
      {SWITCH(NO_CONTRACTION),
       {"-ffp-contract", "fuse a multiplication and an addition, and round only once"}},
      {SWITCH(NO_APPROXIMATION),
       {"-funsafe-math-optimizations",
        "approximate math functions, and rewrite arithmetic in ways that round differently"}},
      {SWITCH(MATH_ERRNO), {"-fno-math-errno", "assume that math functions do not set errno"}},
      {SWITCH(FULL_COMPLEX_RANGE),
       {"-fcx-limited-range", "multiply and divide complex numbers with no care for overflow"}},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(licences); i++)
    if (licences[i].cure == cure)
      return &licences[i].terms;
  return &all;
}

const char *cause_terms_blame(const PB(Cause) *cause) {
  switch (cause->blame) {
  case PB_(CAUSE__BLAME__BLAME_COMPILER):
    return "compiler";
  case PB_(CAUSE__BLAME__BLAME_PROGRAM):
    return "program";
  case PB_(CAUSE__BLAME__BLAME_FLAG):
    return "flag";
  default:
    return "unknown";
  }
}

const char *cause_terms_certainty(const PB(Cause) *cause) {
  if (g_str_equal(cause_terms_blame(cause), "unknown"))
    return NULL;
  return cause->certainty == PB_(CAUSE__CERTAINTY__CERTAINTY_SHOWN) ? "shown" : "likely";
}

const char *cause_terms_kind(const PB(Cause) *cause) {
  switch (cause->kind) {
  case PB_(CAUSE__KIND__KIND_PROMISE):
    return cause_terms_of_promise(cause->promise)->name;
  case PB_(CAUSE__KIND__KIND_WRONG_REWRITE):
    return "wrong-rewrite";
  case PB_(CAUSE__KIND__KIND_FALSE_FACT):
    return "false-fact";
  case PB_(CAUSE__KIND__KIND_UNDEFINED_CODE):
    return "undefined-code";
  case PB_(CAUSE__KIND__KIND_CODE_GENERATION):
    return "code-generation";
  case PB_(CAUSE__KIND__KIND_CRASH):
    return "crash";
  case PB_(CAUSE__KIND__KIND_HANG):
    return "hang";
  case PB_(CAUSE__KIND__KIND_EVALUATION_ORDER):
    return "evaluation-order";
  default:
    return NULL;
  }
}

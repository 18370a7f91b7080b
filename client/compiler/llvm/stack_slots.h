/* Reads what LLVM prints around stack coloring, for every function, when given these options. */
#ifndef CLIENT_COMPILER_LLVM_STACK_SLOTS_H
#define CLIENT_COMPILER_LLVM_STACK_SLOTS_H

#include "client/job/repeated_run.h"

#define STACK_SLOTS_OPTIONS "-print-before=stack-coloring", "-print-after=stack-coloring"

typedef struct stack_slots {
  /* The caller sets this: for each line of the log, whether the plan allows its step. */
  const GByteArray *allowed;

  /* Covers the code that the pass was given. */
  digest code_before;
  bool has_markers_after;
  /* Whether variables came to share a slot in a step that the plan allows, and in any other. */
  bool shared_as_planned;
  bool shared_against_plan;

  guint steps;
  enum { SLOTS_OUTSIDE, SLOTS_BEFORE, SLOTS_AFTER } place;
} stack_slots;

/* `data` is a stack_slots that began as zeros. Every line is dropped. */
repeated_line_fn stack_slots_take_line;

#endif

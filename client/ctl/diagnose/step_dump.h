/* The code on either side of one step. The adapter writes it, in a trial outside the search: a
 * compile is run by itself, and any other pipeline through the whole build. */
#ifndef CLIENT_CTL_DIAGNOSE_STEP_DUMP_H
#define CLIENT_CTL_DIAGNOSE_STEP_DUMP_H

#include "client/ctl/diagnose/standalone.h"

/* Its strings belong to the draft. */
typedef struct step_dump {
  bundle_draft *draft;
  const PB(Pipeline) *pipeline;
  stock_operations stock;
  /* Within the pipeline. */
  uint64_t number;
  /* Needed only to dump one transformation, and to leave later steps running. */
  PB(StepId) *id;
  /* The pipeline's own compile, or NULL. */
  const standalone_compile *compile;
  /* What the names of step_dump_take's files begin with. It is empty at first. */
  const char *prefix;
  /* A function that the dumps of a step on a whole module hold, changed or not. It may be empty. */
  bytes about;

  /* Names in the draft, or NULL. A step that never ends has no `after`. */
  const char *before, *after;
  /* Those two are around one transformation. */
  bool narrowed;
  const char *diff;
  const char *assembly_diff;

  /* Of the whole step: the name of its input in the draft, the path of its output, and what the
   * adapter wrote about its pass. Each may be NULL. */
  const char *input, *output_path, *pass_file;
  /* Where the dumps hold a part of the module: the paths of the whole, or else NULL. */
  const char *whole_input_path, *whole_output_path;
} step_dump;

/* `id` and `compile` may be NULL. All is borrowed. */
void step_dump_init(step_dump *self, bundle_draft *draft, const PB(Pipeline) *pipeline,
                    uint64_t number, PB(StepId) *id, const standalone_compile *compile);

/* Writes before.KIND, after.KIND and step.diff. They are around the transformation `within`, if
 * that is not NULL and makes a difference to the dump. They hold only the functions that the step
 * runs on or changes, and what those need. */
bool step_dump_take(step_dump *self, const PB(Transformation) *within, GError **error);

/* Writes without.s, with.s and assembly.diff: what the compile gives with and without the step,
 * while the later steps all run or are all skipped. Long files hold only the functions that differ.
 */
bool step_dump_assemble(step_dump *self, bool later_steps_run, GError **error);

/* Makes the whole module the step's `input`, for a pass that needs it. */
void step_dump_widen_input(step_dump *self);

/* Such as "LLVM IR", for the name of one of its dumps. */
const char *step_dump_language(const step_dump *self, const char *name);

#endif

/* The search for one cause: where it starts, what is known so far, and the answer that it builds.
 */
#ifndef DAEMON_DIAGNOSIS_INQUIRY_H
#define DAEMON_DIAGNOSIS_INQUIRY_H

#include "daemon/diagnosis/experiment.h"

#define BLAME(name) PB_(CAUSE__BLAME__BLAME_##name)
#define CAUSE_KIND(name) PB_(CAUSE__KIND__KIND_##name)
#define LIKELY PB_(CAUSE__CERTAINTY__CERTAINTY_LIKELY)
#define SHOWN PB_(CAUSE__CERTAINTY__CERTAINTY_SHOWN)

/* How a stage of the inquiry ended. */
typedef enum stage_end {
  /* A trial has been requested. */
  STAGE_PENDING,
  /* It has set the cause. */
  STAGE_ANSWERED,
  /* The next stage should go on. */
  STAGE_OPEN,
} stage_end;

typedef struct inquiry {
  search_state *search;
  const experiment_log *log;
  /* NULL if the search found none. */
  const PB(Culprit) *culprit;
  /* The culprit's pipeline, and the limit in it at which the test starts to fail. */
  size_t pipeline;
  uint64_t limit;
  /* Those under which the culprit was found. */
  adjustment_set adjustments;
  /* That of the culprit, or else those of the build. */
  compiler_set compilers;
  /* One with no adapter, if that keeps the code in question from being checked. */
  const PB(Pipeline) *unchecked;

  /* All that checks saw in the unoptimized program. */
  sighting_list in_program;
  /* The sanitizers are known to have run. */
  bool sanitized;
  /* Something that could not be ruled out keeps a fault of the compiler from being "shown". */
  bool in_doubt;
  PB(Cause) *cause;
} inquiry;

/* The state owns the cause. */
inquiry inquiry_begin(const experiment_log *log);
/* Returns an inquiry into the same culprit, with nothing found. */
inquiry inquiry_begin_again(const inquiry *self);

/* Choices of steps. The test fails under each but the first. */

step_choice inquiry_all_off(const inquiry *self);
step_choice inquiry_all_on(const inquiry *self);
/* The culprit is the last step, and runs even if a change has moved it past its limit. Without an
 * adapter that cannot be had, and everything runs. */
step_choice inquiry_up_to_culprit(const inquiry *self);

/* Whether any was seen in the culprit's pipeline or function. */
bool inquiry_is_near_culprit(const inquiry *self, sighting_list seen);
/* Whether any was seen in or below the culprit's function. If it has none, its pipeline counts. */
bool inquiry_is_at_culprit(const inquiry *self, sighting_list seen);
/* Returns the pipelines that these sightings may be about, and the culprit's. */
pipeline_set inquiry_pipelines_near(const inquiry *self, sighting_list seen);
experiment_outcome inquiry_try_switch(const inquiry *self, PB(Switch) flags, pipeline_set covered);
/* The same, with the culprit as the last step, and for its pipeline. */
experiment_outcome inquiry_try_switch_at_culprit(const inquiry *self, PB(Switch) flags);

/* Building the cause. */

void inquiry_add_evidence(inquiry *self, experiment_outcome result, bool decisive);
void inquiry_add_caveat(inquiry *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Sets the cause's promise, sightings and places. */
void inquiry_set_sightings(inquiry *self, sighting_list seen);
void inquiry_add_place(inquiry *self, const PB(Place) *place);
/* Lists what the program's checks saw, less these faults. */
void inquiry_set_harmless(inquiry *self, sighting_list except);
/* Records the trial that passed as the cure. */
void inquiry_set_cure(inquiry *self, experiment_outcome passed, pipeline_set covered);
/* Returns false if either is NULL. */
bool inquiry_same_step(const PB(Culprit) *a, const PB(Culprit) *b);
/* Returns a step of a pipeline in the form of a culprit, which the state owns. */
const PB(Culprit) *inquiry_name_step(const inquiry *self, size_t pipeline, const PB(Step) *step);
/* Does nothing if it is the cause's step, or a suspect already. */
void inquiry_add_suspect(inquiry *self, const PB(Culprit) *step);
/* The culprit becomes a suspect, unless it is the step or the fault is shown. */
stage_end inquiry_blame_step(inquiry *self, const PB(Culprit) *step, PB(Cause__Kind) kind,
                             PB(Cause__Certainty) certainty);

#endif

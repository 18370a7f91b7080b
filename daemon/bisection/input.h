/* What the search is told about a session. The search borrows all of it for one call. */
#ifndef DAEMON_BISECTION_INPUT_H
#define DAEMON_BISECTION_INPUT_H

#include "daemon/plan/census.h"
#include "daemon/plan/step_list.h"

typedef struct finished_trial {
  const PB(Trial) *trial;
  /* The steps of the plan's `detail_pipeline`, or NULL unless that closed in this trial. */
  const step_list *steps;
} finished_trial;

/* Every trial has a plan and a number. The first finished trial is the census, and no other is. */
typedef struct search_input {
  const PB(Options) *options;
  const census *known;
  /* In the order in which they finished. */
  const finished_trial *finished;
  size_t n_finished;
  /* Trials that other drivers are running. */
  const PB(Trial) *const *open;
  size_t n_open;
  /* How many drivers share the search, the one that asks included. */
  unsigned drivers;
} search_input;

#endif

/* Names the step at a found boundary, and confirms it as a culprit. A function here that cannot
 * finish changes the boundary's status to pending or stuck. */
#ifndef DAEMON_SEARCH_BOUNDARY_STEP_H
#define DAEMON_SEARCH_BOUNDARY_STEP_H

#include "daemon/bisection/confirm.h"

/* A boundary, with its culprit once that is confirmed. */
typedef struct culprit_result {
  boundary found;
  PB(Culprit) *culprit;
  /* The verdict with everything on but the culprit and the boundary's skips. */
  PB(Verdict) cured;
} culprit_result;

/* Returns the step as a culprit that the state owns, or NULL. */
PB(Culprit) *boundary_step_name(search_state *search, boundary *found);

/* Tests both sides of the boundary, and sets the culprit's `cures_alone`, `fails_differently`
 * and `plain_limit`. Returns the verdict with everything on except this step and the boundary's
 * skips. */
PB(Verdict) boundary_step_confirm(search_state *search, boundary *found, PB(Culprit) *culprit);

/* Returns `base` for the whole build, with the boundary's culprit skipped, or held if it is no
 * step.
 */
adjustment_set boundary_step_leave_out(search_state *search, adjustment_set base,
                                       const boundary *found, const PB(Culprit) *culprit);
/* Tests the whole build with the culprit left out, under the boundary's skips and under none, and
 * sets `cures` to those two plans. Returns the first verdict, or PENDING if either is. The second
 * becomes the culprit's `cures_alone`. */
PB(Verdict) boundary_step_try_cures(search_state *search, const boundary *found,
                                    PB(Culprit) *culprit, adjusted_cut cures[2]);

#endif

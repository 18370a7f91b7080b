/* Finds the fault in a back end that was given sound code. */
#ifndef DAEMON_DIAGNOSIS_BACK_END_H
#define DAEMON_DIAGNOSIS_BACK_END_H

#include "daemon/diagnosis/inquiry.h"

bool back_end_has_step(const PB(Step) *step);

/* `steps` are those of the culprit's pipeline. */
stage_end back_end_examine(inquiry *self, const step_list *steps);

/* For a culprit whose code cannot be checked: blames a required pass if its switch cures the test.
 */
stage_end back_end_try_switches_at_culprit(inquiry *self);

/* For a test that fails with every step skipped, and passes with no optimization. */
stage_end back_end_try_switches(inquiry *self);

#endif

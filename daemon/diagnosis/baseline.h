/* The parts of a diagnosis that only a session with a baseline has. */
#ifndef DAEMON_DIAGNOSIS_BASELINE_H
#define DAEMON_DIAGNOSIS_BASELINE_H

#include "daemon/diagnosis/inquiry.h"

/* For a culprit that is the links. */
stage_end baseline_examine_links(inquiry *self);

/* For a file that fails with no step, once checks of the program have found no cause. */
stage_end baseline_examine_difference(inquiry *self, const PB(Culprit) *culprit);

/* The cause was found with other files held. This checks that its experiments mean something, and
 * tries its cure in the whole build. Returns false if a trial is pending. */
bool baseline_check_cause(inquiry *self);

#endif

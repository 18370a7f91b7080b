/* Answers a plan's comparison: how the build's own compile of a file, or its links, differ from the
 * baseline's. Every command comes from this tree's own journal and state, and writes only into a
 * scratch folder. */
#ifndef CLIENT_CTL_BASELINE_DIFFERENCE_H
#define CLIENT_CTL_BASELINE_DIFFERENCE_H

#include "client/ctl/baseline/pair.h"
#include "client/ctl/trial/local_trial.h"

/* Adds the findings on a compile, and the sentences on its ABI. */
void difference_of_compile(command_pair *pair, PB(Difference) *into);

bool difference_is_wanted(const local_trial *trial);

/* These take the timeout and the tick from `limits`. A part that cannot be made is left out, so the
 * comparison itself fails only on an interrupt, or if the tick does. */

/* Sets `build->difference`, if the trial wants one. */
bool difference_add(const local_trial *trial, process_spec limits, PB(Build) *build,
                    GError **error);

/* Finishes a trial that wants one, without any build. */
bool difference_report_alone(local_trial *trial, process_spec limits, GError **error);

#endif

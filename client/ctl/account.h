/* The account of a build that the daemon gets. */
#ifndef BISECT_ACCOUNT_H
#define BISECT_ACCOUNT_H

#include "ctl/process.h"
#include "ctl/trial.h"

/* Call it after trust_check_build. In a census it also records the sources, and remarks on what is
 * left out. Returns a message to free. */
PB(ReportBuildRequest) *account_build(const trial *self, const outcome *built, GError **error);

/* The same for a trial that ran one job again by itself. */
PB(ReportBuildRequest) *account_replay(const job *replayed, const outcome *ran);

/* Adds what the test has built. Returns whether there is any. */
bool account_add_test(const trial *self, PB(ReportBuildRequest) *report);

#endif

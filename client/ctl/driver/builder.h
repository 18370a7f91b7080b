/* Running the user's clean and build commands in the monitor's trial, after trial_setup_begin.
 *
 * A command that fails shows in `built`. These functions themselves fail if it could not be run,
 * was interrupted, or left a tree that can have no verdict. */
#ifndef CLIENT_CTL_DRIVER_BUILDER_H
#define CLIENT_CTL_DRIVER_BUILDER_H

#include "client/ctl/driver/monitor.h"

bool builder_clean(trial_monitor *monitor, const char *command, GError **error);

/* Runs the build once, and checks nothing. `how` has the command, and may have a pattern and a
 * timeout. */
bool builder_run_once(trial_monitor *monitor, process_spec how, process_result *built,
                      GError **error);

/* Builds and checks, again if need be, until the tree matches the plan or the build has failed. If
 * one of its jobs fails, the build has failed whatever its status. A timeout of 0 in `how` means
 * the default. Adds the number of builds to `runs`. */
bool builder_run_checked(trial_monitor *monitor, process_spec how, process_result *built,
                         unsigned *runs, GError **error);

/* Cleans, unless `clean` is NULL, and builds as the user would, outside the session. A command that
 * fails is no error. */
bool builder_rebuild_outside(const work_tree *tree, const char *clean, const char *build,
                             uint64_t timeout_ms, GError **error);

#endif

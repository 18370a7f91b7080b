/* Telling a full disk from a failure that the plan caused. */
#ifndef BISECT_DISK_FULL_H
#define BISECT_DISK_FULL_H

#include "ctl/trial.h"

/* Call it when a build or test has failed, with its log or NULL. Fails, naming the folder, if there
 * was no room for what the command wrote. */
bool disk_full_check(const trial *current, const char *log_path, GError **error);

#endif

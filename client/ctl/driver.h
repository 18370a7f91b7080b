/* The loop of `run`: get a trial, build, check, test, report. */
#ifndef BISECT_DRIVER_H
#define BISECT_DRIVER_H

#include "ctl/progress.h"
#include "ctl/trial.h"

typedef struct driver {
  trial current;
  /* From this command line, never from the daemon. `test` and `clean` may be NULL. */
  const char *build;
  const char *test;
  const char *clean;
  const GRegex *expected;
  /* 0 for the default. */
  uint64_t build_timeout_ms;
  uint64_t test_timeout_ms;

  progress shown;
  uint64_t lease_ms;
  int64_t renewed_us;
} driver;

/* Runs trials until the session has a conclusion. Whatever the result, call driver_leave. */
bool driver_search(driver *self, GError **error);

/* Builds the tree with everything on, if its outputs may hold skipped steps. */
bool driver_restore(driver *self, GError **error);

/* Gives up the open trial, if any, and leaves the tree for the next ordinary build to mend. */
void driver_leave(driver *self);

#endif

/* Estimates how long the search for the culprit has yet to run. */
#ifndef CLIENT_CTL_DRIVER_TIME_LEFT_H
#define CLIENT_CTL_DRIVER_TIME_LEFT_H

#include "client/ctl/tree/jobs.h"

typedef struct running_mean {
  double sum;
  unsigned count;
} running_mean;

/* What the trials so far took, in seconds. It starts as all zeros. */
typedef struct time_left {
  running_mean test;
  /* All of a trial but its test and its optimizing jobs. */
  running_mean overhead;
  /* Stands for that until the first probe. It is from the end of the census's last optimizing job,
   * since cleaning and configuring are not done again. */
  double census_overhead;
  /* A link that optimizes, with every step skipped. */
  running_mean skipped_link;
  /* Of a probe's time in its one job, over that job's time in the census. */
  running_mean probe_share;
  /* The compiles of the latest probe between files, or of any trial of another kind. */
  double latest_compiles;

  /* What has been built for the step that is now being sought or confirmed. */
  bool listed;
  bool cure_built;
  unsigned sides_built;
  bool any_resumed;
} time_left;

/* Learns from a trial that has just finished, in so many seconds. */
void time_left_add(time_left *self, const job_table *jobs, const PB(Trial) *trial, double seconds);

/* Returns the seconds, or a negative number if no trial has shown enough yet. */
double time_left_estimate(const time_left *self, const job_table *jobs, const PB(Progress) *ahead);

#endif

/* What a person sees while trials run: one line that is kept up to date on a terminal, and plain
 * lines elsewhere. It all goes to standard error. */
#ifndef CLIENT_CTL_DRIVER_PROGRESS_H
#define CLIENT_CTL_DRIVER_PROGRESS_H

#include "client/ctl/driver/time_left.h"

typedef struct progress_display {
  /* What is left to do, in words. NULL between trials. */
  char *outlook;
  const char *phase;
  uint32_t number;
  int64_t began_us;
  int64_t work_began_us;
  time_left estimate;
  bool line_shown;
} progress_display;

/* A display starts as all zeros. `ahead` may be NULL. */
void progress_begin(progress_display *self, const job_table *jobs, const PB(Trial) *record,
                    const PB(Progress) *ahead);
/* `phase` is such as "building", or NULL to keep it. */
void progress_update(progress_display *self, const char *phase);
/* Takes the live line away, before other output. */
void progress_hide(progress_display *self);
/* `record` is the finished trial, or NULL if there is none. */
void progress_end(progress_display *self, const job_table *jobs, const PB(Trial) *record);

/* Returns such as "12 s" or "3 min", for g_free. */
char *progress_describe_time(int64_t us);

/* Such as "good". */
const char *progress_verdict_name(PB(Verdict) verdict);

/* These return words for g_free: "3412 candidates left, about 9 trials", and "bad (as trial 4)". */
char *progress_describe_remaining(const PB(Progress) *ahead);
char *progress_describe_result(const PB(Trial) *record);

/* Whether the trial only compares the build's own compile or links with the baseline's. */
bool progress_is_comparison(const PB(Trial) *record);

#endif

/* Trials are far from equal. The first probes compile much of the build unoptimized, later ones
 * compile a part of one file, and most confirmations compile nothing. So each kind of work is
 * measured apart, or taken from the census, and the estimate adds up what is still to come. */
#include "client/ctl/driver/time_left.h"

#include <math.h>

#include "client/shared/files.h"

/* Shares of a job's time in the census, for work that has not been measured. */
static const double USUAL_LIMITED = 0.65;
static const double USUAL_SKIPPED = 0.2;
static const double USUAL_STOCK_CHECK = 1.25;

/* Until a probe passes, the later ones between files compile about this share of what the last did.
 * After that they compile none, since every file above it has been built unoptimized. */
static const double LATER_FILES = 0.7;

static void add_value(running_mean *mean, double value) {
  mean->sum += value;
  mean->count++;
}

static double mean_or(running_mean mean, double otherwise) {
  return mean.count ? mean.sum / mean.count : otherwise;
}

static double census_seconds(const build_job *job) { return (double)job->census_ns / 1e9; }

/* Returns the time from the first start to the last end of the trial's optimizing jobs of this
 * kind. Those served from saved outputs do not count. */
static double span_of(const job_table *jobs, const PB(Trial) *trial, Tree__Record__Kind kind) {
  int64_t first = INT64_MAX;
  int64_t last = 0;
  JOBS_EACH (jobs, job)
    if (job->searched && job->kind == kind && job_ran_in(job, trial->id) && !job->latest->served) {
      first = MIN(first, job->started_ns);
      last = MAX(last, job->latest->time_ns);
    }
  return last > first ? (double)(last - first) / 1e9 : 0;
}

static double seconds_since_last_optimizing_job(const job_table *jobs) {
  int64_t last = 0;
  JOBS_EACH (jobs, job)
    if (job->searched)
      last = MAX(last, job->latest->time_ns);
  return last ? (double)(time_now_ns() - last) / 1e9 : 0;
}

static const build_job *job_of_cut(const job_table *jobs, const PB(Trial) *trial) {
  const PB(Plan__Cut) *cut = trial->plan->cut;
  return cut && cut->limit && trial->focus ? jobs_find(jobs, pipeline_job_key(trial->focus)) : NULL;
}

static void add_probe(time_left *self, const job_table *jobs, const PB(Trial) *trial) {
  const build_job *job = job_of_cut(jobs, trial);
  if (job && job->census_ns > 0)
    add_value(&self->probe_share,
              (double)(job->latest->time_ns - job->started_ns) / (double)job->census_ns);
  if (job || trial->verdict == PB_(VERDICT__VERDICT_GOOD))
    self->latest_compiles = 0;
  self->listed = job != NULL;
  self->cure_built = false;
  self->sides_built = 0;
}

void time_left_add(time_left *self, const job_table *jobs, const PB(Trial) *trial, double seconds) {
  double test = (double)trial->test_duration_ms / 1000;
  double compiles = span_of(jobs, trial, TREE__RECORD__KIND__COMPILE);
  double links = span_of(jobs, trial, TREE__RECORD__KIND__LINK);
  bool has_cut = trial->plan->cut != NULL;
  if (trial->tested)
    add_value(&self->test, test);
  if (trial->kind == PB_(TRIAL__KIND__KIND_CENSUS)) {
    self->census_overhead = MAX(seconds_since_last_optimizing_job(jobs) - test, 0);
    return;
  }
  if (trial->kind == PB_(TRIAL__KIND__KIND_DETAIL)) {
    self->listed = true;
    return;
  }
  add_value(&self->overhead, MAX(seconds - test - compiles - links, 0));
  if (has_cut && trial->plan->cut->stage == PB_(STAGE__STAGE_COMPILE) && links > 0)
    add_value(&self->skipped_link, links);
  self->latest_compiles = compiles;
  self->any_resumed |= trial->build && trial->build->resumed;
  if (trial->kind == PB_(TRIAL__KIND__KIND_PROBE)) {
    add_probe(self, jobs, trial);
  } else {
    self->cure_built |= !has_cut;
    self->sides_built += has_cut && compiles + links > 0;
  }
}

static double links_in_census(const job_table *jobs) {
  double seconds = 0;
  JOBS_EACH (jobs, job)
    if (job->searched && job->kind == TREE__RECORD__KIND__LINK)
      seconds += census_seconds(job);
  return seconds;
}

/* Returns the time of the optimizing jobs that are still to run, if the culprit is in `job`. */
static double work_left(const time_left *self, const job_table *jobs, const build_job *job,
                        const PB(Progress) *ahead) {
  unsigned probes = ahead->probes_left;
  bool is_compile = job->kind == TREE__RECORD__KIND__COMPILE;
  double whole = census_seconds(job);
  double link = is_compile ? links_in_census(jobs) : 0;
  double skipped_link = is_compile ? mean_or(self->skipped_link, USUAL_SKIPPED * link) : 0;
  double limited = ahead->probe_depth > 0 ? USUAL_SKIPPED + (1 - USUAL_SKIPPED) * ahead->probe_depth
                                          : USUAL_LIMITED;
  double seconds = probes * (mean_or(self->probe_share, limited) * whole + skipped_link);
  seconds += is_compile ? USUAL_STOCK_CHECK * whole : 0;
  if (ahead->inside_step)
    return seconds;
  if (probes)
    seconds += LATER_FILES * self->latest_compiles + (self->listed ? 0 : whole);
  if (probes || !self->cure_built)
    seconds += (self->any_resumed ? USUAL_LIMITED : 1) * whole + link;
  /* A probe's output serves for one side of the step, unless it came from a checkpoint. */
  unsigned sides = self->any_resumed ? 2 : 1;
  return seconds + (sides - MIN(self->sides_built, sides)) * limited * whole;
}

double time_left_estimate(const time_left *self, const job_table *jobs, const PB(Progress) *ahead) {
  if (!self->overhead.count && !self->listed)
    return -1;
  /* One more trial puts the tree back. */
  double overhead = mean_or(self->overhead, self->census_overhead);
  double seconds = ahead->trials_left * (mean_or(self->test, 0) + overhead) + overhead;
  running_mean logarithm = {0};
  double least = INFINITY, most = 0;
  for (size_t i = 0; i < ahead->n_likely_jobs; i++) {
    const build_job *job = jobs_find(jobs, ahead->likely_jobs[i]);
    if (!job)
      continue;
    double sum = seconds + work_left(self, jobs, job, ahead);
    add_value(&logarithm, log(sum));
    least = MIN(least, sum);
    most = MAX(most, sum);
  }
  /* Files differ a hundredfold in size. If no time is within a factor of two for every job, the
   * geometric mean is near for most. */
  if (logarithm.count)
    return most <= 4 * least ? sqrt(least * most) : exp(mean_or(logarithm, 0));
  return seconds + ahead->trials_left * (self->latest_compiles + mean_or(self->skipped_link, 0));
}

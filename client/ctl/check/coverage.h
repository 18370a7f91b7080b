/* Which of the census's jobs the search covers. */
#ifndef CLIENT_CTL_CHECK_COVERAGE_H
#define CLIENT_CTL_CHECK_COVERAGE_H

#include "client/ctl/trial/local_trial.h"

/* The census takes in the build's jobs after the build, and the test's after the test. A job that
 * both have run is the build's. */
typedef enum job_origin { MADE_BY_BUILD, MADE_BY_TEST } job_origin;

bool coverage_is_made_by(const build_job *job, job_origin origin);

/* Whether a job was given an adapter and succeeded, and yet the daemon heard nothing from it. */
bool coverage_is_silent(const build_job *job);

/* In a census: keeps probes (probe_jobs.h) and silent jobs out of the search. `built` says whether
 * the build succeeded. */
void coverage_exclude(local_trial *trial, bool built, job_origin origin);

/* Fails, saying why, if no pipeline has taken part in the census. */
bool coverage_check(const local_trial *trial, GError **error);

/* If the census's build has shown no compile but ran static programs, they get shims from now on.
 * Returns whether that has just changed, so that it is worth building again. */
bool coverage_turn_to_shims(const local_trial *trial);

#endif

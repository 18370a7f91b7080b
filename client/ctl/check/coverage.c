#include "client/ctl/check/coverage.h"

#include "client/ctl/check/probe_jobs.h"
#include "client/shared/static_programs.h"

bool coverage_is_made_by(const build_job *job, job_origin origin) {
  return job->by_build == (origin == MADE_BY_BUILD);
}

bool coverage_is_silent(const build_job *job) {
  bool had_adapter =
      job->census && record_has_pipelines(job->census) && job->kind != TREE__RECORD__KIND__ACTION;
  return had_adapter && job_succeeded(job) && !job->reported;
}

void coverage_exclude(local_trial *trial, bool built, job_origin origin) {
  g_autoptr(probe_jobs) probes = probe_jobs_new(trial->tree, built);
  JOBS_EACH (trial->tree->jobs, job) {
    /* A configure script's links have no pipelines, but job_is_probe must know them too. */
    bool can_be_excluded = !job->excluded && (job->searched || job->latest->by_configure);
    if (!can_be_excluded || !coverage_is_made_by(job, origin))
      continue;
    if (probe_jobs_contains(probes, job) || coverage_is_silent(job)) {
      job->searched = false;
      job->excluded = true;
      MESSAGE_APPEND(trial->tree->state, excluded_jobs, bytes_copy(bytes_of(job->key)));
    }
  }
}

bool coverage_turn_to_shims(const local_trial *trial) {
  JOBS_EACH (trial->tree->jobs, job)
    if (job->searched || job->latest->why.len)
      return false;
  return !trial->reported && static_programs_give_shims(trial->tree->folder);
}

static bool explain_no_compile(const local_trial *trial, GError **error) {
  bool by_hand = trial->tree->state->by_hand;
  const char *cure = by_hand ? "clean it, and build again in a shell that has the session's env"
                             : "give a --clean command that removes its objects";
  /* By hand, it is the user who builds again. */
  if (by_hand)
    coverage_turn_to_shims(trial);
  g_autofree char *programs = static_programs_describe(trial->tree->folder);
  if (!programs)
    return error_set(error,
                     "the build compiled nothing. It may already be up to date: %s. Or its "
                     "compiler is not called as cc is, or runs in a server, container or sandbox "
                     "that the build's environment does not reach",
                     cure);
  return error_set(error,
                   "the build compiled nothing. It may already be up to date: %s. Or %s, which is "
                   "linked statically, clears the environment and has its compiler's path built "
                   "in: have it take the compiler from its arguments or from PATH, or pass on "
                   "LD_PRELOAD and the BISECT_ variables",
                   cure, programs);
}

bool coverage_check(const local_trial *trial, GError **error) {
  const Tree__State *state = trial->tree->state;
  const build_job *unsearched = NULL;
  JOBS_EACH (trial->tree->jobs, job) {
    if (job->searched)
      return true;
    if (!unsearched && (job->latest->why.len || coverage_is_silent(job)))
      unsearched = job;
  }
  /* With no job searched or excluded, a report can only be from a tool that uses libbisect. */
  if (trial->reported > 0 && !state->n_excluded_jobs)
    return true;
  if (!unsearched)
    return explain_no_compile(trial, error);
  bytes why = unsearched->latest->why.len ? unsearched->latest->why
                                          : bytes_of("the compiler did not run the adapter");
  return error_set(error,
                   "the build compiled nothing that can be searched: %.*s. Build with a supported "
                   "compiler",
                   BYTES_ARG(why));
}

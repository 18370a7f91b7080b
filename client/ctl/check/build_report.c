#include "client/ctl/check/build_report.h"

#include "client/ctl/check/baseline_check.h"
#include "client/ctl/check/left_out.h"
#include "client/ctl/tree/census_sources.h"
#include "client/ctl/trial/trial_experiment.h"

enum { MAX_FAILED_JOBS = 64, MAX_DOWNSTREAM_BYTES = 1 << 20 };

#define HANG PB_(JOB_FAILURE__KIND__KIND_HANG)
#define CRASH PB_(JOB_FAILURE__KIND__KIND_CRASH)
#define REJECTION PB_(JOB_FAILURE__KIND__KIND_ERROR)

static PB(ReportBuildRequest) *report_of_ending(const process_result *built) {
  PB(ReportBuildRequest) *report = message_new(&bisect__v1__report_build_request__descriptor);
  report->build = message_new(&bisect__v1__build__descriptor);
  report->build->failure = process_failure(built);
  report->build->duration_ms = built->duration_ms;
  return report;
}

/* ---- The jobs that failed ---- */

static void add_failure(PB(Build) *build, const build_job *job, PB(JobFailure__Kind) kind) {
  PB(JobFailure) *failure = message_new(&bisect__v1__job_failure__descriptor);
  failure->job = bytes_copy(bytes_of(job->key));
  failure->kind = kind;
  MESSAGE_APPEND(build, failed_jobs, failure);
}

/* A compiler that rejects its input exits with 1. */
static PB(JobFailure__Kind) kind_of_status(uint32_t status) {
  return status == 1 ? REJECTION : CRASH;
}

/* A job that was cut short counts as hung if the build timed out. Otherwise the build stopped it
 * for some other job's failure, and it is of no kind. */
static bool failed_as(const build_job *job, const process_result *built,
                      PB(JobFailure__Kind) kind) {
  bool ended_by_timeout = built->timed_out && job->latest->time_ns >= built->timed_out_ns;
  if (!job_finished(job) || ended_by_timeout)
    return built->timed_out && kind == HANG;
  return kind == kind_of_status(job->latest->status);
}

static int compare_starts(const void *a, const void *b) {
  int64_t first = (*(build_job *const *)a)->started_ns;
  int64_t second = (*(build_job *const *)b)->started_ns;
  return (first > second) - (first < second);
}

/* The search follows the first in the list, so the likeliest cause comes first: hangs, then
 * crashes, then errors. Of the jobs that a timeout cut short, the oldest is the most likely to have
 * hung. */
static void add_failures(const local_trial *trial, const process_result *built, PB(Build) *build) {
  static const PB(JobFailure__Kind) kinds[] = {HANG, CRASH, REJECTION};
  g_autoptr(GPtrArray) failed = g_ptr_array_new();
  JOBS_EACH (trial->tree->jobs, job) {
    bool had_adapter = record_has_pipelines(job->latest) && job->kind != TREE__RECORD__KIND__ACTION;
    if (had_adapter && job_ran_in(job, trial->record->id) && !job_succeeded(job))
      g_ptr_array_add(failed, job);
  }
  g_ptr_array_sort(failed, compare_starts);
  for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
    for (guint i = 0; i < failed->len && build->n_failed_jobs < MAX_FAILED_JOBS; i++)
      if (failed_as(failed->pdata[i], built, kinds[k]))
        add_failure(build, failed->pdata[i], kinds[k]);
}

/* ---- What was built ---- */

static bool was_ever_made_held(const job_table *jobs, const build_job *link) {
  const GPtrArray *same = link->current ? jobs_versions_of(jobs, link->current->made) : NULL;
  for (guint i = 0; same && i < same->len; i++)
    if (((const output_version *)same->pdata[i])->held)
      return true;
  return false;
}

/* The build's own links count as held if they give the very bytes that held ones have given. */
static bool links_are_as_baseline(const local_trial *trial) {
  if (local_trial_holds_links(trial))
    return true;
  bool has_links = false;
  JOBS_EACH (trial->tree->jobs, job) {
    if (job->kind != TREE__RECORD__KIND__LINK || job_is_probe(job))
      continue;
    if (!job->by_build || !was_ever_made_held(trial->tree->jobs, job))
      return false;
    has_links = true;
  }
  return has_links;
}

/* Two trials with the same fingerprint test the same code, so the daemon can reuse a verdict. */
static digest fingerprint(const local_trial *trial) {
  digest sum = trial->external_plans;
  /* A link's flags can change a program whose objects stay the same. */
  if (trial_experiment_link_switch(trial))
    digest_add_number(&sum, trial_experiment_link_switch(trial));
  if (links_are_as_baseline(trial))
    digest_add_text(&sum, "held");
  JOBS_EACH (trial->tree->jobs, job) {
    if (!job->searched)
      continue;
    /* What only the test compiles is not built yet, so its plan stands for it. */
    digest member = job->current && job->by_build ? job->current->made : job->wanted;
    digest_add_text(&member, job->key);
    digest_add_member(&sum, member);
  }
  return sum;
}

/* Whether its input differs from the census's, as when a program under the plan generates it. An
 * experiment or the baseline changes the input on purpose. */
static bool is_downstream(const build_job *job) {
  return job->searched && job_finished(job) && !job->latest->in_experiment && !job->latest->held &&
         !bytes_equal(job->latest->input_digest, job->census->input_digest);
}

/* Replaces the list. If not all fit, the jobs that ran in this trial matter most. */
static void list_downstream_jobs(const local_trial *trial, PB(Build) *build) {
  while (build->n_downstream_jobs)
    g_free(build->downstream_jobs[--build->n_downstream_jobs].data);
  g_autoptr(GPtrArray) jobs = g_ptr_array_new();
  GPtrArray *from_earlier_trials = g_ptr_array_new();
  JOBS_EACH (trial->tree->jobs, job)
    if (is_downstream(job))
      g_ptr_array_add(job_ran_in(job, trial->record->id) ? jobs : from_earlier_trials, job);
  g_ptr_array_extend_and_steal(jobs, from_earlier_trials);
  size_t size = 0;
  for (guint i = 0; i < jobs->len; i++) {
    const build_job *job = jobs->pdata[i];
    size += strlen(job->key) + sizeof(bytes);
    if (size >= MAX_DOWNSTREAM_BYTES)
      return;
    MESSAGE_APPEND(build, downstream_jobs, bytes_copy(bytes_of(job->key)));
  }
}

static void add_probe_jobs(const local_trial *trial, probe_jobs *probes, job_origin origin,
                           PB(ReportBuildRequest) *report) {
  JOBS_EACH (trial->tree->jobs, job) {
    /* Once the census has put a job in the search, it stays there. */
    bool may_be_probe = local_trial_is_census(trial) || !job->searched;
    bool may_have_reported =
        job_ran_in(job, trial->record->id) && record_has_pipelines(job->latest);
    if (may_be_probe && may_have_reported && coverage_is_made_by(job, origin) &&
        probe_jobs_contains(probes, job))
      MESSAGE_APPEND(report, probe_jobs, bytes_copy(bytes_of(job->key)));
  }
}

static void add_jobs(const local_trial *trial, job_origin origin, PB(ReportBuildRequest) *report) {
  PB(Build) *build = report->build;
  const job_table *jobs = trial->tree->jobs;
  build->compiles = g_str_equal(jobs->trial, trial->record->id) ? jobs->compiles : 0;
  JOBS_EACH (jobs, job)
    build->resumed |= job->latest->resumed;
  list_downstream_jobs(trial, build);
  g_autoptr(probe_jobs) probes = probe_jobs_new(trial->tree, !build->failure);
  add_probe_jobs(trial, probes, origin, report);
  if (!local_trial_is_census(trial))
    return;
  size_t listed_before = build->n_left_out;
  left_out_list(trial->tree, probes, origin, build);
  /* The user hears of them at once, since it may be worth starting over. */
  left_out_warn(build, listed_before);
}

PB(ReportBuildRequest) *build_report_new(const local_trial *trial, const process_result *built,
                                         GError **error) {
  AUTO_MESSAGE PB(ReportBuildRequest) *report = report_of_ending(built);
  PB(Build) *build = report->build;
  build->unmixable = bytes_of(baseline_check_unmixable(trial));
  if (build->failure) {
    add_failures(trial, built, build);
  } else {
    digest sum = fingerprint(trial);
    build->fingerprint = bytes_copy(digest_to_bytes(&sum));
  }
  if (local_trial_is_census(trial)) {
    digest sources;
    if (!census_sources_record(trial->tree, &sources, error))
      return NULL;
    build->sources_digest = bytes_copy(digest_to_bytes(&sources));
  }
  add_jobs(trial, MADE_BY_BUILD, report);
  return g_steal_pointer(&report);
}

bool build_report_add_test(const local_trial *trial, PB(ReportBuildRequest) *report) {
  bool test_ran_jobs = false;
  JOBS_EACH (trial->tree->jobs, job)
    test_ran_jobs |= job->latest->by_test && job_ran_in(job, trial->record->id);
  if (test_ran_jobs)
    add_jobs(trial, MADE_BY_TEST, report);
  return test_ran_jobs;
}

PB(ReportBuildRequest) *build_report_new_for_rerun(const build_job *compile,
                                                   const process_result *ran) {
  PB(ReportBuildRequest) *report = report_of_ending(ran);
  report->build->compiles = 1;
  if (process_failed(ran))
    add_failure(report->build, compile, ran->timed_out ? HANG : kind_of_status(ran->status));
  return report;
}

#include "client/ctl/check/baseline_check.h"

#include "client/ctl/base/capture.h"
#include "client/ctl/check/job_check.h"
#include "client/ctl/trial/trial_experiment.h"
#include "client/shared/held_notes.h"

static bool holds_everything(const local_trial *trial) {
  JOBS_EACH (trial->tree->jobs, job)
    if (job->searched && !job->held)
      return false;
  return local_trial_holds_links(trial) && !trial_experiment(trial);
}

char *baseline_check_unmixable(const local_trial *trial) {
  return holds_everything(trial) ? held_notes_read(trial->tree->folder, HELD_NOTE_UNMIXABLE) : NULL;
}

static const build_job *find_failed_job(const local_trial *trial) {
  JOBS_EACH (trial->tree->jobs, job) {
    bool has_failed =
        job_ran_in(job, trial->record->id) && job_finished(job) && job->latest->status;
    if (has_failed && (job->searched || job_is_holder(job)))
      return job;
  }
  return NULL;
}

static void explain_failure(const local_trial *trial, bool timed_out, GError **error) {
  const build_job *failed = find_failed_job(trial);
  g_autofree char *name = failed ? job_check_describe(trial->tree, failed) : NULL;
  g_autofree char *where = g_strconcat(name ? ", at " : "", name, NULL);
  const char *ending = timed_out ? "times out" : "fails";
  if (local_trial_holds_links(trial))
    error_set(error,
              "the build %s with the baseline%s, so there is nothing good to start from. Mend "
              "that, or choose another --good-compiler or --good-flags",
              ending, where);
  else
    error_set(error,
              "the build %s with every step skipped%s, so there is no output to compare with. Give "
              "a baseline with --good-compiler or --good-flags",
              ending, where);
  g_autofree char *log_path = local_trial_log_path(trial, "build");
  if (!trial->tree->state->by_hand)
    capture_quote(log_path, error);
}

bool baseline_check_failure(const local_trial *trial, bool timed_out, GError **error) {
  g_autofree char *unmixable = baseline_check_unmixable(trial);
  /* A reference trial cannot be skipped, so the search would never hear of it. */
  if (unmixable && local_trial_is_reference(trial))
    return error_set(error, "%s", unmixable);
  if (unmixable || !local_trial_is_numbered(trial) || trial_experiment(trial))
    return true;
  g_autofree char *rejection = held_notes_read(trial->tree->folder, HELD_NOTE_REJECTION);
  if (rejection)
    return error_set(error, "%s", rejection);
  if (!holds_everything(trial) && !local_trial_is_reference(trial))
    return true;
  /* A person may skip a trial whose build has not failed. */
  if (trial->tree->state->by_hand && !find_failed_job(trial))
    return true;
  explain_failure(trial, timed_out, error);
  return false;
}

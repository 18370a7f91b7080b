#include "daemon/session/trial_plan.h"

#include "daemon/plan/plan.h"

/* The trial that restores the tree must give an ordinary build, with every rule on. */
static bool applies_disabled_rules(const session_trial *trial) {
  return trial->record->kind != PB_(TRIAL__KIND__KIND_RESTORE);
}

PB(PipelinePlan) *trial_plan_for_pipeline(const session_trial *trial,
                                          const PB(Pipeline) *pipeline) {
  const PB(Options) *options = trial->owner->summary->options;
  PB(PipelinePlan) *part =
      plan_for_pipeline(trial->record->plan, options, trial->owner->census, pipeline);
  part->audit = message_copy(options->audit);
  /* option_check.c needs to know which passes and rules there are. */
  bool options_have_names = options->n_keep || options->n_only || options->n_disabled_rules;
  part->report_passes = session_trial_is_census(trial) && options_have_names;
  part->report_unskippable = session_trial_is_census(trial);
  part->report_functions = !trial->owner->census && !options->audit && !options->build_is_test;
  if (applies_disabled_rules(trial))
    for (size_t i = 0; i < options->n_disabled_rules; i++)
      MESSAGE_APPEND(part, disabled_rules, bytes_copy(options->disabled_rules[i]));
  return part;
}

PB(Job) *trial_plan_for_job(const session_trial *trial, bytes key) {
  PB(Job) *job = plan_for_job(trial->record->plan, trial->owner->census, key);
  job->must_run |= session_trial_is_census(trial);
  if (applies_disabled_rules(trial))
    plan_cover_disabled_rules(job, trial->owner->summary->options);
  job->reported = pipeline_reports_count_closed(&trial->reports, key);
  return job;
}

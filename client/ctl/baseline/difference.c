#include "client/ctl/baseline/difference.h"

bool difference_is_wanted(const local_trial *trial) {
  return trial->record->plan && trial->record->plan->comparison;
}

bool difference_add(const local_trial *trial, process_spec limits, PB(Build) *build,
                    GError **error) {
  if (!difference_is_wanted(trial))
    return true;
  build->difference = message_new(&bisect__v1__difference__descriptor);
  return !limits.tick || limits.tick(limits.context, error);
}

bool difference_report_alone(local_trial *trial, process_spec limits, GError **error) {
  AUTO_MESSAGE PB(ReportBuildRequest) *report =
      message_new(&bisect__v1__report_build_request__descriptor);
  report->build = message_new(&bisect__v1__build__descriptor);
  return difference_add(trial, limits, report->build, error) &&
         local_trial_report_build(trial, report, error);
}

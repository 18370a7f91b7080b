#include "client/ctl/driver/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "client/ctl/base/cli.h"
#include "client/ctl/base/process.h"
#include "client/ctl/compare/drift.h"

/* For the estimate, which leaves out what only the first trial has to wait for. */
static int64_t working_time_us(void) {
  return g_get_monotonic_time() - (int64_t)process_excused_ms() * 1000;
}

char *progress_describe_time(int64_t us) {
  int64_t seconds = (us + G_USEC_PER_SEC / 2) / G_USEC_PER_SEC;
  if (seconds < 120)
    return g_strdup_printf("%" PRId64 " s", seconds);
  if (seconds < 7200)
    return g_strdup_printf("%" PRId64 " min", (seconds + 30) / 60);
  return g_strdup_printf("%.1f h", (double)seconds / 3600);
}

char *progress_describe_remaining(const PB(Progress) *ahead) {
  return g_strdup_printf("%" PRIu64 " candidate%s left, about %u trial%s", ahead->candidates,
                         cli_plural(ahead->candidates), ahead->trials_left,
                         cli_plural(ahead->trials_left));
}

const char *progress_verdict_name(PB(Verdict) verdict) {
  static const char *const names[] = {"done", "good", "bad", "skip"};
  return (size_t)verdict < G_N_ELEMENTS(names) ? names[verdict] : "?";
}

bool progress_is_comparison(const PB(Trial) *record) {
  return record->plan && record->plan->comparison;
}

static char *describe_verdict(const PB(Trial) *record) {
  static const char *const states[] = {"open", NULL, "abandoned", "undone"};
  if (record->state != PB_(TRIAL__STATE__STATE_FINISHED))
    return g_strdup((size_t)record->state < G_N_ELEMENTS(states) ? states[record->state] : "?");
  /* A comparison runs no test, so its verdict says nothing of the program. */
  const char *verdict = progress_verdict_name(
      progress_is_comparison(record) ? PB_(VERDICT__VERDICT_NONE) : record->verdict);
  const PB(Failure) *build_failure = record->build ? record->build->failure : NULL;
  if (record->reused_from)
    return g_strdup_printf("%s (as trial %u)", verdict, record->reused_from);
  if (build_failure)
    return g_strdup_printf("%s (build %s)", verdict,
                           build_failure->timed_out ? "timed out" : "failed");
  if (record->kind == PB_(TRIAL__KIND__KIND_CENSUS) &&
      record->verdict == PB_(VERDICT__VERDICT_SKIP))
    return g_strdup("not judged");
  if (record->failure && record->failure->timed_out)
    return g_strdup_printf("%s (timed out)", verdict);
  g_autofree char *drift = drift_summarize(record->drift);
  return drift ? g_strdup_printf("%s (%s)", verdict, drift) : g_strdup(verdict);
}

char *progress_describe_result(const PB(Trial) *record) {
  g_autofree char *verdict = describe_verdict(record);
  if (!record->n_sightings)
    return g_steal_pointer(&verdict);
  return g_strdup_printf("%s, %zu sighting%s", verdict, record->n_sightings,
                         cli_plural(record->n_sightings));
}

void progress_begin(progress_display *self, const job_table *jobs, const PB(Trial) *record,
                    const PB(Progress) *ahead) {
  self->number = record->number;
  self->began_us = g_get_monotonic_time();
  self->work_began_us = working_time_us();
  self->phase = "building";
  g_free(self->outlook);
  if (record->kind == PB_(TRIAL__KIND__KIND_REFERENCE)) {
    self->outlook = g_strdup("the baseline, which runs twice");
  } else if (progress_is_comparison(record)) {
    self->outlook = g_strdup("comparing the two builds");
  } else if (ahead && ahead->found && record->kind != PB_(TRIAL__KIND__KIND_CENSUS)) {
    self->outlook = g_strdup("looking for the cause");
  } else if (!ahead || !ahead->trials_left || record->kind == PB_(TRIAL__KIND__KIND_CENSUS)) {
    self->outlook = g_strdup(record->number ? "the census" : "putting the tree back");
  } else {
    g_autofree char *left = progress_describe_remaining(ahead);
    double seconds = time_left_estimate(&self->estimate, jobs, ahead);
    g_autofree char *time =
        seconds >= 0 ? progress_describe_time((int64_t)(seconds * G_USEC_PER_SEC)) : NULL;
    self->outlook = g_strconcat(left, time ? " and " : "", time ? time : "", " to go", NULL);
  }
  if (cli_is_terminal())
    progress_update(self, NULL);
  else if (record->number)
    cli_remark("trial %u: %s", record->number, self->outlook);
}

void progress_update(progress_display *self, const char *phase) {
  self->phase = phase ? phase : self->phase;
  if (!self->outlook || !cli_is_terminal())
    return;
  struct winsize size = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  g_autofree char *time = progress_describe_time(g_get_monotonic_time() - self->began_us);
  g_autofree char *title = g_strdup_printf("trial %u: ", self->number);
  g_autofree char *line =
      g_strdup_printf("%s%s; %s, %s", self->number ? title : "", self->outlook, self->phase, time);
  fprintf(stderr, "\r%.*s\033[K", size.ws_col ? size.ws_col - 1 : 79, line);
  self->line_shown = true;
}

void progress_hide(progress_display *self) {
  if (self->line_shown)
    cli_clear_line();
  self->line_shown = false;
}

void progress_end(progress_display *self, const job_table *jobs, const PB(Trial) *record) {
  progress_hide(self);
  g_clear_pointer(&self->outlook, g_free);
  if (!record || !record->number)
    return;
  g_autofree char *result = progress_describe_result(record);
  cli_remark("trial %u: %.*s: %s", record->number, BYTES_ARG(record->description), result);
  time_left_add(&self->estimate, jobs, record,
                (double)(working_time_us() - self->work_began_us) / G_USEC_PER_SEC);
}

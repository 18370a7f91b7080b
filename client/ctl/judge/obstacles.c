#include "client/ctl/judge/obstacles.h"

#include "client/ctl/base/cli.h"
#include "client/ctl/judge/sightings.h"
#include "client/ctl/trial/trial_experiment.h"
#include "lib/support/text.h"

typedef struct obstacle {
  /* A regular expression for a part of a line in a log. */
  const char *pattern;
  const char *reason;
} obstacle;

#define NOT_INSTALLED                                                                              \
  "the compiler's sanitizers are not installed (on Debian: libclang-rt-N-dev, or libgcc-N-dev)"

static const obstacle in_build[] = {
    {"^bisectctl: a needed \\w+ did not happen", "the build does not make every file again"},
    {"(?:cannot (?:find|open)|unable to find|No such file).*(?:asan|ubsan)", NOT_INSTALLED},
    {"(?:asan|ubsan).*No such file", NOT_INSTALLED},
    {"undefined (?:reference|symbol).*__(?:asan|ubsan)_", "a link does not get the sanitizers"},
    {"checks(?:-\\w+)?\\.o\\b", "the checks need a link for a 64-bit machine, with its C library"},
    {0},
};

static const obstacle in_test[] = {
    {"error while loading shared libraries: lib(?:asan|ubsan|clang_rt)", NOT_INSTALLED},
    {"undefined symbol: (?:__asan_|__ubsan_)|ASan runtime does not come first",
     "a program that the build did not link loads a sanitized library"},
    {"Shadow memory range interleaves|ReserveShadowMemoryRange|Sanitizer.*CHECK failed|"
     "Sanitizer failed to |incompatible ASan runtimes",
     "the sanitizers cannot run here, as under ulimit -v or in an emulator"},
    {"==\\d+==ABORTING", "a sanitizer ended the program when it reported"},
    {0},
};

/* Returns whether the log shows one of the obstacles, having told the user. */
static bool find_in_log(const local_trial *trial, const obstacle *known, const char *path) {
  g_autofree char *text = NULL;
  gsize size = 0;
  if (!g_file_get_contents(path, &text, &size, NULL))
    return false;
  for (char *zero = text; (zero = memchr(zero, '\0', size - (size_t)(zero - text)));)
    *zero = ' ';
  for (; known->pattern; known++) {
    g_autofree char *pattern = g_strdup_printf("(%s)", known->pattern);
    g_autofree char *found = text_first_match(pattern, text);
    if (found) {
      cli_remark("trial %u is skipped: %s; see %s", trial->record->number, known->reason, path);
      return true;
    }
  }
  return false;
}

bool obstacles_skip_if_unready(local_trial *trial, GError **error) {
  g_autoptr(GError) lack = NULL;
  if (!local_trial_is_numbered(trial) || trial_experiment_is_ready(trial, &lack))
    return true;
  cli_remark("trial %u is skipped: %s", trial->record->number, lack->message);
  g_autofree char *log_path = local_trial_log_path(trial, "build");
  g_autofree char *line = g_strconcat(lack->message, "\n", NULL);
  file_write(log_path, bytes_of(line), true, NULL);

  PB(Failure) failure = PB_(FAILURE__INIT);
  failure.status = EXIT_FAILURE;
  PB(Build) build = PB_(BUILD__INIT);
  build.failure = &failure;
  PB(ReportBuildRequest) report = PB_(REPORT_BUILD_REQUEST__INIT);
  report.build = &build;
  report.verdict_follows = true;
  PB(RecordVerdictRequest) verdict = PB_(RECORD_VERDICT_REQUEST__INIT);
  verdict.verdict = PB_(VERDICT__VERDICT_SKIP);
  return local_trial_report_build(trial, &report, error) &&
         local_trial_record_verdict(trial, &verdict, error);
}

void obstacles_explain_build(const local_trial *trial) {
  g_autofree char *path = local_trial_log_path(trial, "build");
  if (trial_experiment(trial) && !find_in_log(trial, in_build, path))
    cli_remark("trial %u is skipped: the build fails in this experiment; see %s",
               trial->record->number, path);
}

/* With other checks, a sanitizer is the user's own, and its report may be the bug. */
static bool sanitizer_stopped_test(const local_trial *trial) {
  if (!trial_experiment_has_sanitizers(trial))
    return false;
  g_autoptr(GPtrArray) paths = sightings_sanitizer_logs(trial->tree);
  g_ptr_array_add(paths, local_trial_log_path(trial, "test"));
  for (guint i = 0; i < paths->len; i++)
    if (find_in_log(trial, in_test, paths->pdata[i]))
      return true;
  return false;
}

/* Silence would otherwise clear the program. The optimized code is judged by the test as well, so
 * its trials are of use without a log. */
static bool checks_went_unheard(const local_trial *trial) {
  if (!trial_experiment_checks_program(trial) || sightings_have_log(trial->tree))
    return false;
  cli_remark("trial %u is skipped: the test ran no program with checks, or ran it where it cannot "
             "write to %s, as on another machine",
             trial->record->number, trial->tree->folder);
  return true;
}

bool obstacles_spoiled_test(const local_trial *trial, bool failed) {
  return (failed && sanitizer_stopped_test(trial)) || checks_went_unheard(trial);
}

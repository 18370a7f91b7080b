/* bisectctl steps */
#include <inttypes.h>
#include <unistd.h>

#include "ctl/account.h"
#include "ctl/capture.h"
#include "ctl/commands.h"
#include "ctl/culprit.h"
#include "ctl/replay.h"
#include "ctl/subject.h"

enum { LEASE_MS = 3600000 };

static void print_pipelines(const GPtrArray *pipelines) {
  cli_print("%9s  %9s  %9s  %s", "FIRST", "LAST", "STEPS", "PIPELINE");
  for (guint i = 0; i < pipelines->len; i++) {
    const PB(Pipeline) *next = pipelines->pdata[i];
    if (next->steps)
      cli_print("%9" PRIu64 "  %9" PRIu64 "  %9" PRIu64 "  %.*s", next->first_number,
                next->first_number + next->steps - 1, next->steps, BYTES_ARG(next->key));
    else
      cli_print("%9s  %9s  %9d  %.*s", "-", "-", 0, BYTES_ARG(next->key));
  }
}

/* It has a driver's name of its own, so that a trial that is open in the tree stays open. */
static bool inspect(const subject *on, const PB(Pipeline) *pipeline, GError **error) {
  g_autofree char *driver = g_strdup_printf("steps-%s-%d", g_get_host_name(), getpid());
  PB(StartTrialRequest) request = PB_(START_TRIAL_REQUEST__INIT);
  request.driver = driver;
  request.lease_ms = LEASE_MS;
  request.want_case = PB_(START_TRIAL_REQUEST__WANT_INSPECT);
  request.inspect = pipeline->key;
  g_auto(trial) current = {.home = on->home, .daemon = on->daemon, .session = on->session};
  AUTO_MESSAGE PB(StartTrialResponse) *reply = trial_start(&current, &request, error);
  if (!current.record)
    return reply && error_set(error, "the daemon gave no trial to list the steps with");
  const job *compile = on->home ? replay_find(&current) : NULL;
  outcome ran;
  process_catch_interrupts();
  if (!compile) {
    error_set(error, "no trial has listed the steps of %.*s, and %s", BYTES_ARG(pipeline->key),
              on->home
                  ? "its job cannot be run by itself as the census ran it: it is a link, writes "
                    "files on the side, or its input has changed"
                  : "that takes the work tree that built it; run this there");
  } else if (replay_run(&current, compile, (process){0}, &ran, error)) {
    AUTO_MESSAGE PB(ReportBuildRequest) *report = account_replay(compile, &ran);
    g_autofree char *log_path = tree_log_path(on->home, current.record, "build");
    if (!outcome_failed(&ran))
      return trial_report_build(&current, report, error);
    error_set(error, "compiling %.*s failed", BYTES_ARG(pipeline->key));
    capture_quote(log_path, error);
  }
  connection_nudge(on->daemon, "AbandonTrial", current.record->id);
  return false;
}

static bool print_steps(const subject *on, const PB(Pipeline) *pipeline, GError **error) {
  PB(ListStepsRequest) request = PB_(LIST_STEPS_REQUEST__INIT);
  request.session = on->session->name;
  request.pipeline = pipeline->key;
  g_autoptr(GPtrArray) steps =
      connection_list(on->daemon, "ListSteps", &request, &request.offset, NULL);
  if (!steps && inspect(on, pipeline, error))
    steps = connection_list(on->daemon, "ListSteps", &request, &request.offset, error);
  if (!steps)
    return false;
  cli_print("%.*s\n%9s  %7s  %-7s  %s", BYTES_ARG(pipeline->key), "NUMBER", "STOCK", "CHANGED",
            "STEP");
  for (guint i = 0; i < steps->len; i++) {
    const PB(Step) *next = steps->pdata[i];
    g_autofree char *title = next->id ? culprit_title(next->id) : g_strdup("?");
    g_autofree char *stock = g_strdup_printf("%" PRIu64, next->stock_number);
    cli_print("%9" PRIu64 "  %7s  %-7s  %s%s", pipeline->first_number + next->number - 1,
              next->stock_number ? stock : "-",
              next->change == PB_(CHANGE__CHANGE_YES)  ? "yes"
              : next->change == PB_(CHANGE__CHANGE_NO) ? "no"
                                                       : "?",
              title, next->kept ? " (kept)" : "");
  }
  return true;
}

/* A key or a path as it is goes before the end of a path. */
static int closeness(const PB(Pipeline) *pipeline, const char *given, const char *relative) {
  g_autofree char *source = bytes_to_text(pipeline->source);
  g_autofree char *ending = g_strconcat("/", given, NULL);
  if (bytes_equal(pipeline->key, bytes_of(given)) || g_str_equal(source, given) ||
      g_strcmp0(source, relative) == 0)
    return 2;
  return g_str_has_suffix(source, ending);
}

static bool print_file(subject *on, const GPtrArray *pipelines, const char *file, GError **error) {
  subject_find_tree(on);
  g_autofree char *absolute = path_absolute(file);
  g_autofree char *relative = on->home ? tree_show(on->home, absolute) : NULL;
  int best = 0;
  for (guint i = 0; i < pipelines->len; i++)
    best = MAX(best, closeness(pipelines->pdata[i], file, relative));
  if (!best)
    return error_set(error, "no pipeline compiles '%s'; bisectctl steps %s lists them", file,
                     on->session->name);
  for (guint i = 0; i < pipelines->len; i++)
    if (closeness(pipelines->pdata[i], file, relative) == best &&
        !print_steps(on, pipelines->pdata[i], error))
      return false;
  return true;
}

int cmd_steps(invocation *call, GError **error) {
  g_auto(subject) on = {0};
  if (!subject_open(&on, call, NULL, error))
    return EXIT_ERROR;
  if (!on.session->has_census) {
    error_set(error, "session '%s' has no steps until its first trial has been built and judged",
              on.session->name);
    return EXIT_ERROR;
  }
  g_autoptr(GPtrArray) pipelines = connection_list_pipelines(on.daemon, on.session->name, error);
  if (pipelines && !call->operands[1])
    print_pipelines(pipelines);
  return pipelines && (!call->operands[1] || print_file(&on, pipelines, call->operands[1], error))
             ? EXIT_DONE
             : EXIT_ERROR;
}

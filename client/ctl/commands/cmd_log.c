/* bisectctl log */
#include <inttypes.h>

#include "client/ctl/commands/commands.h"
#include "client/ctl/driver/progress.h"
#include "client/ctl/result/named_session.h"

static const char *kind_name(const PB(Trial) *record) {
  static const char *const names[] = {"census", "probe",   "detail",  "confirm", "locate",
                                      "limit",  "inspect", "restore", "cause",   "base"};
  if (progress_is_comparison(record))
    return "compare";
  return (size_t)record->kind < G_N_ELEMENTS(names) ? names[record->kind] : "other";
}

int cmd_log(invocation *call, GError **error) {
  g_auto(named_session) named = {0};
  if (!named_session_open(&named, call, NULL, error))
    return EXIT_ERROR;
  g_autoptr(GPtrArray) trials = connection_list_trials(named.daemon, named.session->name, error);
  if (!trials)
    return EXIT_ERROR;
  cli_print("%5s  %-7s  %-22s  %8s  %7s  %7s  %s", "TRIAL", "KIND", "VERDICT", "COMPILES",
            "BUILD_S", "TEST_S", "PLAN");
  for (guint i = 0; i < trials->len; i++) {
    const PB(Trial) *next = trials->pdata[i];
    g_autofree char *result = progress_describe_result(next);
    cli_print("%5u  %-7s  %-22s  %8" PRIu64 "  %7.1f  %7.1f  %.*s", next->number, kind_name(next),
              result, next->build ? next->build->compiles : 0,
              next->build ? (double)next->build->duration_ms / 1000 : 0,
              (double)next->test_duration_ms / 1000, BYTES_ARG(next->description));
  }
  named.tree = tree_find(named.session);
  if (named.tree && !named.tree->state->by_hand)
    cli_remark("The output of each build and test is in %s/logs", named.tree->folder);
  return EXIT_DONE;
}

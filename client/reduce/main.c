/* bisect-reduce, which `bisectctl reduce` becomes. It takes that command's arguments. */
#include <locale.h>

#include "client/ctl/diagnose/output_folder.h"
#include "client/ctl/report/bundle.h"
#include "client/ctl/report/reduce_options.h"
#include "client/ctl/report/reopened_session.h"
#include "client/ctl/result/result.h"
#include "client/reduce/reduce.h"

static bool open_session(reopened_session *self, invocation *call, const char *folder,
                         GError **error) {
  if (!named_session_connect(&self->named, call, error))
    return false;
  const PB(Session) *session = self->named.session;
  if (!result_so_far(session))
    return error_set(error, "session '%s' has no answer yet; finish its search first",
                     session->name);
  if (!answer_count(result_so_far(session)))
    return error_set(error,
                     "session '%s' has no culprit and no cause, so there is nothing to reduce",
                     session->name);
  return output_folder_check(folder, OUTPUT_BUNDLE | OUTPUT_REDUCTION, error) &&
         reopened_session_begin(self, error) && reopened_session_check_commands(self, error);
}

/* A bundle in the folder is made again, so that the program leads its report. */
static bool renew_bundle(reopened_session *self, const char *folder, GError **error) {
  g_autofree char *report = g_build_filename(folder, "report.md", NULL);
  return !g_file_test(report, G_FILE_TEST_EXISTS) || bundle_make(&self->work, folder, error);
}

static int run(invocation *call, GError **error) {
  int64_t began_us = g_get_monotonic_time();
  g_auto(reduce_options) options = {0};
  g_auto(reopened_session) self = {0};
  if (!reduce_options_parse(&options, call, error))
    return EXIT_ERROR;
  self.build = g_steal_pointer(&options.build);
  self.test = g_steal_pointer(&options.test);
  if (!open_session(&self, call, options.folder, error))
    return EXIT_ERROR;
  g_autoptr(bundle_draft) draft = draft_new(&self.work, error);
  const PB(Session) *session = self.named.session;
  g_auto(reduce_subject) subject = {0};
  if (!draft ||
      !subject_init(&subject, draft, answer_at(session, result_so_far(session), self.named.tree, 0),
                    error))
    return EXIT_ERROR;
  if (options.time_limit_ms)
    subject.deadline_us = began_us + (int64_t)options.time_limit_ms * 1000;
  reduce_end end = reduce_run(&subject, options.folder, error);
  if (end == REDUCE_FAILED)
    return EXIT_ERROR;
  if (end != REDUCE_INTERRUPTED && !renew_bundle(&self, options.folder, error))
    return EXIT_ERROR;
  return end == REDUCE_NEEDS_PROJECT ? EXIT_NO_CULPRIT : EXIT_DONE;
}

int main(G_GNUC_UNUSED int argc, char **argv) {
  setlocale(LC_CTYPE, "C.UTF-8");
  const cli_command command = {"reduce", run, "NAME", "", ""};
  invocation call = {.command = &command, .argv = argv};
  g_autoptr(GError) error = NULL;
  int status = run(&call, &error);
  if (error)
    cli_remark("bisectctl: error: %s", error->message);
  g_free(call.server);
  g_strfreev(call.operands);
  return status;
}

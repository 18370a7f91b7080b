#include "client/ctl/report/bundle.h"

#include "client/ctl/base/cli.h"
#include "client/ctl/report/report_text.h"
#include "client/ctl/result/result.h"

/* They took long to make, so they stay. */
static void note_other_reduction(bundle_draft *draft, const char *folder) {
  static const char *const names[] = {"reduced.c", "reduced.cc"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    if (g_file_test(draft_printf(draft, "%s/%s", folder, names[i]), G_FILE_TEST_EXISTS))
      draft_note(draft, "%s in this folder is not known to be of this answer, and is not used.",
                 draft_code(draft, names[i]));
}

static bool make_one(driver *work, session_answer answer, const GPtrArray *trials,
                     const char *folder, GError **error) {
  g_autoptr(bundle_draft) draft =
      output_folder_check(folder, OUTPUT_BUNDLE, error) ? draft_new(work, error) : NULL;
  if (!draft)
    return false;
  g_auto(bundle_findings) found = {.draft = draft, .answer = answer, .trials = trials};
  findings_gather(&found);
  if (!found.reduced)
    note_other_reduction(draft, folder);
  report_text_write(&found);
  if (!draft_publish(draft, folder, error))
    return false;
  report_text_print(&found, folder);
  return true;
}

bool bundle_make(driver *work, const char *folder, GError **error) {
  const PB(Session) *session = work->current.session;
  const PB(Conclusion) *conclusion = result_so_far(session);
  if (!answer_count(conclusion)) {
    cli_remark("there is no culprit and no cause, so no bundle was written");
    return true;
  }
  g_autoptr(GPtrArray) trials = connection_list_trials(work->current.daemon, session->name, error);
  bool done = trials != NULL;
  for (size_t i = 0; done && i < answer_count(conclusion); i++) {
    g_autofree char *own = i ? g_strdup_printf("%s/culprit-%zu", folder, i + 1) : g_strdup(folder);
    done =
        make_one(work, answer_at(session, conclusion, work->current.tree, i), trials, own, error);
  }
  if (!done)
    g_prefix_error(
        error, "the bundle was not finished (bisectctl report %s makes it again): ", session->name);
  return done;
}

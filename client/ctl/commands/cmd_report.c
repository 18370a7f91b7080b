/* bisectctl report and reduce */
#include <errno.h>
#include <unistd.h>

#include "client/ctl/commands/commands.h"
#include "client/ctl/report/bundle.h"
#include "client/ctl/report/reduce_options.h"
#include "client/ctl/report/reopened_session.h"
#include "client/ctl/result/result.h"
#include "client/shared/arguments.h"
#include "client/shared/install.h"

/* A session that was searched with a test needs both commands for a trial. With neither, the bundle
 * is made without trials. */
static bool report(reopened_session *self, invocation *call, GError **error) {
  g_autofree char *chosen = NULL;
  const GOptionEntry entries[] = {
      {"bundle", 0, 0, G_OPTION_ARG_FILENAME, &chosen, "Where to write it (NAME-bundle)", "DIR"},
      {"build", 0, 0, G_OPTION_ARG_FILENAME, &self->build,
       "Builds what is out of date (as run was told in this tree)", "CMD"},
      {"test", 0, 0, G_OPTION_ARG_FILENAME, &self->test, "Exits with 0 if good (likewise)", "CMD"},
      G_OPTION_ENTRY_NULL,
  };
  if (!named_session_open(&self->named, call, entries, error))
    return false;
  const PB(Session) *session = self->named.session;
  if (!result_so_far(session))
    return error_set(error, "session '%s' has no answer yet; finish its search first",
                     session->name);
  if (!chosen)
    chosen = g_strconcat(call->operands[0], "-bundle", NULL);
  g_autofree char *folder = g_canonicalize_filename(chosen, NULL);
  if (!output_folder_check(chosen, OUTPUT_BUNDLE, error) || !reopened_session_begin(self, error))
    return false;
  if (!reopened_session_check_commands(self, error))
    return false;
  result_print(session, self->named.tree);
  return bundle_make(&self->work, folder, error);
}

int cmd_report(invocation *call, GError **error) {
  g_auto(reopened_session) self = {0};
  if (!report(&self, call, error))
    return EXIT_ERROR;
  return result_so_far(self.named.session)->n_culprits ? EXIT_DONE : EXIT_NO_CULPRIT;
}

/* A program of its own does the work, so that no other command loads libclang. */
int cmd_reduce(invocation *call, GError **error) {
  g_autoptr(GPtrArray) arguments = arguments_copy(call->argv);
  g_auto(reduce_options) options = {0};
  if (!reduce_options_parse(&options, call, error))
    return EXIT_ERROR;
  g_autofree char *program = install_reducer();
  if (call->server)
    g_ptr_array_insert(arguments, 1, g_strconcat("--server=", call->server, NULL));
  execv(program, (char **)arguments->pdata);
  error_set(error, "cannot run %s: %s.%s", program, g_strerror(errno),
            errno == ENOENT ? " It is built only with libclang: on Debian, install libclang-19-dev "
                              "and build bisectd again"
                            : "");
  return EXIT_ERROR;
}

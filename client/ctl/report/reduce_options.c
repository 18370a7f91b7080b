#include "client/ctl/report/reduce_options.h"

bool reduce_options_parse(reduce_options *self, invocation *call, GError **error) {
  g_autofree char *folder = NULL;
  g_autofree char *seconds = NULL;
  const GOptionEntry entries[] = {
      {"output", 0, 0, G_OPTION_ARG_FILENAME, &folder, "Where to write it (NAME-reduced)", "DIR"},
      {"time-limit", 0, 0, G_OPTION_ARG_FILENAME, &seconds,
       "Stop after this long, with the best so far", "SECONDS"},
      {"build", 0, 0, G_OPTION_ARG_FILENAME, &self->build,
       "Builds what is out of date (as run was told in this tree)", "CMD"},
      {"test", 0, 0, G_OPTION_ARG_FILENAME, &self->test, "Exits with 0 if good (likewise)", "CMD"},
      G_OPTION_ENTRY_NULL,
  };
  if (!cli_parse(call, entries, error) ||
      !cli_seconds("--time-limit", seconds, &self->time_limit_ms, error))
    return false;
  if (folder && !*folder)
    return error_set(error, "--output needs a folder");
  if (!folder)
    folder = g_strconcat(call->operands[0], "-reduced", NULL);
  self->folder = g_canonicalize_filename(folder, NULL);
  return true;
}

void reduce_options_clear(reduce_options *self) {
  g_clear_pointer(&self->folder, g_free);
  g_clear_pointer(&self->build, g_free);
  g_clear_pointer(&self->test, g_free);
}

#include "client/compiler/examine.h"

#include "lib/common/variables.h"
#include "lib/support/text.h"

char *examine_run(const char *const *argv, const char *variable, char **complaint) {
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), ENV_TRIAL_FILE, "", TRUE);
  if (variable)
    environment = g_environ_setenv(environment, variable, "1", TRUE);
  g_autofree char *output = NULL;
  int status = 0;
  GSpawnFlags flags = complaint ? G_SPAWN_DEFAULT : G_SPAWN_STDERR_TO_DEV_NULL;
  if (!g_spawn_sync(NULL, (char **)argv, environment, flags, NULL, NULL, &output, complaint,
                    &status, NULL) ||
      status != 0)
    return NULL;
  return g_steal_pointer(&output);
}

char *examine_output(const char *const *argv) { return examine_run(argv, NULL, NULL); }

bool examine_succeeds(const char *const *argv, const char *variable, char **complaint) {
  g_autofree char *output = examine_run(argv, variable, complaint);
  return output != NULL;
}

int examine_major(const char *version) { return (int)g_ascii_strtoll(version, NULL, 10); }

char *examine_version(Tree__Compiler *compiler, const char *program, const char *name,
                      const char *pattern) {
  g_autofree char *banner = examine_output((const char *[]){program, "--version", NULL});
  char *version = text_first_match(pattern, banner);
  compiler->name = bytes_printf("%s %s", name, version ? version : "(unknown)");
  if (!version)
    compiler->why_not = bytes_printf("bisectd has no adapter for %.*s", BYTES_ARG(compiler->name));
  return version;
}

bool examine_wants_adapter(const tool_call *self) {
  return self->current.trial->audit || self->current.trial->best_way == WAY(ADAPTER);
}

bool examine_is_debian(void) { return g_file_test("/etc/debian_version", G_FILE_TEST_EXISTS); }

bool examine_is_packaged(const char *program) {
  return g_str_has_prefix(program, "/usr/") && !g_str_has_prefix(program, "/usr/local/");
}

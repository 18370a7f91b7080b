#include "client/ctl/tree/environment.h"

#include "client/shared/install.h"
#include "client/shared/preload_variables.h"
#include "lib/common/client_config.h"
#include "lib/common/variables.h"
#include "lib/support/text.h"

const char *const environment_variables[] = {
    ENV_TRIAL_FILE, ENV_SERVER,       ENV_CONFIG, ENV_WRAPPER,   "LD_PRELOAD",
    "ASAN_OPTIONS", "CCACHE_DISABLE", ENV_SCONS,  ENV_WAF_CACHE, NULL,
};

static char **edit_list(char **environment, const char *name, const char *item, bool wanted) {
  const char *before = g_environ_getenv(environment, name);
  if (!before && !wanted)
    return environment;
  g_autofree char *list = text_edit_list(before, item, wanted);
  return g_environ_setenv(environment, name, list, TRUE);
}

char **environment_outside(void) {
  g_autofree char *preload = install_preload();
  char **environment = edit_list(g_get_environ(), "LD_PRELOAD", preload, false);
  environment = g_environ_unsetenv(environment, ENV_TRIAL);
  environment = g_environ_unsetenv(environment, ENV_JOB);
  environment = g_environ_unsetenv(environment, ENV_CONFIGURE);
  environment = g_environ_unsetenv(environment, ENV_BUILT_SINCE);
  /* The preload library puts this variable back if it is unset, but heeds an empty one. */
  return g_environ_setenv(environment, ENV_TRIAL_FILE, "", TRUE);
}

char **environment_for_test(const work_tree *tree, const char *server) {
  g_autofree char *trial_file = tree_path(tree, TREE_TRIAL_FILE);
  char **environment = g_environ_setenv(environment_outside(), ENV_TRIAL_FILE, trial_file, TRUE);
  /* A daemon on TCP needs the credentials, which a build that sets or drops HOME would not find. */
  client_config config;
  client_config_read(&config);
  environment = g_environ_setenv(environment, ENV_CONFIG, config.path ? config.path : "", TRUE);
  client_config_clear(&config);
  return g_environ_setenv(environment, ENV_SERVER, server, TRUE);
}

static char **disable_caches(char **environment) {
  const char *given = g_environ_getenv(environment, ENV_SCONS) ?: "";
  g_autofree char *flags =
      g_strconcat(given, strstr(given, SCONS_NO_CACHE) ? "" : " " SCONS_NO_CACHE, NULL);
  environment = g_environ_setenv(environment, ENV_SCONS, g_strchug(flags), TRUE);
  environment = g_environ_setenv(environment, ENV_WAF_CACHE, WAF_NO_CACHE, TRUE);
  return g_environ_setenv(environment, "CCACHE_DISABLE", "1", TRUE);
}

char **environment_for_build(const work_tree *tree, const char *server, GError **error) {
  g_autofree char *preload = install_preload();
  g_autofree char *wrapper = install_wrapper();
  bool has_preload = g_file_test(preload, G_FILE_TEST_EXISTS);
  if (!has_preload || !g_file_test(wrapper, G_FILE_TEST_IS_EXECUTABLE)) {
    error_set(error, "%s is missing; build or install bisectd again",
              has_preload ? wrapper : preload);
    return NULL;
  }
  if (strpbrk(preload, " :")) {
    error_set(error,
              "LD_PRELOAD cannot name %s; put bisectd in a folder whose path has no space or colon",
              preload);
    return NULL;
  }
  char **environment = environment_for_test(tree, server);
  environment = g_environ_setenv(environment, ENV_WRAPPER, wrapper, TRUE);
  environment = disable_caches(environment);
  environment = edit_list(environment, "LD_PRELOAD", preload, true);
  return edit_list(environment, "ASAN_OPTIONS", ASAN_LINK_OPTION, true);
}

char **environment_for_wrapped_test(const work_tree *tree, const char *server, GError **error) {
  char **environment = environment_for_build(tree, server, error);
  g_autofree char *since = g_strdup_printf("%" G_GINT64_FORMAT, tree->state->census_began_ns);
  return environment ? g_environ_setenv(environment, ENV_BUILT_SINCE, since, TRUE) : NULL;
}

char **environment_add(char **environment, const char *const *variables) {
  for (; environment && variables && *variables; variables += 2)
    environment = g_environ_setenv(environment, variables[0], variables[1], TRUE);
  return environment;
}

#include "client/shared/install.h"

#include "client/shared/files.h"

static char *locate(const char *in_build_tree, const char *installed) {
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname(program ? program : BINDIR "/bisectctl");
  g_autofree char *built = g_build_filename(folder, ".libs", PRELOAD_NAME, NULL);
  if (g_file_test(built, G_FILE_TEST_EXISTS))
    return g_build_filename(folder, in_build_tree, NULL);
  bool is_helper = program && g_str_has_prefix(path_name(program), "bisect-");
  g_autofree char *relative = path_relative(installed, is_helper ? PKGLIBEXECDIR : BINDIR);
  return g_canonicalize_filename(relative, folder);
}

char *install_daemon(void) { return locate("bisectd", BINDIR "/bisectd"); }

char *install_wrapper(void) { return locate("bisect-wrapper", PKGLIBEXECDIR "/bisect-wrapper"); }

char *install_reducer(void) { return locate("bisect-reduce", PKGLIBEXECDIR "/bisect-reduce"); }

char *install_modules(void) { return locate(".libs", PKGLIBDIR); }

char *install_preload(void) {
  g_autofree char *modules = install_modules();
  return g_build_filename(modules, PRELOAD_NAME, NULL);
}

char *install_checks(void) { return locate("checks.o", PKGLIBDIR "/checks.o"); }

char *install_state(const char *name) {
  g_autofree char *path = g_build_filename(g_get_user_state_dir(), "bisectd", name, NULL);
  return g_canonicalize_filename(path, NULL);
}

char *install_cache(void) {
  g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "bisectd", NULL);
  return g_canonicalize_filename(path, NULL);
}

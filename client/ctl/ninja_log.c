#include "ctl/ninja_log.h"

struct ninja_logs {
  const char *root;
  /* Sets of the folders that have been looked in, and of the outputs found. */
  GHashTable *folders;
  GHashTable *outputs;
};

/* A line's fourth field is a path, relative to where ninja ran. That is the log's folder, unless
 * the manifest sets `builddir`. */
static void read_log(ninja_logs *self, const char *folder) {
  enum { PATH_FIELD = 3 };
  g_autofree char *path = g_build_filename(folder, ".ninja_log", NULL);
  g_autofree char *text = NULL;
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
    return;
  g_autofree char *parent = g_path_get_dirname(folder);
  const char *const bases[] = {folder, parent, self->root};
  for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
    const char *output = NULL;
    for (int field = 0; field <= PATH_FIELD; field++)
      output = strsep(&line, "\t");
    for (size_t i = 0; output && i < G_N_ELEMENTS(bases); i++)
      g_hash_table_add(self->outputs, g_canonicalize_filename(output, bases[i]));
  }
}

static void read_logs_around(ninja_logs *self, const char *path) {
  for (char *folder = g_path_get_dirname(path); g_hash_table_add(self->folders, folder);
       folder = g_path_get_dirname(folder))
    read_log(self, folder);
}

ninja_logs *ninja_logs_new(const char *root) {
  ninja_logs *self = g_new(ninja_logs, 1);
  *self = (ninja_logs){root, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  g_autofree char *log = g_build_filename(root, ".ninja_log", NULL);
  read_logs_around(self, log);
  return self;
}

void ninja_logs_free(ninja_logs *self) {
  g_hash_table_unref(self->folders);
  g_hash_table_unref(self->outputs);
  g_free(self);
}

bool ninja_logs_list(ninja_logs *self, const char *path) {
  read_logs_around(self, path);
  return g_hash_table_contains(self->outputs, path);
}

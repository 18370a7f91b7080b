#include "client/ctl/diagnose/copies.h"

#include "client/shared/inputs.h"
#include "client/shared/option.h"

static void add_path(GHashTable *paths, const build_job *compile, const char *spelled) {
  g_autofree char *folder = bytes_to_text(compile->command->folder);
  g_autofree char *path = g_canonicalize_filename(spelled, folder);
  g_hash_table_add(paths, path_absolute(path));
}

/* Returns a set of paths. */
static GHashTable *list_sources(const work_tree *tree, const build_job *compile) {
  GHashTable *sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *own = bytes_to_text(compile->census->source);
  add_path(sources, compile, own);
  AUTO_MESSAGE Tree__Inputs *inputs = inputs_load(tree->folder, compile->key);
  for (size_t i = 0; inputs && i < inputs->n_paths; i++) {
    g_autofree char *path = bytes_to_text(inputs->paths[i]);
    if (option_listed(" .c .cc .cp .cpp .cxx .c++ .C .CPP .m .mm ", strrchr(path, '.') ?: "."))
      add_path(sources, compile, path);
  }
  return sources;
}

static gboolean is_in(void *path, G_GNUC_UNUSED void *value, void *set) {
  return g_hash_table_contains(set, path);
}

GPtrArray *copies_find(const work_tree *tree, const build_job *compile) {
  GPtrArray *copies = g_ptr_array_new();
  g_autoptr(GHashTable) own = list_sources(tree, compile);
  JOBS_EACH (tree->jobs, other) {
    if (other == compile || other->kind != TREE__RECORD__KIND__COMPILE || !other->census ||
        !other->command || other->excluded)
      continue;
    g_autoptr(GHashTable) sources = list_sources(tree, other);
    if (g_hash_table_find(sources, is_in, own))
      g_ptr_array_add(copies, other->key);
  }
  return copies;
}

#include "shared/inputs.h"

GPtrArray *inputs_parse_rule(const char *text) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GString) name = g_string_new(NULL);
  bool past_targets = false;
  for (const char *at = text;; at++) {
    bool continued = at[0] == '\\' && at[1] == '\n';
    if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$')) {
      g_string_append_c(name, *++at);
    } else if (*at && !continued && !g_ascii_isspace(*at)) {
      g_string_append_c(name, *at);
    } else {
      if (past_targets && name->len)
        g_ptr_array_add(names, g_strdup(name->str));
      past_targets |= g_str_has_suffix(name->str, ":");
      g_string_truncate(name, 0);
      if (!*at || *at == '\n')
        return names;
      at += continued;
    }
  }
}

static void add_input(Tree__Inputs *list, const char *path, const char *here) {
  /* Not canonical: ".." after a link leads elsewhere than it seems to. */
  char *absolute = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
  MESSAGE_APPEND(list, paths, bytes_of(absolute));
}

Tree__Inputs *inputs_collect(const command *compile, const char *dependency_file) {
  Tree__Inputs *list = message_new(&tree__inputs__descriptor);
  g_autofree char *here = realpath(".", NULL);
  add_input(list, compile->source, here);
  g_autofree char *rule = NULL;
  if (g_file_test(dependency_file, G_FILE_TEST_IS_REGULAR) &&
      g_file_get_contents(dependency_file, &rule, NULL, NULL)) {
    g_autoptr(GPtrArray) names = inputs_parse_rule(rule);
    for (guint i = 0; i < names->len; i++)
      add_input(list, names->pdata[i], here);
  }
  /* Precompiled headers, profiles and plugins. */
  for (guint i = 1; i < compile->arguments->len; i++) {
    const char *word = compile->arguments->pdata[i];
    const char *value = word[0] == '-' ? strchr(word, '=') : NULL;
    const char *path = value ? value + 1 : word;
    if (compile->roles[i] == ROLE_FLAG && path[0] != '-' && !g_str_has_prefix(word, "-D") &&
        g_file_test(path, G_FILE_TEST_IS_REGULAR))
      add_input(list, path, here);
  }
  return list;
}

static char *list_path(const char *folder, const char *key) {
  return g_build_filename(folder, "inputs", digest_to_hex(digest_of(key, strlen(key))).text, NULL);
}

bool inputs_store(const char *folder, const char *key, const Tree__Inputs *list, GError **error) {
  g_autofree char *path = list_path(folder, key);
  return file_publish_message(path, list, error);
}

Tree__Inputs *inputs_load(const char *folder, const char *key) {
  g_autofree char *path = list_path(folder, key);
  return file_read_message(path, &tree__inputs__descriptor);
}

/* Returns false if the file is gone, or has the assembler read another. */
static bool digest_content(const char *path, digest *sum) {
  g_autoptr(GBytes) content = file_map(path);
  size_t size = 0;
  const char *text = content ? g_bytes_get_data(content, &size) : NULL;
  digest_add_text(sum, path);
  digest_add(sum, text, size);
  return content && !(size && memmem(text, size, ".incbin", strlen(".incbin")));
}

bool inputs_digest(const command *compile, const Tree__Inputs *list, digest *sum) {
  *sum = (digest){{0}};
  command_digest(compile, ROLE_FLAG | ROLE_SOURCE, sum);
  bool complete = list->n_paths > 0;
  for (size_t i = 0; i < list->n_paths; i++) {
    g_autofree char *path = bytes_to_text(list->paths[i]);
    complete &= path_is_system(path) ? file_digest_identity(path, sum) : digest_content(path, sum);
  }
  return complete;
}

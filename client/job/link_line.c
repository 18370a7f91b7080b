#include "client/job/link_line.h"

#include "client/shared/link_objects.h"

/* Reads "-L DIR", "-LDIR", "--library-path DIR" or "--library-path=DIR". */
static const char *option_value(char ***at, const char *brief, const char *full) {
  const char *word = **at;
  if (g_str_equal(word, brief) || g_str_equal(word, full))
    return (*at)[1] ? *++*at : NULL;
  if (g_str_has_prefix(word, full) && word[strlen(full)] == '=')
    return word + strlen(full) + 1;
  return g_str_has_prefix(word, brief) ? word + strlen(brief) : NULL;
}

const char *link_line_msvc_output(const char *word) {
  bool named = (word[0] == '/' || word[0] == '-') &&
               g_ascii_strncasecmp(word + 1, "out:", strlen("out:")) == 0;
  return named ? word + strlen("/out:") : NULL;
}

link_line *link_line_parse(char *const *argv) {
  link_line *line = g_new(link_line, 1);
  *line = (link_line){arguments_expand(argv), "a.out", g_ptr_array_new(), g_ptr_array_new(),
                      g_ptr_array_new()};
  for (char **at = (char **)line->arguments->pdata + 1; *at; at++) {
    const char *value;
    if ((value = link_line_msvc_output(*at)) || (value = option_value(&at, "-o", "--output")))
      line->output = value;
    else if ((value = option_value(&at, "-L", "--library-path")))
      g_ptr_array_add(line->folders, (char *)value);
    else if ((value = option_value(&at, "-l", "--library")))
      g_ptr_array_add(line->libraries, (char *)value);
    else if (**at != '-')
      g_ptr_array_add(line->files, *at);
  }
  return line;
}

void link_line_free(link_line *line) {
  g_ptr_array_unref(line->files);
  g_ptr_array_unref(line->folders);
  g_ptr_array_unref(line->libraries);
  g_ptr_array_unref(line->arguments);
  g_free(line);
}

bool link_line_has(const link_line *line, const char *word) {
  return g_strv_contains((const char *const *)line->arguments->pdata, word);
}

/* Returns the first archive of that name. The linker may take a shared library beside it instead.
 * That is safe: the link is then redone for changes that could not have reached it. */
static char *find_library(const link_line *line, const char *name) {
  g_autofree char *file =
      name[0] == ':' ? g_strdup(name + 1) : g_strconcat("lib", name, ".a", NULL);
  for (guint i = 0; i < line->folders->len; i++) {
    g_autofree char *path = g_build_filename(line->folders->pdata[i], file, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer(&path);
  }
  return NULL;
}

static void add_file(const tool_call *self, Tree__Record *record, const char *file,
                     GHashTable *seen) {
  char *path = path_absolute(file);
  if (g_hash_table_add(seen, path) && !call_came_with_system(self, path))
    link_objects_add(record, path);
}

void link_line_add_objects(const link_line *line, const tool_call *self, Tree__Record *record) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < line->files->len; i++)
    add_file(self, record, line->files->pdata[i], seen);
  for (guint i = 0; i < line->libraries->len; i++) {
    g_autofree char *path = find_library(line, line->libraries->pdata[i]);
    if (path)
      add_file(self, record, path, seen);
  }
}

#include "client/ctl/result/source_finder.h"

#include "client/ctl/tree/census_sources.h"
#include "client/ctl/tree/link_source.h"
#include "client/shared/inputs.h"
#include "lib/support/text.h"

enum { MAX_LINE_BYTES = 200, TAB_WIDTH = 4 };

typedef struct read_file {
  /* As the compile opened it. */
  char *path;
  /* The first compile that read it. */
  const build_job *compile;
} read_file;

struct source_finder {
  const work_tree *tree;
  /* From the last part of a path to an array of read_file. NULL until it is needed. */
  GHashTable *by_name;
  bool sources_are_unchanged;
};

source_finder *source_finder_new(const work_tree *tree) {
  source_finder *self = g_new0(source_finder, 1);
  self->tree = tree;
  return self;
}

void source_finder_free(source_finder *self) {
  g_clear_pointer(&self->by_name, g_hash_table_unref);
  g_free(self);
}

/* ---- What the build read ---- */

static void clear_file(void *file) { g_free(((read_file *)file)->path); }

static void add_file(source_finder *self, const char *path, const build_job *compile) {
  GArray *alike = g_hash_table_lookup(self->by_name, path_name(path));
  if (!alike) {
    alike = g_array_new(FALSE, FALSE, sizeof(read_file));
    g_array_set_clear_func(alike, clear_file);
    g_hash_table_insert(self->by_name, g_strdup(path_name(path)), alike);
  }
  read_file file = {g_strdup(path), compile};
  g_array_append_val(alike, file);
}

static void list_files(source_finder *self) {
  self->by_name =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
  self->sources_are_unchanged = census_sources_check(self->tree, NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  JOBS_EACH (self->tree->jobs, job) {
    AUTO_MESSAGE Tree__Inputs *inputs =
        job->command && !job_is_probe(job) ? inputs_load(self->tree->folder, job->key) : NULL;
    for (size_t i = 0; inputs && i < inputs->n_paths; i++) {
      char *path = bytes_to_text(inputs->paths[i]);
      if (g_hash_table_add(seen, path))
        add_file(self, path, job);
    }
  }
}

/* ---- Which of those a name means ---- */

/* From worst to best. */
typedef enum name_match {
  MATCH_NONE,
  /* Debug info may spell a path from any folder above the compile's. */
  MATCH_ENDING,
  MATCH_IN_A_COMPILE,
  MATCH_IN_ITS_COMPILE,
} name_match;

static bool compile_means(const build_job *compile, const char *name, const char *real_path) {
  if (!compile || !compile->command)
    return false;
  g_autofree char *folder = bytes_to_text(compile->command->folder);
  g_autofree char *path = link_source_undo_prefix_map(compile, name);
  if (!path)
    path = name[0] == '/' ? g_strdup(name) : g_build_filename(folder, name, NULL);
  g_autofree char *real = path_absolute(path);
  return g_str_equal(real, real_path);
}

static name_match match_file(const read_file *file, const char *real_path, const char *name,
                             const build_job *named_by) {
  if (compile_means(named_by, name, real_path))
    return MATCH_IN_ITS_COMPILE;
  if (compile_means(file->compile, name, real_path))
    return MATCH_IN_A_COMPILE;
  g_autofree char *ending = g_canonicalize_filename(name, "/");
  return name[0] != '/' && g_str_has_suffix(real_path, ending) ? MATCH_ENDING : MATCH_NONE;
}

/* Returns the file's absolute path, or NULL. */
static char *find_file(source_finder *self, bytes spelled, bytes pipeline) {
  if (!self->tree)
    return NULL;
  if (!self->by_name)
    list_files(self);
  g_autofree char *name = bytes_to_text(spelled);
  const build_job *named_by = pipeline.len ? jobs_find(self->tree->jobs, pipeline) : NULL;
  const GArray *alike = g_hash_table_lookup(self->by_name, path_name(name));
  g_autofree char *found = NULL;
  name_match best = MATCH_NONE;
  bool is_tied = false;
  for (guint i = 0; alike && i < alike->len; i++) {
    const read_file *file = &g_array_index(alike, read_file, i);
    g_autofree char *real_path = path_absolute(file->path);
    name_match match = match_file(file, real_path, name, named_by);
    if (match > best) {
      best = match;
      is_tied = false;
      g_free(found);
      found = g_steal_pointer(&real_path);
    } else if (found && match == best && !g_str_equal(found, real_path)) {
      is_tied = true;
    }
  }
  return is_tied ? NULL : g_steal_pointer(&found);
}

char *source_finder_show(source_finder *self, bytes name, bytes pipeline) {
  g_autofree char *path = find_file(self, name, pipeline);
  return path ? tree_show(self->tree, path) : bytes_to_text(name);
}

/* ---- Its lines ---- */

static char *printable_line(const char *start, size_t length) {
  while (length && g_ascii_isspace(start[length - 1]))
    length--;
  /* A part of a line could end within a secret, which a bundle would then fail to blank. */
  if (length > MAX_LINE_BYTES)
    return g_strdup_printf("[a line of %zu bytes]", length);
  g_autoptr(GString) line = g_string_new(NULL);
  for (size_t i = 0; i < length; i++)
    if (start[i] == '\t')
      g_string_append_printf(line, "%*s", (int)(TAB_WIDTH - line->len % TAB_WIDTH), "");
    else
      g_string_append_c(line, start[i]);
  return text_printable((bytes){line->len, (uint8_t *)line->str});
}

char **source_finder_read(source_finder *self, bytes name, bytes pipeline, uint32_t first,
                          uint32_t last) {
  g_autofree char *path = find_file(self, name, pipeline);
  g_autoptr(GBytes) content = path && self->sources_are_unchanged ? file_map(path) : NULL;
  if (!content)
    return NULL;
  size_t size = 0;
  const char *text = g_bytes_get_data(content, &size);
  GPtrArray *lines = g_ptr_array_new();
  for (size_t at = 0, number = 1; at < size && number <= last; number++) {
    const char *end = memchr(text + at, '\n', size - at);
    size_t length = end ? (size_t)(end - text) - at : size - at;
    if (number >= first)
      g_ptr_array_add(lines, printable_line(text + at, length));
    at += length + 1;
  }
  g_ptr_array_add(lines, NULL);
  return (char **)g_ptr_array_free(lines, FALSE);
}

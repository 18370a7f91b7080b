#include "client/ctl/diagnose/output_folder.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/compiler/stock.h"

#define LIST_NAME ".bisectd-files"
#define LIST_HEADING "# Written by bisectctl, which may replace these while they are unchanged.\n"

/* Every name that a bundle or a dump can have, so that a clash is known before the search. */
static bool is_of_bundle(const char *name) {
  if (g_regex_match_simple("^((culprit-)?(before|after)|pass-input)\\.", name, G_REGEX_RAW, 0))
    return stock_is_dump_extension(strchr(name, '.'));
  return g_regex_match_simple(
      "^(report\\.(md|html)|(reproduce|replay|interesting)\\.sh|command\\.txt|(source|link-\\d+)\\."
      "\\w+|"
      "((culprit-)?step|assembly|baseline|preprocessed)\\.diff|(with(out)?|as-(built|baseline))\\."
      "s)\\z",
      name, G_REGEX_RAW, 0);
}

static bool is_reserved(const char *name, output_parts parts) {
  static const char *const of_reduction[] = {"reduced.c", "reduced.cc", "reduced.ll",
                                             "reproduce.sh", NULL};
  return ((parts & OUTPUT_BUNDLE) && is_of_bundle(name)) ||
         ((parts & OUTPUT_REDUCTION) && g_strv_contains(of_reduction, name));
}

/* Returns the line that the list would have for a file, or NULL unless it is a regular file. */
static char *list_line(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  digest sum;
  return !g_file_test(path, G_FILE_TEST_IS_SYMLINK) && file_digest(path, &sum)
             ? g_strdup_printf("%s %s\n", digest_to_hex(sum).text, name)
             : NULL;
}

/* Returns NULL unless the folder has a list of ours. */
static char *read_list(const char *folder) {
  g_autofree char *path = g_build_filename(folder, LIST_NAME, NULL);
  g_autofree char *list = NULL;
  g_file_get_contents(path, &list, NULL, NULL);
  return list && g_str_has_prefix(list, LIST_HEADING) ? g_steal_pointer(&list) : NULL;
}

/* Returns the names of the earlier files, or NULL if something else is in the way. */
static GPtrArray *list_replaceable(const char *folder, output_parts parts, GError **error) {
  g_autoptr(GPtrArray) earlier = g_ptr_array_new_with_free_func(g_free);
  if (!g_file_test(folder, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&earlier);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
  if (!entries)
    return NULL;
  g_autofree char *list = read_list(folder);
  for (const char *name; (name = g_dir_read_name(entries));) {
    bool is_foreign_list = !list && g_str_equal(name, LIST_NAME);
    if (!is_reserved(name, parts) && !is_foreign_list)
      continue;
    g_autofree char *line = list_line(folder, name);
    if (!list || !line || !strstr(list, line)) {
      error_set(error,
                "%s/%s is in the way: bisectctl did not write it, or it has changed since. Move "
                "it, or name another folder",
                folder, name);
      return NULL;
    }
    g_ptr_array_add(earlier, g_strdup(name));
  }
  return g_steal_pointer(&earlier);
}

/* Returns 0 if the folder can be written or created, or else an errno. */
static int why_unwritable(const char *folder) {
  if (!*folder)
    return ENOENT;
  g_autofree char *nearest = g_canonicalize_filename(folder, NULL);
  while (!g_file_test(nearest, G_FILE_TEST_EXISTS)) {
    g_autofree char *missing = nearest;
    nearest = g_path_get_dirname(missing);
  }
  if (!g_file_test(nearest, G_FILE_TEST_IS_DIR))
    return ENOTDIR;
  return access(nearest, W_OK | X_OK) == 0 ? 0 : errno;
}

bool output_folder_check(const char *folder, output_parts parts, GError **error) {
  int reason = why_unwritable(folder);
  if (reason)
    return error_set(error, "cannot write into '%s': %s; name another folder", folder,
                     g_strerror(reason));
  g_autoptr(GPtrArray) earlier = list_replaceable(folder, parts, error);
  return earlier != NULL;
}

static bool copy_file(const char *from, const char *folder, const char *name, GError **error) {
  g_autofree char *original = g_build_filename(from, name, NULL);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *content = NULL;
  gsize size;
  return g_file_get_contents(original, &content, &size, error) &&
         g_file_set_contents_full(path, content, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                  g_str_has_suffix(name, ".sh") ? 0777 : 0666, error);
}

/* Returns the list without its lines for those parts. */
static GString *list_without(const char *list, output_parts parts) {
  GString *rest = g_string_new(LIST_HEADING);
  g_auto(GStrv) lines = g_strsplit(list + strlen(LIST_HEADING), "\n", 0);
  for (char **line = lines; *line; line++) {
    const char *gap = strchr(*line, ' ');
    if (gap && !is_reserved(gap + 1, parts))
      g_string_append_printf(rest, "%s\n", *line);
  }
  return rest;
}

static void remove_unreplaced(const char *folder, const GPtrArray *earlier, const char *from) {
  for (guint i = 0; i < earlier->len; i++) {
    g_autofree char *path = g_build_filename(folder, earlier->pdata[i], NULL);
    g_autofree char *successor = g_build_filename(from, earlier->pdata[i], NULL);
    if (!g_file_test(successor, G_FILE_TEST_EXISTS))
      unlink(path);
  }
}

bool output_folder_fill(const char *folder, output_parts parts, const char *from, GError **error) {
  g_autoptr(GPtrArray) earlier = list_replaceable(folder, parts, error);
  g_autoptr(GDir) entries = earlier ? g_dir_open(from, 0, error) : NULL;
  if (!entries)
    return false;
  if (g_mkdir_with_parents(folder, 0777) != 0)
    return error_set(error, "cannot create %s: %s", folder, g_strerror(errno));
  g_autofree char *list_path = g_build_filename(folder, LIST_NAME, NULL);
  g_autofree char *old_list = read_list(folder);
  g_autoptr(GString) meanwhile = g_string_new(old_list ?: LIST_HEADING);
  g_autoptr(GString) list = list_without(meanwhile->str, parts);
  for (const char *name; (name = g_dir_read_name(entries));) {
    /* Anything else is what a compiler left on the side. */
    g_autofree char *line = is_reserved(name, parts) ? list_line(from, name) : NULL;
    if (!line)
      continue;
    /* The list comes first, so that an interrupted copy leaves no file that it does not know. */
    g_string_append(list, line);
    g_string_append(meanwhile, line);
    if (!file_publish(list_path, meanwhile->str, meanwhile->len, error) ||
        !copy_file(from, folder, name, error))
      return false;
  }
  remove_unreplaced(folder, earlier, from);
  return file_publish(list_path, list->str, list->len, error);
}

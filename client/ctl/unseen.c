#include "ctl/unseen.h"

#include <dirent.h>
#include <elf.h>
#include <sys/stat.h>

#include "support/text.h"

enum { MAX_FOLDERS = 20000 };

/* A test that crashes may leave a core, which is ELF too. */
static bool is_code(const char *path, bytes content) {
  Elf32_Ehdr header;
  if (content.len < sizeof header || memcmp(content.data, ELFMAG, SELFMAG) != 0)
    return content.len && g_str_has_suffix(path, ".o");
  memcpy(&header, content.data, sizeof header);
  return header.e_type != ET_CORE && GUINT16_SWAP_LE_BE(header.e_type) != ET_CORE;
}

static bool is_unseen(const tree *home, const char *path, int64_t since_ns) {
  Tree__Stamp stamp;
  if (!file_stamp(path, &stamp) || stamp.modified_ns < since_ns ||
      g_hash_table_contains(home->table->by_output, path))
    return false;
  g_autoptr(GBytes) mapped = file_map(path);
  bytes content = {0};
  if (mapped)
    content.data = (uint8_t *)g_bytes_get_data(mapped, &content.len);
  return is_code(path, content) &&
         !jobs_versions_of(home->table, digest_of(content.data, content.len));
}

/* Tools make their outputs anew, so only a folder that has changed can hold one. */
static bool has_changed(DIR *entries, int64_t since_ns) {
  struct stat status;
  return fstat(dirfd(entries), &status) == 0 && status.st_mtime >= since_ns / NS_PER_SECOND;
}

static void read_folder(const tree *home, const char *folder, int64_t since_ns, GPtrArray *folders,
                        GPtrArray *found) {
  DIR *entries = opendir(folder);
  if (!entries)
    return;
  bool changed = has_changed(entries, since_ns);
  for (const struct dirent *entry; (entry = readdir(entries));) {
    bool visible_folder = entry->d_type == DT_DIR && entry->d_name[0] != '.';
    if (!visible_folder && !(changed && entry->d_type == DT_REG))
      continue;
    g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
    if (visible_folder ? folders->len < MAX_FOLDERS : is_unseen(home, path, since_ns))
      g_ptr_array_add(visible_folder ? folders : found, g_steal_pointer(&path));
  }
  closedir(entries);
}

GPtrArray *unseen_outputs(const tree *home, int64_t since_ns) {
  GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(folders, g_strdup(home->root));
  for (guint i = 0; i < folders->len; i++)
    read_folder(home, folders->pdata[i], since_ns, folders, found);
  text_sort(found);
  return found;
}

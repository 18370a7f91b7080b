#include "client/shared/notices.h"

#include <unistd.h>

#include "lib/support/text.h"

/* Each is a file that is named after its text. It stays, empty, once it has been taken. */
void notices_add(const char *folder, const char *text) {
  g_autofree char *path = g_build_filename(folder, NOTICES_FOLDER,
                                           digest_to_hex(digest_of(text, strlen(text))).text, NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    file_publish(path, text, strlen(text), NULL);
}

GPtrArray *notices_take(const char *folder) {
  GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *kept = g_build_filename(folder, NOTICES_FOLDER, NULL);
  g_autoptr(GDir) entries = g_dir_open(kept, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(kept, name, NULL);
    g_autofree char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL) && *text && truncate(path, 0) == 0)
      g_ptr_array_add(texts, g_steal_pointer(&text));
  }
  text_sort(texts);
  return texts;
}

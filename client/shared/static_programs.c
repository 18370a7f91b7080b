#include "client/shared/static_programs.h"

#include <unistd.h>

#include "client/shared/files.h"

enum { MAX_DESCRIBED = 3 };

#define LIST "/compilers/static-programs"
#define SHIMS_MARK "/compilers/static-programs-get-shims"

void static_programs_note(const char *folder, const char *path) {
  g_autofree char *list = g_strconcat(folder, LIST, NULL);
  g_autofree char *absolute = path_absolute(path);
  g_autofree char *line = g_strconcat(absolute, "\n", NULL);
  file_write(list, bytes_of(line), true, NULL);
}

char *static_programs_describe(const char *folder) {
  g_autofree char *list = g_strconcat(folder, LIST, NULL);
  g_autofree char *text = NULL;
  if (!g_file_get_contents(list, &text, NULL, NULL))
    return NULL;
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  char *paths[MAX_DESCRIBED + 1] = {NULL};
  size_t count = 0;
  for (char **line = lines; *line && count < MAX_DESCRIBED; line++)
    if (**line && !g_strv_contains((const char *const *)paths, *line))
      paths[count++] = *line;
  return g_strjoinv(" or ", paths);
}

bool static_programs_give_shims(const char *folder) {
  g_autofree char *list = g_strconcat(folder, LIST, NULL);
  g_autofree char *mark = g_strconcat(folder, SHIMS_MARK, NULL);
  return access(list, F_OK) == 0 && !static_programs_get_shims(folder) &&
         file_write(mark, bytes_of(""), false, NULL);
}

bool static_programs_get_shims(const char *folder) {
  g_autofree char *mark = g_strconcat(folder, SHIMS_MARK, NULL);
  return access(mark, F_OK) == 0;
}

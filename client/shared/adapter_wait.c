#include "client/shared/adapter_wait.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* It has a line with the compiler's name for each wait. */
static char *wait_file(const char *folder) {
  return g_build_filename(folder, "compilers", "waiting", NULL);
}

int adapter_wait_begin(const char *folder, bytes compiler) {
  g_autofree char *path = wait_file(folder);
  g_autofree char *line = g_strdup_printf("%.*s\n", BYTES_ARG(compiler));
  int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_SH)) == 0)
    file_write(path, bytes_of(line), true, NULL);
  return fd;
}

static char *read_news(const char *path) {
  static GHashTable *told;
  told = told ?: g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree char *text = NULL;
  g_file_get_contents(path, &text, NULL, NULL);
  g_auto(GStrv) names = g_strsplit(text ?: "", "\n", -1);
  for (char **name = names; name[0] && name[1]; name++) {
    if (!g_hash_table_contains(told, *name)) {
      g_hash_table_add(told, g_strdup(*name));
      return g_strdup(*name);
    }
  }
  return NULL;
}

bool adapter_wait_poll(const char *folder, char **news) {
  g_autofree char *path = wait_file(folder);
  int fd = open(path, O_RDWR | O_CLOEXEC);
  if (fd < 0)
    return false;
  bool waiting = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (waiting)
    *news = read_news(path);
  else
    file_write(path, bytes_of(""), false, NULL);
  close(fd);
  return waiting;
}

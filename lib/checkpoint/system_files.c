#include "lib/checkpoint/system_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int system_files_open(int flags, const char *format, ...) {
  char path[PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(path, sizeof path, format, arguments);
  va_end(arguments);
  if (length < 0 || length >= PATH_MAX)
    return -1;
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_LARGEFILE);
}

FILE *system_files_read(const char *folder, const char *name) {
  int fd = system_files_open(O_RDONLY, "%s/%s", folder, name);
  FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
  if (fd >= 0 && !file)
    close(fd);
  return file;
}

uint64_t system_files_number(const char *folder, const char *name, const char *label,
                             uint64_t otherwise) {
  FILE *file = system_files_read(folder, name);
  if (!file)
    return otherwise;
  char line[256];
  bool found = false;
  while (!found && fgets(line, sizeof line, file))
    found = strncmp(line, label, strlen(label)) == 0;
  fclose(file);
  if (!found)
    return otherwise;
  char *digits = line + strlen(label), *end;
  uint64_t number = strtoull(digits, &end, 10);
  return end == digits ? otherwise : number;
}

bool system_files_each_descriptor(const char *process, bool (*visit)(int fd, void *data),
                                  void *data) {
  char path[64];
  snprintf(path, sizeof path, "%s/fd", process);
  DIR *entries = opendir(path);
  if (!entries)
    return false;
  int own = strcmp(process, "/proc/self") == 0 ? dirfd(entries) : -1;
  bool go_on = true;
  for (const struct dirent *entry; go_on && (entry = readdir(entries));) {
    int fd = (int)strtol(entry->d_name, NULL, 10);
    if (entry->d_name[0] != '.' && fd != own)
      go_on = visit(fd, data);
  }
  closedir(entries);
  return go_on;
}

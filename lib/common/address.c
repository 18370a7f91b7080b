#include "common/address.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

const char *address_unix_path(const char *address) {
  static const char scheme[] = "unix:";
  return strncmp(address, scheme, sizeof scheme - 1) == 0 ? address + sizeof scheme - 1 : NULL;
}

/* sun_path holds 107 bytes, so a longer path is reached through a descriptor of its folder. */
static int attach(int socket_fd, const char *path, bool listening) {
  struct sockaddr_un name = {.sun_family = AF_UNIX};
  int folder_fd = -1;
  int length = snprintf(name.sun_path, sizeof name.sun_path, "%s", path);
  const char *slash = strrchr(path, '/');
  if ((size_t)length >= sizeof name.sun_path && slash) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s/", (int)(slash - path), path);
    folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder_fd < 0)
      return -1;
    length = snprintf(name.sun_path, sizeof name.sun_path, "/proc/self/fd/%d%s", folder_fd, slash);
  }
  int result = -1;
  if ((size_t)length >= sizeof name.sun_path)
    errno = ENAMETOOLONG;
  else if (listening)
    result = bind(socket_fd, (struct sockaddr *)&name, sizeof name);
  else
    result = connect(socket_fd, (struct sockaddr *)&name, sizeof name);
  if (folder_fd >= 0) {
    int cause = errno;
    close(folder_fd);
    errno = cause;
  }
  return result;
}

int address_bind_unix(int socket_fd, const char *path) { return attach(socket_fd, path, true); }

int address_connect_unix(int socket_fd, const char *path) { return attach(socket_fd, path, false); }

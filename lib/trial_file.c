#include "trial_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/environment.h"

static bool refuse(trial_file *self, const char *problem) {
  snprintf(self->problem, sizeof self->problem, "%s", problem);
  return false;
}

static bool refuse_with_errno(trial_file *self) {
  snprintf(self->problem, sizeof self->problem, "%m");
  return false;
}

static bool read_text(trial_file *self, int fd) {
  size_t length = 0;
  for (;;) {
    ssize_t count = TEMP_FAILURE_RETRY(read(fd, self->text + length, sizeof self->text - length));
    if (count < 0)
      return refuse_with_errno(self);
    if (count == 0)
      break;
    length += (size_t)count;
    if (length > TRIAL_FILE_MAX_BYTES)
      return refuse(self, "it is too large");
  }
  self->text[length] = '\0';
  return strlen(self->text) == length || refuse(self, "it is not text");
}

/* Names that we do not know are left for later versions to add without a new format. */
static bool parse(trial_file *self) {
  const char *format = NULL;
  const char *server = NULL;
  const char *trial = NULL;
  char *rest = self->text;
  for (char *name; (name = strsep(&rest, "\r\n"));) {
    if (!*name)
      continue;
    char *value = strchr(name, '=');
    if (!value)
      return refuse(self, "it has a line that is not NAME=VALUE");
    *value++ = '\0';
    if (strcmp(name, "format") == 0)
      format = value;
    else if (strcmp(name, "server") == 0)
      server = value;
    else if (strcmp(name, "trial") == 0)
      trial = value;
  }
  if (format && strcmp(format, "1") != 0)
    return refuse(self, "its format is not 1, the only one that this version knows");
  if (!trial || !*trial)
    return true;
  if (!format)
    return refuse(self, "it names no format");
  if (!server || !*server)
    return refuse(self, "it names no server");
  self->trial = trial;
  self->server = server;
  return true;
}

bool trial_file_read(trial_file *self, const char *path) {
  self->trial = self->server = NULL;
  /* O_NONBLOCK, so that a path that names a FIFO cannot hang the compiler. */
  int fd = TEMP_FAILURE_RETRY(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (fd < 0)
    return errno == ENOENT || errno == ENOTDIR || refuse_with_errno(self);
  bool understood = read_text(self, fd) && parse(self);
  close(fd);
  return understood;
}

void trial_file_add_fault(const char *path, const char *line) {
  char faults[PATH_MAX];
  int length = snprintf(faults, sizeof faults, "%s" TRIAL_FAULTS_SUFFIX, path);
  if ((size_t)length >= sizeof faults || access(path, F_OK) != 0)
    return;
  int fd = TEMP_FAILURE_RETRY(
      open(faults, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666));
  if (fd < 0)
    return;
  /* One write, so that the lines of parallel compilers do not mix. */
  const struct iovec parts[] = {{(char *)line, strlen(line)}, {"\n", 1}};
  TEMP_FAILURE_RETRY(writev(fd, parts, 2));
  close(fd);
}

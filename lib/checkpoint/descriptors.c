#include "lib/checkpoint/descriptors.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/checkpoint/system_files.h"

typedef struct held_file {
  const char *process;
  struct stat facts;
  bool found;
} held_file;

static bool look_for_file(int fd, void *data) {
  held_file *wanted = data;
  int other = system_files_open(O_PATH, "%s/fd/%d", wanted->process, fd);
  if (other < 0)
    return true;
  struct stat facts;
  wanted->found = fstat(other, &facts) == 0 && facts.st_dev == wanted->facts.st_dev &&
                  facts.st_ino == wanted->facts.st_ino;
  close(other);
  return !wanted->found;
}

static bool is_held_by(const char *process, const struct stat *facts) {
  held_file wanted = {process, *facts, false};
  system_files_each_descriptor(process, look_for_file, &wanted);
  return wanted.found;
}

typedef struct descriptor_survey {
  descriptors *list;
  char wrapper[32];
  unsigned connections;
} descriptor_survey;

static bool add_descriptor(int fd, void *data) {
  descriptor_survey *survey = data;
  descriptors *list = survey->list;
  struct stat facts;
  if (list->count == MAX_DESCRIPTORS || fstat(fd, &facts) != 0)
    return false;
  descriptor *added = &list->items[list->count++];
  *added = (descriptor){DESCRIPTOR_DROPPED, fd, lseek(fd, 0, SEEK_CUR)};
  if (fd <= STDERR_FILENO || is_held_by(survey->wrapper, &facts))
    return true;
  if (!S_ISREG(facts.st_mode))
    return S_ISSOCK(facts.st_mode) && ++survey->connections == 1;
  if ((fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY) {
    added->use = DESCRIPTOR_INPUT;
    return true;
  }
  added->use = DESCRIPTOR_OUTPUT;
  bool is_first = list->output < 0;
  list->output = fd;
  return is_first;
}

bool descriptors_list(descriptors *self, pid_t wrapper) {
  self->count = 0;
  self->output = -1;
  descriptor_survey survey = {.list = self};
  snprintf(survey.wrapper, sizeof survey.wrapper, "/proc/%d", (int)wrapper);
  return system_files_each_descriptor("/proc/self", add_descriptor, &survey);
}

static bool copy_content(int from, int to) {
  off_t offset = 0;
  ssize_t sent;
  while ((sent = sendfile(to, from, &offset, 1 << 30)) > 0)
    continue;
  return sent == 0;
}

/* A checkpoint that fails here exits, so nothing is closed on the way out. */
static bool detach(const descriptor *item) {
  int other = item->use == DESCRIPTOR_DROPPED
                  ? system_files_open(O_RDWR, "/dev/null")
                  : system_files_open(O_RDONLY, "/proc/self/fd/%d", item->fd);
  if (other >= 0 && item->use == DESCRIPTOR_OUTPUT) {
    int copy = memfd_create("output", MFD_CLOEXEC);
    if (copy < 0 || !copy_content(other, copy))
      return false;
    close(other);
    other = copy;
  }
  return other >= 0 && dup2(other, item->fd) >= 0 && close(other) == 0;
}

bool descriptors_detach(const descriptors *self) {
  for (size_t i = 0; i < self->count; i++)
    if (!detach(&self->items[i]))
      return false;
  return true;
}

bool descriptors_attach(const descriptors *self, int new_output) {
  if (self->output >= 0 &&
      (!copy_content(self->output, new_output) || dup2(new_output, self->output) < 0))
    return false;
  for (size_t i = 0; i < self->count; i++) {
    const descriptor *item = &self->items[i];
    if (item->use != DESCRIPTOR_DROPPED && lseek(item->fd, item->position, SEEK_SET) < 0)
      return false;
  }
  return true;
}

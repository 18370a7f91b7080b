#include "client/compiler/gcc/memory_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/job/call.h"
#include "client/preload/trace_format.h"

/* Above those that build tools hand down. A lower one would also be taken for a pipe of make's
 * jobserver, in a job that make has not given the real one. */
enum { FIRST_DESCRIPTOR = 200 };

memory_file *memory_file_new(bytes content) {
  int first = memfd_create("bisectd", MFD_CLOEXEC);
  int fd = first < 0 ? -1 : fcntl(first, F_DUPFD, FIRST_DESCRIPTOR);
  GError *error = NULL;
  if (fd < 0) {
    error_set(&error, "cannot make a file in memory: %s", g_strerror(errno));
    call_fail(error);
  }
  close(first);
  memory_file *self = g_new(memory_file, 1);
  *self = (memory_file){fd, g_strdup_printf(TRACE_OWN_FILES "%d", fd)};
  if (!file_write(self->path, content, false, &error))
    call_fail(error);
  return self;
}

void memory_file_free(memory_file *self) {
  close(self->fd);
  g_free(self->path);
  g_free(self);
}

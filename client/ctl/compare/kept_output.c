#include "client/ctl/compare/kept_output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "client/ctl/base/cli.h"

enum { DEFAULT_OUTPUT_MB = 4096 };

static kept_output *open_with(const work_tree *tree, const char *name, int flags, GError **error) {
  g_autofree char *path = tree_path(tree, name);
  int file = open(path, flags | O_CLOEXEC, 0600);
  if (file < 0) {
    error_set(error, "cannot open %s: %s", path, g_strerror(errno));
    return NULL;
  }
  kept_output *self = g_new(kept_output, 1);
  *self = (kept_output){
      .path = g_steal_pointer(&path), .file = file, .size = (uint64_t)lseek(file, 0, SEEK_END)};
  return self;
}

kept_output *kept_output_create(const work_tree *tree, const char *name, GError **error) {
  uint64_t megabytes = DEFAULT_OUTPUT_MB;
  if (!cli_setting(ENV_OUTPUT_MB, &megabytes, error))
    return NULL;
  kept_output *self = open_with(tree, name, O_RDWR | O_CREAT | O_TRUNC, error);
  if (!self)
    return NULL;
  self->limit = MIN(megabytes, UINT32_MAX) << 20;
  struct statvfs disk;
  if (fstatvfs(self->file, &disk) == 0 && disk.f_blocks)
    self->limit = MIN(self->limit, (uint64_t)disk.f_bavail * disk.f_frsize / 2);
  return self;
}

kept_output *kept_output_open(const work_tree *tree, const char *name, GError **error) {
  return open_with(tree, name, O_RDONLY, error);
}

void kept_output_free(kept_output *self) {
  close(self->file);
  g_free(self->path);
  g_free(self);
}

static bool fail_to_write(const kept_output *self, GError **error) {
  error_set(error,
            "cannot keep the command's output in %s: %s. Make room there, or set "
            "XDG_STATE_HOME",
            self->path, g_strerror(errno));
  unlink(self->path);
  return false;
}

bool kept_output_add(kept_output *self, const char *data, size_t size, GError **error) {
  for (size_t done = 0; done < size;) {
    ssize_t written = TEMP_FAILURE_RETRY(write(self->file, data + done, size - done));
    if (written < 0)
      return fail_to_write(self, error);
    done += (size_t)written;
  }
  self->size += size;
  return true;
}

bool kept_output_finish(kept_output *self, GError **error) {
  return fsync(self->file) == 0 || fail_to_write(self, error);
}

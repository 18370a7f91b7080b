#include "client/ctl/tree/removal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/ctl/tree/backdate.h"

typedef struct removed_file {
  char *path;
  GBytes *content;
  struct stat status;
} removed_file;

struct removal {
  work_tree *tree;
  GPtrArray *missed;
  GArray *files;
  int64_t began_ns;
};

static void clear_file(void *pointer) {
  removed_file *file = pointer;
  g_free(file->path);
  g_bytes_unref(file->content);
}

static GArray *read_outputs(const work_tree *tree, const GPtrArray *missed) {
  GArray *files = g_array_new(FALSE, FALSE, sizeof(removed_file));
  g_array_set_clear_func(files, clear_file);
  g_autoptr(GPtrArray) jobs = backdate_add_holders(tree, missed);
  for (guint i = 0; i < jobs->len; i++) {
    const build_job *job = jobs->pdata[i];
    removed_file file = {0};
    if (job_owns_output(tree->jobs, job) && lstat(job->output, &file.status) == 0 &&
        S_ISREG(file.status.st_mode) && (file.content = file_map(job->output))) {
      file.path = g_strdup(job->output);
      g_array_append_val(files, file);
    }
  }
  return files;
}

/* It is on disk before the build starts, since only removal would mend what that build writes. */
static void remember(work_tree *tree, bool needs_removal) {
  tree->state->needs_removal = needs_removal;
  tree_save(tree, NULL);
}

removal *removal_begin(work_tree *tree, GPtrArray *missed) {
  g_autoptr(GPtrArray) jobs = missed;
  g_autoptr(GArray) files = tree->state->needs_removal ? NULL : read_outputs(tree, jobs);
  if (!files || !files->len)
    return NULL;
  remember(tree, true);
  for (guint i = 0; i < files->len; i++)
    unlink(g_array_index(files, removed_file, i).path);
  removal *self = g_new(removal, 1);
  *self = (removal){tree, g_steal_pointer(&jobs), g_steal_pointer(&files), time_now_ns()};
  return self;
}

static void put_back(const removed_file *file) {
  gsize size = 0;
  const void *data = g_bytes_get_data(file->content, &size);
  if (g_file_test(file->path, G_FILE_TEST_EXISTS) || !file_publish(file->path, data, size, NULL))
    return;
  chmod(file->path, file->status.st_mode & ALLPERMS);
  utimensat(AT_FDCWD, file->path, (struct timespec[]){file->status.st_atim, file->status.st_mtim},
            0);
}

bool removal_end(removal *self) {
  tree_read_journal(self->tree);
  bool helped = false;
  for (guint i = 0; i < self->missed->len; i++)
    helped |= ((const build_job *)self->missed->pdata[i])->latest->time_ns >= self->began_ns;
  for (guint i = 0; i < self->files->len; i++)
    put_back(&g_array_index(self->files, removed_file, i));
  remember(self->tree, helped);
  g_ptr_array_unref(self->missed);
  g_array_unref(self->files);
  g_free(self);
  return helped;
}

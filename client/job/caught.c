#include "client/job/caught.h"

#include <fcntl.h>
#include <unistd.h>

void caught_note(unsigned work) {
  /* A process may outlive its watcher, and must not then make the file again. */
  const char *path = getenv(ENV_CAUGHT);
  int fd = path && work ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (fd < 0)
    return;
  (void)!write(fd, &(unsigned char){(unsigned char)work}, 1);
  close(fd);
}

static unsigned take_notes(const char *path) {
  g_autofree char *notes = NULL;
  g_file_get_contents(path, &notes, NULL, NULL);
  unlink(path);
  unsigned work = 0;
  for (const char *note = notes ?: ""; *note; note++)
    work |= (unsigned char)*note;
  return work;
}

watched_run caught_watch(const tool_call *self, char *const *argv, const char *output,
                         caught_run_fn *run) {
  g_autofree char *outer = g_strdup(getenv(ENV_CAUGHT));
  g_autofree char *path = g_strdup_printf("%s/scratch/%d.caught", self->folder, (int)getpid());
  GError *error = NULL;
  if (!file_write(path, bytes_of(""), false, &error))
    call_fail(error);
  Tree__Stamp before;
  bool existed = file_stamp(output, &before);
  setenv(ENV_CAUGHT, path, 1);
  watched_run ran = {.status = run(self, argv)};
  setenv(ENV_CAUGHT, outer ?: "", 1);
  ran.caught = take_notes(path);
  caught_note(ran.caught);
  Tree__Stamp after;
  ran.wrote_output = file_stamp(output, &after) && !stamp_equal(existed ? &before : NULL, &after);
  return ran;
}

#include "client/ctl/activity/proc_files.h"

char *proc_path(pid_t thread, const char *name) {
  return g_strdup_printf("/proc/%d/%s", thread, name);
}

char *proc_read(pid_t thread, const char *name, size_t *size) {
  g_autofree char *path = proc_path(thread, name);
  char *content;
  return g_file_get_contents(path, &content, size, NULL) ? content : NULL;
}

/* `column` counts from 0. A field that is absent gives 0. */
static uint64_t number_after(const char *text, const char *label, unsigned column, unsigned base) {
  char *at = strstr(text, label);
  if (!at)
    return 0;
  at += strlen(label);
  while (column-- > 0)
    g_ascii_strtoull(at, &at, base);
  return g_ascii_strtoull(at, NULL, base);
}

bool proc_read_status(pid_t thread, proc_status *status) {
  g_autofree char *text = proc_read(thread, "status", NULL);
  if (!text)
    return false;
  *status = (proc_status){.process = (pid_t)number_after(text, "\nTgid:", 0, 10),
                          .parent = (pid_t)number_after(text, "\nPPid:", 0, 10),
                          .tracer = (pid_t)number_after(text, "\nTracerPid:", 0, 10),
                          .threads = (unsigned)number_after(text, "\nThreads:", 0, 10),
                          .running = strstr(text, "\nState:\tR") != NULL,
                          .user = (uid_t)number_after(text, "\nUid:", 1, 10),
                          .group = (gid_t)number_after(text, "\nGid:", 1, 10),
                          .has_capabilities = number_after(text, "\nCapPrm:", 0, 16) != 0,
                          .caught = number_after(text, "\nSigCgt:", 0, 16),
                          .ignored = number_after(text, "\nSigIgn:", 0, 16)};
  return true;
}

uint64_t proc_read_user_time(pid_t thread) {
  enum { COLUMN_AFTER_STATE = 10 };
  g_autofree char *name = g_strdup_printf("task/%d/stat", thread);
  g_autofree char *text = proc_read(thread, name, NULL);
  /* The state follows the name, which may hold anything. */
  const char *rest = text ? strrchr(text, ')') : NULL;
  return rest && strlen(rest) > 3 ? number_after(rest + 3, "", COLUMN_AFTER_STATE, 10) : 0;
}

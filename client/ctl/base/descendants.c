#include "client/ctl/base/descendants.h"

#include <unistd.h>

#include "lib/checkpoint/checkpoint_set.h"

static descendant *read_process(const char *pid) {
  g_autofree char *path = g_build_filename("/proc", pid, "stat", NULL);
  g_autofree char *stat = NULL;
  /* The state and the parent follow the name, which may hold anything. */
  const char *rest = g_file_get_contents(path, &stat, NULL, NULL) ? strrchr(stat, ')') : NULL;
  if (!rest || strlen(rest) <= 4)
    return NULL;
  descendant *found = g_new(descendant, 1);
  *found = (descendant){(pid_t)g_ascii_strtoll(pid, NULL, 10),
                        (pid_t)g_ascii_strtoll(rest + 4, NULL, 10),
                        strstr(stat, " (" CHECKPOINT_PROCESS_NAME ") ") != NULL};
  return found;
}

/* /proc is not read at one instant, so a reused id could make a circle. The depth bounds it. */
static bool descends_from(GHashTable *all, const descendant *process, pid_t ancestor) {
  for (guint depth = g_hash_table_size(all); depth > 0 && process; depth--) {
    if (process->parent == ancestor)
      return true;
    process = g_hash_table_lookup(all, GINT_TO_POINTER(process->parent));
  }
  return false;
}

GArray *descendants_list(void) {
  g_autoptr(GHashTable) all = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GDir) entries = g_dir_open("/proc", 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    descendant *process = g_ascii_isdigit(name[0]) ? read_process(name) : NULL;
    if (process)
      g_hash_table_insert(all, GINT_TO_POINTER(process->pid), process);
  }
  GArray *found = g_array_new(FALSE, FALSE, sizeof(descendant));
  pid_t self = getpid();
  GHashTableIter at;
  g_hash_table_iter_init(&at, all);
  for (void *process; g_hash_table_iter_next(&at, NULL, &process);)
    if (descends_from(all, process, self))
      g_array_append_vals(found, process, 1);
  return found;
}

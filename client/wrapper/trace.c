#include "client/wrapper/trace.h"

#include <fnmatch.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/preload/trace_format.h"
#include "client/shared/install.h"
#include "lib/support/text.h"

void trace_make_file(const char *variable) {
  int fd = memfd_create(variable, MFD_CLOEXEC);
  /* /proc may be that of another namespace, where this process has another number. */
  g_autofree char *process = g_file_read_link("/proc/self", NULL);
  g_autofree char *path = g_strdup_printf("/proc/%s/fd/%d", process ? process : "self", fd);
  setenv(variable, path, 1);
}

void trace_begin(void) { trace_make_file(ENV_TRACE_FILE); }

static void edit_preloads(bytes modules, const char *name, bool wanted) {
  g_autofree char *library = g_strdup_printf("%.*s/%s", BYTES_ARG(modules), name);
  g_autofree char *list = text_edit_list(getenv("LD_PRELOAD"), library, wanted);
  setenv("LD_PRELOAD", list, 1);
}

void trace_join_beside_wrapper(bytes modules) { edit_preloads(modules, "trace.so", true); }

/* A single compile starts nothing that needs the wrapper, and each library slows the compiler's
 * many symbol lookups. */
void trace_join(bytes modules) {
  if (!getenv(ENV_TRACE_FILE))
    return;
  edit_preloads(modules, PRELOAD_NAME, false);
  trace_join_beside_wrapper(modules);
}

/* A driver reads these to learn about the machine, or for a random seed. */
static bool describes_machine(const char *path) {
  static const char *const patterns[] = {
      "/dev/null",           "/dev/urandom",        "/proc/cpuinfo",  "/proc/meminfo",
      "/proc/self/exe",      "/proc/self/maps",     "/sys/*",         "/etc/*-release",
      "/etc/debian_version", "/usr/lib/os-release", "*/terminfo/?/*", "/proc/sys/kernel/pid_max",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
    if (fnmatch(patterns[i], path, 0) == 0)
      return true;
  return false;
}

static GHashTable *new_set(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_entry(trace *self, const char *entry, GHashTable *own_files) {
  const char *path = entry + 1;
  if (g_str_has_prefix(path, TRACE_OWN_FILES))
    return;
  if (entry[0] == TRACE_WRITTEN && !g_str_equal(path, "/dev/null")) {
    g_hash_table_add(own_files, g_strdup(path));
    g_hash_table_add(self->written, path_absolute(path));
  } else if (entry[0] == TRACE_ABSENT) {
    g_hash_table_add(self->absent, g_strdup(path));
  } else if (entry[0] == TRACE_UNKNOWN) {
    self->has_gaps = true;
  } else if (!describes_machine(path)) {
    g_hash_table_add(entry[0] == TRACE_READ ? self->read : self->found, g_strdup(path));
  }
}

static gboolean is_in(void *path, G_GNUC_UNUSED void *value, void *set) {
  return g_hash_table_contains(set, path);
}

trace *trace_end(void) {
  trace *self = g_new(trace, 1);
  *self = (trace){new_set(), new_set(), new_set(), new_set(), false};
  g_autoptr(GHashTable) own_files = new_set();
  g_autofree char *entries = NULL;
  gsize size = 0;
  g_file_get_contents(getenv(ENV_TRACE_FILE), &entries, &size, NULL);
  unsetenv(ENV_TRACE_FILE);
  for (gsize at = 0; at + 1 < size; at += strlen(entries + at) + 1)
    add_entry(self, entries + at, own_files);
  g_hash_table_foreach_remove(self->read, is_in, own_files);
  g_hash_table_foreach_remove(self->absent, is_in, own_files);
  g_hash_table_foreach_remove(self->found, is_in, own_files);
  g_hash_table_foreach_remove(self->found, is_in, self->read);
  return self;
}

void trace_free(trace *self) {
  g_hash_table_unref(self->read);
  g_hash_table_unref(self->found);
  g_hash_table_unref(self->absent);
  g_hash_table_unref(self->written);
  g_free(self);
}

static void add_files(GPtrArray *inputs, GHashTable *paths, bool elf_too) {
  GHashTableIter each;
  g_hash_table_iter_init(&each, paths);
  for (void *path; g_hash_table_iter_next(&each, &path, NULL);)
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && (elf_too || !file_is_elf(path)))
      g_ptr_array_add(inputs, path);
}

GPtrArray *trace_inputs(const trace *self, bool succeeded) {
  GPtrArray *inputs = g_ptr_array_new();
  /* A compiler that crashes reads its own code, to print the stack. */
  add_files(inputs, self->read, succeeded);
  /* Clang only asks about the headers within a precompiled one. A driver asks about its tools. */
  add_files(inputs, self->found, false);
  text_sort(inputs);
  return inputs;
}

GPtrArray *trace_link_inputs(const trace *self) {
  GPtrArray *inputs = g_ptr_array_new();
  add_files(inputs, self->read, true);
  add_files(inputs, self->found, true);
  text_sort(inputs);
  return inputs;
}

static bool has_written(const trace *self, const char *path) {
  g_autofree char *absolute = path_absolute(path);
  return g_hash_table_contains(self->written, absolute);
}

/* Such as a pipe, or a file that has since gone. */
static gboolean cannot_be_read_again(void *path, G_GNUC_UNUSED void *value,
                                     G_GNUC_UNUSED void *data) {
  return !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR) ||
         g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
         g_str_has_prefix(path, "/proc/");
}

static gboolean is_side_file(void *path, G_GNUC_UNUSED void *value, void *expected) {
  return !g_strv_contains(expected, path) && g_file_test(path, G_FILE_TEST_EXISTS);
}

/* `other` is the one other file that it writes, or NULL. */
static bool is_repeatable(const trace *self, const char *output, const char *other) {
  g_autofree char *made = path_absolute(output);
  g_autofree char *also_made = other ? path_absolute(other) : NULL;
  return !self->has_gaps && (!other || has_written(self, other)) &&
         !g_hash_table_find(self->read, cannot_be_read_again, NULL) &&
         !g_hash_table_find(self->written, is_side_file, (char *[]){made, also_made, NULL});
}

static gboolean is_same_file(void *path, G_GNUC_UNUSED void *value, void *other) {
  if (!g_str_equal(path_name(path), path_name(other)))
    return false;
  g_autofree char *first = path_absolute(path);
  g_autofree char *second = path_absolute(other);
  return g_str_equal(first, second);
}

bool trace_covers(const trace *self, const command *compile, bool remote) {
  /* A statically linked part, such as the assembler, would leave one end out of the trace. */
  bool saw_both_ends = g_hash_table_find(self->read, is_same_file, (char *)compile->source) &&
                       (remote || has_written(self, compile->output));
  return saw_both_ends && is_repeatable(self, compile->output, compile->dependency_file);
}

bool trace_covers_link(const trace *self, const char *output, const char *scratch) {
  return g_hash_table_size(self->read) && has_written(self, output) &&
         is_repeatable(self, output, scratch);
}

/* Most headers are looked for in many folders that lack their whole subfolder, so the outermost
 * folder that is absent stands for all that would be in it. */
static char *outermost_absent(const char *path) {
  char *absent = g_strdup(path);
  for (char *slash; (slash = strrchr(absent, '/')) && slash != absent;) {
    *slash = '\0';
    if (g_file_test(absent, G_FILE_TEST_EXISTS)) {
      *slash = '/';
      break;
    }
  }
  return absent;
}

Tree__Absences *trace_absences(const trace *self) {
  Tree__Absences *list = message_new(&tree__absences__descriptor);
  g_autoptr(GHashTable) listed = new_set();
  GHashTableIter each;
  g_hash_table_iter_init(&each, self->absent);
  for (void *path; g_hash_table_iter_next(&each, &path, NULL);) {
    char *absent = outermost_absent(path);
    if (g_hash_table_add(listed, absent))
      MESSAGE_APPEND(list, paths, bytes_copy(bytes_of(absent)));
  }
  return list;
}

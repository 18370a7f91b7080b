#include "client/ctl/activity/address_space.h"

#include <fcntl.h>
#include <unistd.h>

#include "client/ctl/activity/proc_files.h"

/* ---- Mappings ---- */

address_space *address_space_new(const address_space *parent) {
  address_space *self = g_array_new(false, false, sizeof(code_mapping));
  return parent ? g_array_append_vals(self, parent->data, parent->len) : self;
}

const code_mapping *address_space_find(const address_space *self, uint64_t address) {
  for (guint i = 0; i < self->len; i++) {
    const code_mapping *mapping = address_space_mapping(self, i);
    if (address >= mapping->start && address < mapping->end)
      return mapping;
  }
  return NULL;
}

bool address_space_has_built_code(const address_space *self) {
  for (guint i = 0; i < self->len; i++)
    if (address_space_mapping(self, i)->file->functions->len)
      return true;
  return false;
}

/* For a line of /proc/PID/maps. Returns the path, or NULL unless it is a private copy of a file's
 * code. */
static const char *parse_mapping(char *line, code_mapping *mapping) {
  static const char access[] = " r-xp ";
  char *at = line;
  *mapping = (code_mapping){.start = g_ascii_strtoull(at, &at, 16)};
  if (*at != '-')
    return NULL;
  mapping->end = g_ascii_strtoull(at + 1, &at, 16);
  if (!g_str_has_prefix(at, access))
    return NULL;
  mapping->offset = g_ascii_strtoull(at + strlen(access), &at, 16);
  char *after_device = *at ? strchr(at + 1, ' ') : NULL;
  if (!after_device)
    return NULL;
  mapping->inode = g_ascii_strtoull(after_device, &at, 10);
  return strchr(at, '/');
}

/* Returns false if the path no longer leads to the file that is mapped. */
static bool identify(code_mapping *mapping, const char *path, const address_space *before,
                     code_files *files) {
  const code_mapping *known = address_space_find(before, mapping->start);
  if (known && known->inode == mapping->inode &&
      mapping_offset_of(known, mapping->start) == mapping->offset) {
    mapping->file = known->file;
    mapping->settled = known->settled;
    return true;
  }
  /* An overlay may put the number of its layer into the high bits. */
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
      (uint32_t)status.st_ino != (uint32_t)mapping->inode)
    return false;
  mapping->file = code_files_get(files, path, &status);
  return true;
}

void address_space_refresh(address_space *self, pid_t thread, code_files *files) {
  g_autofree char *maps = proc_read(thread, "maps", NULL);
  if (!maps)
    return;
  g_autoptr(GArray) before = address_space_new(self);
  g_array_set_size(self, 0);
  for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
    code_mapping mapping;
    const char *path = parse_mapping(line, &mapping);
    if (path && identify(&mapping, path, before, files))
      g_array_append_val(self, mapping);
  }
}

/* ---- Breakpoints ---- */

/* Functions that are this close together are changed with one read and one write. */
enum { MAX_GAP_BYTES = 4096, MAX_RUN_BYTES = 1 << 20 };

/* Changes `count` functions, which are in order. One that the program has patched is left alone. */
static bool change_run(const code_mapping *self, int memory, const code_function *const *functions,
                       guint count, bool plant) {
  uint64_t first = functions[0]->offset;
  size_t size = functions[count - 1]->offset - first + processor.instruction_bytes;
  off_t address = (off_t)mapping_address_of(self, first);
  g_autofree uint8_t *code = g_malloc(size);
  if (pread(memory, code, size, address) != (ssize_t)size)
    return false;
  bool changed = false;
  for (guint i = 0; i < count; i++) {
    uint8_t *at = code + (functions[i]->offset - first);
    const uint8_t *original = functions[i]->first_bytes;
    if (memcmp(at, plant ? original : processor.breakpoint, processor.instruction_bytes) == 0) {
      memcpy(at, plant ? processor.breakpoint : original, processor.instruction_bytes);
      changed = true;
    }
  }
  return !changed || pwrite(memory, code, size, address) == (ssize_t)size;
}

static bool change(const code_mapping *self, pid_t thread, const code_function *const *functions,
                   guint count, bool plant) {
  if (!count)
    return true;
  g_autofree char *path = proc_path(thread, "mem");
  int memory = open(path, O_RDWR | O_CLOEXEC);
  if (memory < 0)
    return false;
  bool done = true;
  for (guint first = 0, next = 1; done && first < count; first = next++) {
    while (next < count && functions[next]->offset - functions[next - 1]->offset <= MAX_GAP_BYTES &&
           functions[next]->offset - functions[first]->offset <= MAX_RUN_BYTES)
      next++;
    done = change_run(self, memory, functions + first, next - first, plant);
  }
  close(memory);
  return done;
}

/* Plants those that are not in `entered`, or clears those that are. NULL stands for all. */
static bool change_functions(const code_mapping *self, pid_t thread, const entry_list *entered,
                             bool plant) {
  g_autoptr(GPtrArray) chosen = g_ptr_array_new();
  guint end = code_file_search(self->file, mapping_offset_of(self, self->end));
  for (guint i = code_file_search(self->file, self->offset); i < end; i++) {
    const code_function *function = code_file_function(self->file, i);
    if (!entered || entries_have(entered, function->hash) != plant)
      g_ptr_array_add(chosen, (void *)function);
  }
  return change(self, thread, (const code_function *const *)chosen->pdata, chosen->len, plant);
}

static bool change_hook(const code_mapping *self, pid_t thread, bool plant) {
  const code_function *hook = &self->file->loader_hook;
  bool is_here = hook->offset && hook->offset >= self->offset &&
                 self->file->spare_return < mapping_offset_of(self, self->end);
  return !is_here || change(self, thread, &hook, 1, plant);
}

bool mapping_plant_hook(const code_mapping *self, pid_t thread) {
  return change_hook(self, thread, true);
}

bool mapping_plant_unentered(const code_mapping *self, pid_t thread, const entry_list *entered) {
  return change_functions(self, thread, entered, true);
}

bool mapping_clear_entered(const code_mapping *self, pid_t thread, const entry_list *entered) {
  return change_functions(self, thread, entered, false);
}

bool mapping_clear_one(const code_mapping *self, pid_t thread, const code_function *function) {
  return change(self, thread, &function, 1, false);
}

bool mapping_clear_all(const code_mapping *self, pid_t thread) {
  return change_functions(self, thread, NULL, false) && change_hook(self, thread, false);
}

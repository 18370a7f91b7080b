#include "client/wrapper/saved_outputs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static char *entry_path(const tool_call *self, digest name) {
  return g_build_filename(self->folder, "saved", digest_to_hex(name).text, NULL);
}

/* Nothing is evicted: the earliest entries, each file in full, are those served most often. */
static bool reserve(const tool_call *self, uint64_t size) {
  g_autofree char *path = g_build_filename(self->folder, "saved", "size", NULL);
  int fd = file_lock(path, O_RDWR);
  if (fd < 0)
    return false;
  uint64_t used = 0;
  bool readable = pread(fd, &used, sizeof used, 0) >= 0;
  used += size;
  bool fits = readable && used <= self->current.trial->saved_limit_bytes &&
              pwrite(fd, &used, sizeof used, 0) == sizeof used;
  close(fd);
  return fits;
}

static bytes view(GBytes *content) {
  return (bytes){g_bytes_get_size(content), (uint8_t *)g_bytes_get_data(content, NULL)};
}

void saved_keep(const tool_call *self, digest name, const char *output, const char *dependency_file,
                const Tree__Absences *absences) {
  g_autofree char *path = entry_path(self, name);
  g_autoptr(GBytes) content = file_map(output);
  g_autoptr(GBytes) rule = dependency_file ? file_map(dependency_file) : NULL;
  AUTO_MESSAGE Tree__Saved *earlier = saved_find(self, name);
  struct stat status;
  if (!content || (dependency_file && !rule) || earlier || stat(output, &status) != 0)
    return;
  Tree__Saved entry = TREE__SAVED__INIT;
  entry.output = view(content);
  entry.mode = status.st_mode & ACCESSPERMS;
  entry.absences = (Tree__Absences *)absences;
  digest sum = digest_of(entry.output.data, entry.output.len);
  entry.output_digest = digest_to_bytes(&sum);
  if (rule)
    entry.dependency_file = view(rule);
  if (reserve(self, tree__saved__get_packed_size(&entry)))
    file_publish_message(path, &entry, NULL);
}

/* A header or library that has appeared since would hide another, or change what __has_include
 * says. */
static bool are_still_absent(const Tree__Absences *absences) {
  for (size_t i = 0; absences && i < absences->n_paths; i++) {
    g_autofree char *path = bytes_to_text(absences->paths[i]);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
      return false;
  }
  return absences != NULL;
}

Tree__Saved *saved_find(const tool_call *self, digest name) {
  g_autofree char *path = entry_path(self, name);
  AUTO_MESSAGE Tree__Saved *entry = file_read_message(path, &tree__saved__descriptor);
  /* Entries are not synced, and a test by hand may end in a power cut. */
  if (entry && are_still_absent(entry->absences) &&
      digest_equal(digest_of(entry->output.data, entry->output.len),
                   digest_from_bytes(entry->output_digest)))
    return g_steal_pointer(&entry);
  return NULL;
}

bool saved_serve_dependency_file(const Tree__Saved *entry, const char *dependency_file) {
  return !dependency_file || file_publish(dependency_file, entry->dependency_file.data,
                                          entry->dependency_file.len, NULL);
}

bool saved_serve(const Tree__Saved *entry, const char *output, const char *dependency_file) {
  return saved_serve_dependency_file(entry, dependency_file) &&
         file_publish(output, entry->output.data, entry->output.len, NULL) &&
         (!entry->mode || chmod(output, entry->mode) == 0);
}

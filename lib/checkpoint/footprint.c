#include "lib/checkpoint/footprint.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/checkpoint/system_files.h"

/* A copy shares all its pages at first, and may end up sharing none. The compiler goes on growing,
 * and the rest of the build and the test need memory too. So checkpoints leave room for several
 * times the compiler, and never take the last part of a limit. */
enum { ROOM_IN_COPIES = 4, RESERVED_SHARE = 4, KB = 1024 };

/* How a version of cgroups spells things. */
typedef struct cgroup_files {
  /* What comes before the group's path in /proc/self/cgroup. */
  const char *mark;
  const char *root;
  const char *limit;
  const char *usage;
  const char *reclaimable;
} cgroup_files;

static const cgroup_files versions[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_inactive_file "},
};

static uint64_t minus(uint64_t a, uint64_t b) { return a > b ? a - b : 0; }
static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

static uint64_t spare_in_group(const cgroup_files *files, const char *folder) {
  uint64_t limit = system_files_number(folder, files->limit, "", UINT64_MAX);
  if (limit == UINT64_MAX)
    return limit;
  uint64_t used = minus(system_files_number(folder, files->usage, "", 0),
                        system_files_number(folder, "memory.stat", files->reclaimable, 0));
  return minus(limit - limit / RESERVED_SHARE, used);
}

/* Any group above this one may have the tightest limit. */
static uint64_t spare_in_groups(const cgroup_files *files, const char *path) {
  char *folder;
  if (asprintf(&folder, "%s%.*s/", files->root, (int)strcspn(path, "\n"), path) < 0)
    return 0;
  uint64_t spare = UINT64_MAX;
  for (char *slash; (slash = strrchr(folder + strlen(files->root), '/'));) {
    *slash = '\0';
    spare = least(spare, spare_in_group(files, folder));
  }
  free(folder);
  return spare;
}

static uint64_t spare_bytes(void) {
  uint64_t spare =
      KB * minus(system_files_number("/proc", "meminfo", "MemAvailable:", 0),
                 system_files_number("/proc", "meminfo", "MemTotal:", 0) / RESERVED_SHARE);
  FILE *groups = system_files_read("/proc/self", "cgroup");
  if (!groups)
    return spare;
  char *line = NULL;
  for (size_t room = 0; getline(&line, &room, groups) > 0;)
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
      const char *mark = strstr(line, versions[i].mark);
      if (mark)
        spare = least(spare, spare_in_groups(&versions[i], mark + strlen(versions[i].mark)));
    }
  free(line);
  fclose(groups);
  return spare;
}

bool footprint_has_room(void) {
  uint64_t own_kb = system_files_number("/proc/self", "status", "RssAnon:", UINT64_MAX);
  return own_kb <= spare_bytes() / KB / ROOM_IN_COPIES;
}

static bool copy_mapping(void *start, size_t size) {
  void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED)
    return false;
  memcpy(copy, start, size);
  if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != MAP_FAILED)
    return true;
  munmap(copy, size);
  return false;
}

/* `line` is from /proc/self/maps. Programs, libraries and installed files stay as they are. */
static bool maps_build_file(const char *line, char **start, char **end) {
  char access[5];
  const char *path = strchr(line, '/');
  Dl_info loaded;
  return path && strncmp(path, "/usr/lib", strlen("/usr/lib")) != 0 &&
         sscanf(line, "%p-%p %4s", (void **)start, (void **)end, access) == 3 &&
         strncmp(access, "r--", strlen("r--")) == 0 && !dladdr(*start, &loaded);
}

bool footprint_copy_mapped_files(void) {
  FILE *maps = system_files_read("/proc/self", "maps");
  if (!maps)
    return false;
  uint64_t budget = spare_bytes() / ROOM_IN_COPIES;
  bool copied = true;
  char *line = NULL, *start, *end;
  for (size_t room = 0; copied && getline(&line, &room, maps) > 0;)
    if (maps_build_file(line, &start, &end)) {
      size_t size = (size_t)(end - start);
      copied = size <= budget && copy_mapping(start, size);
      budget = minus(budget, size);
    }
  free(line);
  fclose(maps);
  return copied;
}

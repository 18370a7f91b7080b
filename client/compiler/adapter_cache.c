#include "client/compiler/adapter_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/compiler/adapter_kit.h"
#include "client/shared/adapter_wait.h"
#include "client/shared/install.h"
#include "client/shared/ways.h"

#define BUILD_RESULT "build"
#define SCRATCH_FOLDER "scratch"

enum { UNUSED_SECONDS = 30 * 24 * 3600 };

typedef struct cache_entry {
  const adapter_request *request;
  const GPtrArray *headers;
  const char *cxx;
  const char *folder;
  const char *adapter;
  /* The name of the result of this compiler's check. */
  const char *check;
} cache_entry;

/* ---- Names ---- */

static void add_tree(const char *folder, digest *sum) {
  digest members = {0};
  FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, NULL);
  for (FTSENT *file; tree && (file = fts_read(tree));) {
    digest member = {0};
    if (file->fts_info == FTS_F && file_digest_identity(file->fts_path, &member))
      digest_add_member(&members, member);
  }
  if (tree)
    fts_close(tree);
  digest_add(sum, members.value, sizeof members.value);
}

/* Returns false if there is no kit. The headers tell the compiler's target too. */
static bool name_entry(const cache_entry *self, digest *sum) {
  g_autofree char *id = adapter_kit_path(self->request->call, ADAPTER_KIT_ID);
  if (!file_digest(id, sum))
    return false;
  /* An adapter has the kit's path in it. */
  digest_add_text(sum, id);
  file_digest_identity(self->cxx, sum);
  for (guint i = 0; i < self->headers->len; i++) {
    g_autofree char *own =
        g_build_filename(self->headers->pdata[i], self->request->kind->own_headers, NULL);
    g_autofree char *real = realpath(own, NULL);
    add_tree(real ?: own, sum);
  }
  return true;
}

static char *name_check(const Tree__Compiler *compiler) {
  digest sum = {0};
  for (size_t i = 0; i < compiler->n_files; i++) {
    g_autofree char *path = bytes_to_text(compiler->files[i]);
    file_digest_identity(path, &sum);
  }
  return g_strdup_printf("check-%.16s", digest_to_hex(sum).text);
}

/* A user with no cache that can be written gets one in the work tree. */
static char *make_entry_folder(const adapter_request *request, digest name) {
  bytes given = request->call->current.trial->cache;
  g_autofree char *cache = given.len ? bytes_to_text(given) : install_cache();
  const char *const places[] = {cache, request->call->folder};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *folder =
        g_strdup_printf("%s/adapters/%s-%s-%.16s", places[i], request->kind->stem, request->version,
                        digest_to_hex(name).text);
    /* The time is that of its last use. */
    if (g_mkdir_with_parents(folder, 0700) == 0 && utimensat(AT_FDCWD, folder, NULL, 0) == 0)
      return g_steal_pointer(&folder);
  }
  return NULL;
}

/* Each new build of a compiler or of bisectd leaves an entry behind. */
static void remove_unused_entries(const cache_entry *self) {
  g_autofree char *parent = g_path_get_dirname(self->folder);
  g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(parent, name, NULL);
    struct stat status;
    if (lstat(path, &status) == 0 && status.st_mtime < time(NULL) - UNUSED_SECONDS)
      folder_remove(path);
  }
}

/* ---- Results ---- */

/* Returns NULL if there is none yet, and an empty string if all went well. */
static char *read_result(const cache_entry *self, const char *name) {
  g_autofree char *path = g_build_filename(self->folder, name, NULL);
  char *result = NULL;
  g_file_get_contents(path, &result, NULL, NULL);
  if (result && !result[0] && !g_file_test(self->adapter, G_FILE_TEST_EXISTS))
    g_clear_pointer(&result, g_free);
  return result;
}

typedef kit_result cache_work_fn(const cache_entry *self, kit_place place);

/* Returns as read_result does, but never NULL. Call it with the entry locked. */
static char *get_result(const cache_entry *self, const char *name, cache_work_fn *work) {
  char *known = read_result(self, name);
  if (known)
    return known;
  /* What a killed wrapper started may still be writing, so no folder is used twice. */
  g_autofree char *parent = g_build_filename(self->folder, SCRATCH_FOLDER, NULL);
  g_autofree char *scratch = g_build_filename(parent, "XXXXXX", NULL);
  if (g_mkdir_with_parents(parent, 0700) != 0 || !g_mkdtemp(scratch))
    return g_strdup_printf("cannot make %s: %s", scratch, g_strerror(errno));
  g_autofree char *path = g_build_filename(self->folder, name, NULL);
  g_autofree char *log_path = g_strconcat(path, ".log", NULL);
  kit_result result = work(self, (kit_place){scratch, log_path});
  folder_remove(parent);
  char *text = result.problem ?: g_strdup("");
  if (result.lasts)
    g_file_set_contents_full(
        path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, NULL);
  return text;
}

static bool publish_durably(const char *from, const char *to) {
  int fd = open(from, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return false;
  bool done = fsync(fd) == 0 && rename(from, to) == 0;
  close(fd);
  return done;
}

static kit_result build(const cache_entry *self, kit_place place) {
  remove_unused_entries(self);
  g_autofree char *output = g_build_filename(place.scratch, path_name(self->adapter), NULL);
  kit_result result = adapter_kit_build(self->request, self->cxx, self->headers, output, place);
  if (result.problem || publish_durably(output, self->adapter))
    return result;
  return (kit_result){g_strdup_printf("cannot make %s: %s", self->adapter, g_strerror(errno)),
                      false};
}

static kit_result check(const cache_entry *self, kit_place place) {
  return adapter_kit_check(self->request, self->adapter, place);
}

/* Returns what went wrong, or an empty string. */
static char *build_and_check(const cache_entry *self) {
  g_autofree char *built = read_result(self, BUILD_RESULT);
  if (built && built[0])
    return g_steal_pointer(&built);
  char *checked = built ? read_result(self, self->check) : NULL;
  if (checked)
    return checked;

  /* A check is quick, and needs no explaining. */
  const adapter_request *request = self->request;
  int wait = built ? -1 : adapter_wait_begin(request->call->folder, request->compiler->name);
  g_autofree char *lock_path = g_build_filename(self->folder, "lock", NULL);
  int lock = file_lock(lock_path, O_RDWR);
  char *result = lock < 0 ? g_strdup_printf("cannot lock %s: %s", lock_path, g_strerror(errno))
                          : get_result(self, BUILD_RESULT, build);
  if (!result[0]) {
    g_free(result);
    result = get_result(self, self->check, check);
  }
  if (lock >= 0)
    close(lock);
  if (wait >= 0)
    close(wait);
  return result;
}

static char *refuse(char **why_not, const char *reason) {
  *why_not = g_strdup(reason);
  return NULL;
}

static char *get_with(const char *cxx, const adapter_request *request, const GPtrArray *headers,
                      const char *name, char **why_not) {
  cache_entry self = {.request = request, .headers = headers, .cxx = cxx};
  digest sum = {0};
  if (!name_entry(&self, &sum))
    return refuse(why_not, "the adapters' sources are missing; build or install bisectd again");
  g_autofree char *folder = make_entry_folder(request, sum);
  if (!folder)
    return refuse(why_not, "there is nowhere to keep an adapter; set XDG_CACHE_HOME");
  g_autofree char *adapter = g_build_filename(folder, name, NULL);
  g_autofree char *check_name = name_check(request->compiler);
  self.folder = folder;
  self.adapter = adapter;
  self.check = check_name;
  g_autofree char *problem = build_and_check(&self);
  return problem[0] ? refuse(why_not, problem) : g_steal_pointer(&adapter);
}

char *adapter_cache_get(const adapter_request *request, const GPtrArray *headers, const char *name,
                        char **why_not) {
  g_autoptr(GPtrArray) compilers = adapter_kit_find_cxx(request);
  if (!compilers->len)
    return refuse(why_not, request->call->current.trial->adapter_cxx.len
                               ? ENV_CXX " names no program"
                               : "there is no C++ compiler to build an adapter; install g++");
  char *adapter = NULL;
  for (guint i = 0; i < compilers->len && !adapter; i++) {
    g_clear_pointer(why_not, g_free);
    adapter = get_with(compilers->pdata[i], request, headers, name, why_not);
  }
  return adapter;
}

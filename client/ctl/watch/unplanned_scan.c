#include "client/ctl/watch/unplanned_scan.h"

#include <ar.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/compiler/recognise.h"
#include "client/ctl/tree/outputs.h"
#include "client/ctl/watch/test_use.h"
#include "client/ctl/watch/unplanned.h"
#include "client/shared/elf_magic.h"
#include "lib/support/text.h"

typedef enum content_kind { CONTENT_TEXT, CONTENT_DATA, CONTENT_CODE } content_kind;

static content_kind kind_of_content(const char *path) {
  char start[4096];
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t size = fd < 0 ? 0 : read(fd, start, sizeof start);
  if (fd >= 0)
    close(fd);
  if (size <= 0)
    return CONTENT_TEXT;
  int type = elf_type(start, (size_t)size);
  /* A test that crashes may leave a core, which is of no more interest than its log. */
  if (type >= 0)
    return type == ET_CORE ? CONTENT_TEXT : CONTENT_CODE;
  if (size >= SARMAG && memcmp(start, ARMAG, SARMAG) == 0)
    return CONTENT_CODE;
  /* Firmware is often spelled out in Intel's or Motorola's hexadecimal records. */
  bool is_firmware = g_regex_match_simple("\\.(i?hex|srec|s19|mot)$", path, G_REGEX_CASELESS, 0);
  return is_firmware || memchr(start, 0, (size_t)size) ? CONTENT_DATA : CONTENT_TEXT;
}

/* Returns the keys of one table or two, sorted so that the list is the same on every run. The array
 * does not own them. */
static GPtrArray *sorted_paths(GHashTable *first, GHashTable *second) {
  GPtrArray *paths = g_ptr_array_new();
  GHashTable *tables[] = {first, second};
  for (size_t i = 0; i < G_N_ELEMENTS(tables) && tables[i]; i++) {
    GHashTableIter at;
    g_hash_table_iter_init(&at, tables[i]);
    for (void *path; g_hash_table_iter_next(&at, &path, NULL);)
      g_ptr_array_add(paths, path);
  }
  text_sort(paths);
  return paths;
}

static bool is_toolchain_program(const work_tree *tree, const char *path) {
  return tool_at(path).kind != TOOL_NONE ||
         (!tree_file_is_new(tree, path) && recognise_program(path, tree->folder).kind != TOOL_NONE);
}

/* ---- The build ---- */

/* A toolchain may lie in the tree too, so only a program beside the build's outputs counts. */
void unplanned_scan_census_build(work_tree *tree, GHashTable *programs) {
  g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  JOBS_EACH (tree->jobs, job)
    if (job->current && outputs_inspect(tree, job) == OUTPUT_INTACT)
      g_hash_table_add(folders, g_path_get_dirname(job->output));
  g_autoptr(GPtrArray) paths = sorted_paths(programs, NULL);
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    g_autofree char *folder = g_path_get_dirname(path);
    const build_job *writer = jobs_find_writer(tree->jobs, path);
    if (writer && job_is_probe(writer))
      unplanned_add_probe(tree, writer);
    if (!writer && g_hash_table_contains(folders, folder) && !is_toolchain_program(tree, path))
      unplanned_add_until_changed(
          tree, path, false,
          "the build runs it, but was not seen to make it. Have --clean remove it and all "
          "that it generates, and the build command make it");
  }
}

/* ---- The test ---- */

typedef struct test_scan {
  work_tree *tree;
  GHashTable *programs;
  /* Or NULL. */
  const file_watch *files;
  /* The links whose output the test did not use, by name_without_version. */
  GHashTable *unused_links;
  /* When the build wrote its first program, and the first that it went on to run itself. */
  int64_t first_link_ns;
  int64_t first_generator_ns;
  /* The test used machine code that the build made. */
  bool used_code;
  /* Other files that it read, and that may have been made from a program or by one. */
  GPtrArray *products;
} test_scan;

/* An installed library may have another version than the one that was built. */
static char *name_without_version(const char *path) {
  const char *name = path_name(path);
  const char *suffix = strstr(name, ".so.");
  return suffix ? g_strndup(name, (size_t)(suffix - name) + strlen(".so")) : g_strdup(name);
}

static bool was_used(const test_scan *self, const char *path) {
  return g_hash_table_contains(self->programs, path) ||
         (self->files && g_hash_table_contains(self->files->opened, path));
}

static void note_link(test_scan *self, build_job *link) {
  const Tree__State *state = self->tree->state;
  self->first_link_ns = MIN(self->first_link_ns, link->stamp.modified_ns);
  if (!was_used(self, link->output))
    g_hash_table_insert(self->unused_links, name_without_version(link->output), link);
  for (size_t i = 0; i < state->n_generators; i++)
    if (bytes_equal(state->generators[i]->path, bytes_of(link->output)))
      self->first_generator_ns = MIN(self->first_generator_ns, link->stamp.modified_ns);
}

static test_scan *test_scan_new(work_tree *tree, GHashTable *programs, const file_watch *files) {
  test_scan *self = g_new(test_scan, 1);
  *self = (test_scan){.tree = tree,
                      .programs = programs,
                      .files = files,
                      .unused_links = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      .first_link_ns = INT64_MAX,
                      .first_generator_ns = INT64_MAX,
                      .products = g_ptr_array_new()};
  JOBS_EACH (tree->jobs, job)
    if (job->kind == TREE__RECORD__KIND__LINK && job->current && !job_is_probe(job))
      note_link(self, job);
  return self;
}

static void test_scan_free(test_scan *self) {
  g_hash_table_unref(self->unused_links);
  g_ptr_array_unref(self->products);
  g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(test_scan, test_scan_free)

/* Returns the job whose output the file is likely to be a copy of, or NULL. */
static const build_job *find_original(const test_scan *self, const char *path) {
  g_autofree char *name = name_without_version(path);
  const build_job *namesake = g_hash_table_lookup(self->unused_links, name);
  if (namesake)
    return namesake;
  digest content;
  if (g_str_has_prefix(path, "/usr/") || !file_digest(path, &content))
    return NULL;
  const GPtrArray *same = jobs_versions_of(self->tree->jobs, content);
  return same ? ((const output_version *)same->pdata[0])->owner : NULL;
}

/* Package managers put other projects' programs in the tree too. */
static bool may_be_projects_own(const work_tree *tree, const char *path) {
  g_autofree char *root = g_build_filename(tree->root, "/", NULL);
  return g_str_has_prefix(path, root) &&
         !g_regex_match_simple("(^|/)(site-packages|dist-packages|node_modules|\\.?v?env|\\.tox|"
                               "\\.?conda|\\.pixi)/",
                               path + strlen(root), G_REGEX_RAW, 0);
}

/* For machine code that the test used, and that no job wrote at that path. */
static void examine_code(test_scan *self, const char *path) {
  work_tree *tree = self->tree;
  bool built = tree_file_is_new(tree, path);
  self->used_code |= built;
  const build_job *original = find_original(self, path);
  if (original) {
    g_autofree char *name = tree_show(tree, original->output);
    g_autofree char *why = g_strdup_printf(
        "the test uses it in place of %s, and nothing refreshes it. Test %s itself, or have the "
        "build command copy or install it every time",
        name, name);
    unplanned_add_until_changed(tree, path, built, why);
  } else if (built) {
    unplanned_add_until_changed(
        tree, path, built,
        "the test uses it, and it did not change with the plan: it is a copy that is not "
        "refreshed, or its compiler is out of reach. Have the build command remove it "
        "first, and make it with a supported compiler");
  } else if (g_hash_table_contains(self->programs, path) && may_be_projects_own(tree, path)) {
    unplanned_add_until_changed(
        tree, path, built,
        "the test runs it, but it was there before the search and nothing made it again. "
        "Have --clean remove it and the build command make it");
  }
}

/* Binary data from after the first link may be an image of a program. Text from after the first
 * generator may be that generator's output. */
static bool is_product(const test_scan *self, const char *path, const Tree__Stamp *stamp,
                       content_kind kind) {
  bool only_read = self->files && !g_hash_table_contains(self->files->written, path);
  /* Build tools read records of their own in `make check` too. */
  bool is_build_tools_own = path_name(path)[0] == '.' || g_str_has_suffix(path, ".d");
  int64_t earliest_ns = kind == CONTENT_DATA ? self->first_link_ns : self->first_generator_ns;
  return only_read && !is_build_tools_own && stamp->changed_ns >= earliest_ns;
}

static void examine_used_file(test_scan *self, const char *path) {
  const build_job *writer = jobs_find_writer(self->tree->jobs, path);
  if (writer) {
    self->used_code |= g_hash_table_contains(self->programs, path);
    if (job_is_probe(writer))
      unplanned_add_probe(self->tree, writer);
    return;
  }
  Tree__Stamp stamp;
  if (!file_stamp(path, &stamp))
    return;
  content_kind kind = kind_of_content(path);
  if (kind == CONTENT_CODE)
    examine_code(self, path);
  else if (is_product(self, path, &stamp, kind))
    g_ptr_array_add(self->products, (char *)path);
}

bool unplanned_scan_census_test(work_tree *tree, GHashTable *programs, const file_watch *files) {
  g_autoptr(test_scan) scan = test_scan_new(tree, programs, files);
  scan->used_code = files && test_use_tested_outputs(tree, files);
  g_autoptr(GPtrArray) paths = sorted_paths(programs, files ? files->opened : NULL);
  for (guint i = 0; i < paths->len; i++)
    examine_used_file(scan, paths->pdata[i]);
  /* If the test uses a program of the build, the products are that program's data, and rightly stay
   * the same. Otherwise they are what is being tested. */
  if (scan->used_code)
    return true;
  for (guint i = 0; i < scan->products->len; i++)
    unplanned_add_until_changed(
        tree, scan->products->pdata[i], true,
        "the test reads it, and it did not change with the plan. If it is made from the "
        "program, list that as its prerequisite, or have the build command remove it first");
  return scan->products->len > 0;
}

static bool is_executable_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & S_IXUSR;
}

/* A later test has no list of what it ran, so each program that it opened is taken to have run. */
void unplanned_scan_later_test(work_tree *tree, const file_watch *files) {
  g_autoptr(test_scan) scan = test_scan_new(tree, files->opened, files);
  g_autoptr(GPtrArray) paths = sorted_paths(files->opened, NULL);
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    bool is_known = jobs_find_writer(tree->jobs, path) || unplanned_is_listed(tree, path);
    if (!is_known && is_executable_file(path) && !is_toolchain_program(tree, path) &&
        kind_of_content(path) == CONTENT_CODE)
      examine_code(scan, path);
  }
}

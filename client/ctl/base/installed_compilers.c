#include "client/ctl/base/installed_compilers.h"

#include "client/compiler/recognise.h"
#include "client/shared/files.h"
#include "client/shared/option.h"
#include "lib/support/text.h"

#define C_TEXT "int twice(int x) { return 2 * x; }\n"

/* The first is for any compiler that is not listed. */
static const compiler_sample samples[] = {
    {" armclang cc clang gcc icc icx nvc pcc tcc ", "-O2 -c", ".c", C_TEXT, true},
    {" zig ", "cc -O2 -c", ".c", C_TEXT, false},
    {" flang flang-new gfortran ", "-O2 -c", ".f90",
     "integer function twice(x)\n  integer x\n  twice = 2 * x\nend function\n", false},
    {" rustc ", "-O --crate-type=lib --emit=obj", ".rs",
     "#[no_mangle]\npub fn twice(x: i32) -> i32 { 2 * x }\n", false},
};

static const compiler_sample *sample_for(const char *name) {
  for (size_t i = 0; name && i < G_N_ELEMENTS(samples); i++)
    if (option_listed(samples[i].programs, name))
      return &samples[i];
  return NULL;
}

typedef struct program_name {
  /* NULL if it is not the name of a compiler. */
  const compiler_sample *sample;
  /* How many words come before the compiler's own, as the three of "aarch64-linux-gnu-gcc-12". */
  unsigned target_words;
} program_name;

static program_name read_name(const char *name) {
  g_autofree char *stem = text_first_match("^(.+?)(?:-[0-9.]+)?$", name);
  program_name read = {0};
  for (const char *rest = stem; rest && !(read.sample = sample_for(rest)); read.target_words++) {
    rest = strchr(rest, '-');
    rest = rest ? rest + 1 : NULL;
  }
  return read;
}

static void compiler_free(void *pointer) {
  installed_compiler *self = pointer;
  g_free(self->program);
  g_ptr_array_unref(self->aliases);
  g_free(self);
}

static installed_compiler *add_compiler(GPtrArray *all, const char *program,
                                        const compiler_sample *sample) {
  installed_compiler *self = g_new(installed_compiler, 1);
  *self = (installed_compiler){g_strdup(program), g_ptr_array_new_null_terminated(1, g_free, TRUE),
                               sample};
  g_ptr_array_add(all, self);
  return self;
}

GPtrArray *installed_compilers_named(char *const *programs) {
  GPtrArray *all = g_ptr_array_new_with_free_func(compiler_free);
  for (; *programs; programs++) {
    g_autofree char *path = g_find_program_in_path(*programs);
    const char *marked_as = path ? recognise_program(path, NULL).name : NULL;
    add_compiler(all, *programs,
                 read_name(path_name(*programs)).sample ?: sample_for(marked_as) ?: samples);
  }
  return all;
}

/* Of a compiler's names, the first in this order is the one to show: "gcc-12" comes before "gcc",
 * and both before "x86_64-linux-gnu-gcc-12". */
static int compare_names(const void *first, const void *second) {
  const char *a = *(char *const *)first;
  const char *b = *(char *const *)second;
  int by_target = (read_name(a).target_words > 0) - (read_name(b).target_words > 0);
  return by_target ?: (int)strlen(b) - (int)strlen(a) ?: strcmp(a, b);
}

static int compare_compilers(const void *first, const void *second) {
  return strcmp((*(installed_compiler *const *)first)->program,
                (*(installed_compiler *const *)second)->program);
}

static GPtrArray *list_names_on_path(void) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ?: "", ":", -1);
  for (char **folder = folders; *folder; folder++) {
    g_autoptr(GDir) entries = g_dir_open(*folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
      if (read_name(name).sample &&
          !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_strdup(name));
  }
  g_ptr_array_sort(names, compare_names);
  return names;
}

/* Returns what the names of one compiler share, for g_free, or NULL if the program is to be left
 * alone. A script or a cache acts by the name that it is called by. Other programs' names end as a
 * compiler's does, such as "c99-gcc", so after one word only a known executable counts. */
static char *identify(const char *name) {
  g_autofree char *path = g_find_program_in_path(name);
  if (!path)
    return NULL;
  if (recognise_program(path, NULL).kind == TOOL_COMPILER)
    return realpath(path, NULL);
  program_name read = read_name(name);
  if (!read.sample || read.target_words == 1)
    return NULL;
  bool is_executable = recognise_given_compiler(path, NULL).kind == TOOL_COMPILER;
  g_autofree char *real = is_executable ? realpath(path, NULL) : NULL;
  /* One executable may be several compilers, as rustup's and LLVM's all in one are. */
  return real ? g_strconcat(real, read.sample->programs, NULL) : g_strdup(name);
}

GPtrArray *installed_compilers_find(void) {
  GPtrArray *all = g_ptr_array_new_with_free_func(compiler_free);
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) names = list_names_on_path();
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    g_autofree char *identity = identify(name);
    installed_compiler *same = identity ? g_hash_table_lookup(known, identity) : NULL;
    if (same && !read_name(name).target_words)
      g_ptr_array_add(same->aliases, g_strdup(name));
    else if (identity && !same)
      g_hash_table_insert(known, g_steal_pointer(&identity),
                          add_compiler(all, name, read_name(name).sample));
  }
  g_ptr_array_sort(all, compare_compilers);
  return all;
}

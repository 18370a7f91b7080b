#include "client/compiler/siblings.h"

#include <unistd.h>

#include "client/shared/files.h"

enum { MAX_LINKS = 16 };

/* In the order of driver_language. A name may be in several rows, and all of them are tried. */
static const char *const suites[][DRIVER_UNKNOWN] = {
    {"clang", "clang++", "flang"},
    {"clang", "clang++", "flang-new"},
    {"gcc", "g++", "gfortran"},
    {"cc", "c++", "gfortran"},
    {"cc", "c++", "f95"},
    {"cc", "CC", "ftn"},
    {"cc", "cxx", "fc"},
    {"icx", "icpx", "ifx"},
    {"icc", "icpc", "ifort"},
    {"nvc", "nvc++", "nvfortran"},
    {"amdclang", "amdclang++", "amdflang"},
    {"armclang", "armclang++", "armflang"},
    {"mpicc", "mpicxx", "mpifort"},
    {"mpicc", "mpic++", "mpif90"},
    {"emcc", "em++", NULL},
};

/* A path, with the driver's own name somewhere in its last part. */
typedef struct driver_name {
  const char *path;
  const char *start;
  const char *end;
  driver_language language;
} driver_name;

/* A target may come before the name, and a version or an extension after it. */
static const char *find_in_name(const char *name, const char *driver) {
  const char *last = NULL;
  for (const char *at = name; driver && (at = strstr(at, driver)); at++) {
    char next = at[strlen(driver)];
    if ((at == name || strchr("-_", at[-1])) && (strchr("-_.", next) || g_ascii_isdigit(next)))
      last = at;
  }
  return last;
}

static driver_name read_name(const char *path) {
  driver_name best = {path, path, path, DRIVER_UNKNOWN};
  for (size_t row = 0; row < G_N_ELEMENTS(suites); row++) {
    for (driver_language each = 0; each < DRIVER_UNKNOWN; each++) {
      const char *start = find_in_name(path_name(path), suites[row][each]);
      if (start && start + strlen(suites[row][each]) > best.end)
        best = (driver_name){path, start, start + strlen(suites[row][each]), each};
    }
  }
  return best;
}

/* Returns the first path along a chain of links whose name is a driver's, or else the last. */
static char *follow_to_driver(const char *path) {
  char *at = g_strdup(path);
  for (int i = 0; i < MAX_LINKS && read_name(at).language == DRIVER_UNKNOWN; i++) {
    g_autofree char *target = g_file_read_link(at, NULL);
    if (!target)
      break;
    g_autofree char *folder = g_path_get_dirname(at);
    g_free(at);
    at = target[0] == '/' ? g_strdup(target) : g_build_filename(folder, target, NULL);
  }
  return at;
}

driver_language siblings_language(const char *path) {
  g_autofree char *named = follow_to_driver(path);
  return read_name(named).language;
}

guint siblings_find_driver(const GPtrArray *words) {
  for (guint i = 0; i < words->len; i++) {
    const char *word = words->pdata[i];
    if (word[0] != '-' && !strchr(path_name(word), '=') &&
        read_name(word).language != DRIVER_UNKNOWN)
      return i;
  }
  return 0;
}

bool siblings_is_subcommand(const GPtrArray *words, guint index) {
  return index > 0 && index < words->len && strstr(path_name(words->pdata[index - 1]), "zig") &&
         (g_str_equal(words->pdata[index], "cc") || g_str_equal(words->pdata[index], "c++"));
}

static bool is_named(const driver_name *given, const char *driver) {
  size_t length = (size_t)(given->end - given->start);
  return driver && strlen(driver) == length && g_str_has_prefix(given->start, driver);
}

/* Without a version in its name, a driver elsewhere on PATH may well be the build's own. */
static char *locate(const driver_name *given, const char *driver, GString *tried) {
  g_autofree char *beside = g_strdup_printf("%.*s%s%s", (int)(given->start - given->path),
                                            given->path, driver, given->end);
  if (access(beside, X_OK) == 0)
    return g_steal_pointer(&beside);
  bool has_version = strpbrk(given->end, G_CSET_DIGITS);
  g_autofree char *mention = g_strdup_printf(", %s%s", beside, has_version ? " (and on PATH)" : "");
  if (!strstr(tried->str, mention))
    g_string_append(tried, mention);
  return has_version ? g_find_program_in_path(path_name(beside)) : NULL;
}

static char *find_sibling(const driver_name *given, driver_language wanted, GString *tried) {
  char *found = NULL;
  for (size_t row = 0; row < G_N_ELEMENTS(suites) && !found; row++)
    if (is_named(given, suites[row][given->language]) && suites[row][wanted])
      found = locate(given, suites[row][wanted], tried);
  return found;
}

static void replace_word(GPtrArray *words, guint index, char *word) {
  g_free(words->pdata[index]);
  words->pdata[index] = word;
}

static bool refuse(const GPtrArray *words, driver_language wanted, const GString *tried,
                   GError **error) {
  static const char *const names[] = {"C", "C++", "Fortran"};
  g_autofree char *given = arguments_quote(words);
  return error_set(error,
                   "the build has %s, but the good compiler %s comes with no %s driver%s%s. "
                   "Install that, or give --good-compiler a compiler that has one",
                   names[wanted], given, names[wanted], tried->len ? ": looked for" : "",
                   tried->len ? tried->str + 1 : "");
}

bool siblings_choose(GPtrArray *words, driver_language wanted, GError **error) {
  guint index = siblings_find_driver(words);
  g_autoptr(GString) tried = g_string_new(NULL);
  if (siblings_is_subcommand(words, index)) {
    if (wanted == DRIVER_FORTRAN)
      return refuse(words, wanted, tried, error);
    replace_word(words, index, g_strdup(wanted == DRIVER_CXX ? "c++" : "cc"));
    return true;
  }
  g_autofree char *named = follow_to_driver(words->pdata[index]);
  driver_name given = read_name(named);
  if (given.language == wanted || given.language == DRIVER_UNKNOWN)
    return true;
  char *sibling = find_sibling(&given, wanted, tried);
  bool is_clang = is_named(&given, "clang") || is_named(&given, "clang++");
  if (sibling)
    replace_word(words, index, sibling);
  else if (is_clang && wanted != DRIVER_FORTRAN)
    g_ptr_array_insert(words, (int)index + 1,
                       g_strconcat("--driver-mode=", wanted == DRIVER_CXX ? "g++" : "gcc", NULL));
  else
    return refuse(words, wanted, tried, error);
  return true;
}

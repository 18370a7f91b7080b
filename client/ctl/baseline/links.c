#include "client/ctl/baseline/links.h"

#include "client/compiler/stock_flags.h"
#include "client/job/link_line.h"
#include "lib/support/text.h"

typedef struct link_inputs {
  /* From a name such as "crtfastmath.o" or "libgomp" to its real path, or "" if it is not found. */
  GHashTable *paths;
  char *linker;
} link_inputs;

static void clear_inputs(link_inputs *self) {
  g_hash_table_unref(self->paths);
  g_free(self->linker);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(link_inputs, clear_inputs)

static char *real_path(const command_pair *pair, const char *path) {
  g_autofree char *absolute =
      path[0] == '/' ? g_strdup(path) : g_build_filename(pair->folder, path, NULL);
  return g_file_test(absolute, G_FILE_TEST_IS_REGULAR) ? realpath(absolute, NULL) : NULL;
}

static char *find_library(const command_pair *pair, const link_line *line, const char *name,
                          bool is_static) {
  static const char *const extensions[] = {"so", "a"};
  for (guint i = 0; i < line->folders->len; i++)
    for (size_t k = is_static; k < G_N_ELEMENTS(extensions); k++) {
      g_autofree char *path =
          g_strdup_printf("%s/%s.%s", (char *)line->folders->pdata[i], name, extensions[k]);
      char *found = real_path(pair, path);
      if (found)
        return found;
    }
  return g_strdup("");
}

/* As -static-libstdc++ puts it. */
static bool is_taken_statically(const link_line *line, const char *library) {
  bool is_static = false;
  for (char **word = (char **)line->arguments->pdata; *word; word++) {
    if (g_str_has_prefix(*word, "-l") && *word + strlen("-l") == library)
      break;
    if (g_str_equal(*word, "-static") || g_str_equal(*word, "-Bstatic"))
      is_static = true;
    else if (g_str_equal(*word, "-Bdynamic"))
      is_static = false;
  }
  return is_static;
}

static void add_inputs(link_inputs *self, const command_pair *pair, const link_line *line) {
  for (guint i = 0; i < line->files->len; i++) {
    const char *file = line->files->pdata[i];
    if (g_str_has_suffix(file, ".o") || g_str_has_suffix(file, ".a"))
      g_hash_table_insert(self->paths, g_strdup(path_name(file)),
                          real_path(pair, file) ?: g_strdup(""));
  }
  for (guint i = 0; i < line->libraries->len; i++) {
    const char *library = line->libraries->pdata[i];
    char *name = g_strconcat("lib", library, NULL);
    g_hash_table_insert(self->paths, name,
                        find_library(pair, line, name, is_taken_statically(line, library)));
  }
}

/* GCC's collect2 chooses the linker by itself. */
static char *name_linker(const link_line *line) {
  char **words = (char **)line->arguments->pdata;
  g_autofree char *all = g_strjoinv("\n", words);
  g_autofree char *chosen = text_last_match("^-fuse-ld=(.+)", all)
                                ?: text_first_match("\\A.*?(lld|gold|mold)[-\\d.]*$", all);
  return chosen && !g_str_equal(chosen, "bfd") ? g_steal_pointer(&chosen) : g_strdup("GNU ld");
}

/* The last command that the driver would run is the linker's. */
static bool read_inputs(link_inputs *self, command_pair *pair, int side) {
  *self = (link_inputs){.paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
  g_autofree char *printed = pair_run(pair, side, "-### -x none /dev/null");
  g_autofree char *last = text_last_match("^ (\\S.*)", printed);
  g_auto(GStrv) words = flags_split(last ?: "");
  if (!words[0])
    return false;
  g_autoptr(link_line) line = link_line_parse(words);
  add_inputs(self, pair, line);
  self->linker = name_linker(line);
  return true;
}

/* ---- Sentences ---- */

static const struct {
  const char *pattern;
  note_rank rank;
  /* Or "". */
  const char *remark;
} known_inputs[] = {
    {"^crtfastmath\\.o$", RANK_HIGH, ", which makes the processor flush denormal numbers to zero"},
    {"^crtprec\\d+\\.o$", RANK_HIGH, ", which sets the precision of x87 arithmetic"},
    {"^lib(g|i)?omp5?$", RANK_MIDDLE, ", a run-time library of OpenMP"},
    {"^(S|r|g)?crt.*\\.o$|^libgcc", RANK_LOW, ""},
    {"", RANK_MIDDLE, ""},
};

static void compare_input(difference_notes *notes, const link_inputs *own, const link_inputs *good,
                          const char *name) {
  const char *first = g_hash_table_lookup(own->paths, name);
  const char *second = g_hash_table_lookup(good->paths, name);
  size_t row = 0;
  while (!g_regex_match_simple(known_inputs[row].pattern, name, G_REGEX_RAW, 0))
    row++;
  note_head head = {.kind = FINDING(RUNTIME), .rank = known_inputs[row].rank};
  if (!first || !second) {
    notes_add(notes, head, "Only %s links %s%s.", first ? notes->own : notes->good, name,
              known_inputs[row].remark);
  } else if (*first && *second && !g_str_equal(first, second)) {
    head.rank = head.rank == RANK_LOW ? RANK_BACKGROUND : RANK_MIDDLE;
    notes_add(notes, head, "%s links %s, and %s links %s.", notes->own, first, notes->good, second);
  }
}

void links_compare(difference_notes *notes) {
  g_auto(link_inputs) own;
  bool has_own = read_inputs(&own, notes->pair, SIDE_OWN);
  g_auto(link_inputs) good;
  if (!read_inputs(&good, notes->pair, SIDE_BASELINE) || !has_own)
    return;
  g_autoptr(GList) names = g_list_sort(
      g_list_concat(g_hash_table_get_keys(own.paths), g_hash_table_get_keys(good.paths)),
      (GCompareFunc)strcmp);
  for (const GList *name = names; name; name = name->next)
    compare_input(notes, &own, &good, name->data);
  if (!g_str_equal(own.linker, good.linker))
    notes_add(notes, (note_head){.kind = FINDING(RUNTIME), .rank = RANK_MIDDLE},
              "The linker is %s with %s, and %s with %s.", own.linker, notes->own, good.linker,
              notes->good);
}

/* The two outputs differ all over, since the system's headers spell NULL or assert differently for
 * each compiler. So this starts from the causes. A *cause* is a predefined macro whose values
 * differ. It reaches a line through a condition that tests it, through its own expansion, or
 * through macros of the project that it has shaped in one of those ways. */
#include "client/ctl/baseline/macros.h"

#include <math.h>

#include "client/ctl/baseline/source_lines.h"
#include "lib/support/text.h"

enum { MAX_DEPTH = 32, SHOWN_BYTES = 60, MAX_PER_NAME = 8 };

typedef struct macro_search {
  difference_notes *notes;
  preprocessed_source *const *sources;
  const front_ends *functions;
  /* From a name to its cause, which is NULL if it has none. */
  GHashTable *causes;
  /* From a path to its array of source_line. */
  GHashTable *files;
  /* How many findings each name has had. */
  GHashTable *uses;
  unsigned depth;
} macro_search;

static const macro_definition *definition_of(const macro_search *self, int side, const char *name) {
  return g_hash_table_lookup(self->sources[side]->macros, name);
}

static const GArray *lines_of(const macro_search *self, const char *file) {
  if (!g_hash_table_contains(self->files, file))
    g_hash_table_insert(self->files, (char *)file, source_lines_read(file));
  return g_hash_table_lookup(self->files, file);
}

static const source_line *line_at(const GArray *lines, guint index) {
  return &g_array_index(lines, source_line, index);
}

/* ---- Causes ---- */

static bool read_number(const char *body, long double *value) {
  g_autofree char *digits = text_first_match(
      "^[(\\w ]*?\\)?\\(?(-?(?:0x[\\da-fA-F]+|\\d[\\d.]*(?:e[-+]?\\d+)?))[a-zA-Z]*\\d*\\)*$", body);
  *value = digits ? strtold(digits, NULL) : 0;
  return digits != NULL;
}

/* Compilers spell the same limit or type in different ways, and with more or fewer digits. */
static bool values_differ(const char *name, const char *own, const char *good) {
  static const long double precision = 1e-7L;
  long double a, b;
  if (!own || !good || !g_str_has_prefix(name, "__"))
    return preprocessed_texts_differ(own, good);
  if (g_str_has_suffix(name, "_TYPE__"))
    return false;
  if (read_number(own, &a) && read_number(good, &b))
    return fabsl(a - b) > (strchr(own, '.') ? fabsl(a) * precision : 0);
  return preprocessed_texts_differ(own, good);
}

static const char *cause_of(macro_search *self, const char *name);

static bool is_on_one_side(const macro_search *self, const char *name) {
  return !definition_of(self, SIDE_OWN, name) != !definition_of(self, SIDE_BASELINE, name);
}

/* In "defined(__GNUC__) && !defined(__clang__)" both differ, but only the second decides. */
static const char *cause_among(macro_search *self, const GPtrArray *names) {
  const char *first = NULL;
  for (guint i = 0; i < names->len; i++) {
    const char *cause = cause_of(self, names->pdata[i]);
    if (cause && is_on_one_side(self, cause))
      return cause;
    first = first ?: cause;
  }
  return first;
}

/* These ask the compiler a question, and are no macros of the usual kind. */
static const char *find_query(const GPtrArray *names) {
  for (guint i = 0; i < names->len; i++)
    if (g_str_has_prefix(names->pdata[i], "__has_"))
      return names->pdata[i];
  return NULL;
}

/* Looks at the conditions that decide whether a line is read, from the innermost. */
static const char *cause_around(macro_search *self, const char *file, unsigned number) {
  const GArray *lines = lines_of(self, file);
  const char *query = NULL;
  unsigned nested = 0;
  for (guint i = lines->len; i-- > 0;) {
    const source_line *line = line_at(lines, i);
    if (line->first >= number || line->kind == LINE_TEXT || line->kind == LINE_OTHER_DIRECTIVE)
      continue;
    if (nested || line->kind == LINE_ENDIF) {
      nested += (line->kind == LINE_ENDIF) - (line->kind == LINE_IF);
      continue;
    }
    const char *cause = cause_among(self, line->names);
    if (cause)
      return cause;
    query = query ?: find_query(line->names);
  }
  return query;
}

static bool is_predefined(const macro_definition *found) {
  return found && found->origin == MACRO_PREDEFINED;
}

static const char *find_cause(macro_search *self, const char *name) {
  const macro_definition *own = definition_of(self, SIDE_OWN, name);
  const macro_definition *good = definition_of(self, SIDE_BASELINE, name);
  bool differ = values_differ(name, own ? own->body : NULL, good ? good->body : NULL);
  if (is_predefined(own) || is_predefined(good))
    return differ ? name : NULL;
  if (g_str_equal(name, "assert"))
    return cause_of(self, "NDEBUG");
  const char *cause = NULL;
  EACH_SIDE (side) {
    const macro_definition *found = definition_of(self, side, name);
    if (cause || !found || found->origin != MACRO_OF_PROJECT)
      continue;
    g_autoptr(GPtrArray) names = source_lines_names(found->body);
    cause = differ ? cause_around(self, found->file, found->line) : cause_among(self, names);
  }
  return cause;
}

/* The result lives as long as the search. */
static const char *cause_of(macro_search *self, const char *name) {
  void *cause = NULL;
  if (g_hash_table_lookup_extended(self->causes, name, NULL, &cause) || self->depth == MAX_DEPTH)
    return cause;
  /* A macro may mention itself. */
  char *kept = g_strdup(name);
  g_hash_table_insert(self->causes, kept, NULL);
  self->depth++;
  cause = (char *)find_cause(self, kept);
  self->depth--;
  g_hash_table_insert(self->causes, g_strdup(name), cause);
  return cause;
}

/* ---- Sentences ---- */

static char *show_value(const macro_search *self, int side, const char *name) {
  const char *body = preprocessed_macro(self->sources[side], name);
  if (!body || !*body)
    return g_strdup(body ? "empty" : "not defined");
  /* A secret that is cut short could no longer be found and blanked. */
  return strlen(body) > SHOWN_BYTES ? g_strdup("a long text") : g_strdup(body);
}

static char *say_values(const macro_search *self, const char *name) {
  if (g_str_has_prefix(name, "__has_"))
    return g_strdup_printf("%s gives other answers", name);
  g_autofree char *own = show_value(self, SIDE_OWN, name);
  g_autofree char *good = show_value(self, SIDE_BASELINE, name);
  if (g_str_equal(own, good))
    return g_strdup_printf("%s differs", name);
  return g_strdup_printf("%s is %s with %s, and %s with %s", name, own, self->notes->own, good,
                         self->notes->good);
}

/* `inside` is a line that may be in the same function, and has code. */
static note_head head_at(const macro_search *self, const char *file, unsigned line,
                         unsigned inside) {
  const char *symbol = front_ends_function_at(self->functions, file, inside);
  return (note_head){FINDING(MACRO), symbol ? RANK_MIDDLE : RANK_LOW, symbol, file, line};
}

/* ---- Conditions ---- */

/* Returns the first line from `first` to `last` that the side reads, or 0. With `code`, directives
 * do not count. */
static unsigned first_read(const macro_search *self, int side, const char *file, unsigned first,
                           unsigned last, bool code) {
  for (unsigned line = first; line <= last; line++) {
    const char *text = preprocessed_line(self->sources[side], file, line);
    if (text && !(code && g_str_equal(text, "#")))
      return line;
  }
  return 0;
}

/* Returns the index of the directive that ends the branch which begins at `index`. */
static guint find_branch_end(const GArray *lines, guint index) {
  unsigned nested = 0;
  while (++index < lines->len) {
    line_kind kind = line_at(lines, index)->kind;
    if (!nested && (kind == LINE_ELSE || kind == LINE_ENDIF))
      break;
    nested += (kind == LINE_IF) - (kind == LINE_ENDIF);
  }
  return index;
}

/* Returns the index of the branch's last line if only one side reads it, and otherwise `index`. A
 * branch that only defines macros is reported where those are used. */
static guint compare_branch(macro_search *self, const char *file, guint index) {
  const GArray *lines = lines_of(self, file);
  guint end = find_branch_end(lines, index);
  if (end == lines->len)
    return index;
  unsigned first = line_at(lines, index)->last + 1, last = line_at(lines, end)->first - 1;
  bool own = first_read(self, SIDE_OWN, file, first, last, false);
  if (own == (first_read(self, SIDE_BASELINE, file, first, last, false) != 0))
    return index;
  unsigned code = first_read(self, own ? SIDE_OWN : SIDE_BASELINE, file, first, last, true);
  const char *cause = code ? cause_around(self, file, first) : NULL;
  if (!cause)
    return end - 1;
  g_autofree char *values = say_values(self, cause);
  g_autofree char *range = first == last ? g_strdup_printf("line %u", first)
                                         : g_strdup_printf("lines %u to %u", first, last);
  notes_add(self->notes, head_at(self, file, line_at(lines, index)->first, code),
            "Only %s compiles %s, since %s.", own ? self->notes->own : self->notes->good, range,
            values);
  return end - 1;
}

/* ---- Expansions ---- */

static bool comes_out_differently(const macro_search *self, const char *file,
                                  const source_line *line) {
  for (unsigned i = line->first; i <= line->last; i++)
    if (preprocessed_texts_differ(preprocessed_line(self->sources[SIDE_OWN], file, i),
                                  preprocessed_line(self->sources[SIDE_BASELINE], file, i)))
      return true;
  return false;
}

/* Attributes and hints are spelled for each compiler, and change no result. */
static bool is_only_a_hint(const macro_search *self, const char *name) {
  EACH_SIDE (side) {
    const char *body = preprocessed_macro(self->sources[side], name) ?: "";
    if (g_regex_match_simple("__attribute__|_Pragma|__builtin_expect|\\[\\[", body, G_REGEX_RAW, 0))
      return true;
  }
  return false;
}

static bool shows_well(const macro_search *self, const char *name) {
  const char *own = preprocessed_macro(self->sources[SIDE_OWN], name);
  const char *good = preprocessed_macro(self->sources[SIDE_BASELINE], name);
  return preprocessed_texts_differ(own, good) && strlen(own ?: "") <= SHOWN_BYTES &&
         strlen(good ?: "") <= SHOWN_BYTES;
}

static void report_expansion(macro_search *self, note_head head, const char *name,
                             const char *cause) {
  guint uses = GPOINTER_TO_UINT(g_hash_table_lookup(self->uses, name));
  g_hash_table_insert(self->uses, (char *)name, GUINT_TO_POINTER(uses + 1));
  if (is_only_a_hint(self, name))
    head = (note_head){head.kind, RANK_BACKGROUND, NULL, head.file, head.line};
  else if (uses >= MAX_PER_NAME)
    head.rank = RANK_LOW;
  g_autofree char *values = say_values(self, cause);
  g_autofree char *own_values = say_values(self, name);
  if (g_str_equal(name, cause))
    notes_add(self->notes, head, "The macro %s.", values);
  else if (shows_well(self, name))
    notes_add(self->notes, head, "The macro %s, since %s.", own_values, values);
  else
    notes_add(self->notes, head, "The macro %s expands differently, since %s.", name, values);
}

static void compare_text(macro_search *self, const char *file, const source_line *line) {
  if (!comes_out_differently(self, file, line))
    return;
  for (guint i = 0; i < line->names->len; i++) {
    const char *name = line->names->pdata[i];
    const char *cause = cause_of(self, name);
    if (cause)
      report_expansion(self, head_at(self, file, line->first, line->first), name, cause);
  }
}

/* ---- Files ---- */

static void compare_file(macro_search *self, const char *file) {
  const GArray *lines = lines_of(self, file);
  for (guint i = 0; i < lines->len; i++) {
    const source_line *line = line_at(lines, i);
    if (line->kind == LINE_TEXT)
      compare_text(self, file, line);
    else if (line->kind == LINE_IF || line->kind == LINE_ELSE)
      i = compare_branch(self, file, i);
  }
}

void macros_compare(difference_notes *notes, preprocessed_source *const sources[N_SIDES],
                    const front_ends *functions) {
  g_autoptr(GHashTable) causes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) files =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
  g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
  macro_search search = {notes, sources, functions, causes, files, uses, 0};
  const GPtrArray *paths = sources[SIDE_OWN]->files;
  for (guint i = 0; i < paths->len; i++)
    if (preprocessed_last_line(sources[SIDE_BASELINE], paths->pdata[i]))
      compare_file(&search, paths->pdata[i]);
}

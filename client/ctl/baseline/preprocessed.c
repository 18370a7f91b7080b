#include "client/ctl/baseline/preprocessed.h"

/* A #line directive may give any number. */
enum { MAX_LINE = 1 << 22 };

typedef struct text_reader {
  preprocessed_source *into;
  const command_pair *pair;
  GRegex *marker, *definition;
  /* The names of the system's headers. */
  GHashTable *system_files;
  macro_origin origin;
  /* For a file of the project. */
  const char *file;
  unsigned line;
} text_reader;

static void free_definition(void *item) {
  g_free(((macro_definition *)item)->body);
  g_free(item);
}

static void enter_own_file(text_reader *self, const char *name) {
  g_autofree char *path = pair_resolve(self->pair, name);
  if (g_hash_table_lookup_extended(self->into->lines, path, (void **)&self->file, NULL))
    return;
  self->file = path;
  g_hash_table_insert(self->into->lines, path, g_ptr_array_new_with_free_func(g_free));
  g_ptr_array_add(self->into->files, g_steal_pointer(&path));
}

/* GCC also marks the tokens of a system header's macro with 3, within a line of the project. So a
 * file is the system's only if it is entered as such. */
static void read_marker(text_reader *self, const GMatchInfo *match) {
  g_autofree char *number = g_match_info_fetch(match, 1);
  g_autofree char *escaped = g_match_info_fetch(match, 2);
  g_autofree char *flags = g_match_info_fetch(match, 3);
  g_autofree char *name = g_strcompress(escaped);
  if (g_str_has_prefix(flags, " 1 3"))
    g_hash_table_add(self->system_files, g_strdup(name));
  self->line = (unsigned)strtoul(number, NULL, 10);
  if (name[0] == '<' || g_str_has_suffix(name, "//"))
    self->origin = MACRO_PREDEFINED;
  else if (g_hash_table_contains(self->system_files, name))
    self->origin = MACRO_OF_SYSTEM;
  else
    self->origin = MACRO_OF_PROJECT;
  if (self->origin == MACRO_OF_PROJECT)
    enter_own_file(self, name);
}

static void read_definition(const text_reader *self, const GMatchInfo *match) {
  g_autofree char *directive = g_match_info_fetch(match, 1);
  g_autofree char *name = g_match_info_fetch(match, 2);
  if (g_str_equal(directive, "undef")) {
    if (self->origin == MACRO_PREDEFINED)
      g_hash_table_remove(self->into->macros, name);
    return;
  }
  macro_definition *added = g_new(macro_definition, 1);
  *added = (macro_definition){self->origin, g_strstrip(g_match_info_fetch(match, 3)), self->file,
                              self->line};
  g_hash_table_replace(self->into->macros, g_steal_pointer(&name), added);
}

/* A line may come in several pieces, and a header more than once. */
static void add_text(const text_reader *self, const char *text) {
  if (self->origin != MACRO_OF_PROJECT || !*text || self->line >= MAX_LINE)
    return;
  GPtrArray *lines = g_hash_table_lookup(self->into->lines, self->file);
  if (lines->len <= self->line)
    g_ptr_array_set_size(lines, (int)self->line + 1);
  g_autofree char *earlier = lines->pdata[self->line];
  bool is_repeat = g_strcmp0(earlier, text) == 0;
  lines->pdata[self->line] =
      earlier && !is_repeat ? g_strconcat(earlier, " ", text, NULL) : g_strdup(text);
}

static void read_line(text_reader *self, char *text) {
  g_autoptr(GMatchInfo) marker = NULL;
  g_autoptr(GMatchInfo) definition = NULL;
  if (text[0] == '#' && g_regex_match(self->marker, text, 0, &marker)) {
    read_marker(self, marker);
    return;
  }
  if (text[0] == '#' && g_regex_match(self->definition, text, 0, &definition))
    read_definition(self, definition);
  add_text(self, text[0] == '#' && !g_str_has_prefix(text, "#pragma") ? "#" : g_strstrip(text));
  self->line++;
}

preprocessed_source *preprocessed_new(command_pair *pair, int side) {
  g_autofree char *text =
      pair_compile_to_text(pair, side, "-E -dD -dI") ?: pair_compile_to_text(pair, side, "-E -dD");
  if (!text)
    return NULL;
  preprocessed_source *self = g_new(preprocessed_source, 1);
  *self = (preprocessed_source){
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_definition),
      g_ptr_array_new_with_free_func(g_free),
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref)};
  g_autoptr(GRegex) marker = g_regex_new("^#(?:line)? (\\d+) \"(.*)\"(.*)", G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) definition =
      g_regex_new("^#(define|undef) (\\w+)(?:\\([^)]*\\))?(.*)", G_REGEX_RAW, 0, NULL);
  g_autoptr(GHashTable) system_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  text_reader reader = {self, pair, marker, definition, system_files, MACRO_PREDEFINED, NULL, 0};
  for (char *rest = text; rest;)
    read_line(&reader, strsep(&rest, "\n"));
  return self;
}

void preprocessed_free(preprocessed_source *self) {
  g_hash_table_unref(self->macros);
  g_hash_table_unref(self->lines);
  g_ptr_array_unref(self->files);
  g_free(self);
}

const char *preprocessed_macro(const preprocessed_source *self, const char *name) {
  const macro_definition *found = g_hash_table_lookup(self->macros, name);
  return found ? found->body : NULL;
}

const char *preprocessed_line(const preprocessed_source *self, const char *file, unsigned line) {
  const GPtrArray *lines = g_hash_table_lookup(self->lines, file);
  return lines && line < lines->len ? lines->pdata[line] : NULL;
}

unsigned preprocessed_last_line(const preprocessed_source *self, const char *file) {
  const GPtrArray *lines = g_hash_table_lookup(self->lines, file);
  return lines && lines->len ? lines->len - 1 : 0;
}

bool preprocessed_texts_differ(const char *a, const char *b) {
  if (!a || !b)
    return a != b;
  for (;; a++, b++) {
    a += strspn(a, " \t");
    b += strspn(b, " \t");
    if (*a != *b || !*a)
      return *a != *b;
  }
}

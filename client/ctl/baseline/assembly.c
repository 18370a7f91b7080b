#include "client/ctl/baseline/assembly.h"

typedef struct assembly_reader {
  GRegex *local_label, *noise, *data;
  /* From a local label outside any function to the data after it. */
  GHashTable *constants;
  /* For the current function: from each local label to its number, and those in that order. */
  GHashTable *numbers;
  GPtrArray *labels;
} assembly_reader;

static char *first_group(const GRegex *pattern, const char *line) {
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(pattern, line, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static void free_string(void *item) { g_string_free(item, TRUE); }

static void find_constants(const assembly_reader *self, const GPtrArray *lines) {
  GString *current = NULL;
  for (guint i = 0; i < lines->len; i++) {
    const char *line = lines->pdata[i];
    if (g_str_has_prefix(line, ".L") && strchr(line, ':')) {
      current = g_string_new(NULL);
      g_hash_table_replace(self->constants, g_strndup(line, strcspn(line, ":")), current);
    } else if (current && g_regex_match(self->data, line, 0, NULL)) {
      g_string_append_printf(current, "%s\n", line);
    } else {
      current = NULL;
    }
  }
}

static gboolean renumber(const GMatchInfo *match, GString *result, void *data) {
  const assembly_reader *self = data;
  g_autofree char *label = g_match_info_fetch(match, 0);
  if (!g_hash_table_contains(self->numbers, label)) {
    g_ptr_array_add(self->labels, g_strdup(label));
    g_hash_table_insert(self->numbers, self->labels->pdata[self->labels->len - 1],
                        GUINT_TO_POINTER(self->labels->len));
  }
  g_string_append_printf(result, ".L%u",
                         GPOINTER_TO_UINT(g_hash_table_lookup(self->numbers, label)));
  return FALSE;
}

static void add_renumbered(assembly_reader *self, GString *code, const char *text) {
  g_autofree char *changed =
      g_regex_replace_eval(self->local_label, text, -1, 0, 0, renumber, self, NULL);
  g_string_append(code, changed);
}

static void add_constants(assembly_reader *self, GString *code) {
  for (guint i = 0; i < self->labels->len; i++) {
    const GString *data = g_hash_table_lookup(self->constants, self->labels->pdata[i]);
    if (data && data->len) {
      g_string_append_printf(code, ".L%u:\n", i + 1);
      add_renumbered(self, code, data->str);
    }
  }
  g_hash_table_remove_all(self->numbers);
  g_ptr_array_set_size(self->labels, 0);
}

/* Returns the code of the function that begins after line `*at`, and moves that to its end. */
static char *read_function(assembly_reader *self, const GPtrArray *lines, guint *at) {
  GString *code = g_string_new(NULL);
  while (++*at < lines->len && !g_str_has_prefix(lines->pdata[*at], "\t.size\t")) {
    if (g_regex_match(self->noise, lines->pdata[*at], 0, NULL))
      continue;
    add_renumbered(self, code, lines->pdata[*at]);
    g_string_append_c(code, '\n');
  }
  add_constants(self, code);
  return g_string_free(code, FALSE);
}

static void read_functions(assembly_listing *into) {
  g_autofree char *text = g_strdup(into->text);
  g_autoptr(GPtrArray) lines = g_ptr_array_new();
  for (char *rest = text; rest;)
    g_ptr_array_add(lines, strsep(&rest, "\n"));
  g_autoptr(GRegex) function_type =
      g_regex_new("^\\s*\\.type\\s+\"?([^\",]+)\"?,\\s*[@%#]function", G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) local_label = g_regex_new("\\.L[\\w.$]+", G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) noise =
      g_regex_new("^\\s*($|#|//|\\.(cfi_|loc\\s|file\\s|p2align|L(F[BE]|func_|tmp)\\w*:))",
                  G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) data =
      g_regex_new("^\\s+\\.(\\d?byte|short|value|[hx]?word|long|quad|zero|asci[iz]|string)\\s",
                  G_REGEX_RAW, 0, NULL);
  g_autoptr(GHashTable) constants =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_string);
  g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
  assembly_reader reader = {local_label, noise, data, constants, numbers, labels};
  find_constants(&reader, lines);
  for (guint i = 0; i < lines->len; i++) {
    char *symbol = first_group(function_type, lines->pdata[i]);
    if (symbol) {
      g_ptr_array_add(into->symbols, symbol);
      g_hash_table_insert(into->code, symbol, read_function(&reader, lines, &i));
    }
  }
}

assembly_listing *assembly_new(command_pair *pair, int side) {
  bool has_lto = pair_last_flag(pair, side, "^-flto") != NULL;
  g_autofree char *flags = g_strconcat(has_lto ? "-fno-lto -g0 " : "-g0 ",
                                       pair->sides[side].stock.assembly_flags(false), NULL);
  char *text = pair_compile_to_text(pair, side, flags);
  return text ? assembly_read(text) : NULL;
}

assembly_listing *assembly_read(char *text) {
  assembly_listing *self = g_new(assembly_listing, 1);
  *self = (assembly_listing){text, g_ptr_array_new_with_free_func(g_free),
                             g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
  read_functions(self);
  return self;
}

void assembly_free(assembly_listing *self) {
  g_hash_table_unref(self->code);
  g_ptr_array_unref(self->symbols);
  g_free(self->text);
  g_free(self);
}

bool assembly_is_long(const assembly_listing *self) {
  enum { LONG_BYTES = 20000 };
  return strlen(self->text) > LONG_BYTES;
}

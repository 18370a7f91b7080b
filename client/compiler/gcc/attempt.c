#include "client/compiler/gcc/attempt.h"

#include <stdio.h>

#include "client/compiler/gcc/memory_file.h"

#define HEADING ";; Function "
#define AFTER_SYMBOL ", funcdef_no="
#define BEFORE_UID ", cgraph_uid="

void gcc_functions_clear(gcc_functions *self) {
  for (int stage = 0; stage < GCC_MAX_STAGES; stage++)
    g_clear_pointer(&self->of_stage[stage], g_array_unref);
}

static void add_function(GArray *functions, const char *uid, const char *symbol) {
  gcc_function function = {(uint32_t)g_ascii_strtoull(uid, NULL, 10), g_intern_string(symbol),
                           NULL};
  g_array_append_val(functions, function);
}

static GArray *new_functions(void) { return g_array_new(FALSE, FALSE, sizeof(gcc_function)); }

/* An empty line begins each stage, and the other lines are "UID SYMBOL". */
void gcc_functions_store(const gcc_functions *self, const char *path) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (int stage = 0; stage < GCC_MAX_STAGES && self->of_stage[stage]; stage++) {
    g_string_append_c(text, '\n');
    for (guint i = 0; i < self->of_stage[stage]->len; i++) {
      const gcc_function *function = &g_array_index(self->of_stage[stage], gcc_function, i);
      g_string_append_printf(text, "%u %s\n", function->uid, function->symbol);
    }
  }
  file_publish(path, text->str, text->len, NULL);
}

void gcc_functions_load(gcc_functions *self, const char *path) {
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL))
    return;
  gcc_functions_clear(self);
  int stage = -1;
  for (char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
    *end = '\0';
    if (!*line && stage + 1 < GCC_MAX_STAGES)
      self->of_stage[++stage] = new_functions();
    else if (stage >= 0 && strchr(line, ' '))
      add_function(self->of_stage[stage], line, strchr(line, ' ') + 1);
  }
}

/* Cuts the symbol out of ";; Function NAME (SYMBOL, funcdef_no=...". Returns NULL if it is not
 * there. */
static const char *cut_symbol(char *heading) {
  char *end = g_strrstr(heading, AFTER_SYMBOL);
  char *start = end ? g_strrstr_len(heading, end - heading, " (") : NULL;
  if (!start)
    return NULL;
  *start = *end = '\0';
  const char *symbol = start + strlen(" (");
  return symbol[0] == '<' ? heading + strlen(HEADING) : symbol + (symbol[0] == '*');
}

/* What the statements of a function say of its file. Any but a return may have been inlined. */
typedef struct file_clues {
  const char *of_return;
  const char *of_others;
  bool others_differ;
} file_clues;

/* Reads a line such as "  [a.c:5:10] return _3;". */
static void note_statement(file_clues *clues, const char *line) {
  static GRegex *placed;
  placed =
      placed ?: g_regex_new("^ +\\[(.+?):\\d+:\\d+[^]]*\\] (return\\b)?", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(placed, line, 0, &match))
    return;
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  const char *file = g_intern_string(parts[1]);
  if (parts[2])
    clues->of_return = file;
  clues->others_differ |= clues->of_others && clues->of_others != file;
  clues->of_others = file;
}

/* The clues are those of the last function. GCC names a file from the current folder. */
static void settle_file(GArray *functions, file_clues *clues, const char *root) {
  const char *file = clues->of_return ?: clues->others_differ ? NULL : clues->of_others;
  *clues = (file_clues){0};
  if (!file || !functions->len)
    return;
  g_autofree char *absolute = path_absolute(file);
  g_autofree char *relative = path_relative(absolute, root);
  g_array_index(functions, gcc_function, functions->len - 1).file = g_intern_string(relative);
}

/* Flags cannot tell two visits to a function apart, so only the first counts. `root` is NULL unless
 * the functions are to get their files. */
static GArray *read_dump(const char *path, const char *root) {
  GArray *functions = new_functions();
  FILE *dump = fopen(path, "re");
  if (!dump)
    return functions;
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *line = NULL;
  file_clues clues = {0};
  bool is_first_visit = false;
  for (size_t room = 0; getline(&line, &room, dump) > 0;) {
    const char *uid = g_str_has_prefix(line, HEADING) ? g_strrstr(line, BEFORE_UID) : NULL;
    const char *symbol = uid ? cut_symbol(line) : NULL;
    if (symbol) {
      settle_file(functions, &clues, root);
      is_first_visit = g_hash_table_add(seen, g_strndup(uid, strcspn(uid + 1, ",)") + 1));
      if (is_first_visit)
        add_function(functions, uid + strlen(BEFORE_UID), symbol);
    } else if (root && is_first_visit) {
      note_statement(&clues, line);
    }
  }
  settle_file(functions, &clues, root);
  fclose(dump);
  return functions;
}

/* Even with -w, GCC notes each range: "cc1: note: disable pass tree-dse2 for functions in the range
 * of [3, 7]". The words may be translated or coloured. */
static line_fate take_line(bytes line, void *messages) {
  static GRegex *note;
  note =
      note ?: g_regex_new("^[^ :]+: ?.* (tree|rtl|ipa)-.*\\[\\d+, ?\\d+\\]", G_REGEX_RAW, 0, NULL);
  if (g_regex_match_full(note, (const char *)line.data, (gssize)line.len, 0, 0, NULL, NULL))
    return LINE_DROPPED;
  g_string_append_len(messages, (const char *)line.data, (gssize)line.len);
  return LINE_SHOWN;
}

/* The driver puts all its options into one variable, which may have only 128 KiB. So a spec takes
 * ours past it. */
gcc_attempt gcc_attempt_run(repeated_run *run, const GPtrArray *arguments, const GArray *passes,
                            const char *options, const char *root) {
  g_autoptr(GString) all_options = g_string_new(options);
  g_autoptr(GPtrArray) dumps = g_ptr_array_new_with_free_func((GDestroyNotify)memory_file_free);
  for (guint i = 0; passes && i < passes->len; i++) {
    if (gcc_pass_at(passes, i)->kind != GCC_PASS_WITNESS)
      continue;
    memory_file *dump = memory_file_new(bytes_of(""));
    g_ptr_array_add(dumps, dump);
    g_string_append_printf(all_options, " -fdump-%s%s=%s", gcc_pass_at(passes, i)->name,
                           root ? "-lineno" : "", dump->path);
  }
  g_autoptr(memory_file) response = memory_file_new(bytes_of(all_options->str));
  g_autofree char *spec = g_strdup_printf("*cc1_options:\n+ @%s\n\n", response->path);
  g_autoptr(memory_file) specs = memory_file_new(bytes_of(spec));
  g_autoptr(GPtrArray) line = arguments_copy((char **)arguments->pdata);
  g_ptr_array_add(line, g_strconcat("-specs=", specs->path, NULL));

  gcc_attempt attempt = {.messages = g_string_new(NULL)};
  attempt.wait_status = repeated_run_again(run, (char **)line->pdata, take_line, attempt.messages);
  for (guint stage = 0; stage < dumps->len; stage++)
    attempt.functions.of_stage[stage] = read_dump(((memory_file *)dumps->pdata[stage])->path, root);
  return attempt;
}

void gcc_attempt_clear(gcc_attempt *self) {
  gcc_functions_clear(&self->functions);
  if (self->messages)
    g_string_free(g_steal_pointer(&self->messages), TRUE);
}

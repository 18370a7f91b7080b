#include "client/reduce/source/neighbours.h"

#include "client/ctl/trial/rerun.h"
#include "client/reduce/source/blame.h"
#include "client/reduce/source/flatten.h"
#include "client/reduce/source/merge.h"

/* Reading a file takes several runs of the compiler. */
enum { MOST_FILES = 12, MOST_USERS_AT_ONCE = 2, OBJECTS_AT_ONCE = 200 };

typedef struct neighbour {
  const build_job *job;
  /* From each external symbol of its object to a neighbour_tie. It is empty if nm cannot read that,
   * and then the source's text has to do. */
  GHashTable *symbols;
  char *path, *text;
  /* NULL unless it has been read. */
  parsed_source *source;
  bool is_spent;
} neighbour;

struct neighbour_files {
  const reduce_subject *subject;
  /* Of neighbour. It is NULL until one is wanted. */
  GPtrArray *all;
  unsigned read;
};

static void neighbour_free(void *data) {
  neighbour *self = data;
  g_hash_table_unref(self->symbols);
  g_clear_pointer(&self->source, source_free);
  g_free(self->path);
  g_free(self->text);
  g_free(self);
}

neighbour_files *neighbours_new(const reduce_subject *subject) {
  neighbour_files *self = g_new0(neighbour_files, 1);
  self->subject = subject;
  return self;
}

void neighbours_free(neighbour_files *self) {
  g_clear_pointer(&self->all, g_ptr_array_unref);
  g_free(self);
}

/* ---- What each file has ---- */

/* A line is such as "a.o: name T 0 12". */
static void read_symbol(GHashTable *by_output, char *line) {
  char *rest = g_strrstr(line, ": ");
  if (!rest)
    return;
  *rest = '\0';
  neighbour *file = g_hash_table_lookup(by_output, line);
  g_auto(GStrv) words = g_strsplit(rest + 2, " ", 3);
  if (file && words[0] && words[1] && strlen(words[1]) == 1 &&
      !g_str_has_prefix(words[0], "__gnu_lto"))
    g_hash_table_insert(
        file->symbols, g_strdup(words[0]),
        GINT_TO_POINTER(strchr("Uwv", *words[1]) ? NEIGHBOUR_USES : NEIGHBOUR_DEFINES));
}

static void read_symbols(const neighbour_files *self, const char *program, guint first) {
  g_autoptr(GHashTable) by_output = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) arguments = arguments_copy((char *[]){(char *)program, "-APg", NULL});
  for (guint i = first; i < MIN(first + OBJECTS_AT_ONCE, self->all->len); i++) {
    neighbour *file = self->all->pdata[i];
    if (file->job->output && g_hash_table_insert(by_output, file->job->output, file))
      g_ptr_array_add(arguments, g_strdup(file->job->output));
  }
  program_run run;
  draft_run(self->subject->draft, arguments, NULL, NULL, &run);
  g_auto(GStrv) lines = g_strsplit(run.output ?: "", "\n", -1);
  for (char **line = lines; *line; line++)
    read_symbol(by_output, *line);
}

static void list_files(neighbour_files *self) {
  self->all = g_ptr_array_new_with_free_func(neighbour_free);
  g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_add(paths, job_source(self->subject->compile.job));
  JOBS_EACH (self->subject->answer.tree->jobs, job) {
    if (job->kind != TREE__RECORD__KIND__COMPILE || !job->census || job_is_probe(job) ||
        !g_hash_table_add(paths, job_source(job)))
      continue;
    neighbour *file = g_new(neighbour, 1);
    *file = (neighbour){.job = job,
                        .symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .path = job_source(job)};
    g_ptr_array_add(self->all, file);
  }
  g_autofree char *program = g_find_program_in_path("nm");
  for (guint i = 0; program && i < self->all->len; i += OBJECTS_AT_ONCE)
    read_symbols(self, program, i);
}

static bool may_have(neighbour *file, CXCursor wanted, const char *symbol, neighbour_tie tie) {
  void *found;
  if (g_hash_table_size(file->symbols))
    return g_hash_table_lookup_extended(file->symbols, symbol, NULL, &found) &&
           found == GINT_TO_POINTER(tie);
  if (!file->text && !g_file_get_contents(file->path, &file->text, NULL, NULL))
    file->text = g_strdup("");
  /* A definition's line most often has no indent, or ends the head of a body. */
  g_autofree char *name = g_regex_escape_string(cursor_name(wanted), -1);
  g_autofree char *pattern =
      tie == NEIGHBOUR_USES ? g_strdup_printf("\\b%s\\b", name)
      : wanted.kind == CXCursor_VarDecl
          ? g_strdup_printf("^(?!extern [^=]*$)\\w.*\\b%s\\b", name)
          : g_strdup_printf("(^|[\\w*&:]\\s*)%s\\)?\\s*\\([^;{}]*\\)[^;{}]*\\{", name);
  return strstr(file->text, cursor_name(wanted)) &&
         g_regex_match_simple(pattern, file->text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool has(const parsed_source *source, CXCursor wanted, const char *symbol,
                neighbour_tie tie) {
  GQuark name = g_quark_from_string(cursor_name(wanted));
  const GPtrArray *namesakes = g_hash_table_lookup(source->graph->by_name, GUINT_TO_POINTER(name));
  POINTERS_EACH (source_entity, namesakes, entity)
    if (entity->cursor.kind == wanted.kind && !cursor_is_templated(entity->cursor) &&
        clang_getCursorLinkage(entity->cursor) == CXLinkage_External &&
        g_str_equal(cursor_intern(clang_Cursor_getMangling(entity->cursor)), symbol))
      return tie == NEIGHBOUR_DEFINES ? entity->definition != NULL : entity->users->len > 0;
  return false;
}

/* ---- Joining ---- */

static bool read_file(neighbour_files *self, neighbour *file) {
  const reduce_subject *subject = self->subject;
  if (file->source)
    return true;
  standalone_compile compile;
  g_auto(flat_source) flat = {0};
  if (self->read < MOST_FILES && subject_may_go_on(subject) &&
      standalone_init(&compile, subject->draft, file->job) &&
      g_str_equal(compile.preprocessed_extension, subject->compile.preprocessed_extension) &&
      rerun_has_input(subject->answer.tree, file->job) && flatten_compile(&compile, &flat, NULL)) {
    self->read++;
    file->source = source_parse(subject, flat.text, NULL);
  }
  file->is_spent = !file->source;
  return file->source;
}

/* Returns NULL if there is none, or if it has been handed out. */
static neighbour *find_file(neighbour_files *self, CXCursor wanted, neighbour_tie tie) {
  if (cursor_is_templated(wanted) || clang_getCursorLinkage(wanted) != CXLinkage_External)
    return NULL;
  const char *symbol = cursor_intern(clang_Cursor_getMangling(wanted));
  POINTERS_EACH (neighbour, self->all, file) {
    if (!may_have(file, wanted, symbol, tie))
      continue;
    if (file->is_spent && file->source && tie == NEIGHBOUR_DEFINES &&
        has(file->source, wanted, symbol, tie))
      return NULL;
    if (!file->is_spent && read_file(self, file) && has(file->source, wanted, symbol, tie))
      return file;
  }
  return NULL;
}

static parsed_source *merge(const parsed_source *first, const parsed_source *second) {
  g_autofree char *text = merge_texts(first->graph, second->graph);
  parsed_source *merged = source_parse(first->subject, text, NULL);
  CURSORS_EACH (first->blamed, blamed)
    if (merged && !cursor_is_templated(*blamed))
      blame_symbol(merged->graph, cursor_intern(clang_Cursor_getMangling(*blamed)), merged->blamed);
  return merged;
}

parsed_source *neighbours_join(neighbour_files *self, const parsed_source *source,
                               const GArray *wanted, neighbour_tie tie) {
  if (!self->all)
    list_files(self);
  parsed_source *joined = NULL;
  unsigned count = 0;
  CURSORS_EACH (wanted, cursor) {
    neighbour *file;
    while ((tie == NEIGHBOUR_DEFINES || count < MOST_USERS_AT_ONCE) &&
           (file = find_file(self, *cursor, tie))) {
      file->is_spent = true;
      count++;
      parsed_source *larger = merge(joined ?: source, file->source);
      if (larger && joined)
        source_free(joined);
      joined = larger ?: joined;
      if (tie == NEIGHBOUR_DEFINES)
        break;
    }
  }
  return joined;
}

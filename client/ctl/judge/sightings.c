#include "client/ctl/judge/sightings.h"

#include "client/checks/checks.h"
#include "client/checks/log_path.h"
#include "client/ctl/judge/sanitizer_reports.h"

enum {
  MAX_SIGHTINGS = 500,
  MAX_TOTAL_BYTES = 512 << 10,
  MAX_NAME_BYTES = 4096,
  MAX_DETAIL_BYTES = 300,
  MAX_LINE_BYTES = 64 << 10,
};

/* ---- The list ---- */

typedef struct collected_sightings {
  /* Arrays that own their sightings. Each gets the room that those before it leave. */
  GPtrArray *checked;
  GPtrArray *unchecked;
  GPtrArray *shared_memory;
  /* The set of what tells those apart, as GBytes. */
  GHashTable *seen;
} collected_sightings;

static void cut(bytes *text, size_t length) { text->len = MIN(text->len, length); }

static void cut_fields(PB(Sighting) *sighting) {
  cut(&sighting->symbol, MAX_NAME_BYTES);
  cut(&sighting->pipeline, MAX_NAME_BYTES);
  cut(&sighting->detail, MAX_DETAIL_BYTES);
  if (sighting->place)
    cut(&sighting->place->file, MAX_NAME_BYTES);
  if (sighting->other)
    cut(&sighting->other->file, MAX_NAME_BYTES);
  for (size_t i = 0; i < sighting->n_stack; i++)
    cut(&sighting->stack[i], MAX_DETAIL_BYTES);
}

/* The values, and the way there, differ from one process to the next. */
static GBytes *identify(const PB(Sighting) *sighting) {
  PB(Sighting) lasting = *sighting;
  lasting.detail = (bytes){0};
  lasting.n_stack = 0;
  return message_pack(&lasting);
}

/* A sighting_fn, for a collected_sightings. */
static void add(PB(Sighting) *sighting, void *list) {
  collected_sightings *self = list;
  GPtrArray *same_kind = !sighting->unchecked                                 ? self->checked
                         : sighting->promise == PB_(PROMISE__PROMISE_NO_RACE) ? self->shared_memory
                                                                              : self->unchecked;
  cut_fields(sighting);
  if (same_kind->len < MAX_SIGHTINGS && g_hash_table_add(self->seen, identify(sighting)))
    g_ptr_array_add(same_kind, sighting);
  else
    message_free(sighting);
}

/* ---- The log of the checks ---- */

/* checks.h describes a line. */
enum { SITE_PIPELINE, SITE_SYMBOL, SITE_FILE, SITE_LINE, SITE_FIELDS };
enum {
  FIELD_PROMISE,
  FIELD_FLAGS,
  FIELD_SITE,
  FIELD_OTHER = FIELD_SITE + SITE_FIELDS,
  FIELD_DETAIL = FIELD_OTHER + SITE_FIELDS,
  FIELD_COUNT,
};

/* g_strcompress would warn of a backslash at the end. */
static bytes unescape(const char *field) {
  g_autofree char *padded = g_strconcat(field, " ", NULL);
  char *text = g_strcompress(padded);
  if (g_str_has_suffix(text, " "))
    text[strlen(text) - 1] = '\0';
  return bytes_of(text);
}

static PB(Place) *parse_place(char *const *site) {
  if (!*site[SITE_FILE])
    return NULL;
  PB(Place) *place = message_new(&bisect__v1__place__descriptor);
  place->file = unescape(site[SITE_FILE]);
  guint64 line = 0;
  g_ascii_string_to_unsigned(site[SITE_LINE], 10, 0, UINT32_MAX, &line, NULL);
  place->line = (uint32_t)line;
  return place;
}

/* Returns NULL unless the line is a sighting. */
static PB(Sighting) *parse_line(const char *line) {
  g_auto(GStrv) fields = g_strsplit(line, "\t", FIELD_COUNT);
  guint64 promise, flags;
  if (g_strv_length(fields) != FIELD_COUNT ||
      !g_ascii_string_to_unsigned(fields[FIELD_PROMISE], 10, 0, INT_MAX, &promise, NULL) ||
      !g_ascii_string_to_unsigned(fields[FIELD_FLAGS], 10, 0, INT_MAX, &flags, NULL) ||
      !protobuf_c_enum_descriptor_get_value(&bisect__v1__promise__descriptor, (int)promise))
    return NULL;
  PB(Sighting) *sighting = message_new(&bisect__v1__sighting__descriptor);
  sighting->promise = (PB(Promise))promise;
  sighting->unchecked = (flags & CHECK_FLAG_UNCHECKED) != 0;
  sighting->writes = (flags & CHECK_FLAG_WRITES) != 0;
  sighting->pipeline = unescape(fields[FIELD_SITE + SITE_PIPELINE]);
  sighting->symbol = unescape(fields[FIELD_SITE + SITE_SYMBOL]);
  sighting->place = parse_place(fields + FIELD_SITE);
  sighting->other = parse_place(fields + FIELD_OTHER);
  sighting->detail = bytes_copy(bytes_of(fields[FIELD_DETAIL]));
  return sighting;
}

/* Returns the line at `*offset`, for g_free, and moves past it. Returns NULL if no whole line is
 * left: the last may have been cut short with its process. */
static char *next_line(GBytes *content, size_t *offset) {
  size_t size = 0;
  const char *text = content ? g_bytes_get_data(content, &size) : NULL;
  const char *end = *offset < size ? memchr(text + *offset, '\n', size - *offset) : NULL;
  if (!end)
    return NULL;
  const char *start = text + *offset;
  *offset = (size_t)(end - text) + 1;
  return g_strndup(start, MIN((size_t)(end - start), MAX_LINE_BYTES));
}

static char *checks_log_path(const work_tree *tree) {
  return tree_path(tree, TREE_SIGHTINGS_FOLDER "/" CHECK_LOG_NAME);
}

bool sightings_have_log(const work_tree *tree) {
  g_autofree char *path = checks_log_path(tree);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void read_checks_log(const char *path, collected_sightings *list) {
  g_autoptr(GBytes) content = file_map(path);
  size_t offset = 0;
  for (char *line; (line = next_line(content, &offset)); g_free(line)) {
    PB(Sighting) *sighting = parse_line(line);
    if (sighting)
      add(sighting, list);
  }
}

/* ---- The sanitizers' logs ---- */

/* Their names end in the ids of their processes, which mostly rise with time. */
static int compare_names(const void *a, const void *b) {
  return strverscmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *sightings_sanitizer_logs(const work_tree *tree) {
  g_autofree char *folder = tree_path(tree, TREE_SIGHTINGS_FOLDER);
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));)
    if (g_str_has_prefix(name, CHECK_LOG_NAME CHECK_SANITIZER_LOG_SUFFIX))
      g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  g_ptr_array_sort(paths, compare_names);
  return paths;
}

static void read_sanitizer_logs(const work_tree *tree, collected_sightings *list) {
  g_autoptr(GPtrArray) paths = sightings_sanitizer_logs(tree);
  sanitizer_reports *reports = sanitizer_reports_new(add, list);
  for (guint i = 0; i < paths->len; i++) {
    g_autoptr(GBytes) content = file_map(paths->pdata[i]);
    size_t offset = 0;
    for (char *line; (line = next_line(content, &offset)); g_free(line))
      sanitizer_reports_read_line(reports, line);
    sanitizer_reports_end_log(reports);
  }
  sanitizer_reports_free(reports);
}

void sightings_read(const work_tree *tree, PB(RecordVerdictRequest) *verdict) {
  g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(message_free);
  g_autoptr(GHashTable) seen =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  collected_sightings list = {all, g_ptr_array_new_with_free_func(message_free),
                              g_ptr_array_new_with_free_func(message_free), seen};
  g_autofree char *log_path = checks_log_path(tree);
  read_checks_log(log_path, &list);
  read_sanitizer_logs(tree, &list);
  g_ptr_array_extend_and_steal(all, list.unchecked);
  g_ptr_array_extend_and_steal(all, list.shared_memory);

  size_t size = 0;
  for (guint i = 0; i < MIN(all->len, MAX_SIGHTINGS); i++) {
    size += bisect__v1__sighting__get_packed_size(all->pdata[i]);
    if (size <= MAX_TOTAL_BYTES)
      MESSAGE_APPEND(verdict, sightings, message_copy(all->pdata[i]));
  }
}

#include "daemon/session/option_check.h"

enum { MAX_SUGGESTIONS = 5, MAX_COMPARED_BYTES = 128 };

/* Levenshtein's distance between the beginnings of two names, whatever their letter case. */
static size_t edit_distance(const char *a, const char *b) {
  size_t length = strnlen(b, MAX_COMPARED_BYTES);
  size_t row[MAX_COMPARED_BYTES + 1];
  for (size_t j = 0; j <= length; j++)
    row[j] = j;
  for (size_t i = 0; a[i] && i < MAX_COMPARED_BYTES; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < length; j++) {
      size_t replace = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j]));
      diagonal = row[j + 1];
      size_t insert = MIN(row[j], row[j + 1]) + 1;
      row[j + 1] = MIN(replace, insert);
    }
  }
  return row[length];
}

typedef struct suggestion {
  const char *spelling;
  size_t distance;
} suggestion;

static int compare_suggestions(const void *a, const void *b) {
  const suggestion *first = a;
  const suggestion *second = b;
  int order = (first->distance > second->distance) - (first->distance < second->distance);
  return order ?: strcmp(first->spelling, second->spelling);
}

/* Lists, for g_free, the nearest spelling and those that are almost as near. */
static char *nearest_spellings(const char *name, const GList *spellings) {
  g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(suggestion));
  for (const GList *link = spellings; link; link = link->next) {
    /* Part of a long name, such as "vectorize", is as near as a slip of one letter. */
    suggestion next = {link->data,
                       strcasestr(link->data, name) ? 1 : edit_distance(name, link->data)};
    g_array_append_val(ranked, next);
  }
  g_array_sort(ranked, compare_suggestions);
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < MIN(ranked->len, MAX_SUGGESTIONS); i++) {
    const suggestion *next = &g_array_index(ranked, suggestion, i);
    if (next->distance <= g_array_index(ranked, suggestion, 0).distance + 1)
      g_string_append_printf(text, "%s%s", i ? ", " : "", next->spelling);
  }
  return g_string_free(text, FALSE);
}

/* An option whose values must be among the names of one set that the census gathered. */
typedef struct naming_option {
  const char *flag;
  const bytes *values;
  size_t n_values;
  name_set_kind set;
} naming_option;

static bool check_option(const session_trial *trial, naming_option option, GError **error) {
  bool names_passes = option.set == NAMES_PASSES;
  GCompareFunc compare = (GCompareFunc)(names_passes ? g_ascii_strcasecmp : strcmp);
  g_autoptr(GList) existing = g_hash_table_get_keys(trial->reports.names[option.set]);
  for (size_t i = 0; i < option.n_values; i++) {
    g_autofree char *name = bytes_to_text(option.values[i]);
    if (g_list_find_custom(existing, name, compare))
      continue;
    g_autofree char *nearest = nearest_spellings(name, existing);
    const char *fault = names_passes ? "of that name ran" : "asked about that rule";
    const char *why_none =
        names_passes ? "its compilers named no pass" : "only a pass that uses libbisect has rules";
    return status_fail(error, RPC_INVALID_ARGUMENT, "%s '%s': no pass %s in this build; %s%s",
                       option.flag, name, fault, existing ? "the nearest are " : why_none, nearest);
  }
  return true;
}

static gboolean is_limit_only(G_GNUC_UNUSED void *key, void *pipeline, G_GNUC_UNUSED void *data) {
  return ((PB(Pipeline) *)pipeline)->steps && pipeline_is_limit_only(pipeline);
}

static bool check_passes_can_be_kept(const session_trial *trial, GError **error) {
  const PB(Options) *options = trial->owner->summary->options;
  const PB(Pipeline) *unable = options->n_keep || options->n_only
                                   ? g_hash_table_find(trial->reports.closed, is_limit_only, NULL)
                                   : NULL;
  return !unable || status_fail(error, RPC_INVALID_ARGUMENT, "%s needs an adapter for %.*s: %.*s",
                                options->n_keep ? "--keep" : "--only", BYTES_ARG(unable->compiler),
                                BYTES_ARG(unable->way->why));
}

bool option_check_names(const session_trial *trial, GError **error) {
  if (!check_passes_can_be_kept(trial, error))
    return false;
  /* A build that failed or compiled nothing has not shown which passes there are. */
  if (session_trial_build_failed(trial) || !g_hash_table_size(trial->reports.closed))
    return true;
  const PB(Options) *options = trial->owner->summary->options;
  const naming_option checked[] = {
      {"--keep", options->keep, options->n_keep, NAMES_PASSES},
      {"--only", options->only, options->n_only, NAMES_PASSES},
      {"--disable-rule", options->disabled_rules, options->n_disabled_rules, NAMES_RULES},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(checked); i++)
    if (!check_option(trial, checked[i], error))
      return false;
  return true;
}

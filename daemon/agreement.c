#include "agreement.h"

#include <inttypes.h>

#include "reports.h"

enum { MAX_SUGGESTIONS = 5, MAX_COMPARED_BYTES = 128 };

/* Each of these returns the difference in words, for g_free, or NULL. */

static char *compare_pipeline(const PB(Pipeline) *first, const PB(Pipeline) *later) {
  if (!bytes_equal(first->compiler, later->compiler))
    return g_strdup_printf("'%.*s' was compiled by %.*s, not %.*s", BYTES_ARG(first->key),
                           BYTES_ARG(later->compiler), BYTES_ARG(first->compiler));
  if (first->steps != later->steps)
    return g_strdup_printf("'%.*s' has %" PRIu64 " steps, not %" PRIu64, BYTES_ARG(first->key),
                           later->steps, first->steps);
  if (first->steps_digest && later->steps_digest && first->steps_digest != later->steps_digest)
    return g_strdup_printf("'%.*s' has other steps", BYTES_ARG(first->key));
  return NULL;
}

static char *compare_shared_pipelines(const trial *later) {
  const census *known = later->owner->known;
  char *difference = NULL;
  for (size_t i = 0; !difference && i < census_size(known); i++) {
    const PB(Pipeline) *own = reports_lookup(later->closed, census_at(known, i)->key);
    difference = own ? compare_pipeline(census_at(known, i), own) : NULL;
  }
  return difference;
}

static char *compare_keys(const trial *later) {
  const census *known = later->owner->known;
  for (size_t i = 0; i < census_size(known); i++)
    if (!reports_lookup(later->closed, census_at(known, i)->key))
      return g_strdup_printf("'%.*s' was not compiled", BYTES_ARG(census_at(known, i)->key));
  const char *extra = NULL;
  GHashTableIter at;
  g_hash_table_iter_init(&at, later->closed);
  for (void *key, *pipeline; g_hash_table_iter_next(&at, &key, &pipeline);) {
    if (!census_find(known, bytes_of(key), NULL) && !reports_is_probe(later, pipeline) &&
        (!extra || strcmp(key, extra) < 0))
      extra = key;
  }
  return extra ? g_strdup_printf("'%s' is not in the session's build", extra) : NULL;
}

static char *compare_sources(const PB(Build) *first, const PB(Build) *later) {
  bool differ = first && later && first->sources_digest.len && later->sources_digest.len &&
                !bytes_equal(first->sources_digest, later->sources_digest);
  return differ ? g_strdup("the sources differ") : NULL;
}

static char *compare_builds(const trial *first, const trial *later) {
  char *difference = compare_shared_pipelines(later);
  if (difference)
    return difference;
  difference = compare_keys(later);
  if (!difference)
    return compare_sources(first->record->build, later->record->build);
  /* A failed build stops wherever -j happened to be, and its digest covers only what it reached. */
  if (trial_build_failed(first))
    g_clear_pointer(&difference, g_free);
  return difference;
}

bool agreement_check_census(const trial *later, PB(Verdict) verdict, GError **error) {
  const PB(Session) *summary = later->owner->summary;
  const trial *first = later->owner->census_trial;
  if (!first)
    return true;
  g_autofree char *difference = compare_builds(first, later);
  if (difference)
    return status_fail(error, RPC_FAILED_PRECONDITION,
                       "this build differs from the census of session '%s': %s; use the same "
                       "sources, flags and compiler, or another session",
                       summary->name, difference);
  if (verdict == PB_(VERDICT__VERDICT_GOOD) && first->record->verdict != verdict &&
      !summary->options->flaky)
    return status_fail(error, RPC_FAILED_PRECONDITION,
                       "the test passes here but failed in the census of session '%s'; if it fails "
                       "only at times, start a session with --flaky",
                       summary->name);
  return true;
}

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

typedef struct candidate {
  const char *spelling;
  size_t distance;
} candidate;

static int compare_candidates(const void *a, const void *b) {
  const candidate *first = a;
  const candidate *second = b;
  int order = (first->distance > second->distance) - (first->distance < second->distance);
  return order ?: strcmp(first->spelling, second->spelling);
}

static char *nearest_spellings(const char *name, const GList *spellings) {
  g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(candidate));
  for (const GList *link = spellings; link; link = link->next) {
    /* Part of a long name, such as "vectorize", is as near as a slip of one letter. */
    candidate next = {link->data,
                      strcasestr(link->data, name) ? 1 : edit_distance(name, link->data)};
    g_array_append_val(ranked, next);
  }
  g_array_sort(ranked, compare_candidates);
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < MIN(ranked->len, MAX_SUGGESTIONS); i++) {
    const candidate *next = &g_array_index(ranked, candidate, i);
    if (next->distance <= g_array_index(ranked, candidate, 0).distance + 1)
      g_string_append_printf(text, "%s%s", i ? ", " : "", next->spelling);
  }
  return g_string_free(text, FALSE);
}

static bool check_names(const char *option, const bytes *names, size_t count, GList *spellings,
                        GError **error) {
  for (size_t i = 0; i < count; i++) {
    g_autofree char *name = bytes_to_text(names[i]);
    if (g_list_find_custom(spellings, name, (GCompareFunc)g_ascii_strcasecmp))
      continue;
    g_autofree char *nearest = nearest_spellings(name, spellings);
    return status_fail(error, RPC_INVALID_ARGUMENT,
                       "%s '%s': no pass of that name ran in this build; %s%s", option, name,
                       spellings ? "the nearest are " : "its compilers named no pass", nearest);
  }
  return true;
}

static bool check_rules(const trial *open, const PB(Options) *options, GError **error) {
  g_autoptr(GList) rules = g_hash_table_get_keys(open->names[NAMES_RULES]);
  for (size_t i = 0; i < options->n_disabled_rules; i++) {
    g_autofree char *name = bytes_to_text(options->disabled_rules[i]);
    if (g_hash_table_contains(open->names[NAMES_RULES], name))
      continue;
    g_autofree char *nearest = nearest_spellings(name, rules);
    return status_fail(
        error, RPC_INVALID_ARGUMENT,
        "--disable-rule '%s': no pass asked about that rule in this build; %s%s", name,
        rules ? "the nearest are " : "only a pass that uses libbisect has rules", nearest);
  }
  return true;
}

bool agreement_check_passes(const trial *open, GError **error) {
  /* A build that failed or compiled nothing has not shown which passes there are. */
  if (trial_build_failed(open) || !g_hash_table_size(open->closed))
    return true;
  const PB(Options) *options = open->owner->summary->options;
  g_autoptr(GList) spellings = g_hash_table_get_keys(open->names[NAMES_PASSES]);
  return check_names("--keep", options->keep, options->n_keep, spellings, error) &&
         check_names("--only", options->only, options->n_only, spellings, error) &&
         check_rules(open, options, error);
}

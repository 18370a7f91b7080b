#include "daemon/session/census_check.h"

#include <inttypes.h>

/* Each compare_ function returns the first difference in words, for g_free, or NULL if none. */

static char *compare_pipeline(const PB(Pipeline) *first, const PB(Pipeline) *later) {
  if (!bytes_equal(first->compiler, later->compiler))
    return g_strdup_printf("'%.*s' was compiled by %.*s, not %.*s", BYTES_ARG(first->key),
                           BYTES_ARG(later->compiler), BYTES_ARG(first->compiler));
  if (pipeline_way(first) != pipeline_way(later)) {
    const PB(Pipeline) *worse = pipeline_way(first) > pipeline_way(later) ? first : later;
    return g_strdup_printf("%.*s is searched in another way %s (%.*s)", BYTES_ARG(worse->compiler),
                           worse == later ? "here" : "there", BYTES_ARG(worse->way->why));
  }
  if (first->steps != later->steps)
    return g_strdup_printf("'%.*s' has %" PRIu64 " steps, not %" PRIu64, BYTES_ARG(first->key),
                           later->steps, first->steps);
  if (first->steps_digest && later->steps_digest && first->steps_digest != later->steps_digest)
    return g_strdup_printf("'%.*s' has other steps", BYTES_ARG(first->key));
  return NULL;
}

static char *compare_shared_pipelines(const session_trial *later) {
  const census *known = later->owner->census;
  for (size_t i = 0; i < census_size(known); i++) {
    const PB(Pipeline) *first = census_at(known, i);
    const PB(Pipeline) *own = pipeline_reports_find_closed(&later->reports, first->key);
    char *difference = own ? compare_pipeline(first, own) : NULL;
    if (difference)
      return difference;
  }
  return NULL;
}

/* Returns the lowest key that only `later` has, so that the message does not depend on hashing. */
static const char *find_extra_key(const session_trial *later) {
  const char *lowest = NULL;
  GHashTableIter at;
  g_hash_table_iter_init(&at, later->reports.closed);
  for (void *key, *pipeline; g_hash_table_iter_next(&at, &key, &pipeline);) {
    bool is_extra = !census_find(later->owner->census, bytes_of(key), NULL) &&
                    !pipeline_reports_is_probe(&later->reports, pipeline);
    if (is_extra && (!lowest || strcmp(key, lowest) < 0))
      lowest = key;
  }
  return lowest;
}

static char *compare_keys(const session_trial *later, bool complete) {
  const census *known = later->owner->census;
  for (size_t i = 0; complete && i < census_size(known); i++) {
    bytes key = census_at(known, i)->key;
    if (!pipeline_reports_find_closed(&later->reports, key))
      return g_strdup_printf("'%.*s' was not compiled", BYTES_ARG(key));
  }
  const char *extra = find_extra_key(later);
  return extra ? g_strdup_printf("'%s' is not in the session's build", extra) : NULL;
}

static char *compare_sources(const PB(Build) *first, const PB(Build) *later) {
  bool both_known = first && later && first->sources_digest.len && later->sources_digest.len;
  if (both_known && !bytes_equal(first->sources_digest, later->sources_digest))
    return g_strdup("the sources differ");
  return NULL;
}

static char *compare_builds(const session_trial *first, const session_trial *later, bool complete) {
  char *difference = compare_shared_pipelines(later);
  if (difference)
    return difference;
  difference = compare_keys(later, complete);
  if (!difference)
    return compare_sources(first->record->build, later->record->build);
  /* A build that fails stops wherever -j happened to be. So other keys are no difference then, and
   * nor are the digests of the sources, which cover only what each build reached. */
  if (session_trial_build_failed(first))
    g_clear_pointer(&difference, g_free);
  return difference;
}

bool census_check_matches_session(const session_trial *later, PB(Verdict) verdict, bool complete,
                                  GError **error) {
  const PB(Session) *summary = later->owner->summary;
  const session_trial *first = later->owner->census_trial;
  if (!first)
    return true;
  g_autofree char *difference = compare_builds(first, later, complete);
  if (difference)
    return status_fail(error, RPC_FAILED_PRECONDITION,
                       "this build differs from the census of session '%s': %s; use the same "
                       "sources, flags and compiler, or another session",
                       summary->name, difference);
  return census_check_verdict(later->owner, verdict, error);
}

bool census_check_verdict(const session *owner, PB(Verdict) verdict, GError **error) {
  const PB(Session) *summary = owner->summary;
  const session_trial *first = owner->census_trial;
  bool passes_only_here =
      verdict == PB_(VERDICT__VERDICT_GOOD) && first->record->verdict == PB_(VERDICT__VERDICT_BAD);
  if (passes_only_here && !summary->options->flaky)
    return status_fail(error, RPC_FAILED_PRECONDITION,
                       "the test passes here but failed in the census of session '%s'; if it fails "
                       "only at times, start a session with --flaky",
                       summary->name);
  return true;
}

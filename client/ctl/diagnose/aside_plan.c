#include "client/ctl/diagnose/aside_plan.h"

#include "client/ctl/result/culprit_text.h"

aside_scope aside_scope_for_limits(const PB(Culprit) *culprit) {
  return culprit && culprit_needs_rest_held(culprit) ? ASIDE_REST_HELD : ASIDE_WHOLE_BUILD;
}

/* Returns the plan of the last trial that limited the culprit's pipeline, or NULL. */
static const PB(Plan) *find_limit(const GPtrArray *trials, const PB(Culprit) *culprit, bool mixed) {
  for (guint i = trials->len; i-- > 0;) {
    const PB(Plan) *tried = ((const PB(Trial) *)trials->pdata[i])->plan;
    if (tried && tried->cut && bytes_equal(tried->cut->pipeline, culprit->pipeline->key) &&
        (mixed ? tried->mix && tried->mix->grain == GRAIN(STEPS) : !tried->experiment))
      return tried;
  }
  return NULL;
}

static bool has_bit(bytes bits, size_t index) {
  return index / 8 < bits.len && bits.data[index / 8] & 1U << index % 8;
}

static void set_bit(bytes *bits, size_t index) {
  size_t length = MAX(bits->len, index / 8 + 1);
  bits->data = g_realloc(bits->data, length);
  memset(bits->data + bits->len, 0, length - bits->len);
  bits->len = length;
  bits->data[index / 8] |= (uint8_t)(1U << index % 8);
}

static bool hold(PB(Plan) *plan, const local_trial *current, const PB(Culprit) *other,
                 GError **error) {
  g_autoptr(GPtrArray) pipelines =
      connection_list_pipelines(current->daemon, current->session->name, error);
  if (!pipelines)
    return false;
  if (!plan->mix)
    plan->mix = message_new(&bisect__v1__plan__mix__descriptor);
  plan->mix->links |= culprit_is_links(other);
  for (guint i = 0; i < pipelines->len; i++)
    if (bytes_equal(pipeline_job_key(pipelines->pdata[i]), pipeline_job_key(other->pipeline)))
      set_bit(&plan->mix->held, i);
  return true;
}

static PB(Plan__Override) *override_for(PB(Plan) *plan, bytes pipeline) {
  for (size_t i = 0; i < plan->n_overrides; i++)
    if (bytes_equal(plan->overrides[i]->pipeline, pipeline))
      return plan->overrides[i];
  PB(Plan__Override) *added = message_new(&bisect__v1__plan__override__descriptor);
  added->pipeline = bytes_copy(pipeline);
  MESSAGE_APPEND(plan, overrides, added);
  return added;
}

static void skip(PB(Plan) *plan, const PB(Culprit) *other) {
  PB(Plan__Override) *part = override_for(plan, other->pipeline->key);
  MESSAGE_APPEND(part, skip, message_copy(other->step->id));
}

/* A plan outside the search has no cut, so this spells one as overrides. */
static bool skip_later(PB(Plan) *plan, const local_trial *current, const PB(Plan) *tried,
                       GError **error) {
  g_autoptr(GPtrArray) pipelines =
      connection_list_pipelines(current->daemon, current->session->name, error);
  bool is_later = false;
  for (guint i = 0; pipelines && i < pipelines->len; i++) {
    bytes key = ((const PB(Pipeline) *)pipelines->pdata[i])->key;
    if (is_later && !has_bit(tried->in_full, i))
      override_for(plan, key)->capped = true;
    is_later |= bytes_equal(key, tried->cut->pipeline);
  }
  return pipelines != NULL;
}

static bool follow_search(PB(Plan) *plan, const local_trial *current, const PB(Culprit) *culprit,
                          aside_scope scope, GError **error) {
  g_autoptr(GPtrArray) trials =
      connection_list_trials(current->daemon, current->session->name, error);
  const PB(Plan) *tried = trials ? find_limit(trials, culprit, scope == ASIDE_REST_HELD) : NULL;
  if (tried && scope == ASIDE_LATER_SKIPPED)
    return skip_later(plan, current, tried, error);
  if (tried)
    plan->mix = message_copy(tried->mix);
  return trials != NULL;
}

static bool shares_job(const PB(Culprit) *a, const PB(Culprit) *b) {
  return b && bytes_equal(pipeline_job_key(a->pipeline), pipeline_job_key(b->pipeline));
}

/* While another bug is there, nothing done about this one would make the test pass. */
PB(Plan) *aside_plan_new(const local_trial *current, const session_answer *answer,
                         aside_scope scope, GError **error) {
  AUTO_MESSAGE PB(Plan) *plan = message_new(&bisect__v1__plan__descriptor);
  if (scope != ASIDE_WHOLE_BUILD && !follow_search(plan, current, answer->culprit, scope, error))
    return NULL;
  for (size_t i = 0; i < answer->conclusion->n_culprits; i++) {
    const PB(Culprit) *other = answer->conclusion->culprits[i];
    if (other == answer->culprit)
      continue;
    if (!other->difference)
      skip(plan, other);
    else if (!shares_job(other, answer->step) && !hold(plan, current, other, error))
      return NULL;
  }
  message_sort_overrides(plan);
  return g_steal_pointer(&plan);
}

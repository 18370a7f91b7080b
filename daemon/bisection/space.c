/* Orders the plans of one set of adjustments, and says where the culprit is likely to be.
 *
 * A bisection is shortest if each probe halves the probability, which is not the same as halving
 * the steps. So every step has a prior probability of being the culprit. pipeline_prior.c shares
 * the total among the pipelines. Within a pipeline it is spread evenly, until a listing says which
 * steps changed the code, and in which functions. No step's prior is ever zero, so a wrong guess
 * costs trials and never the answer.
 *
 * Example: a.c has 37%, and b.c has 63% and 900 steps. The prior at limit 450 in b.c is 37% and
 * half of 63%, about 68%. */
#include "daemon/bisection/space.h"

#include "daemon/plan/plan.h"
#include "daemon/plan/step_prior.h"
#include "lib/support/message.h"

/* Returns the index of the pipeline that the trial was to list, or SIZE_MAX. */
static size_t listed_pipeline(const search_space *self, const observation *seen) {
  size_t pipeline = SIZE_MAX;
  if (seen->trial->plan->detail_pipeline.len)
    census_find(self->search->census, seen->trial->plan->detail_pipeline, &pipeline);
  return pipeline;
}

static cut_point end_of(const search_space *self, size_t pipeline) {
  return adjustments_first_cut(self->adjustments, self->search->census, pipeline + 1);
}

static bool divides_steps(const search_space *self) {
  return adjustments_grain(self->adjustments) == GRAIN(STEPS);
}

/* Covers what in the plan can change the steps of the pipeline. */
static digest skips_digest(const PB(Plan) *plan, const PB(Pipeline) *pipeline) {
  digest sum = {{0}};
  if (plan->mix && pipeline->stage == PB_(STAGE__STAGE_LINK))
    digest_add(&sum, plan->mix->held.data, plan->mix->held.len);
  for (size_t i = 0; i < plan->n_overrides; i++) {
    const PB(Plan__Override) *override = plan->overrides[i];
    for (size_t j = 0; j < override->n_skip; j++) {
      const PB(StepId) *step = override->skip[j];
      digest_add(&sum, override->pipeline.data, override->pipeline.len);
      digest_add_number(&sum, digest_step(step->occurrence, step->pass, step->unit, step->symbol));
    }
  }
  return sum;
}

/* A later pipeline of the same job may feed this one. */
static bool has_later_sibling(const census *known, size_t index) {
  size_t count;
  const size_t *siblings = census_job(known, pipeline_job_key(census_at(known, index)), &count);
  return siblings[count - 1] != index;
}

/* Whether the trial lists a pipeline in full, with the steps that it has in this space. Skips
 * change a pipeline's steps, so those must be the same. The rest of the plan may differ, unless
 * the pipeline's input may depend on it or the listing came back empty; then only the very same
 * plan counts. A job that ran alone read what an earlier plan had generated. */
static bool is_listing_for_space(const search_space *self, const observation *seen) {
  const census *known = self->search->census;
  size_t pipeline = listed_pipeline(self, seen);
  if (pipeline == SIZE_MAX || cut_pipeline(seen->key.at) <= pipeline ||
      plan_find_transformation_limit(seen->trial->plan))
    return false;
  AUTO_MESSAGE PB(Plan) *wanted =
      adjustments_to_plan(self->adjustments, known, end_of(self, pipeline));
  const PB(Pipeline) *listed = census_at(known, pipeline);
  bool input_varies = state_input_varies(self->search, listed);
  if (input_varies && seen->trial->only_job.len)
    return false;
  if (!seen->steps || input_varies || has_later_sibling(known, pipeline))
    return plan_keys_equal(seen->key, plan_key_of(wanted, known));
  return digest_equal(skips_digest(seen->trial->plan, listed), skips_digest(wanted, listed));
}

/* Returns a trial that was to list the pipeline, if possible one that did, or NULL. */
static const observation *find_listing(const search_space *self, size_t pipeline) {
  const observation *found = NULL;
  bytes key = census_at(self->search->census, pipeline)->key;
  for (size_t i = 0; i < self->listings->len && !(found && found->steps); i++) {
    const observation *seen = self->listings->pdata[i];
    if (bytes_equal(seen->trial->plan->detail_pipeline, key))
      found = seen;
  }
  return found;
}

const step_list *space_step_list(const search_space *self, size_t pipeline) {
  const observation *listing = find_listing(self, pipeline);
  return listing ? listing->steps : NULL;
}

bool space_request_step_list(const search_space *self, size_t pipeline) {
  if (!divides_steps(self) || find_listing(self, pipeline))
    return false;
  state_request_listing(self->search, LISTING, self->adjustments, end_of(self, pipeline), pipeline);
  return true;
}

/* Returns the pipeline's number of steps. Skips and generated input change it, so a listing
 * overrules the census. In a mix, a file counts as one step, or has one for each group of
 * functions and a last one that leads from the mixed object to the ordinary one. */
static uint64_t length_of(const search_space *self, size_t pipeline) {
  if (!divides_steps(self))
    return self->adjustments.mix->groups + 1;
  const step_list *steps = space_step_list(self, pipeline);
  uint64_t length =
      steps ? step_list_count(steps) : census_at(self->search->census, pipeline)->steps;
  return CLAMP(length, adjustments_min_limit(self->adjustments, pipeline) + 1, UINT32_MAX);
}

static cut_point canonical(const search_space *self, cut_point at) {
  const census *known = self->search->census;
  size_t pipeline = cut_pipeline(at);
  cut_point start = adjustments_first_cut(self->adjustments, known, pipeline);
  if (at <= start || start == cut_all_on(known))
    return start;
  return cut_limit(at) < length_of(self, pipeline) ? at : end_of(self, pipeline);
}

cut_point space_cut(const search_space *self, size_t pipeline, uint64_t limit) {
  return canonical(self, cut_at(pipeline, limit));
}

/* Returns plan_key.rest for the plan at a cut. That is the same for all limits above 0 in one
 * pipeline, so they share an entry of the cache. */
static digest rest_at(const search_space *self, cut_point at) {
  cut_point alike = cut_at(cut_pipeline(at), cut_limit(at) > 0);
  plan_key *key = g_hash_table_lookup(self->keys, &alike);
  if (!key) {
    key = g_new(plan_key, 1);
    *key = (plan_key){alike, plan_key_at(self->adjustments, self->search->census, at).rest};
    g_hash_table_insert(self->keys, &key->at, key);
  }
  return key->rest;
}

bool space_contains(const search_space *self, plan_key key) {
  return canonical(self, key.at) == key.at && digest_equal(key.rest, rest_at(self, key.at));
}

/* Returns the sample at a cut, and inserts an empty one if there is none. */
static space_sample *sample_at(search_space *self, cut_point at) {
  size_t index = self->n_samples;
  while (index > 0 && self->samples[index - 1].at >= at)
    index--;
  if (index == self->n_samples || self->samples[index].at != at) {
    memmove(&self->samples[index + 1], &self->samples[index],
            (self->n_samples - index) * sizeof(space_sample));
    self->n_samples++;
    self->samples[index] = (space_sample){.at = at};
  }
  return &self->samples[index];
}

void space_init(search_space *self, search_state *search, adjustment_set adjustments,
                cut_point top) {
  *self = (search_space){.search = search,
                         .adjustments = adjustments,
                         .samples = g_new(space_sample, search->n_finished + 2),
                         .listings = g_ptr_array_new(),
                         .keys = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free)};
  for (size_t i = 0; divides_steps(self) && i < search->n_finished; i++)
    if (is_listing_for_space(self, &search->finished[i]))
      g_ptr_array_add(self->listings, &search->finished[i]);
  top = canonical(self, top);
  sample_at(self, canonical(self, 0));
  sample_at(self, top);
  for (size_t i = 0; i < search->n_finished; i++) {
    const observation *seen = &search->finished[i];
    if (seen->verdict != PENDING && seen->key.at <= top && space_contains(self, seen->key))
      state_add_run(search, &sample_at(self, seen->key.at)->runs, seen);
  }
  plan_runs *last = &sample_at(self, top)->runs;
  if (last->verdict != GOOD)
    last->verdict = BAD;
  self->priors = pipeline_prior_weigh(search, adjustments);
}

void space_clear(search_space *self) {
  g_free(self->samples);
  g_ptr_array_unref(self->listings);
  g_free(self->priors);
  g_hash_table_unref(self->keys);
}

cut_point space_previous(const search_space *self, cut_point at) {
  size_t pipeline = cut_pipeline(at);
  if (cut_limit(at) > adjustments_min_limit(self->adjustments, pipeline))
    return at - 1;
  do
    pipeline--;
  while (!adjustments_cut_applies(self->adjustments, self->search->census, pipeline));
  return cut_at(pipeline, length_of(self, pipeline) - 1);
}

bool space_in_one_pipeline(const search_space *self, cut_range steps) {
  return steps.high <= end_of(self, cut_pipeline(steps.low));
}

uint64_t space_step_number(const search_space *self, cut_point at) {
  const PB(Pipeline) *pipeline = census_at(self->search->census, cut_pipeline(at));
  return pipeline->first_number + MIN(cut_limit(at), pipeline->steps - 1);
}

uint64_t space_count_steps(const search_space *self, cut_range steps) {
  if (steps.low == steps.high)
    return 0;
  cut_point last = space_previous(self, steps.high);
  if (space_in_one_pipeline(self, steps))
    return last - steps.low + 1;
  uint64_t between = space_step_number(self, last) - space_step_number(self, steps.low);
  if (divides_steps(self))
    return between + 1;
  return MAX(between + census_at(self->search->census, cut_pipeline(last))->steps, 2);
}

/* Returns how much of a pipeline's prior is spread evenly, whatever its steps reported. Several
 * drivers need a bound on their rounds, and a flaky search states a confidence. Both must hold
 * even if the culprit hides its change, so they rely less on the reports. */
static double evenness(const search_state *search) {
  if (search->drivers > 1)
    return 0.5;
  return search->options->flaky ? 0.25 : 0.001;
}

static double share_within(const search_space *self, size_t pipeline, uint64_t limit) {
  const step_list *steps = space_step_list(self, pipeline);
  double even = (double)limit / (double)length_of(self, pipeline);
  if (!steps || limit > step_list_count(steps))
    return even;
  double plain =
      evenness(self->search) * even + (1 - evenness(self->search)) * step_prior_upto(steps, limit);
  double part = self->priors[pipeline].by_activity;
  if (part == 0)
    return plain;
  return (1 - part) * plain + part * step_prior_by_activity_upto(steps, self->search->guess, limit);
}

double space_prior(const search_space *self, cut_point at) {
  size_t pipeline = cut_pipeline(at);
  double before = self->priors[pipeline].before;
  if (!cut_limit(at))
    return before;
  /* Steps below the minimum limit always run, so the others share the pipeline's whole prior. */
  double always_on =
      share_within(self, pipeline, adjustments_min_limit(self->adjustments, pipeline));
  double part = (share_within(self, pipeline, cut_limit(at)) - always_on) / (1 - always_on);
  return before + part * (self->priors[pipeline + 1].before - before);
}

double space_prior_of(const search_space *self, cut_range steps) {
  return space_prior(self, steps.high) - space_prior(self, steps.low);
}

cut_range space_pipeline_at(const search_space *self, cut_range within, double share) {
  size_t low = cut_pipeline(within.low);
  size_t high = cut_pipeline(space_previous(self, within.high));
  while (low < high) {
    size_t middle = high - (high - low) / 2;
    if (self->priors[middle].before <= share)
      low = middle;
    else
      high = middle - 1;
  }
  return (cut_range){MAX(within.low, canonical(self, cut_at(low, 0))),
                     MIN(within.high, end_of(self, low))};
}

cut_range space_step_at(const search_space *self, cut_range within, double share) {
  cut_range part = space_pipeline_at(self, within, share);
  cut_point low = part.low;
  cut_point high = space_previous(self, part.high);
  while (low < high) {
    cut_point middle = high - (high - low) / 2;
    if (space_prior(self, middle) <= share)
      low = middle;
    else
      high = middle - 1;
  }
  return (cut_range){low, canonical(self, low + 1)};
}

/* Returns what the trial reported of the pipeline, if that can be compared with another's. */
static const PB(Pipeline) *comparable(const PB(Trial) *trial, const PB(Pipeline) *pipeline) {
  const PB(Pipeline) *focus = trial->focus;
  return focus && focus->steps_digest && bytes_equal(focus->key, pipeline->key) &&
                 !state_input_changed(trial, pipeline)
             ? focus
             : NULL;
}

/* Whether each probe with its cut in this pipeline ran the same first steps as the listing. */
static bool probes_agree(const search_space *self, size_t index, const step_list *steps) {
  const search_state *search = self->search;
  for (size_t i = 0; i < search->n_finished; i++) {
    const observation *seen = &search->finished[i];
    if (cut_pipeline(seen->key.at) != index)
      continue;
    const PB(Pipeline) *focus = comparable(seen->trial, census_at(search->census, index));
    if (focus && space_contains(self, seen->key) &&
        cut_limit(seen->key.at) <= step_list_count(steps) &&
        focus->steps_digest != step_list_digest(steps, cut_limit(seen->key.at)))
      return false;
  }
  return true;
}

/* Whether the pipeline may rightly have other steps than in the census. Skips can cause that. So
 * can a later pipeline of the same job, which may feed this one and is off in a listing. */
static bool may_differ(const search_space *self, size_t index) {
  const census *known = self->search->census;
  return has_later_sibling(known, index) ||
         adjustments_may_renumber(self->adjustments, known, index);
}

const PB(Pipeline) *space_find_unrepeatable(const search_space *self) {
  for (size_t i = 0; i < self->listings->len; i++) {
    const observation *listing = self->listings->pdata[i];
    size_t index = listed_pipeline(self, listing);
    const PB(Pipeline) *pipeline = census_at(self->search->census, index);
    const PB(Pipeline) *focus = comparable(listing->trial, pipeline);
    if (!focus)
      continue;
    if (pipeline->steps_digest && !may_differ(self, index) &&
        (focus->steps != pipeline->steps || focus->steps_digest != pipeline->steps_digest))
      return pipeline;
    /* A client in another language may digest its steps in its own way. */
    const step_list *steps = listing->steps;
    if (steps && focus->steps_digest == step_list_digest(steps, step_list_count(steps)) &&
        !probes_agree(self, index, steps))
      return pipeline;
  }
  return NULL;
}

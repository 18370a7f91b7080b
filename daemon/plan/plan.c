#include "daemon/plan/plan.h"

#include <inttypes.h>

#include "lib/common/digest.h"
#include "lib/support/message.h"
#include "lib/support/text.h"

#define UNLIMITED UINT64_MAX

static int compare_override(const void *key, const void *member) {
  return bytes_compare(*(const bytes *)key, (*(PB(Plan__Override) *const *)member)->pipeline);
}

static const PB(Plan__Override) *find_override(const PB(Plan) *plan, bytes key) {
  if (!plan->n_overrides)
    return NULL;
  PB(Plan__Override) *const *found =
      bsearch(&key, plan->overrides, plan->n_overrides, sizeof *plan->overrides, compare_override);
  return found ? *found : NULL;
}

bool plan_has_bit(bytes bits, size_t pipeline) {
  return pipeline / 8 < bits.len && (bits.data[pipeline / 8] >> (pipeline % 8) & 1);
}

void plan_set_bit(bytes *bits, const census *known, size_t pipeline) {
  if (!bits->len) {
    bits->len = (census_size(known) + 7) / 8;
    bits->data = g_malloc0(bits->len);
  }
  bits->data[pipeline / 8] |= (uint8_t)(1U << pipeline % 8);
}

static PB(Plan__Mix__Grain) grain_of(const PB(Plan) *plan) {
  return plan->mix ? plan->mix->grain : GRAIN(STEPS);
}

static bool cuts_steps(const PB(Plan) *plan) { return plan->cut && grain_of(plan) == GRAIN(STEPS); }

/* Whether the pipeline comes before the cut's, is that one, or comes after it. */
static int compare_with_cut(const PB(Pipeline) *pipeline, const PB(Plan__Cut) *cut) {
  return pipeline->stage == cut->stage ? bytes_compare(pipeline->key, cut->pipeline)
                                       : (int)pipeline->stage - (int)cut->stage;
}

/* Whether the job's pipelines that are not in the census run no step. That is so if the census
 * saw the job in a stage after the cut's. */
static bool new_pipelines_are_off(const PB(Plan) *plan, const census *known, bytes job) {
  if (!cuts_steps(plan) || !known)
    return false;
  size_t count;
  const size_t *indexes = census_job(known, job, &count);
  return count && census_at(known, indexes[count - 1])->stage > plan->cut->stage;
}

static bool is_always_held(const PB(Plan) *plan, const census *known, size_t index) {
  if (!plan->mix)
    return false;
  bool is_link = census_at(known, index)->stage == PB_(STAGE__STAGE_LINK);
  return is_link ? plan->mix->links : plan_has_bit(plan->mix->held, index);
}

/* A tool that opens its pipelines by itself cannot be held, and runs in full instead. */
static uint64_t limit_in_census(const PB(Plan) *plan, const census *known, size_t index) {
  const PB(Pipeline) *pipeline = census_at(known, index);
  if (!pipeline->skippable || plan_has_bit(plan->in_full, index) ||
      is_always_held(plan, known, index))
    return UNLIMITED;
  int order = compare_with_cut(pipeline, plan->cut);
  if (order == 0)
    return plan->cut->limit;
  return order < 0 ? UNLIMITED : 0;
}

static uint64_t limit_by_cut(const PB(Plan) *plan, const census *known,
                             const PB(Pipeline) *pipeline) {
  size_t index;
  if (!cuts_steps(plan) || !known)
    return UNLIMITED;
  if (census_find(known, pipeline->key, &index))
    return limit_in_census(plan, known, index);
  bytes job = pipeline_job_key(pipeline);
  if (pipeline->stage > plan->cut->stage && new_pipelines_are_off(plan, known, job))
    return 0;
  /* A link's own pipeline decides how the program is split into partitions, so limiting it gives
   * partitions that the census never saw. They come after it, and so run no step. */
  bool partition = pipeline->stage == PB_(STAGE__STAGE_LINK) && census_find(known, job, &index) &&
                   census_at(known, index)->stage == pipeline->stage;
  return partition && limit_in_census(plan, known, index) != UNLIMITED ? 0 : UNLIMITED;
}

static int compare_keys(const void *a, const void *b) {
  return bytes_compare(*(const bytes *)a, *(const bytes *)b);
}

static bool experiment_covers_all(const PB(Plan) *plan) {
  return plan->experiment && !plan->experiment->n_pipelines;
}

static bool experiment_covers(const PB(Plan) *plan, bytes key) {
  const PB(Experiment) *experiment = plan->experiment;
  return experiment_covers_all(plan) ||
         (experiment &&
          bsearch(&key, experiment->pipelines, experiment->n_pipelines, sizeof key, compare_keys));
}

/* Returns the pipeline's part of the plan, with its lists borrowed from the plan. Lists that can
 * have no effect are left out, so that parts with the same meaning have the same digest. */
static PB(PipelinePlan) borrow_part(const PB(Plan) *plan, const census *known,
                                    const PB(Pipeline) *pipeline) {
  PB(PipelinePlan) part = PB_(PIPELINE_PLAN__INIT);
  uint64_t limit = limit_by_cut(plan, known, pipeline);
  const PB(Plan__Override) *override = find_override(plan, pipeline->key);
  if (override) {
    limit = MAX(limit, override->floor);
    if (override->capped)
      limit = MIN(limit, override->ceiling);
    if (limit != UNLIMITED) {
      part.n_run = override->n_run;
      part.run = override->run;
    }
    if (limit || part.n_run) {
      part.n_skip = override->n_skip;
      part.skip = override->skip;
      part.inside = override->inside;
    }
  }
  part.limited = limit != UNLIMITED;
  part.limit = part.limited ? limit : 0;
  return part;
}

static bool is_set_to(bytes field, bytes key) { return field.len && bytes_equal(field, key); }

PB(PipelinePlan) *plan_for_pipeline(const PB(Plan) *plan, const PB(Options) *options,
                                    const census *known, const PB(Pipeline) *pipeline) {
  PB(PipelinePlan) part = borrow_part(plan, known, pipeline);
  part.n_keep = options->n_keep;
  part.keep = options->keep;
  part.n_only = options->n_only;
  part.only = options->only;
  part.report_steps = is_set_to(plan->detail_pipeline, pipeline->key);
  part.ask = is_set_to(plan->ask_job, pipeline_job_key(pipeline));
  /* A whole link's analysis has its job's key, and its code is in the job's other pipelines. */
  if (experiment_covers(plan, pipeline->key) || experiment_covers(plan, pipeline_job_key(pipeline)))
    part.examination = plan->experiment->examination;
  return message_copy(&part);
}

/* Adds the pipeline's part to the digest if it holds anything back, and returns whether it did. */
static bool add_part(digest *sum, const PB(Plan) *plan, const census *known,
                     const PB(Pipeline) *pipeline) {
  PB(PipelinePlan) part = borrow_part(plan, known, pipeline);
  if (!part.limited && !part.n_skip && !part.inside)
    return false;
  g_autoptr(GBytes) packed = message_pack(&part);
  digest_add(sum, pipeline->key.data, pipeline->key.len);
  digest_add(sum, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
  return true;
}

/* A pipeline that crashed is not in the census, but the plan that locates the crash has an
 * override for it, which the digest must cover. */
static bool add_parts_outside_census(digest *sum, const PB(Plan) *plan, const census *known) {
  bool added = false;
  for (size_t i = 0; i < plan->n_overrides; i++) {
    PB(Pipeline) outside = PB_(PIPELINE__INIT);
    outside.key = plan->overrides[i]->pipeline;
    if (!known || !census_find(known, outside.key, NULL))
      added |= add_part(sum, plan, known, &outside);
  }
  return added;
}

/* Sets what the plan's mix says of the job. Its first pipeline stands for it. */
static void mix_job(const PB(Plan) *plan, const census *known, bytes job, PB(Job) *result) {
  size_t count;
  const size_t *indexes = census_job(known, job, &count);
  const PB(Pipeline) *first = count ? census_at(known, indexes[0]) : NULL;
  if (!first || first->stage == PB_(STAGE__STAGE_LINK)) {
    result->held = plan->mix->links;
    return;
  }
  int order = plan->cut ? compare_with_cut(first, plan->cut) : -1;
  bool is_past_cut =
      grain_of(plan) == GRAIN(FILES) && order >= 0 && !plan_has_bit(plan->in_full, indexes[0]);
  result->held = is_past_cut || plan_has_bit(plan->mix->held, indexes[0]);
  result->split = grain_of(plan) == GRAIN(FUNCTIONS) && order == 0;
  result->own_groups = result->split ? plan->cut->limit : 0;
  result->held_group = result->split ? plan->mix->held_group : 0;
}

PB(Job) *plan_for_job(const PB(Plan) *plan, const census *known, bytes job) {
  PB(Job) *result = message_new(&bisect__v1__job__descriptor);
  digest sum = {{0}};
  if (plan->mix && known)
    mix_job(plan, known, job, result);
  if (result->held || result->split) {
    digest_add_text(&sum, result->held ? "held" : "split");
    digest_add_number(&sum, result->own_groups);
    digest_add_number(&sum, result->held_group);
    result->plan_digest = bytes_copy(digest_to_bytes(&sum));
    return result;
  }
  bool held_back = new_pipelines_are_off(plan, known, job);
  digest_add_number(&sum, held_back);
  result->in_experiment = experiment_covers_all(plan);
  size_t count = 0;
  const size_t *indexes = known ? census_job(known, job, &count) : NULL;
  for (size_t i = 0; i < count; i++) {
    const PB(Pipeline) *pipeline = census_at(known, indexes[i]);
    held_back |= add_part(&sum, plan, known, pipeline);
    result->must_run |= is_set_to(plan->detail_pipeline, pipeline->key);
    if (experiment_covers(plan, pipeline->key)) {
      result->in_experiment = true;
      /* What the pipeline says of its examination is part of the result. */
      result->must_run |=
          plan->experiment->examination && is_set_to(plan_focus(plan), pipeline->key);
    }
  }
  if (result->in_experiment) {
    g_autoptr(GBytes) packed = message_pack(plan->experiment);
    digest_add(&sum, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    held_back = true;
  }
  if (is_set_to(plan->ask_job, job)) {
    held_back |= add_parts_outside_census(&sum, plan, known);
    result->must_run = true;
  }
  if (held_back)
    result->plan_digest = bytes_copy(digest_to_bytes(&sum));
  return result;
}

void plan_cover_disabled_rules(PB(Job) *job, const PB(Options) *options) {
  if (!options->n_disabled_rules)
    return;
  digest sum = digest_of(job->plan_digest.data, job->plan_digest.len);
  for (size_t i = 0; i < options->n_disabled_rules; i++)
    digest_add(&sum, options->disabled_rules[i].data, options->disabled_rules[i].len);
  g_free(job->plan_digest.data);
  job->plan_digest = bytes_copy(digest_to_bytes(&sum));
}

const PB(Plan__Override) *plan_find_transformation_limit(const PB(Plan) *plan) {
  for (size_t i = 0; i < plan->n_overrides; i++)
    if (plan->overrides[i]->inside)
      return plan->overrides[i];
  return NULL;
}

bytes plan_focus(const PB(Plan) *plan) {
  const PB(Plan__Override) *limited = plan_find_transformation_limit(plan);
  if (plan->detail_pipeline.len)
    return plan->detail_pipeline;
  if (limited)
    return limited->pipeline;
  if (plan->experiment && plan->experiment->n_pipelines == 1)
    return plan->experiment->pipelines[0];
  return plan->cut ? plan->cut->pipeline : bytes_of(NULL);
}

void plan_set_cut(PB(Plan) *plan, const PB(Pipeline) *pipeline, uint64_t limit) {
  plan->cut = message_new(&bisect__v1__plan__cut__descriptor);
  plan->cut->stage = pipeline->stage;
  plan->cut->pipeline = bytes_copy(pipeline->key);
  plan->cut->limit = limit;
}

PB(Plan) *plan_at_limit(const census *known, uint64_t limit) {
  PB(Plan) *plan = message_new(&bisect__v1__plan__descriptor);
  if (limit >= census_steps(known))
    return plan;
  for (size_t i = census_locate(known, limit + 1); i < census_size(known) && !plan->cut; i++) {
    const PB(Pipeline) *pipeline = census_at(known, i);
    if (pipeline->skippable)
      plan_set_cut(plan, pipeline, limit - MIN(limit, pipeline->first_number - 1));
  }
  return plan;
}

PB(Plan) *plan_of_baseline(const census *known, const PB(Options) *options) {
  if (!options_have_baseline(options))
    return plan_at_limit(known, 0);
  PB(Plan) *plan = message_new(&bisect__v1__plan__descriptor);
  plan->mix = message_new(&bisect__v1__plan__mix__descriptor);
  plan->mix->links = true;
  for (size_t i = 0; i < census_size(known); i++)
    if (census_at(known, i)->stage == PB_(STAGE__STAGE_COMPILE))
      plan_set_bit(&plan->mix->held, known, i);
  return plan;
}

bytes plan_pipeline_name(const PB(Pipeline) *pipeline) {
  return pipeline->source.len ? pipeline->source : pipeline->key;
}

/* A compile's key begins with its source, so two compiles of one source are neighbours. */
bytes plan_pipeline_label(const census *known, size_t index) {
  const PB(Pipeline) *pipeline = census_at(known, index);
  bool shared = pipeline->stage == PB_(STAGE__STAGE_LINK);
  for (size_t i = index ? index - 1 : 0; i <= index + 1 && i < census_size(known); i++)
    shared |= i != index && bytes_equal(census_at(known, i)->source, pipeline->source);
  return shared ? pipeline->key : plan_pipeline_name(pipeline);
}

static void describe_cut(GString *text, const PB(Plan__Cut) *cut, const census *known) {
  size_t index;
  if (!cut || !known || !census_find(known, cut->pipeline, &index)) {
    g_string_append(text, "everything on");
    return;
  }
  const PB(Pipeline) *pipeline = census_at(known, index);
  g_autofree char *name = text_printable(plan_pipeline_label(known, index));
  uint64_t limit = pipeline->first_number - 1 + cut->limit;
  if (!limit)
    g_string_append(text, "everything off");
  else if (!cut->limit)
    g_string_append_printf(text, "limit %" PRIu64 " (before %s)", limit, name);
  else
    g_string_append_printf(text, "limit %" PRIu64 " (%s at %" PRIu64 ")", limit, name, cut->limit);
}

static void describe_count(GString *text, size_t count, const char *noun, const char *state) {
  if (count)
    g_string_append_printf(text, ", %zu %s%s %s", count, noun, count == 1 ? "" : "s", state);
}

static void describe_transformation_limit(GString *text, const PB(TransformationLimit) *inside) {
  g_autofree char *name = text_printable(inside->sequence);
  g_string_append_printf(text, ", its %s limited to %" PRIu64, *name ? name : "transformations",
                         inside->limit);
}

static char *label_for_cut(const PB(Plan) *plan, const census *known) {
  size_t index = 0;
  census_find(known, plan->cut->pipeline, &index);
  return text_printable(plan_pipeline_label(known, index));
}

/* Names the compiles that are not held, and returns whether there are any. */
static bool describe_own_files(GString *text, const PB(Plan) *plan, const census *known) {
  size_t own = 0;
  size_t last = 0;
  size_t files = 0;
  for (size_t i = 0; i < census_size(known); i++) {
    if (!census_is_compile(known, i))
      continue;
    PB(Job) job = PB_(JOB__INIT);
    mix_job(plan, known, pipeline_job_key(census_at(known, i)), &job);
    files++;
    own += !job.held;
    last = job.held ? last : i;
  }
  g_autofree char *name = own == 1 ? text_printable(plan_pipeline_label(known, last)) : NULL;
  if (own == files)
    g_string_append(text, "no file");
  else if (name)
    g_string_append_printf(text, "all but %s", name);
  else if (own)
    g_string_append_printf(text, "%zu of %zu files", files - own, files);
  else
    g_string_append(text, "every file");
  return own > 0;
}

static void describe_mix(GString *text, const PB(Plan) *plan, const census *known) {
  if (cuts_steps(plan)) {
    describe_cut(text, plan->cut, known);
    g_string_append(text, ", ");
  } else if (plan->cut && plan->mix->grain == GRAIN(FUNCTIONS)) {
    g_autofree char *name = label_for_cut(plan, known);
    if (plan->mix->held_group)
      g_string_append_printf(text, "%s without its function %u, ", name, plan->mix->held_group);
    else
      g_string_append_printf(text, "%s mixed at function %" PRIu64 ", ", name, plan->cut->limit);
  }
  bool any_own = describe_own_files(text, plan, known);
  g_string_append(text, " held");
  if (plan->mix->links)
    g_string_append(text, ", and the links");
  else if (!any_own)
    g_string_append(text, ", but not the links");
}

char *plan_describe(const PB(Plan) *plan, const census *known) {
  GString *text = g_string_new(NULL);
  if (plan->mix && known)
    describe_mix(text, plan, known);
  else
    describe_cut(text, plan->cut, known);
  size_t in_full = 0;
  size_t partly_on = 0;
  size_t skipped = 0;
  size_t run = 0;
  for (size_t i = 0; i < plan->in_full.len; i++)
    in_full += (size_t)__builtin_popcount(plan->in_full.data[i]);
  for (size_t i = 0; i < plan->n_overrides; i++) {
    const PB(Plan__Override) *override = plan->overrides[i];
    partly_on += override->floor > 0;
    skipped += override->n_skip;
    run += override->n_run;
    if (override->capped) {
      g_autofree char *name = text_printable(override->pipeline);
      g_string_append_printf(text, ", %s at %" PRIu64, name, override->ceiling);
    }
  }
  if (plan_find_transformation_limit(plan))
    describe_transformation_limit(text, plan_find_transformation_limit(plan)->inside);
  describe_count(text, grain_of(plan) == GRAIN(STEPS) ? in_full : 0, "pipeline", "in full");
  describe_count(text, partly_on, "pipeline", "partly on");
  describe_count(text, skipped, "step", "skipped");
  describe_count(text, run, "step", "always on");
  return g_string_free(text, FALSE);
}

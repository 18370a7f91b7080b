#include "daemon/plan/adjustments.h"

#include "daemon/plan/plan.h"
#include "lib/support/message.h"

static adjustment *new_items(GPtrArray *arena, size_t count) {
  adjustment *items = g_new(adjustment, count + 1);
  g_ptr_array_add(arena, items);
  return items;
}

adjustment_set adjustments_with(GPtrArray *arena, adjustment_set base, const adjustment *more,
                                size_t count) {
  adjustment *items = new_items(arena, base.count + count);
  for (size_t old = 0, added = 0; old + added < base.count + count;) {
    adjustment *next = &items[old + added];
    if (added == count || (old < base.count && base.items[old].pipeline <= more[added].pipeline))
      *next = base.items[old++];
    else
      *next = more[added++];
  }
  return (adjustment_set){items, base.count + count, base.mix, base.spared};
}

adjustment_set adjustments_with_step(GPtrArray *arena, adjustment_set base, adjustment_kind kind,
                                     size_t pipeline, const PB(StepId) *step) {
  return adjustments_with(arena, base, &(adjustment){pipeline, kind, .step = step}, 1);
}

adjustment_set adjustments_without(GPtrArray *arena, adjustment_set base, adjustment_test *test,
                                   const void *context) {
  adjustment *items = new_items(arena, base.count);
  size_t count = 0;
  for (size_t i = 0; i < base.count; i++)
    if (!test(&base.items[i], context))
      items[count++] = base.items[i];
  return (adjustment_set){items, count, base.mix, base.spared};
}

/* `pipeline` points to an index, or is NULL for any. */
static bool is_min_limit_of(const adjustment *item, const void *pipeline) {
  return item->kind == ADJUST_MIN_LIMIT &&
         (!pipeline || item->pipeline == *(const size_t *)pipeline);
}

adjustment_set adjustments_with_min_limit(GPtrArray *arena, adjustment_set base, size_t pipeline,
                                          uint64_t min_limit) {
  adjustment_set cleared = adjustments_without(arena, base, is_min_limit_of, &pipeline);
  if (!min_limit)
    return cleared;
  return adjustments_with(arena, cleared,
                          &(adjustment){pipeline, ADJUST_MIN_LIMIT, .min_limit = min_limit}, 1);
}

adjustment_set adjustments_with_mix(GPtrArray *arena, adjustment_set base, build_mix mix) {
  build_mix *kept = g_memdup2(&mix, sizeof mix);
  g_ptr_array_add(arena, kept);
  base.mix = kept;
  return base;
}

adjustment_set adjustments_holding(GPtrArray *arena, adjustment_set base, const census *known,
                                   const PB(Pipeline) *pipeline) {
  size_t count;
  const size_t *indexes = census_job(known, pipeline_job_key(pipeline), &count);
  if (!count || pipeline->stage == PB_(STAGE__STAGE_LINK))
    return adjustments_with(arena, base, &(adjustment){0, .kind = ADJUST_LINKS_HELD}, 1);
  for (size_t i = 0; i < count; i++)
    base = adjustments_with(arena, base, &(adjustment){indexes[i], .kind = ADJUST_HELD}, 1);
  return base;
}

adjustment_set adjustments_unmixed(GPtrArray *arena, adjustment_set base) {
  base.spared = bytes_of(NULL);
  if (!base.mix)
    return base;
  base.mix = NULL;
  return adjustments_without(arena, base, is_min_limit_of, NULL);
}

/* Returns the index of the first item for this pipeline or a later one. */
static size_t first_item(adjustment_set self, size_t pipeline) {
  size_t low = 0;
  for (size_t high = self.count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (self.items[middle].pipeline < pipeline)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Returns an item of this kind for one of the pipelines from `first` to `last`, or NULL. */
static const adjustment *find(adjustment_set self, adjustment_kind kind, size_t first,
                              size_t last) {
  for (size_t i = first_item(self, first); i < self.count && self.items[i].pipeline <= last; i++)
    if (self.items[i].kind == kind)
      return &self.items[i];
  return NULL;
}

PB(Plan__Mix__Grain) adjustments_grain(adjustment_set self) {
  return self.mix ? self.mix->grain : GRAIN(STEPS);
}

static bool holds_links(adjustment_set self) {
  return (self.mix && self.mix->links) || find(self, ADJUST_LINKS_HELD, 0, 0);
}

static bool holds_compiles(adjustment_set self) {
  return (self.mix && self.mix->held.len) || find(self, ADJUST_HELD, 0, SIZE_MAX);
}

bool adjustments_hold(adjustment_set self, const census *known, size_t pipeline) {
  if (census_at(known, pipeline)->stage == PB_(STAGE__STAGE_LINK))
    return holds_links(self);
  return (self.mix && plan_has_bit(self.mix->held, pipeline)) ||
         find(self, ADJUST_HELD, pipeline, pipeline);
}

uint64_t adjustments_min_limit(adjustment_set self, size_t pipeline) {
  if (plan_has_bit(self.spared, pipeline))
    return RUN_IN_FULL;
  const adjustment *item = find(self, ADJUST_MIN_LIMIT, pipeline, pipeline);
  return item ? item->min_limit : 0;
}

size_t adjustments_count(adjustment_set self, adjustment_kind kind) {
  size_t count = 0;
  for (size_t i = 0; i < self.count; i++)
    count += self.items[i].kind == kind;
  return count;
}

bool adjustments_name_steps(adjustment_set self, size_t pipeline) {
  return find(self, ADJUST_SKIP, pipeline, pipeline) ||
         find(self, ADJUST_RUN_RANGE_END, pipeline, pipeline);
}

const PB(Pipeline) *adjustments_find_unable(adjustment_set self, const census *known) {
  for (size_t i = 0; i < self.count; i++) {
    const PB(Pipeline) *pipeline = census_at(known, self.items[i].pipeline);
    if (self.items[i].step && pipeline_is_limit_only(pipeline))
      return pipeline;
  }
  return NULL;
}

bool adjustments_may_renumber(adjustment_set self, const census *known, size_t pipeline) {
  /* A link reads what the earlier pipelines made, so a skip in any of them can change its steps. */
  bool is_link = census_at(known, pipeline)->stage == PB_(STAGE__STAGE_LINK);
  return find(self, ADJUST_SKIP, is_link ? 0 : pipeline, pipeline) ||
         (is_link && holds_compiles(self));
}

bool adjustments_cut_applies(adjustment_set self, const census *known, size_t pipeline) {
  bool can_be_cut = adjustments_grain(self) == GRAIN(STEPS)
                        ? census_at(known, pipeline)->skippable > 0
                        : census_is_compile(known, pipeline);
  return can_be_cut && !adjustments_hold(self, known, pipeline) &&
         adjustments_min_limit(self, pipeline) != RUN_IN_FULL;
}

cut_point adjustments_first_cut(adjustment_set self, const census *known, size_t pipeline) {
  while (pipeline < census_size(known) && !adjustments_cut_applies(self, known, pipeline))
    pipeline++;
  return cut_at(pipeline, adjustments_min_limit(self, pipeline));
}

static bool runs_any_step(adjustment_set self, size_t pipeline, cut_point at) {
  return at > cut_at(pipeline, 0) || adjustments_min_limit(self, pipeline) ||
         find(self, ADJUST_RUN, pipeline, pipeline) ||
         find(self, ADJUST_RUN_RANGE_END, pipeline, pipeline);
}

/* Whether it needs an override or a bit of `in_full`. */
static bool has_effect(adjustment_set self, const census *known, const adjustment *item,
                       cut_point at) {
  size_t pipeline = item->pipeline;
  if (item->kind == ADJUST_LINKS_HELD || adjustments_hold(self, known, pipeline))
    return false;
  switch (item->kind) {
  case ADJUST_MIN_LIMIT:
    return pipeline > cut_pipeline(at);
  case ADJUST_OFF:
    return true;
  case ADJUST_RUN:
  case ADJUST_RUN_RANGE_END:
    return pipeline >= cut_pipeline(at) && adjustments_min_limit(self, pipeline) != RUN_IN_FULL;
  default:
    return runs_any_step(self, pipeline, at);
  }
}

static PB(TransformationLimit) *new_transformation_limit(const adjustment *item) {
  PB(TransformationLimit) *inside = message_new(&bisect__v1__transformation_limit__descriptor);
  inside->step = message_copy(item->step);
  inside->sequence = bytes_copy(item->sequence);
  inside->limit = item->limit;
  return inside;
}

/* Adjustments are sorted by pipeline, so if this pipeline has an override already, it is the
 * last one. */
static void add_override(PB(Plan) *plan, bytes key, const adjustment *item) {
  if (!plan->n_overrides || !bytes_equal(plan->overrides[plan->n_overrides - 1]->pipeline, key)) {
    PB(Plan__Override) *added = message_new(&bisect__v1__plan__override__descriptor);
    added->pipeline = bytes_copy(key);
    MESSAGE_APPEND(plan, overrides, added);
  }
  PB(Plan__Override) *override = plan->overrides[plan->n_overrides - 1];
  if (item->kind == ADJUST_MIN_LIMIT)
    override->floor = item->min_limit;
  else if (item->kind == ADJUST_OFF)
    override->capped = true;
  else if (item->kind == ADJUST_TRANSFORMATION_LIMIT)
    override->inside = new_transformation_limit(item);
  else if (item->kind == ADJUST_SKIP)
    MESSAGE_APPEND(override, skip, message_copy(item->step));
  else
    MESSAGE_APPEND(override, run, message_copy(item->step));
}

static void add_mix(PB(Plan) *plan, adjustment_set self, const census *known) {
  PB(Plan__Mix__Grain) grain = plan->cut ? adjustments_grain(self) : GRAIN(STEPS);
  if (grain == GRAIN(STEPS) && !holds_links(self) && !holds_compiles(self))
    return;
  PB(Plan__Mix) *mix = plan->mix = message_new(&bisect__v1__plan__mix__descriptor);
  mix->grain = grain;
  mix->links = holds_links(self);
  mix->held_group = grain == GRAIN(FUNCTIONS) ? self.mix->held_group : 0;
  if (self.mix && self.mix->held.len)
    mix->held = bytes_copy(self.mix->held);
  for (size_t i = 0; i < self.count; i++)
    if (self.items[i].kind == ADJUST_HELD)
      plan_set_bit(&mix->held, known, self.items[i].pipeline);
}

PB(Plan) *adjustments_to_plan(adjustment_set self, const census *known, cut_point at) {
  PB(Plan) *plan = message_new(&bisect__v1__plan__descriptor);
  if (at < cut_all_on(known))
    plan_set_cut(plan, census_at(known, cut_pipeline(at)), cut_limit(at));
  for (size_t i = 0; i < self.count; i++) {
    const adjustment *item = &self.items[i];
    if (!has_effect(self, known, item, at))
      continue;
    if (item->min_limit == RUN_IN_FULL)
      plan_set_bit(&plan->in_full, known, item->pipeline);
    else
      add_override(plan, census_at(known, item->pipeline)->key, item);
  }
  for (size_t i = cut_pipeline(at) + 1; self.spared.len && i < census_size(known); i++)
    if (plan_has_bit(self.spared, i))
      plan_set_bit(&plan->in_full, known, i);
  add_mix(plan, self, known);
  message_sort_overrides(plan);
  return plan;
}

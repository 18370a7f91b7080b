#include "daemon/diagnosis/inquiry.h"

#include "lib/support/message.h"

/* These keep a conclusion with many causes within one message. */
enum { MAX_LISTED = 8, MAX_CURED = 100 };

inquiry inquiry_begin(const experiment_log *log) {
  PB(Cause) *cause = message_new(&bisect__v1__cause__descriptor);
  g_ptr_array_add(log->search->messages, cause);
  return (inquiry){.search = log->search, .log = log, .cause = cause};
}

inquiry inquiry_begin_again(const inquiry *self) {
  inquiry again = *self;
  again.cause = inquiry_begin(self->log).cause;
  again.in_program = NO_SIGHTINGS;
  return again;
}

step_choice inquiry_all_off(const inquiry *self) {
  adjustment_set adjustments = self->adjustments;
  adjustments.spared = bytes_of(NULL);
  return (step_choice){adjustments, adjustments_first_cut(adjustments, self->search->census, 0)};
}

step_choice inquiry_all_on(const inquiry *self) {
  return (step_choice){self->adjustments, cut_all_on(self->search->census)};
}

static bool culprit_has_adapter(const inquiry *self) {
  return pipeline_way(self->culprit->pipeline) == WAY(ADAPTER);
}

step_choice inquiry_up_to_culprit(const inquiry *self) {
  if (!culprit_has_adapter(self))
    return inquiry_all_on(self);
  return (step_choice){adjustments_with_step(self->search->arena, self->adjustments, ADJUST_RUN,
                                             self->pipeline, self->culprit->step->id),
                       cut_at(self->pipeline, self->limit)};
}

static bool is_in_some_source(const census *known, const PB(Place) *place) {
  for (size_t i = 0; i < census_size(known); i++)
    if (sightings_in_source(place, census_at(known, i)))
      return true;
  return false;
}

/* A line of a header may have been compiled anywhere, unless the check that saw it says where. */
static bool may_be_anywhere(const census *known, const PB(Sighting) *seen) {
  if (!census_find(known, seen->pipeline, NULL) && !is_in_some_source(known, seen->place))
    return true;
  bool is_apart = seen->other && !bytes_equal(seen->other->file, seen->place->file);
  return is_apart && seen->promise == PROMISE(LIFETIME) && !is_in_some_source(known, seen->other);
}

pipeline_set inquiry_pipelines_near(const inquiry *self, sighting_list seen) {
  const census *known = self->search->census;
  /* A link optimizes code whose promises were made in the compiles before it. */
  if (self->culprit && self->culprit->pipeline->stage == PB_(STAGE__STAGE_LINK))
    return ALL_PIPELINES;
  for (size_t i = 0; i < seen.count; i++)
    if (may_be_anywhere(known, seen.items[i]))
      return ALL_PIPELINES;
  size_t *indexes = g_new(size_t, census_size(known) + 1);
  g_ptr_array_add(self->search->arena, indexes);
  size_t count = 0;
  for (size_t i = 0; i < census_size(known); i++) {
    bool near = self->culprit && i == self->pipeline;
    for (size_t j = 0; j < seen.count && !near; j++)
      near = sightings_touch_pipeline(seen.items[j], census_at(known, i));
    if (near && !adjustments_hold(self->adjustments, known, i))
      indexes[count++] = i;
  }
  return count > MAX_CURED ? ALL_PIPELINES : (pipeline_set){indexes, count};
}

bool inquiry_is_near_culprit(const inquiry *self, sighting_list seen) {
  if (!self->culprit)
    return false;
  bool near = self->culprit->pipeline->stage == PB_(STAGE__STAGE_LINK) && seen.count;
  for (size_t i = 0; i < seen.count; i++)
    near |= sightings_touch_pipeline(seen.items[i], self->culprit->pipeline) ||
            sightings_touch_symbol(seen.items[i], self->culprit->step->id->symbol);
  return near;
}

bool inquiry_is_at_culprit(const inquiry *self, sighting_list seen) {
  if (!self->culprit || !self->culprit->step->id->symbol.len)
    return inquiry_is_near_culprit(self, seen);
  for (size_t i = 0; i < seen.count; i++)
    if (sightings_touch_symbol(seen.items[i], self->culprit->step->id->symbol))
      return true;
  return false;
}

static experiment_outcome try_switch(const inquiry *self, PB(Switch) flags, pipeline_set covered,
                                     step_choice steps, const char *steps_words) {
  const char *where = steps.adjustments.mix && !covered.count
                          ? "what is at fault"
                          : experiment_describe_pipelines(self->search, covered);
  const char *words = state_printf(self->search, "%s, with %s in %s", steps_words,
                                   terms_describe_switch(flags), where);
  return experiment_run(self->log, (experiment){words, steps, covered, .flags = flags});
}

experiment_outcome inquiry_try_switch(const inquiry *self, PB(Switch) flags, pipeline_set covered) {
  return try_switch(self, flags, covered, inquiry_all_on(self), "everything on");
}

experiment_outcome inquiry_try_switch_at_culprit(const inquiry *self, PB(Switch) flags) {
  return try_switch(self, flags, inquiry_pipelines_near(self, NO_SIGHTINGS),
                    inquiry_up_to_culprit(self),
                    culprit_has_adapter(self) ? "the steps up to the culprit" : "everything on");
}

void inquiry_add_evidence(inquiry *self, experiment_outcome result, bool decisive) {
  uint32_t trial = result.trial ? result.trial->number : 0;
  for (size_t i = 0; i < self->cause->n_evidence; i++) {
    if (self->cause->evidence[i]->trial == trial) {
      self->cause->evidence[i]->decisive |= decisive;
      return;
    }
  }
  PB(Cause__Evidence) *evidence = message_new(&bisect__v1__cause__evidence__descriptor);
  evidence->trial = trial;
  evidence->change = bytes_copy(bytes_of(result.words));
  evidence->flags = result.flags;
  evidence->verdict = result.verdict;
  evidence->decisive = decisive;
  if (result.has_checks && (result.seen.count || result.verdict != SKIP))
    evidence->seen = bytes_copy(bytes_of(sightings_describe(self->search, result.seen)));
  MESSAGE_APPEND(self->cause, evidence, evidence);
}

void inquiry_add_caveat(inquiry *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *sentence = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  bytes before = self->cause->caveat;
  self->cause->caveat =
      bytes_printf("%.*s%s%s", BYTES_ARG(before), before.len ? " " : "", sentence);
  g_free(before.data);
}

void inquiry_add_place(inquiry *self, const PB(Place) *place) {
  PB(Cause) *cause = self->cause;
  if (!place || !place->line || cause->n_places == MAX_LISTED)
    return;
  for (size_t i = 0; i < cause->n_places; i++)
    if (cause->places[i]->line == place->line && bytes_equal(cause->places[i]->file, place->file))
      return;
  MESSAGE_APPEND(cause, places, message_copy(place));
}

void inquiry_set_sightings(inquiry *self, sighting_list seen) {
  seen = sightings_distinct(self->search, seen);
  for (size_t i = 0; i < MIN(seen.count, MAX_LISTED); i++) {
    MESSAGE_APPEND(self->cause, sightings, message_copy(seen.items[i]));
    inquiry_add_place(self, seen.items[i]->place);
    inquiry_add_place(self, seen.items[i]->other);
  }
  if (seen.count)
    self->cause->promise = seen.items[0]->promise;
}

void inquiry_set_harmless(inquiry *self, sighting_list except) {
  /* Only an adapter can withdraw a promise, and so show that the failure does not need it. */
  if (self->unchecked)
    return;
  search_state *search = self->search;
  sighting_list rest = sightings_where(search, self->in_program, sightings_is_checked);
  rest = sightings_distinct(search, sightings_without(search, rest, except));
  rest = sightings_nearest_first(search, rest, self->culprit);
  for (size_t i = 0; i < MIN(rest.count, MAX_LISTED); i++)
    MESSAGE_APPEND(self->cause, harmless, message_copy(rest.items[i]));
}

void inquiry_set_cure(inquiry *self, experiment_outcome passed, pipeline_set covered) {
  inquiry_add_evidence(self, passed, true);
  self->cause->cure = passed.flags;
  for (size_t i = 0; i < covered.count; i++)
    MESSAGE_APPEND(self->cause, cured,
                   message_copy(census_at(self->search->census, covered.indexes[i])));
}

bool inquiry_same_step(const PB(Culprit) *a, const PB(Culprit) *b) {
  if (!a || !b)
    return false;
  const PB(StepId) *left = a->step->id;
  const PB(StepId) *right = b->step->id;
  return bytes_equal(a->pipeline->key, b->pipeline->key) && bytes_equal(left->pass, right->pass) &&
         left->unit == right->unit && bytes_equal(left->symbol, right->symbol) &&
         left->occurrence == right->occurrence;
}

const PB(Culprit) *inquiry_name_step(const inquiry *self, size_t pipeline, const PB(Step) *step) {
  const census *known = self->search->census;
  PB(Culprit) *named = message_new(&bisect__v1__culprit__descriptor);
  g_ptr_array_add(self->search->messages, named);
  named->pipeline = message_copy(census_at(known, pipeline));
  named->step = message_copy(step);
  /* Its numbers are those of a build with skips, which a user could not repeat. */
  if (adjustments_may_renumber(self->adjustments, known, pipeline))
    named->step->number = named->step->stock_number = 0;
  if (named->step->number)
    named->number = named->pipeline->first_number + named->step->number - 1;
  return inquiry_same_step(named, self->culprit) ? self->culprit : named;
}

void inquiry_add_suspect(inquiry *self, const PB(Culprit) *step) {
  PB(Cause) *cause = self->cause;
  bool listed = inquiry_same_step(cause->step, step);
  for (size_t i = 0; i < cause->n_suspects; i++)
    listed |= inquiry_same_step(cause->suspects[i], step);
  if (!listed && cause->n_suspects < MAX_LISTED)
    MESSAGE_APPEND(cause, suspects, message_copy(step));
}

stage_end inquiry_blame_step(inquiry *self, const PB(Culprit) *step, PB(Cause__Kind) kind,
                             PB(Cause__Certainty) certainty) {
  PB(Cause) *cause = self->cause;
  cause->blame = BLAME(COMPILER);
  cause->kind = kind;
  cause->certainty = self->in_doubt ? LIKELY : certainty;
  cause->step = message_copy(step);
  if (self->culprit && cause->certainty != SHOWN)
    inquiry_add_suspect(self, self->culprit);
  return STAGE_ANSWERED;
}

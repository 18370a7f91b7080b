/* A plain bisection over the limit on one sequence. Every plan here ends with the culprit, and
 * lets it make only the first so many transformations of that sequence. The highest limit holds
 * nothing back, so it is known to fail. Nothing says which transformations are likelier, so
 * probes divide the widest gap between tried limits evenly.
 *
 * Example: the sequence has 12 transformations, and limit 0 passes. Limit 6 passes, 9 fails, and
 * 7 fails. Then limit 6 is tested again for real, and 7 after it, and the answer is
 * transformation 7. With three drivers, the first round would try limits 3, 6 and 9 at once. */
#include "daemon/search/sequence_search.h"

#include "daemon/bisection/confirm.h"
#include "daemon/bisection/outlook.h"
#include "daemon/plan/plan.h"

/* The step is an answer already, so only a few trials are spent on getting around unjudged
 * limits. */
enum { MAX_UNJUDGED_LIMITS = 10, MAX_UNJUDGED_CONFIRMATIONS = 2 };

typedef struct tried_limit {
  uint64_t limit;
  PB(Verdict) verdict;
} tried_limit;

static adjustment_set adjustments_at(const sequence_search *self, uint64_t limit) {
  adjustment limited = {self->pipeline, ADJUST_TRANSFORMATION_LIMIT, .step = self->step->id,
                        .sequence = self->sequence->name, .limit = limit};
  return adjustments_with(self->search->arena, self->adjustments, &limited, 1);
}

static PB(Verdict) judge(const sequence_search *self, PB(Trial__Kind) kind, uint64_t limit) {
  return state_judge(self->search, kind, adjustments_at(self, limit), self->at);
}

PB(Verdict) sequence_search_judge_empty(const sequence_search *self) {
  outlook_of_transformations(self->search, self->pipeline, self->sequence->count);
  /* With a single transformation, limit 0 is already the boundary's passing side, which needs a
   * real test. */
  return judge(self, self->sequence->count == 1 ? CONFIRM : PROBE, 0);
}

static bool is_trial_of(const sequence_search *self, const observation *seen, uint64_t limit) {
  return plan_keys_equal(seen->key,
                         plan_key_at(adjustments_at(self, limit), self->search->census, self->at));
}

static int compare_limits(const void *a, const void *b) {
  uint64_t left = ((const tried_limit *)a)->limit;
  uint64_t right = ((const tried_limit *)b)->limit;
  return (left > right) - (left < right);
}

/* Returns the limits that have been tried, in order, and the highest. A flaky test's verdicts
 * may still be PENDING. */
static GArray *find_tried_limits(const sequence_search *self) {
  search_state *search = self->search;
  GArray *tried = g_array_new(FALSE, FALSE, sizeof(tried_limit));
  g_array_append_val(tried, ((tried_limit){self->sequence->count, BAD}));
  for (size_t i = 0; i < search->n_finished; i++) {
    const observation *seen = &search->finished[i];
    const PB(Plan__Override) *limited = plan_find_transformation_limit(seen->trial->plan);
    tried_limit next = {limited ? limited->inside->limit : UINT64_MAX, PENDING};
    if (next.limit >= self->sequence->count || seen->verdict == PENDING)
      continue;
    bool listed = g_array_binary_search(tried, &next, compare_limits, NULL);
    if (listed || !is_trial_of(self, seen, next.limit))
      continue;
    plan_runs runs = state_runs_at(search, adjustments_at(self, next.limit), self->at);
    bool tested = runs.good + runs.bad > 0;
    next.verdict =
        search->options->flaky && tested ? state_flaky_verdict(runs, search->rates) : runs.verdict;
    g_array_append_val(tried, next);
    g_array_sort(tried, compare_limits);
  }
  return tried;
}

/* Keeps only the limits from the last pass before the first failure, up to that failure. If none
 * passed, it keeps them from the lowest. */
static void keep_bracket(GArray *tried) {
  guint high = 0;
  guint low = 0;
  for (; g_array_index(tried, tried_limit, high).verdict != BAD; high++)
    if (g_array_index(tried, tried_limit, high).verdict == GOOD)
      low = high;
  g_array_set_size(tried, high + 1);
  g_array_remove_range(tried, 0, low);
}

/* Requests a probe for each driver in the widest gap. Returns false if no gap is left. */
static bool probe(const sequence_search *self, const tried_limit *tried, size_t count) {
  uint64_t start = 0;
  uint64_t width = 1;
  double best = 0;
  for (size_t i = 1; i < count; i++) {
    uint64_t gap = tried[i].limit - tried[i - 1].limit;
    /* Plans between two unjudged ones are probably unjudged too. */
    bool unpromising = tried[i].verdict == SKIP && tried[i - 1].verdict == SKIP;
    double weight = (double)gap * (unpromising ? 0.125 : 1);
    if (gap > 1 && weight > best) {
      best = weight;
      start = tried[i - 1].limit;
      width = gap;
    }
  }
  uint64_t parts = MIN(width, (uint64_t)self->search->drivers + 1);
  /* This is start + width * i / parts, in a form that cannot overflow. */
  for (uint64_t i = 1; i < parts; i++)
    judge(self, PROBE, start + width / parts * i + width % parts * i / parts);
  return width > 1;
}

/* Whether the limit has passed often enough in tests that were run to confirm it. The passes
 * that led the search there do not count, since those may have been luck. */
static bool pass_is_confirmed(const search_state *search, plan_runs runs) {
  if (search->options->flaky)
    return state_flaky_verdict((plan_runs){.good = runs.confirmations}, search->rates) == GOOD;
  return runs.confirmations > 0;
}

/* A confirmation with another verdict needs no handling here: it changes the next call's
 * bracket. */
static search_status confirm(const sequence_search *self, uint64_t limit) {
  adjusted_cut low = {adjustments_at(self, limit - 1), self->at};
  adjusted_cut high = {
      limit == self->sequence->count ? self->adjustments : adjustments_at(self, limit), self->at};
  plan_runs runs = state_runs_at(self->search, low.adjustments, low.at);
  if (pass_is_confirmed(self->search, runs))
    return confirm_order(self->search, high, &low, 1);
  if (runs.unjudged >= MAX_UNJUDGED_CONFIRMATIONS + runs.good + runs.bad)
    return SEARCH_STUCK;
  state_request(self->search, CONFIRM, low.adjustments, low.at);
  return SEARCH_PENDING;
}

/* Only unjudged limits are left in the bracket. If they are few they may be chance, so each is
 * tried once more. */
static search_status retry(const sequence_search *self, const tried_limit *tried, size_t count) {
  enum { FEW = 4 };
  for (size_t i = 0; i < count && count <= FEW; i++) {
    adjustment_set adjustments = adjustments_at(self, tried[i].limit);
    if (tried[i].verdict == SKIP &&
        state_runs_at(self->search, adjustments, self->at).unjudged < MAX_UNJUDGED_CONFIRMATIONS) {
      state_request(self->search, CONFIRM, adjustments, self->at);
      return SEARCH_PENDING;
    }
  }
  return SEARCH_STUCK;
}

search_status sequence_search_bisect(const sequence_search *self, uint64_t *limit) {
  g_autoptr(GArray) bracket = find_tried_limits(self);
  keep_bracket(bracket);
  tried_limit *tried = &g_array_index(bracket, tried_limit, 0);
  size_t count = bracket->len;
  outlook_of_transformations(self->search, self->pipeline,
                             MAX(tried[count - 1].limit - tried[0].limit, 1));
  for (size_t i = 0; i < count; i++) {
    if (tried[i].verdict == PENDING)
      tried[i].verdict = judge(self, PROBE, tried[i].limit);
    if (tried[i].verdict == PENDING)
      return SEARCH_PENDING;
  }
  /* The bracket's two ends are not counted as unjudged. */
  bool worth_probing = count < MAX_UNJUDGED_LIMITS + 2;
  if (worth_probing && probe(self, tried, count))
    return SEARCH_PENDING;
  if (count != 2 || tried[0].verdict != GOOD)
    return retry(self, tried, count);
  *limit = tried[1].limit;
  return confirm(self, *limit);
}

const PB(Sequence) *sequence_search_reported(const sequence_search *self, uint64_t limit,
                                             bool *pending) {
  search_state *search = self->search;
  if (limit == self->sequence->count)
    return self->sequence;
  bool asked = false;
  for (size_t i = 0; i < search->n_finished; i++) {
    const PB(Trial) *trial = search->finished[i].trial;
    if (!plan_find_transformation_limit(trial->plan) ||
        !is_trial_of(self, &search->finished[i], limit))
      continue;
    if (trial->focus && trial->focus->limited)
      return trial->focus->limited;
    asked |= trial->kind == LISTING;
  }
  /* No trial has the report if they all reused an object from a trial that never finished. A
   * listing compiles it again. */
  if (!asked)
    state_request_listing(search, LISTING, adjustments_at(self, limit), self->at, self->pipeline);
  *pending |= !asked;
  return NULL;
}

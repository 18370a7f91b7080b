/* Chooses which of a step's sequences to bisect, and names the transformation that is found.
 *
 * A sequence is a group of the step's transformations that are numbered together, such as the
 * queries of one debug counter. The listing that named the step counted its sequences too, so a
 * step without any costs no trial. Each sequence is first tried empty, with a limit of 0. That
 * often builds the same program as skipping the step did, and then needs no test. The first
 * sequence whose emptying cures the test is bisected.
 *
 * Example: a step of EarlyCSEPass queried the counter early-cse 12 times, and a helper's counter
 * 300 times. early-cse is tried first, because it is named after the pass. With it empty the
 * test passes, so its limits are bisected. Limit 6 passes and limit 7 fails: the answer is query
 * 7. */
#include "daemon/search/descend.h"

#include "daemon/plan/sequence_traits.h"
#include "daemon/search/sequence_search.h"
#include "lib/support/message.h"

static void give_up(PB(Culprit) *culprit, const char *why) {
  culprit->no_transformation = bytes_copy(bytes_of(why));
}

/* A pass's own rules are the most likely to hold its bug. Next comes a counter that is named
 * after it. Its other counters belong to helpers that many passes share. */
static int likelihood_rank(const PB(Sequence) *sequence, const PB(StepId) *step) {
  if (sequence_traits_has(sequence, SEQUENCE_HAS_RULES))
    return 2;
  return sequence_traits_named_after(sequence, step->pass) ? 1 : 0;
}

/* Of two with the same rank, the longer comes first, because it holds more of what the step
 * does. */
static int compare_sequences(const void *a, const void *b, void *step) {
  const PB(Sequence) *left = *(PB(Sequence) *const *)a;
  const PB(Sequence) *right = *(PB(Sequence) *const *)b;
  int order = likelihood_rank(right, step) - likelihood_rank(left, step);
  return order ?: (right->count > left->count) - (right->count < left->count);
}

/* Returns the number of the counter's first query after the step, or 0 if there is none. */
static uint64_t resume_number(const PB(Sequence) *made, bool goes_on) {
  return goes_on ? made->before + made->count + 1 : 0;
}

/* Whether a stock compiler's flags can build the plan that fails at the transformation. */
static bool has_stock_flag(const sequence_search *bisected) {
  const search_state *search = bisected->search;
  if (adjustments_name_steps(bisected->adjustments, bisected->pipeline) ||
      adjustments_may_renumber(bisected->adjustments, search->census, bisected->pipeline))
    return false;
  if (sequence_traits_has(bisected->sequence, SEQUENCE_FLAG_STANDS_ALONE))
    return true;
  /* The flag goes with the stock limit on steps, which knows nothing of kept passes. */
  return bisected->step->stock_number && !state_keeps_passes(search);
}

/* Returns false if the compiler did not report what is needed for them, or if `*pending`. */
static bool set_stock_numbers(const sequence_search *bisected, PB(Transformation) *named,
                              bool *pending) {
  const PB(Sequence) *whole = bisected->sequence;
  named->stock_number = whole->before + named->number;
  if (sequence_traits_has(whole, SEQUENCE_FLAG_NEEDS_COUNT))
    named->stock_resume_with = named->stock_resume_without = whole->count;
  if (!sequence_traits_has(whole, SEQUENCE_FLAG_NEEDS_RESUME))
    return true;
  const PB(Sequence) *without = sequence_search_reported(bisected, named->number - 1, pending);
  const PB(Sequence) *with = sequence_search_reported(bisected, named->number, pending);
  if (!with || !without)
    return false;
  named->stock_resume_without = resume_number(without, without->goes_on);
  named->stock_resume_with = resume_number(with, with->goes_on || without->goes_on);
  return true;
}

/* Returns it for message_free, or NULL if the compiler did not report it, or if `*pending`. */
static PB(Transformation) *name_transformation(const sequence_search *bisected, uint64_t number,
                                               bool *pending) {
  const PB(Sequence) *whole = bisected->sequence;
  AUTO_MESSAGE PB(Transformation) *named = message_new(&bisect__v1__transformation__descriptor);
  named->kind = whole->kind;
  named->index = named->number = number;
  if (sequence_traits_has(whole, SEQUENCE_REPORTS_LAST_RULE)) {
    const PB(Sequence) *made = sequence_search_reported(bisected, number, pending);
    if (!made || made->count != number)
      return NULL;
    named->rule = bytes_copy(made->last_rule);
    named->index = made->last_index;
    return g_steal_pointer(&named);
  }
  named->rule = bytes_copy(whole->name);
  if (has_stock_flag(bisected) && !set_stock_numbers(bisected, named, pending))
    return NULL;
  return g_steal_pointer(&named);
}

static GPtrArray *likeliest_first(const PB(Step) *step) {
  GPtrArray *sequences = g_ptr_array_new();
  for (size_t i = 0; i < step->n_sequences; i++)
    g_ptr_array_add(sequences, step->sequences[i]);
  g_ptr_array_sort_with_data(sequences, compare_sequences, step->id);
  return sequences;
}

static const char *why_none_cures(search_state *search, const PB(Step) *step) {
  g_autoptr(GPtrArray) sequences = likeliest_first(step);
  g_autoptr(GString) names = g_string_new(NULL);
  for (guint i = 0; i < sequences->len; i++) {
    const PB(Sequence) *next = sequences->pdata[i];
    g_string_append_printf(names, "%s%s", i ? ", or without " : "",
                           next->name.len ? state_printable(search, next->name)
                                          : "its guarded transformations");
  }
  return state_printf(search, "the %s still fails when the step runs without %s",
                      state_test_noun(search), names->str);
}

static sequence_search search_of_sequence(search_state *search, const boundary *found,
                                          const PB(Step) *step, const PB(Sequence) *sequence) {
  return (sequence_search){
      search,  found->adjustments, cut_pipeline(found->steps.low), found->steps.high, step,
      sequence};
}

PB(Verdict) descend_judge_emptied(search_state *search, const boundary *found,
                                  const PB(Step) *step) {
  g_autoptr(GPtrArray) sequences = likeliest_first(step);
  for (guint i = 0; i < sequences->len; i++) {
    sequence_search next = search_of_sequence(search, found, step, sequences->pdata[i]);
    PB(Verdict) empty = sequence_search_judge_empty(&next);
    if (empty == GOOD || empty == PENDING)
      return empty;
  }
  return BAD;
}

/* Bisects each sequence that has the verdict `when_empty` at limit 0, until one gives the
 * culprit its transformation. Returns SEARCH_STUCK if none does, and sets `*why` if any was
 * bisected. */
static search_status bisect_sequences(search_state *search, const boundary *found,
                                      PB(Culprit) *culprit, PB(Verdict) when_empty,
                                      const char **why) {
  g_autoptr(GPtrArray) sequences = likeliest_first(culprit->step);
  for (guint i = 0; i < sequences->len; i++) {
    sequence_search next = search_of_sequence(search, found, culprit->step, sequences->pdata[i]);
    PB(Verdict) empty = sequence_search_judge_empty(&next);
    if (empty == PENDING)
      return SEARCH_PENDING;
    if (empty != when_empty)
      continue;
    uint64_t number = 0;
    search_status end = sequence_search_bisect(&next, &number);
    bool pending = end == SEARCH_PENDING;
    if (end == SEARCH_FOUND)
      culprit->transformation = name_transformation(&next, number, &pending);
    if (pending)
      return SEARCH_PENDING;
    if (culprit->transformation)
      return SEARCH_FOUND;
    *why = end == SEARCH_FOUND ? "the compiler did not report the same transformations again"
                               : "trials that could not be judged hide the transformation";
  }
  return SEARCH_STUCK;
}

bool descend_into(search_state *search, const boundary *found, PB(Culprit) *culprit) {
  const PB(Step) *step = culprit->step;
  for (size_t i = 0; i < step->n_sequences; i++)
    if (sequence_traits_has(step->sequences[i], SEQUENCE_IGNORES_STOCK_LIMIT))
      culprit->plain_limit = false;
  if (search->options->no_descent) {
    give_up(culprit, "--no-descent was given");
    return true;
  }
  if (!step->n_sequences) {
    give_up(culprit, sequence_traits_why_none(culprit->pipeline));
    return true;
  }
  const char *why = NULL;
  search_status end = bisect_sequences(search, found, culprit, GOOD, &why);
  /* A sequence that cannot be judged when it is empty may cost many trials, so those come last. */
  if (end == SEARCH_STUCK)
    end = bisect_sequences(search, found, culprit, SKIP, &why);
  if (end == SEARCH_STUCK)
    give_up(culprit, why ?: why_none_cures(search, step));
  return end != SEARCH_PENDING;
}

void descend_explain_crashes(search_state *search) {
  const PB(Conclusion) *conclusion = search->response->conclusion;
  for (size_t i = 0; conclusion && i < conclusion->n_culprits; i++) {
    PB(Culprit) *culprit = conclusion->culprits[i];
    if (!culprit->difference && !culprit->transformation && !culprit->no_transformation.len)
      give_up(culprit, "the compile does not finish, so its transformations were never counted");
  }
}

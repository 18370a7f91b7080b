#include "daemon/diagnosis/experiment.h"

#include "daemon/plan/plan.h"
#include "lib/support/message.h"

pipeline_set experiment_one_pipeline(search_state *search, size_t index) {
  size_t *kept = g_memdup2(&index, sizeof index);
  g_ptr_array_add(search->arena, kept);
  return (pipeline_set){kept, 1};
}

const char *experiment_describe_pipelines(search_state *search, pipeline_set covered) {
  if (covered.count == 1)
    return state_printable(search, plan_pipeline_label(search->census, covered.indexes[0]));
  return covered.count ? state_printf(search, "%zu files", covered.count) : "the whole build";
}

static int compare_keys(const void *a, const void *b) {
  return bytes_compare(*(const bytes *)a, *(const bytes *)b);
}

static PB(Examination) *new_examination(const experiment *wanted) {
  PB(Examination) *examination = message_new(&bisect__v1__examination__descriptor);
  examination->check = wanted->check;
  examination->symbol = bytes_copy(wanted->symbol);
  examination->isolated = wanted->isolated;
  for (size_t i = 0; i < wanted->withdrawn.count; i++) {
    const PB(Sighting) *seen = wanted->withdrawn.items[i];
    PB(Sighting) *promise = message_new(&bisect__v1__sighting__descriptor);
    promise->promise = seen->promise;
    promise->place = message_copy(seen->place);
    promise->other = message_copy(seen->other);
    MESSAGE_APPEND(examination, withdrawn, promise);
  }
  return examination;
}

static PB(Plan) *new_plan(const census *known, const experiment *wanted) {
  PB(Plan) *plan = adjustments_to_plan(wanted->steps.adjustments, known, wanted->steps.at);
  bool examines = wanted->check || wanted->withdrawn.count;
  if (!examines && !wanted->flags)
    return plan;
  PB(Experiment) *changes = plan->experiment = message_new(&bisect__v1__experiment__descriptor);
  changes->flags = wanted->flags;
  changes->examination = examines ? new_examination(wanted) : NULL;
  for (size_t i = 0; i < wanted->covered.count; i++)
    MESSAGE_APPEND(changes, pipelines,
                   bytes_copy(census_at(known, wanted->covered.indexes[i])->key));
  if (changes->n_pipelines)
    qsort(changes->pipelines, changes->n_pipelines, sizeof(bytes), compare_keys);
  return plan;
}

static bool has_plan(const experiment_log *log, const PB(Trial) *trial, plan_key key) {
  return plan_keys_equal(plan_key_of(trial->plan, log->search->census), key);
}

static PB(Verdict) verdict_of(const search_state *search, const experiment *wanted,
                              const PB(Trial) *trial) {
  bool needs_adapter = wanted->check == CHECK(OPTIMIZED) || wanted->check == CHECK(ISOLATE);
  if (needs_adapter && !(trial->focus && trial->focus->examined))
    return SKIP;
  if (trial->verdict == GOOD || trial->verdict == BAD)
    return trial->verdict;
  bool hung = search->timeouts_fail && trial->failure && trial->failure->timed_out;
  return hung ? BAD : SKIP;
}

static PB(Verdict) settle(const search_state *search, plan_runs runs) {
  PB(Verdict) verdict = PENDING;
  if (search->options->flaky)
    verdict = state_flaky_verdict(runs, search->rates);
  else if (runs.good || runs.bad)
    verdict = runs.bad ? BAD : GOOD;
  return verdict == PENDING && runs.unjudged > 2 * (runs.good + runs.bad) ? SKIP : verdict;
}

/* Takes the plan. */
static void request(const experiment_log *log, const char *words, PB(Plan) *plan, bool may_reuse) {
  search_state *search = log->search;
  plan_key key = plan_key_of(plan, search->census);
  for (guint i = 0; i < log->open->len; i++)
    search->waiting |= has_plan(log, log->open->pdata[i], key);
  if (state_is_pending(search)) {
    message_free(plan);
    return;
  }
  PB(Trial) *trial = search->response->trial = message_new(&bisect__v1__trial__descriptor);
  trial->kind = DIAGNOSIS;
  trial->plan = plan;
  trial->needs_test = true;
  trial->may_reuse = may_reuse && !search->options->flaky;
  trial->description = bytes_copy(bytes_of(words));
}

experiment_outcome experiment_run(const experiment_log *log, experiment wanted) {
  search_state *search = log->search;
  AUTO_MESSAGE PB(Plan) *plan = new_plan(search->census, &wanted);
  if (plan->mix)
    wanted.words = state_printf(search, "%s, and the rest held", wanted.words);
  experiment_outcome result = {.words = wanted.words,
                               .flags = wanted.flags,
                               .has_checks = wanted.flags == SWITCH(SANITIZERS) ||
                                             wanted.check == CHECK(PROGRAM) ||
                                             wanted.check == CHECK(OPTIMIZED)};
  plan_key key = plan_key_of(plan, search->census);
  /* A plan that only chooses steps may be one that the search has tried. */
  plan_runs runs = {0};
  for (size_t i = 0; i < search->n_finished; i++) {
    const observation *seen = &search->finished[i];
    if (plan_keys_equal(seen->key, key) && state_tested_verdict(search, seen) != PENDING) {
      state_add_run(search, &runs, seen);
      result.trial = seen->trial;
    }
  }
  /* The first runs that settle the verdict count, so that no later run changes what came of it. */
  for (guint i = 0; i < log->finished->len && settle(search, runs) == PENDING; i++) {
    const PB(Trial) *trial = ((const finished_trial *)log->finished->pdata[i])->trial;
    if (!has_plan(log, trial, key))
      continue;
    PB(Verdict) verdict = verdict_of(search, &wanted, trial);
    runs.good += verdict == GOOD;
    runs.bad += verdict == BAD;
    runs.unjudged += verdict == SKIP;
    sighting_list more = sightings_without(search, sightings_of(trial), result.seen);
    result.seen = sightings_join(search, result.seen, more);
    result.trial = trial;
  }
  result.verdict = settle(search, runs);
  if (result.verdict == PENDING)
    request(log, wanted.words, g_steal_pointer(&plan), !result.has_checks);
  return result;
}

bool experiment_list_steps(const experiment_log *log, adjustment_set adjustments, size_t pipeline,
                           const step_list **steps) {
  search_state *search = log->search;
  AUTO_MESSAGE PB(Plan) *plan =
      adjustments_to_plan(adjustments, search->census, cut_all_on(search->census));
  plan->detail_pipeline = bytes_copy(census_at(search->census, pipeline)->key);
  for (guint i = 0; i < log->finished->len; i++) {
    const finished_trial *done = log->finished->pdata[i];
    if (bytes_equal(done->trial->plan->detail_pipeline, plan->detail_pipeline) &&
        has_plan(log, done->trial, plan_key_of(plan, search->census))) {
      *steps = done->steps;
      return true;
    }
  }
  const char *label = state_printable(search, plan_pipeline_label(search->census, pipeline));
  request(log, state_printf(search, "everything on, listing the steps of %s", label),
          g_steal_pointer(&plan), false);
  return false;
}

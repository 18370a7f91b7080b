/* A file that fails even with no step differs from the baseline's in what the front end made of it.
 * The driver says how, and lists the groups of functions that can be swapped between the two
 * objects, which are then bisected like steps.
 *
 * A mix can also fail just because it is a mix. Say that the baseline has -fshort-enums, a.c passes
 * an enum to b.c, and the real bug is in c.c. Then a.c fails with the rest held, but the build
 * still fails with only a.c held. So unless holding the file is a cure, it is named only if it
 * fails as the census does and the driver sees no difference in the ABI. */
#include "daemon/search/file_culprit.h"

#include "daemon/plan/plan.h"
#include "daemon/search/boundary_search.h"
#include "daemon/search/min_limit_report.h"
#include "lib/support/message.h"

enum { MOST_ABI_SENTENCES = 3 };

/* `pipeline` is NULL for the links. Returns a copy to free, or NULL if a trial is pending. */
static PB(Difference) *fetch_difference(search_state *search, adjustment_set alone,
                                        const PB(Pipeline) *pipeline) {
  PB(Plan) *plan = adjustments_to_plan(alone, search->census, cut_all_on(search->census));
  plan->comparison = message_new(&bisect__v1__plan__comparison__descriptor);
  if (pipeline)
    plan->comparison->job = bytes_copy(pipeline_job_key(pipeline));
  for (size_t i = 0; i < search->n_finished; i++) {
    const PB(Trial) *trial = search->finished[i].trial;
    if (!trial->plan->comparison ||
        !bytes_equal(trial->plan->comparison->job, plan->comparison->job))
      continue;
    message_free(plan);
    return trial->build && trial->build->difference
               ? message_copy(trial->build->difference)
               : message_new(&bisect__v1__difference__descriptor);
  }
  state_request_plan(search, LISTING, plan);
  return NULL;
}

/* Takes `difference`. The state owns the result. */
static PB(Culprit) *new_culprit(search_state *search, const PB(Pipeline) *pipeline,
                                PB(Difference) *difference) {
  PB(Culprit) *culprit = message_new(&bisect__v1__culprit__descriptor);
  g_ptr_array_add(search->messages, culprit);
  culprit->pipeline =
      pipeline ? message_copy(pipeline) : message_new(&bisect__v1__pipeline__descriptor);
  if (!pipeline)
    culprit->pipeline->stage = PB_(STAGE__STAGE_LINK);
  culprit->step = message_new(&bisect__v1__step__descriptor);
  culprit->step->id = message_new(&bisect__v1__step_id__descriptor);
  culprit->step->id->pass = bytes_copy(bytes_of(WHOLE_FILE_PASS));
  culprit->step->id->unit = PB_(UNIT__UNIT_MODULE);
  culprit->difference = difference;
  return culprit;
}

/* Returns why the failure may be that of the mix itself, or NULL. */
static const char *doubt_mix(search_state *search, const PB(Culprit) *culprit, PB(Verdict) cured) {
  const PB(Difference) *difference = culprit->difference;
  if (cured == GOOD || (!difference->n_abi && !culprit->fails_differently))
    return NULL;
  const char *reasons = "";
  for (size_t i = 0; i < MIN(difference->n_abi, MOST_ABI_SENTENCES); i++)
    reasons = state_printf(search, "%s %s", reasons, state_printable(search, difference->abi[i]));
  return state_printf(
      search,
      "The baseline's objects cannot be mixed with the build's own: the %s fails%s when only %s "
      "is the build's own, and does not pass when only that is held.%s Choose a baseline with the "
      "same ABI, or search without one.",
      state_test_noun(search), culprit->fails_differently ? " in another way" : "",
      state_printable(search, plan_pipeline_name(culprit->pipeline)), reasons);
}

static bool is_in_group(const PB(Difference__Group) *group, bytes symbol) {
  for (size_t i = 0; i < group->n_symbols; i++)
    if (bytes_equal(group->symbols[i], symbol))
      return true;
  return false;
}

/* The findings in the group come first, and those in other functions go. */
static void keep_findings_of(PB(Difference) *difference, const PB(Difference__Group) *group) {
  size_t inside = 0;
  size_t kept = 0;
  PB(Difference__Finding) **findings = difference->findings;
  for (size_t i = 0; i < difference->n_findings; i++) {
    PB(Difference__Finding) *next = findings[i];
    if (!next->symbol.len) {
      findings[kept++] = next;
    } else if (is_in_group(group, next->symbol)) {
      for (size_t j = kept++; j > inside; j--)
        findings[j] = findings[j - 1];
      findings[inside++] = next;
    } else {
      message_free(next);
    }
  }
  difference->n_findings = kept;
}

/* A file may have thousands of groups, so the culprit keeps only the one at `index`, if any. */
static void keep_group(PB(Culprit) *culprit, size_t index) {
  PB(Difference) *difference = culprit->difference;
  PB(Difference__Group) *group = index < difference->n_groups ? difference->groups[index] : NULL;
  while (difference->n_groups)
    if (--difference->n_groups != index)
      message_free(difference->groups[difference->n_groups]);
  if (!group)
    return;
  difference->groups[difference->n_groups++] = group;
  culprit->group = 1;
  keep_findings_of(difference, group);
  if (group->n_symbols != 1)
    return;
  culprit->step->id->unit = PB_(UNIT__UNIT_FUNCTION);
  culprit->step->id->symbol = bytes_copy(group->symbols[0]);
  if (group->place) {
    culprit->step->file = bytes_copy(group->place->file);
    culprit->step->line = group->place->line;
  }
}

static void keep_no_group(PB(Culprit) *culprit, const char *why) {
  keep_group(culprit, SIZE_MAX);
  g_free(culprit->difference->no_groups.data);
  culprit->difference->no_groups = bytes_copy(bytes_of(why));
}

static adjustment_set by_function(search_state *search, const file_set *files, size_t groups) {
  adjustment_set adjustments = file_set_alone(search, files);
  build_mix mix = *adjustments.mix;
  mix.grain = GRAIN(FUNCTIONS);
  mix.groups = groups;
  adjustments = adjustments_with_mix(search->arena, adjustments, mix);
  for (size_t i = 1; i < files->count; i++)
    adjustments =
        adjustments_with_min_limit(search->arena, adjustments, files->files[i], RUN_IN_FULL);
  return adjustments;
}

static bool has_call_order(const PB(Difference) *difference, const PB(Difference__Group) *group) {
  for (size_t i = 0; i < difference->n_findings; i++)
    if (difference->findings[i]->kind == PB_(DIFFERENCE__FINDING__KIND__KIND_CALL_ORDER) &&
        is_in_group(group, difference->findings[i]->symbol))
      return true;
  return false;
}

/* Two functions may agree only within one compile, as a writer and a reader do that one macro
 * changes, and so fail in any mix. This returns GOOD if the boundary's group is not such a case:
 * the file passes with only that held, or the group shows a fault that is all its own. */
static PB(Verdict) judge_group(search_state *search, const culprit_result *result,
                               const boundary *found) {
  const PB(Difference) *difference = result->culprit->difference;
  size_t index = cut_limit(found->steps.low);
  plan_runs whole = state_runs_at(search, result->found.adjustments, cut_all_on(search->census));
  plan_runs mixed = state_runs_at(search, found->adjustments, found->steps.high);
  if (index + 1 == difference->n_groups)
    return GOOD;
  if (!state_statuses_differ(whole.failure, mixed.failure) &&
      has_call_order(difference, difference->groups[index]))
    return GOOD;
  build_mix mix = *found->adjustments.mix;
  mix.held_group = (uint32_t)index + 1;
  return state_judge(search, PROBE, adjustments_with_mix(search->arena, found->adjustments, mix),
                     cut_at(cut_pipeline(found->steps.low), difference->n_groups));
}

/* Returns SEARCH_FOUND if a group is confirmed by trials, which confirms its file too. `passing`
 * has room for a plan, and then the cures. */
static search_status find_group(search_state *search, const file_set *files, culprit_result *result,
                                adjusted_cut passing[3]) {
  size_t groups = result->culprit->difference->n_groups;
  if (!groups || files->all_before) {
    keep_group(result->culprit, SIZE_MAX);
    return SEARCH_STUCK;
  }
  boundary_goal goal = {.failing = cut_all_on(search->census), .rest_held = true};
  boundary found = boundary_search_plainly(search, by_function(search, files, groups), &goal);
  bool is_group = found.status == SEARCH_FOUND && cut_limit(found.steps.low) < groups;
  PB(Verdict) is_alone = is_group ? judge_group(search, result, &found) : GOOD;
  if (is_alone == PENDING)
    return SEARCH_PENDING;
  if (is_alone != GOOD) {
    keep_no_group(result->culprit, "Several functions differ, and may work only with each other.");
    return SEARCH_STUCK;
  }
  /* The file's cure says nothing about one group. */
  search_status end = is_group ? confirm_odds(search, &found, SKIP) : SEARCH_STUCK;
  passing[0] = (adjusted_cut){found.adjustments, found.steps.low};
  if (end == SEARCH_FOUND)
    end = confirm_order(search, (adjusted_cut){found.adjustments, found.steps.high}, passing, 3);
  if (end == SEARCH_PENDING || found.status == SEARCH_PENDING)
    return SEARCH_PENDING;
  if (end == SEARCH_FOUND)
    keep_group(result->culprit, cut_limit(found.steps.low));
  else if (found.status == SEARCH_FOUND && !is_group)
    keep_no_group(result->culprit, "The failure goes away when the file is built for mixing.");
  else if (found.status == SEARCH_ALL_BAD)
    keep_no_group(result->culprit, "The failure stays when every function is the baseline's.");
  else
    keep_no_group(result->culprit, "Mixes of the two objects could not be judged.");
  return end;
}

static search_status confirm(search_state *search, const file_set *files, const boundary *steps,
                             culprit_result *result, adjusted_cut passing[3]) {
  /* A failure by chance with no step would hide the step. */
  search_status end =
      files->count && steps->status == SEARCH_ALL_BAD
          ? confirm_failure(search, (adjusted_cut){steps->adjustments, steps->steps.low})
          : SEARCH_FOUND;
  if (end != SEARCH_FOUND)
    return end;
  end = find_group(search, files, result, passing);
  if (end != SEARCH_STUCK)
    return end;
  cut_point top = cut_all_on(search->census);
  passing[0] = files->count ? (adjusted_cut){file_set_without(search, files, 0), top}
                            : file_set_all_held(search);
  return confirm_file(search, (adjusted_cut){result->found.adjustments, top}, passing, 3,
                      result->cured);
}

/* A compile that failed in the census is not among its pipelines, and is held with the links. This
 * returns one for it, which the state owns, or else NULL. */
static const PB(Pipeline) *failed_compile(search_state *search) {
  const PB(Build) *build = search->finished[0].trial->build;
  if (!build || !build->n_failed_jobs)
    return NULL;
  bytes key = build->failed_jobs[0]->job;
  const uint8_t *arrow = memmem(key.data, key.len, " -> ", strlen(" -> "));
  if (!arrow || census_find(search->census, key, NULL))
    return NULL;
  PB(Pipeline) *pipeline = message_new(&bisect__v1__pipeline__descriptor);
  g_ptr_array_add(search->messages, pipeline);
  pipeline->key = bytes_copy(key);
  pipeline->source = bytes_copy((bytes){(size_t)(arrow - key.data), key.data});
  return pipeline;
}

static PB(Culprit__Kind) kind_of_failure(const search_state *search) {
  const PB(Build) *build = search->finished[0].trial->build;
  if (!build || !build->n_failed_jobs)
    return PB_(CULPRIT__KIND__KIND_WRONG_CODE);
  return build->failed_jobs[0]->kind == PB_(JOB_FAILURE__KIND__KIND_HANG)
             ? PB_(CULPRIT__KIND__KIND_HANG)
             : PB_(CULPRIT__KIND__KIND_CRASH);
}

static void explain_steps(search_state *search, const boundary *steps) {
  min_limit_report_all(search, steps->adjustments);
  if (steps->status == SEARCH_STUCK)
    state_say(search, "The search for a step ended early. %s", steps->why);
  else if (state_keeps_passes(search))
    state_say(search, "The passes that --keep or --only left on still ran, and may be at fault.");
}

culprit_result file_culprit_find(search_state *search, const file_set *files,
                                 const boundary *steps) {
  cut_point top = cut_all_on(search->census);
  const PB(Pipeline) *pipeline =
      files->count ? census_at(search->census, files->files[0]) : failed_compile(search);
  culprit_result result = {.found = {.adjustments = file_set_alone(search, files),
                                     .steps = {cut_at(files->files[0], 0), top},
                                     .timeouts_fail = search->timeouts_fail,
                                     .confidence = files->end.confidence}};
  state_set_progress(search, 1, 1 + USUAL_CONFIRMATIONS);
  PB(Verdict) alone = state_judge(search, PROBE, result.found.adjustments, top);
  PB(Difference) *difference = fetch_difference(search, result.found.adjustments, pipeline);
  if (!difference)
    return result;
  PB(Culprit) *culprit = result.culprit = new_culprit(search, pipeline, difference);
  if (pipeline && !files->count)
    culprit->kind = kind_of_failure(search);
  culprit->fails_differently = state_statuses_differ(
      state_runs_at(search, result.found.adjustments, top).failure, search->failure);
  adjusted_cut passing[3];
  result.cured = boundary_step_try_cures(search, &result.found, culprit, passing + 1);
  if (alone == PENDING || result.cured == PENDING)
    return (culprit_result){.found = PENDING_BOUNDARY};
  const char *doubt = files->count ? doubt_mix(search, culprit, result.cured) : NULL;
  result.found.status = doubt ? SEARCH_STUCK : confirm(search, files, steps, &result, passing);
  if (result.found.status == SEARCH_FOUND)
    explain_steps(search, steps);
  else
    result.culprit = NULL;
  result.found.why =
      doubt
          ?: "The trials that were to confirm the file did not agree with the earlier ones, or "
             "could not be judged. If the test fails only sometimes, use --flaky.";
  return result;
}

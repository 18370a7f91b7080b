/* simulation_run: leases trials to drivers, and finishes them as the daemon and bisectctl do. */
#include <stdio.h>
#include <time.h>

#include "daemon/diagnosis/diagnosis.h"
#include "daemon/plan/plan.h"
#include "lib/common/digest.h"
#include "lib/support/message.h"
#include "tests/simulation/simulation.h"

#define GOOD PB_(VERDICT__VERDICT_GOOD)
#define BAD PB_(VERDICT__VERDICT_BAD)
#define SKIP PB_(VERDICT__VERDICT_SKIP)

enum { MAX_TRIALS = 1500, MAX_DRIVERS = 16, TIMEOUT_MS = 30000, LOCK_OUTPUT = 99 };

typedef struct fake_lease {
  PB(Trial) *trial;
  unsigned due;
} fake_lease;

typedef struct fake_work_tree {
  unsigned tests;
  /* It holds a stamp or a lock. */
  bool marked;
} fake_work_tree;

typedef struct fake_session {
  simulation *setup;
  fake_project *project;
  census *known;
  /* Of finished_trial. */
  GArray *finished;
  fake_lease leases[MAX_DRIVERS];
  fake_work_tree trees[MAX_DRIVERS];
  unsigned started;
  unsigned tick;
} fake_session;

static const PB(Trial) *finished_at(const fake_session *self, size_t index) {
  return g_array_index(self->finished, finished_trial, index).trial;
}

static void forget(void *data) { message_free((void *)((finished_trial *)data)->trial); }

static PB(Failure) *new_failure(uint32_t status, uint32_t output) {
  PB(Failure) *failure = message_new(&bisect__v1__failure__descriptor);
  failure->status = status + 1;
  failure->output_digest = bytes_printf("%u", output);
  return failure;
}

static void report_death(PB(Trial) *trial, const fake_object *built) {
  bytes job = pipeline_job_key(built->report);
  fault_effect how = built->death->effect;
  PB(JobFailure) *failure = message_new(&bisect__v1__job_failure__descriptor);
  failure->job = bytes_copy(job);
  failure->kind = how == EFFECT_CRASH  ? PB_(JOB_FAILURE__KIND__KIND_CRASH)
                  : how == EFFECT_HANG ? PB_(JOB_FAILURE__KIND__KIND_HANG)
                                       : PB_(JOB_FAILURE__KIND__KIND_ERROR);
  MESSAGE_APPEND(trial->build, failed_jobs, failure);
  if (!trial->build->failure)
    trial->build->failure = new_failure(1, how);
  if (built->last && bytes_equal(job, trial->plan->ask_job)) {
    PB(Stop) *stop = message_new(&bisect__v1__stop__descriptor);
    stop->pipeline = message_copy(built->report);
    stop->step = message_copy(built->last);
    MESSAGE_APPEND(trial, stops, stop);
  }
}

/* Returns the steps that the trial listed, which the project owns. */
static const step_list *build(fake_session *self, PB(Trial) *trial) {
  const PB(Plan) *plan = trial->plan;
  project_build(self->project, plan, &self->setup->options, self->known, trial->only_job);
  trial->build = message_new(&bisect__v1__build__descriptor);
  bytes focus = plan_focus(plan);
  const step_list *steps = NULL;
  digest fingerprint = {{0}};
  for (size_t i = 0; i < self->project->files->len; i++) {
    const PB(Pipeline) *pipeline = project_file(self->project, i)->pipeline;
    const fake_object *built = project_file(self->project, i)->current;
    digest_add_number(&fingerprint, project_file(self->project, i)->own_groups);
    digest_add_number(&fingerprint, project_file(self->project, i)->held_group);
    if (!built ||
        (trial->only_job.len && !bytes_equal(trial->only_job, pipeline_job_key(pipeline))))
      continue;
    digest_add_number(&fingerprint, built->code);
    if (project_regenerated(self->project, i) && !pipeline->job.len)
      MESSAGE_APPEND(trial->build, downstream_jobs, bytes_copy(pipeline->key));
    if (built->death) {
      report_death(trial, built);
    } else if (bytes_equal(pipeline->key, focus)) {
      trial->focus = message_copy(built->report);
      steps = built->steps;
    }
  }
  if (plan->experiment) {
    g_autoptr(GBytes) changes = message_pack(plan->experiment);
    digest_add_number(&fingerprint, g_bytes_hash(changes));
  }
  digest_add_number(&fingerprint, self->project->links_held);
  trial->build->resumed = self->setup->resumes && trial->may_resume;
  if (plan->comparison)
    trial->build->difference = project_compare(self->project, plan->comparison->job);
  if (!trial->only_job.len)
    trial->build->fingerprint = bytes_copy(digest_to_bytes(&fingerprint));
  return steps;
}

static bool reuse_verdict(const fake_session *self, PB(Trial) *trial) {
  for (size_t i = self->finished->len; trial->may_reuse && i-- > 0;) {
    const PB(Trial) *earlier = finished_at(self, i);
    if (earlier->tested && earlier->verdict != SKIP &&
        bytes_equal(earlier->build->fingerprint, trial->build->fingerprint)) {
      trial->verdict = earlier->verdict;
      trial->failure = message_copy(earlier->failure);
      trial->reused_from = earlier->number;
      return true;
    }
  }
  return false;
}

static bool cannot_be_judged(const fake_session *self, const PB(Trial) *trial) {
  const simulation *setup = self->setup;
  if (!self->finished->len)
    return false;
  bytes fingerprint = trial->build->fingerprint;
  return project_chance(self->project, setup->unjudged_by_chance) ||
         (fingerprint.data[0] < 256 * setup->unjudged_programs &&
          !bytes_equal(fingerprint, finished_at(self, 0)->build->fingerprint));
}

static PB(Failure) *run_program(const fake_session *self, const injected_fault *shown) {
  const simulation *setup = self->setup;
  bool forced = setup->census_fails && !self->finished->len;
  if (shown && (shown->effect != EFFECT_BUG || !project_chance(self->project, setup->missed)))
    return new_failure(shown->status, shown->output);
  return project_chance(self->project, setup->spurious) || forced ? new_failure(0, 0) : NULL;
}

static PB(Failure) *run_remembering(const fake_session *self, fake_work_tree *tree,
                                    const injected_fault *shown) {
  test_memory_kind kind = self->setup->remembers;
  bool due = ++tree->tests > self->setup->after;
  if (kind == MEMORY_COLD_CACHE && !due)
    return new_failure(0, 0);
  if (tree->marked)
    return kind == MEMORY_STAMP ? NULL : new_failure(0, kind == MEMORY_LOCK ? LOCK_OUTPUT : 0);
  PB(Failure) *failure = run_program(self, shown);
  tree->marked = due && kind >= MEMORY_STAMP && (kind == MEMORY_STAMP) == !failure;
  return failure;
}

static PB(Drift) *new_drift(double error) {
  PB(Drift) *drift = message_new(&bisect__v1__drift__descriptor);
  drift->count = 1;
  drift->largest = message_new(&bisect__v1__drift__spot__descriptor);
  drift->largest->error = error;
  return drift;
}

static void test(fake_session *self, PB(Trial) *trial, const injected_fault *shown) {
  simulation *setup = self->setup;
  setup->spent.tests++;
  setup->experiments += trial->kind == PB_(TRIAL__KIND__KIND_DIAGNOSIS);
  trial->tested = true;
  trial->test_duration_ms = (uint64_t)(TIMEOUT_MS * setup->pass_time);
  trial->notes = setup->notes ? message_copy(setup->notes) : NULL;
  trial->verdict = SKIP;
  if ((shown && shown->effect == EFFECT_SKIP) || cannot_be_judged(self, trial))
    return;
  if (shown && shown->effect == EFFECT_TIMEOUT) {
    setup->timeouts++;
    trial->test_duration_ms = TIMEOUT_MS;
    trial->failure = new_failure(0, 0);
    trial->failure->timed_out = true;
  } else {
    trial->failure = run_remembering(self, &self->trees[strtoul(trial->driver, NULL, 10)], shown);
    trial->verdict = trial->failure ? BAD : GOOD;
  }
  if (trial->failure && setup->output_varies) {
    g_free(trial->failure->output_digest.data);
    trial->failure->output_digest = bytes_printf("trial %u", trial->number);
  }
  setup->ended_on_a_failure = trial->failure;
  if (trial->wants_activity && !trial->failure)
    trial->activity = message_copy(setup->passing_activity);
  if (trial->plan->cut && !trial->build->resumed && !plan_find_transformation_limit(trial->plan))
    *(trial->failure ? &setup->ordinary.failed : &setup->ordinary.passed) = trial->plan->cut->limit;
  if (trial->failure && setup->options.compare.len)
    trial->drift = new_drift(project_drift(self->project));
}

static void judge(fake_session *self, PB(Trial) *trial) {
  const injected_fault *shown = trial->only_job.len ? NULL : project_test(self->project);
  if (shown && shown->effect == EFFECT_LINK_ERROR && !trial->build->failure)
    trial->build->failure = new_failure(shown->status, shown->output);
  if (trial->kind == PB_(TRIAL__KIND__KIND_DETAIL) && !trial->build->failure)
    return;
  if (self->setup->options.build_is_test)
    trial->verdict = trial->build->failure ? BAD : GOOD;
  else if (trial->build->failure)
    trial->verdict = SKIP;
  else if (!reuse_verdict(self, trial))
    test(self, trial, fake_cause_observe(&self->setup->cause, self->project, trial, shown));
}

static void count_inside(simulation *setup, const PB(Trial) *trial, uint64_t limit) {
  setup->inside.trials++;
  setup->inside.tests += trial->tested;
  if (trial->tested && trial->verdict == GOOD)
    setup->inside.highest_pass = MAX(setup->inside.highest_pass, limit);
  if (trial->tested && trial->verdict == BAD)
    setup->inside.lowest_failure = MIN(setup->inside.lowest_failure ?: limit, limit);
}

static void finish(fake_session *self, PB(Trial) *trial) {
  finished_trial done = {trial, build(self, trial)};
  judge(self, trial);
  g_array_append_val(self->finished, done);
  if (plan_find_transformation_limit(trial->plan))
    count_inside(self->setup, trial, plan_find_transformation_limit(trial->plan)->inside->limit);
  if (self->setup->traced)
    printf("# %3u, tick %u, %s: %.*s: %s%s\n", trial->number, self->tick,
           bisect__v1__trial__kind__descriptor.values[trial->kind].name,
           BYTES_ARG(trial->description),
           bisect__v1__verdict__descriptor.values[trial->verdict].name,
           trial->reused_from ? ", reused" : "");
}

static PB(Trial) *new_trial(PB(Trial__Kind) kind, PB(Plan) *plan, const census *known) {
  PB(Trial) *trial = message_new(&bisect__v1__trial__descriptor);
  trial->kind = kind;
  trial->plan = plan;
  trial->description = bytes_of(plan_describe(plan, known));
  return trial;
}

static void take_census(fake_session *self) {
  PB(Trial) *trial =
      new_trial(PB_(TRIAL__KIND__KIND_CENSUS), message_new(&bisect__v1__plan__descriptor), NULL);
  trial->number = ++self->started;
  trial->driver = g_strdup("0");
  trial->activity = message_copy(self->setup->activity);
  trial->plan->detail_pipeline = bytes_copy(self->setup->large);
  finish(self, trial);
  GPtrArray *pipelines = g_ptr_array_new_with_free_func(message_free);
  for (size_t i = 0; i < self->project->files->len; i++) {
    const fake_object *built = project_file(self->project, i)->current;
    if (!built->death)
      g_ptr_array_add(pipelines, message_copy(built->report));
  }
  self->known = census_new(pipelines, trial);
}

static PB(Trial) *ask(fake_session *self) {
  simulation *setup = self->setup;
  const PB(Trial) *open[MAX_DRIVERS];
  search_input input = {.options = &setup->options,
                        .known = self->known,
                        .finished = (const finished_trial *)self->finished->data,
                        .n_finished = self->finished->len,
                        .open = open,
                        .drivers = setup->drivers};
  for (unsigned i = 0; i < setup->drivers; i++)
    if (self->leases[i].trial)
      open[input.n_open++] = self->leases[i].trial;
  clock_t began = clock();
  AUTO_MESSAGE PB(StartTrialResponse) *response = diagnosis_next(&input);
  double took_ms = 1000.0 * (double)(clock() - began) / CLOCKS_PER_SEC;
  setup->slowest_ms = MAX(setup->slowest_ms, took_ms);
  EXPECT(setup, !(response->trial && response->conclusion));
  EXPECT(setup, response->trial || response->conclusion || input.n_open);
  setup->conclusion = g_steal_pointer(&response->conclusion);
  return g_steal_pointer(&response->trial);
}

static bool goes_on(const fake_session *self) {
  return !self->setup->conclusion && !self->setup->failed;
}

static void lease_to_idle(fake_session *self) {
  simulation *setup = self->setup;
  for (unsigned i = 0; i < setup->drivers && goes_on(self); i++) {
    if (self->leases[i].trial)
      continue;
    uint32_t limit = project_draw(self->project, 0, (uint32_t)census_steps(self->known));
    PB(Trial) *trial = project_chance(self->project, setup->limits)
                           ? new_trial(PB_(TRIAL__KIND__KIND_LIMIT),
                                       plan_at_limit(self->known, limit), self->known)
                           : ask(self);
    if (!trial)
      return;
    trial->number = ++self->started;
    trial->driver = g_strdup_printf("%u", i);
    EXPECT(setup, self->started < MAX_TRIALS);
    self->leases[i] =
        (fake_lease){trial, self->tick + 1 + project_draw(self->project, 0, setup->jitter)};
  }
}

static void abandon_all(fake_session *self) {
  for (unsigned i = 0; i < MAX_DRIVERS; i++)
    g_clear_pointer(&self->leases[i].trial, message_free);
}

static void end_lease(fake_session *self, fake_lease *held) {
  if (project_chance(self->project, self->setup->lost))
    g_clear_pointer(&held->trial, message_free);
  else
    finish(self, g_steal_pointer(&held->trial));
  if (self->finished->len > 1 && project_chance(self->project, self->setup->undone)) {
    abandon_all(self);
    unsigned undone = project_draw(self->project, 1, MIN(self->finished->len - 1, 3));
    g_array_set_size(self->finished, self->finished->len - undone);
  }
}

/* Each driver asks again as soon as it is done, before the others of its round are. */
static void advance(fake_session *self) {
  unsigned drivers = self->setup->drivers;
  unsigned first = project_draw(self->project, 0, drivers - 1);
  bool narrowing = false;
  self->tick++;
  for (unsigned i = 0; i < drivers && goes_on(self); i++) {
    fake_lease *held = &self->leases[(first + i) % drivers];
    if (!held->trial || held->due > self->tick)
      continue;
    narrowing |= held->trial->kind != PB_(TRIAL__KIND__KIND_CONFIRM);
    end_lease(self, held);
    lease_to_idle(self);
  }
  self->setup->spent.rounds += narrowing;
}

static void trace_faults(const fake_project *project) {
  for (size_t i = 0; i < project->n_faults; i++) {
    const injected_fault *next = &project->faults[i];
    printf("# fault with effect %d, unless %zu at %u, needs", next->effect, next->unless.file,
           next->unless.step);
    for (size_t j = 0; j < MAX_NEEDS && next->needs[j].step; j++)
      printf(" %zu at %u", next->needs[j].file, next->needs[j].step);
    putchar('\n');
  }
}

void simulation_run(simulation *self) {
  if (self->traced)
    trace_faults(&self->project);
  fake_session state = {.setup = self,
                        .project = &self->project,
                        .finished = g_array_new(FALSE, FALSE, sizeof(finished_trial))};
  g_array_set_clear_func(state.finished, forget);
  take_census(&state);
  lease_to_idle(&state);
  while (goes_on(&state))
    advance(&state);
  if (!self->conclusion)
    self->conclusion = message_new(&bisect__v1__conclusion__descriptor);
  self->trials = state.started;
  self->spent.compiles = self->project.compiles;
  if (self->traced)
    printf("# %s: %.*s\n",
           bisect__v1__conclusion__status__descriptor.values[self->conclusion->status].name,
           BYTES_ARG(self->conclusion->message));
  abandon_all(&state);
  g_array_unref(state.finished);
  census_free(state.known);
}

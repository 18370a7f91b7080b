/* A compiler that dies needs no bisection. The failing job runs alone and asks the daemon before
 * every pass, so the last question names the pass that it died in. The rest is confirmation.
 *
 * Example: the last question was about step 812. The job must die there again at limit 812, and
 * must not at limit 811. One more run skips only that step, to see whether that is a cure. That
 * makes four compiles of one file.
 *
 * If the job dies in the same place at limit 811, where step 812 is skipped, then it dies in
 * required code that follows the step and never asks. An earlier step may lead it there, so
 * limits 0 to 811 are bisected. */
#include "daemon/search/locate.h"

#include <math.h>

#include "lib/support/message.h"

#define CRASH PB_(JOB_FAILURE__KIND__KIND_CRASH)
#define HANG PB_(JOB_FAILURE__KIND__KIND_HANG)

/* One job's failure in the census, and a pass at which it stopped, once that is known. */
typedef struct dying_job {
  search_state *search;
  bytes job;
  PB(JobFailure__Kind) kind;
  const PB(Stop) *stop;
} dying_job;

/* What is found out about such a job. It is pending if it has neither a culprit nor a reason. */
typedef struct death_finding {
  PB(Culprit) *culprit;
  PB(Conclusion__Status) status;
  const char *why;
  /* The job died with a pipeline open. */
  bool stopped;
} death_finding;

/* Returns a finished trial of the job alone under the override, which may be NULL. It passes
 * over the first `repeats` such trials. If there is none, it requests one and returns NULL. */
static const observation *find_or_request(const dying_job *self, PB(Plan__Override) *override,
                                          unsigned repeats, bool with_steps) {
  search_state *search = self->search;
  PB(Plan) plan = PB_(PLAN__INIT);
  plan.ask_job = self->job;
  if (override) {
    override->pipeline = self->stop->pipeline->key;
    plan.overrides = &override;
    plan.n_overrides = 1;
  }
  if (with_steps)
    plan.detail_pipeline = self->stop->pipeline->key;
  plan_key key = plan_key_of(&plan, search->census);
  for (size_t i = 0; i < search->n_finished; i++) {
    const observation *seen = &search->finished[i];
    if (!plan_keys_equal(seen->key, key) || (with_steps && !seen->trial->plan->detail_pipeline.len))
      continue;
    if (!repeats)
      return seen;
    repeats--;
  }
  state_request_plan(search, LOCATE, message_copy(&plan));
  return NULL;
}

static const PB(Trial) *run(const dying_job *self, PB(Plan__Override) *override, unsigned repeats) {
  const observation *seen = find_or_request(self, override, repeats, false);
  return seen ? seen->trial : NULL;
}

static PB(Plan__Override) capped_at(uint64_t ceiling) {
  PB(Plan__Override) override = PB_(PLAN__OVERRIDE__INIT);
  override.capped = true;
  override.ceiling = ceiling;
  return override;
}

static const PB(Trial) *run_upto(const dying_job *self, uint64_t ceiling) {
  PB(Plan__Override) override = capped_at(ceiling);
  return run(self, &override, 0);
}

static const PB(JobFailure) *job_failure(const dying_job *self, const PB(Trial) *trial) {
  for (size_t i = 0; trial->build && i < trial->build->n_failed_jobs; i++)
    if (bytes_equal(trial->build->failed_jobs[i]->job, self->job))
      return trial->build->failed_jobs[i];
  return NULL;
}

/* Returns BAD if the job failed in the way that is sought, GOOD for success, and SKIP for any
 * other failure. */
static PB(Verdict) verdict_on(const dying_job *self, const PB(Trial) *trial) {
  const PB(JobFailure) *failure = job_failure(self, trial);
  if (trial->verdict == GOOD || trial->verdict == SKIP)
    return trial->verdict;
  if (failure)
    return failure->kind == self->kind ? BAD : SKIP;
  return trial->verdict == BAD || (trial->build && trial->build->failure) ? SKIP : GOOD;
}

static bool names_a_pass(const PB(Stop) *stop) {
  return stop->pipeline && stop->step && stop->step->id && stop->step->id->pass.len;
}

/* Whether the job failed in the same way, in the same pass on the same unit. The step's number
 * is the same only if all earlier steps ran, so comparing it is optional. */
static bool fails_alike(const dying_job *self, const PB(Trial) *trial, bool same_number) {
  const PB(Step) *step = self->stop->step;
  for (size_t i = 0; verdict_on(self, trial) == BAD && i < trial->n_stops; i++) {
    const PB(Stop) *stop = trial->stops[i];
    if (names_a_pass(stop) && bytes_equal(stop->pipeline->key, self->stop->pipeline->key) &&
        bytes_equal(stop->step->id->pass, step->id->pass) &&
        bytes_equal(stop->step->id->symbol, step->id->symbol) &&
        (!same_number || stop->step->number == step->number))
      return true;
  }
  return false;
}

static const char *verb(const dying_job *self) { return self->kind == HANG ? "hangs" : "crashes"; }

static death_finding not_repeatable(const dying_job *self) {
  const char *job = state_printable(self->search, self->job);
  return (death_finding){
      .why = self->kind == HANG
                 ? state_printf(self->search,
                                "%s did not time out at the same step twice, so it is slow rather "
                                "than hung. Raise --build-timeout.",
                                job)
                 : state_printf(self->search,
                                "%s did not crash at the same step twice. The compiler may be "
                                "running out of memory, or may not be repeatable: try fewer jobs "
                                "at a time, and without address randomization (setarch -R).",
                                job)};
}

static death_finding blame(const dying_job *self, const PB(Step) *step) {
  PB(Culprit) *culprit = message_new(&bisect__v1__culprit__descriptor);
  g_ptr_array_add(self->search->messages, culprit);
  culprit->pipeline = message_copy(self->stop->pipeline);
  culprit->step = message_copy(step);
  culprit->kind =
      self->kind == HANG ? PB_(CULPRIT__KIND__KIND_HANG) : PB_(CULPRIT__KIND__KIND_CRASH);
  return (death_finding){.culprit = culprit};
}

static death_finding blame_skippable(const dying_job *self, const PB(Step) *step) {
  PB(Plan__Override) override = PB_(PLAN__OVERRIDE__INIT);
  PB(StepId) *id = step->id;
  override.skip = &id;
  override.n_skip = 1;
  PB(Verdict) cured = SKIP;
  if (!pipeline_is_limit_only(self->stop->pipeline)) {
    const PB(Trial) *without = run(self, &override, 0);
    if (!without)
      return (death_finding){0};
    cured = verdict_on(self, without);
  }
  death_finding found = blame(self, step);
  found.culprit->cures_alone = state_cure_of(cured);
  found.culprit->plain_limit = !state_keeps_passes(self->search);
  return found;
}

/* Blames the step with this number. Its name comes from a trial that skips it, in which the
 * compiler lives to report its steps. */
static death_finding blame_numbered(const dying_job *self, uint64_t number) {
  PB(Plan__Override) override = capped_at(number - 1);
  const observation *listing = find_or_request(self, &override, 0, true);
  if (!listing)
    return (death_finding){0};
  if (!listing->steps || step_list_count(listing->steps) < number)
    return not_repeatable(self);
  AUTO_MESSAGE PB(Step) *step = step_list_get(listing->steps, number);
  return blame_skippable(self, step);
}

/* The job still died with its last step skipped, so it dies in code that always runs and never
 * asks. Bisects the limits up to `high` for an earlier step that leads it there. */
static death_finding seek_earlier(const dying_job *self, uint64_t high) {
  search_state *search = self->search;
  const char *job = state_printable(search, self->job);
  const char *pass = state_printable(search, self->stop->step->id->pass);
  const PB(Trial) *below = run_upto(self, 0);
  if (below && fails_alike(self, below, false)) {
    if (self->stop->step->downgradable)
      return blame(self, self->stop->step);
    return (death_finding){.status = PB_(CONCLUSION__STATUS__STATUS_NOT_OPTIMIZER),
                           .why =
                               state_printf(search,
                                            "%s %s with every step skipped too, in required code "
                                            "that follows %s. A debugger will show where.",
                                            job, verb(self), pass)};
  }
  for (uint64_t low = 0; below && high - low > 1;) {
    uint64_t middle = low + (high - low) / 2;
    state_set_progress(search, high - low, log2((double)(high - low)) + USUAL_CONFIRMATIONS);
    const PB(Trial) *trial = run_upto(self, middle);
    if (trial && fails_alike(self, trial, false)) {
      high = middle;
    } else {
      low = middle;
      below = trial;
    }
  }
  if (!below)
    return (death_finding){0};
  if (verdict_on(self, below) == GOOD)
    return blame_numbered(self, high);
  return (death_finding){.why = state_printf(search,
                                             "%s %s in required code that follows %s, and other "
                                             "failures hide the step that leads to it. The trials' "
                                             "logs show them.",
                                             job, verb(self), pass)};
}

static death_finding follow_stop(const dying_job *self) {
  const PB(Step) *step = self->stop->step;
  bool skippable = !step->required && !step->kept && step->number;
  state_set_progress(self->search, 1, skippable ? 3 : 1);
  const PB(Trial) *again = skippable ? run_upto(self, step->number) : run(self, NULL, 1);
  if (again && !fails_alike(self, again, true))
    return not_repeatable(self);
  if (!skippable)
    return again ? blame(self, step) : (death_finding){0};
  const PB(Trial) *before = run_upto(self, step->number - 1);
  if (!again || !before)
    return (death_finding){0};
  return fails_alike(self, before, true) ? seek_earlier(self, step->number - 1)
                                         : blame_skippable(self, step);
}

static death_finding follow_job(dying_job self) {
  search_state *search = self.search;
  const char *job = state_printable(search, self.job);
  state_set_progress(search, census_steps(search->census), 4);
  const PB(Trial) *first = run(&self, NULL, 0);
  if (!first)
    return (death_finding){0};
  if (verdict_on(&self, first) != BAD)
    return not_repeatable(&self);
  death_finding found = {
      .status = PB_(CONCLUSION__STATUS__STATUS_NOT_OPTIMIZER),
      .why = state_printf(search,
                          "%s %s outside the optimizer: before its first pass, or after its last. "
                          "Look to the front end, the assembler or the linker%s.",
                          job, verb(&self), self.kind == HANG ? ", or raise --build-timeout" : "")};
  /* A job with several threads leaves several pipelines open, and only one is at fault. */
  for (size_t i = 0; i < first->n_stops && found.why; i++) {
    self.stop = first->stops[i];
    if (names_a_pass(self.stop)) {
      found = follow_stop(&self);
      found.stopped = true;
    }
  }
  return found;
}

/* A culprit says most. Failing that, a job that died again says more than one that did not. */
static bool says_more(const death_finding *found, const death_finding *best) {
  if (best->culprit)
    return false;
  return !best->why || found->culprit || (found->status && !best->status);
}

bool locate_failure(search_state *search) {
  const PB(Build) *build = search->finished[0].trial->build;
  death_finding best = {0};
  for (size_t i = 0; build && i < build->n_failed_jobs; i++) {
    const PB(JobFailure) *failure = build->failed_jobs[i];
    bool error = failure->kind != CRASH && failure->kind != HANG;
    if (error && i > 0 && !search->options->all)
      continue;
    death_finding found = follow_job((dying_job){search, failure->job, failure->kind, NULL});
    bool pending = !found.culprit && !found.why;
    if (pending)
      return true;
    /* A fatal error inside a pass counts as a crash. Any other error is left to the bisection. */
    if (error && !found.culprit && !found.stopped)
      continue;
    if (says_more(&found, &best))
      best = found;
    if (!found.culprit)
      continue;
    MESSAGE_APPEND(state_conclusion(search), culprits, message_copy(found.culprit));
    if (!search->options->all)
      break;
  }
  /* A baseline can still name the file. */
  if (!best.culprit && best.status && options_have_baseline(search->options))
    return false;
  if (best.culprit) {
    state_conclusion(search)->status = PB_(CONCLUSION__STATUS__STATUS_FOUND);
    if (search->options->minimize)
      state_say(search, "A crash or hang is not reduced to a chain.");
  } else if (best.why) {
    state_conclusion(search)->status = best.status;
    state_say(search, "%s", best.why);
  }
  return best.culprit || best.why;
}

#include "client/ctl/diagnose/stock_check.h"

#include <stdio.h>

#include "client/compiler/stock_flags.h"
#include "client/ctl/base/cli.h"
#include "client/ctl/diagnose/experiment.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/cure.h"
#include "client/ctl/result/cure_options.h"
#include "client/ctl/result/result.h"
#include "client/ctl/result/stock_claim.h"
#include "client/ctl/trial/job_plans.h"

typedef struct claim_checker {
  bundle_draft *draft;
  /* The step that the flags are about. */
  const PB(Culprit) *culprit;
  standalone_compile compile;
  experiment_runner runner;
  /* An object may hold its own name, so every compile writes to this one path. */
  const char *output;
  /* How many of the driver's tests and of the draft's compiles the daemon has been told of. */
  unsigned told_tests, told_compiles;
} claim_checker;

/* A claim says that the test fails with the step or transformation, and passes without it. This is
 * one of those two halves. */
typedef struct claim_half {
  claim_checker *checker;
  stock_claim claim;
  bool with_it;
  /* Its object equals none that the search tested. */
  bool needed_trial;
} claim_half;

/* Returns the object, or NULL. Within an open trial, the adapter is loaded. */
static const char *compile_object(const claim_half *half, const standalone_compile *compile,
                                  const char *flags) {
  const claim_checker *self = half->checker;
  g_autofree char *compiler = bytes_to_text(self->culprit->pipeline->compiler);
  const char *guard =
      half->claim == CLAIM_LIMIT ? compile->stock.limit_guard(compiler, compile->flags) : "";
  /* Objects are compared, so the flags must not show in them. */
  const char *extra = draft_printf(self->draft, "%s %s%s %s", flags, compile->action, guard,
                                   compile->stock.unrecorded_flags ?: "");
  const char *object = draft_scratch(self->draft, ".o");
  program_run result;
  if (!standalone_compile_source(compile, extra, self->output, &result))
    return NULL;
  return rename(self->output, object) == 0 ? object : NULL;
}

/* ---- Sparing a trial ---- */

/* Within an open trial: whether the search has built this very object under the same plan. */
static bool was_built_by_search(const claim_checker *self, const char *object) {
  local_trial *current = &self->draft->work->current;
  const build_job *own = self->compile.job;
  digest content;
  if (!file_digest(object, &content) || !job_plans_fetch(current, NULL))
    return false;
  const GPtrArray *same = jobs_versions_of(current->tree->jobs, content);
  for (guint i = 0; same && i < same->len; i++) {
    const output_version *built = same->pdata[i];
    if (built->owner == own && digest_equal(built->plan, own->wanted))
      return true;
  }
  return false;
}

static bool leaves_later_steps_on(const claim_half *half) {
  if (half->claim != CLAIM_TRANSFORMATION)
    return half->claim == CLAIM_SKIP;
  return !(half->checker->compile.stock.capabilities & STOCK_TRANSFORMATION_ENDS_PIPELINE);
}

/* Fills in the tested plan that is nearest to what the stock flags do, or returns false if there is
 * none. For flags that leave the later steps on, that is the census, or the plan that skips only
 * the culprit. `part` may point to `inside`. */
static bool find_tested_plan(const claim_half *half, PB(Plan__Override) *part,
                             PB(TransformationLimit) *inside) {
  const PB(Culprit) *culprit = half->checker->culprit;
  uint64_t left_out = half->with_it ? 0 : 1;
  part->pipeline = culprit->pipeline->key;
  if (leaves_later_steps_on(half)) {
    part->skip = &culprit->step->id;
    part->n_skip = left_out;
    /* A step of a link is not skipped in the compile's object. */
    return half->with_it || (culprit->cures_alone == PB_(CULPRIT__CURE__CURE_YES) &&
                             culprit->pipeline->stage == PB_(STAGE__STAGE_COMPILE));
  }
  part->capped = true;
  if (half->claim == CLAIM_LIMIT) {
    part->ceiling = culprit->step->number - left_out;
    return true;
  }
  inside->step = culprit->step->id;
  inside->sequence = culprit->transformation->rule;
  inside->limit = culprit->transformation->number - left_out;
  part->inside = inside;
  part->ceiling = culprit->step->number;
  return true;
}

/* Teaches the runner the object of that plan, with the verdict that the search got for it. */
static void learn_tested_object(const claim_half *half, const char *stock_object) {
  claim_checker *self = half->checker;
  PB(TransformationLimit) inside = PB_(TRANSFORMATION_LIMIT__INIT);
  PB(Plan__Override) part = PB_(PLAN__OVERRIDE__INIT);
  if (!find_tested_plan(half, &part, &inside))
    return;
  PB(Plan) plan = PB_(PLAN__INIT);
  plan.overrides = (PB(Plan__Override) *[]){&part};
  plan.n_overrides = 1;
  driver *work = self->draft->work;
  const char *object = NULL;
  if (driver_begin_aside(work, &plan, NULL))
    object = was_built_by_search(self, stock_object) ? stock_object
                                                     : compile_object(half, &self->compile, "");
  driver_end_aside(work);
  if (object)
    experiment_learn(&self->runner, object, half->with_it ? EXPERIMENT_FAILS : EXPERIMENT_PASSES);
}

static experiment_result predict_from_search(const char *object, const experiment_spec *spec) {
  claim_half *half = spec->data;
  claim_checker *self = half->checker;
  learn_tested_object(half, object);
  experiment_result known = experiment_recall(&self->runner, object);
  /* If a later step does the same, skipping this one may make no difference at all. */
  if (known == EXPERIMENT_UNTRIED && !half->with_it && leaves_later_steps_on(half)) {
    learn_tested_object(&(claim_half){self, half->claim, .with_it = true}, object);
    known = experiment_recall(&self->runner, object);
  }
  half->needed_trial = known == EXPERIMENT_UNTRIED;
  if (half->needed_trial)
    cli_remark("trying the stock compiler on %s with %s", self->compile.source, spec->flags);
  return known;
}

/* ---- Checking ---- */

static const char *build_half(const standalone_compile *compile, const experiment_spec *spec) {
  return compile_object(spec->data, compile, spec->flags);
}

static PB(Verdict) try_half(claim_half *half, const char *flags) {
  claim_checker *self = half->checker;
  experiment_spec spec = {
      .flags = flags, .build = build_half, .predict = predict_from_search, .data = half};
  experiment_result result = experiment_run(&self->runner, &spec);
  if (half->needed_trial)
    self->draft->compiles += (unsigned)self->draft->work->current.tree->jobs->compiles;
  if (!experiment_was_judged(result))
    return PB_(VERDICT__VERDICT_SKIP);
  return result == EXPERIMENT_PASSES ? PB_(VERDICT__VERDICT_GOOD) : PB_(VERDICT__VERDICT_BAD);
}

/* Fails after an interrupt, which may have spoiled the verdict. */
static bool record(claim_checker *self, const char *flags, PB(Verdict) verdict, GError **error) {
  if (!process_check(error))
    return false;
  const driver *work = self->draft->work;
  PB(StockCheck) check = PB_(STOCK_CHECK__INIT);
  check.pipeline = self->culprit->pipeline->key;
  check.options = bytes_of(flags);
  check.verdict = verdict;
  check.tests = work->tests_run - self->told_tests;
  check.compiles = self->draft->compiles - self->told_compiles;
  check.driver = work->current.tree->state->driver;
  self->told_tests = work->tests_run;
  self->told_compiles = self->draft->compiles;
  PB(RecordStockCheckRequest) request = PB_(RECORD_STOCK_CHECK_REQUEST__INIT);
  request.session = work->current.session->name;
  request.check = &check;
  return connection_send(work->current.daemon, "RecordStockCheck", &request, error);
}

/* The other compiles here have warnings turned off, but a printed command has the build's own. */
static bool check_warnings(claim_checker *self, stock_claim claim, GError **error) {
  standalone_compile with_warnings = self->compile;
  with_warnings.flags = self->compile.flags_with_warnings;
  if (!flags_make_warnings_fatal(with_warnings.flags))
    return true;
  for (int with_it = 0; with_it < 2; with_it++) {
    g_autofree char *flags = claim_flags(self->culprit, claim, with_it);
    claim_half half = {self, claim, .with_it = with_it};
    if (flags && !compile_object(&half, &with_warnings, flags))
      return record(self, CLAIM_NO_WARNINGS, PB_(VERDICT__VERDICT_GOOD), error);
  }
  return true;
}

/* The half without the step comes first. It is the likelier one to refute the claim, which spares
 * the other. */
static bool check_halves(claim_checker *self, stock_claim claim, GError **error) {
  for (int with_it = 0; with_it < 2; with_it++) {
    g_autofree char *flags = claim_flags(self->culprit, claim, with_it);
    if (!flags)
      continue;
    PB(Verdict) verdict = claim_verdict(self->culprit, flags);
    if (verdict == PB_(VERDICT__VERDICT_NONE)) {
      verdict = try_half(&(claim_half){self, claim, .with_it = with_it}, flags);
      if (!record(self, flags, verdict, error))
        return false;
    }
    if (verdict != PB_(VERDICT__VERDICT_GOOD))
      break;
  }
  return true;
}

static bool check_claim(claim_checker *self, stock_claim claim, GError **error) {
  if (!check_halves(self, claim, error))
    return false;
  bool is_printed_as_command = claim != CLAIM_TRANSFORMATION;
  return !is_printed_as_command || check_warnings(self, claim, error);
}

/* Where skipping the step is no cure, the result claims nothing of the test. */
static bool can_check_skip(const claim_checker *self) {
  g_auto(stock_skip) skip = self->compile.stock.skip_step(self->culprit);
  return skip.safe_to_run && self->culprit->cures_alone == PB_(CULPRIT__CURE__CURE_YES);
}

static bool needs_check(const claim_checker *self, stock_claim claim) {
  if (claim == CLAIM_SKIP && !can_check_skip(self))
    return false;
  g_autofree char *flags = claim_flags(self->culprit, claim, false);
  return flags && claim_get_status(self->culprit, claim) == CLAIM_UNTRIED;
}

static void checker_clear(claim_checker *self) { experiment_runner_clear(&self->runner); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(claim_checker, checker_clear)

/* Returns false if the job is not a compile that can be run again. */
static bool checker_init(claim_checker *self, bundle_draft *draft, const session_answer *answer,
                         const PB(Culprit) *step, const build_job *job, aside_scope scope) {
  *self = (claim_checker){.draft = draft,
                          .culprit = step,
                          .output = draft_scratch(draft, ".o"),
                          .told_tests = draft->work->tests_run,
                          .told_compiles = draft->compiles};
  if (!standalone_init(&self->compile, draft, job))
    return false;
  experiment_runner_init(&self->runner, &self->compile, answer, scope);
  return true;
}

static bool check_claims(bundle_draft *draft, const session_answer *answer, GError **error) {
  static const stock_claim claims[] = {CLAIM_LIMIT, CLAIM_SKIP, CLAIM_TRANSFORMATION};
  const PB(Culprit) *culprit = answer->culprit;
  if (!culprit || culprit->difference || !culprit_is_wrong_code(culprit))
    return true;
  const build_job *own = jobs_find(answer->tree->jobs, pipeline_job_key(culprit->pipeline));
  g_auto(claim_checker) self;
  if (!checker_init(&self, draft, answer, culprit, own, aside_scope_for_limits(culprit)))
    return true;
  for (size_t i = 0; i < G_N_ELEMENTS(claims); i++) {
    if (!needs_check(&self, claims[i]))
      continue;
    if (!standalone_refresh_inputs(&self.compile))
      break;
    if (!check_claim(&self, claims[i], error))
      return false;
  }
  return true;
}

/* ---- A cure for the compiler's fault ---- */

static bool lacks_cure(const session_answer *answer) {
  /* Where no step explains the failure, the cure to give is the baseline. */
  if (answer->culprit && answer->culprit->difference)
    return false;
  g_auto(tested_cure) known = cure_find(answer);
  return answer->cause && answer->step && !answer_clears_compiler(answer) && !known.flags;
}

/* Goes through the options until one cures the test or has cost a trial. One that leaves the object
 * as it was, or makes it as skipping the culprit does, costs none. So a cure is checked as that
 * half of a claim which leaves the step out. */
static bool try_cures(claim_checker *self, const session_answer *answer, GError **error) {
  g_autoptr(GArray) options = cure_options_list(answer, self->compile.flags);
  for (guint i = 0; i < options->len; i++) {
    const cure_option *option = &g_array_index(options, cure_option, i);
    if (option->is_one_step)
      continue;
    const PB(StockCheck) *earlier = cure_find_check(answer, option->flags);
    if (earlier && earlier->tests)
      break;
    if (earlier)
      continue;
    claim_half half = {self, CLAIM_SKIP, .with_it = false};
    PB(Verdict) verdict = try_half(&half, option->flags);
    if (!record(self, option->flags, verdict, error))
      return false;
    if (verdict == PB_(VERDICT__VERDICT_GOOD) || half.needed_trial)
      break;
  }
  return true;
}

static bool check_cure(bundle_draft *draft, const session_answer *answer, GError **error) {
  /* Each flag that does not cure a hang would cost a whole timeout. */
  if (!lacks_cure(answer) || answer->step->kind == PB_(CULPRIT__KIND__KIND_HANG))
    return true;
  g_auto(claim_checker) self;
  if (!checker_init(&self, draft, answer, answer->step, answer_compile(answer),
                    ASIDE_WHOLE_BUILD) ||
      !standalone_refresh_inputs(&self.compile))
    return true;
  return try_cures(&self, answer, error);
}

/* ---- All of a session's answers ---- */

typedef bool answer_check_fn(bundle_draft *draft, const session_answer *answer, GError **error);

/* It fetches the session anew, and so sees the checks that have been recorded so far. */
static bool check_answers(driver *work, answer_check_fn *check, GError **error) {
  AUTO_MESSAGE PB(Session) *session =
      connection_get_session(work->current.daemon, work->current.session->name, error);
  if (!session || !result_check(session, error))
    return false;
  const PB(Conclusion) *conclusion = session->conclusion;
  if (!conclusion || !answer_count(conclusion))
    return true;
  g_autoptr(bundle_draft) draft = draft_new(work, error);
  bool done = draft != NULL;
  for (size_t i = 0; done && i < answer_count(conclusion); i++) {
    session_answer answer = answer_at(session, conclusion, work->current.tree, i);
    done = check(draft, &answer, error);
  }
  return done;
}

bool stock_check_result(driver *work, GError **error) {
  g_autoptr(GError) trouble = NULL;
  bool done =
      check_answers(work, check_claims, &trouble) && check_answers(work, check_cure, &trouble);
  if (!process_check(error))
    return false;
  if (!done)
    cli_remark("warning: the stock compiler's options were not checked: %s", trouble->message);
  return true;
}

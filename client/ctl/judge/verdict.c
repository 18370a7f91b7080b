#include "client/ctl/judge/verdict.h"

enum { STATUS_SKIP = 125 };

static const verdict_ruling good = {.verdict = PB_(VERDICT__VERDICT_GOOD)};
static const verdict_ruling bad = {.verdict = PB_(VERDICT__VERDICT_BAD)};
static const verdict_ruling skip = {.verdict = PB_(VERDICT__VERDICT_SKIP)};

static verdict_ruling refuse(verdict_refusal why) { return (verdict_ruling){.refusal = why}; }

static bool is_census(const verdict_facts *facts) {
  return facts->trial_kind == PB_(TRIAL__KIND__KIND_CENSUS);
}

/* For a failure that may be the bug. */
static verdict_ruling rule_on_failure(const verdict_facts *facts) {
  if (facts->not_found)
    return refuse(REFUSAL_NOT_FOUND);
  if (!facts->ended->matched)
    return is_census(facts) ? refuse(REFUSAL_UNEXPECTED_OUTPUT) : skip;
  if (facts->may_be_reference)
    return (verdict_ruling){.verdict = PB_(VERDICT__VERDICT_BAD), .is_reference = true};
  /* Code with skipped steps may merely be slow, so a timeout counts only if the bug is a hang. */
  if (facts->ended->timed_out && !facts->state->failure_timed_out)
    return skip;
  return bad;
}

verdict_ruling verdict_of_test(const verdict_facts *facts) {
  const process_result *ended = facts->ended;
  if (facts->experiment_failed)
    return skip;
  if (!process_failed(ended))
    return good;
  if (ended->timed_out)
    return rule_on_failure(facts);
  /* As with a build that fails, the plan has then kept the test from saying anything. */
  if (facts->test_failed_to_build && !is_census(facts))
    return skip;
  if (ended->status == STATUS_SKIP)
    return is_census(facts) ? refuse(REFUSAL_TEST_SKIPS) : skip;
  return rule_on_failure(facts);
}

verdict_ruling verdict_of_kept_census(const verdict_facts *facts) {
  verdict_ruling ruling = verdict_of_test(facts);
  if (ruling.verdict)
    ruling.verdict = PB_(VERDICT__VERDICT_SKIP);
  return ruling;
}

verdict_ruling verdict_of_baseline(const verdict_facts *facts) {
  if (facts->ended->timed_out)
    return refuse(REFUSAL_BASELINE_TIMES_OUT);
  if (facts->not_found)
    return refuse(REFUSAL_NOT_FOUND);
  if (facts->test_failed_to_build)
    return refuse(REFUSAL_BASELINE_BUILD_FAILS);
  return facts->ended->status == STATUS_SKIP ? refuse(REFUSAL_BASELINE_SKIPS) : good;
}

static bool job_is_among_failed(const PB(Build) *build, bytes key) {
  for (size_t i = 0; i < build->n_failed_jobs; i++)
    if (bytes_equal(build->failed_jobs[i]->job, key))
      return true;
  return false;
}

/* The job that the search follows is judged by itself, whatever else the build did. If the build
 * failed before it reached that job, nothing is known. */
static verdict_ruling rule_on_followed_job(const verdict_facts *facts) {
  if (job_is_among_failed(facts->build, facts->followed_job))
    return bad;
  return facts->followed_job_succeeded || !facts->build->failure ? good : skip;
}

/* What all builds have in common. `on_failure` decides the failures that may be the bug. */
static verdict_ruling rule_on_build(const verdict_facts *facts, verdict_rule *on_failure) {
  if (facts->trial_kind == PB_(TRIAL__KIND__KIND_LOCATE))
    return rule_on_followed_job(facts);
  if (!facts->build->failure)
    return good;
  /* Such a trial only lists steps. */
  if (facts->trial_kind == PB_(TRIAL__KIND__KIND_DETAIL))
    return skip;
  return on_failure(facts);
}

static verdict_ruling rule_on_failure_before_test(const verdict_facts *facts) {
  if (!is_census(facts))
    return skip;
  return refuse(facts->not_found ? REFUSAL_NOT_FOUND : REFUSAL_BUILD_FAILS);
}

verdict_ruling verdict_of_build_before_test(const verdict_facts *facts) {
  return rule_on_build(facts, rule_on_failure_before_test);
}

/* The status is the same, and the same job failed. If none did in the reference, none does now. */
static bool fails_like_reference(const verdict_facts *facts) {
  const Tree__State *state = facts->state;
  if (facts->ended->status != state->failure_status)
    return false;
  return state->failed_job.len ? job_is_among_failed(facts->build, state->failed_job)
                               : !facts->build->n_failed_jobs;
}

static verdict_ruling rule_on_failure_as_test(const verdict_facts *facts) {
  bool may_be_bug =
      facts->may_be_reference || facts->ended->timed_out || fails_like_reference(facts);
  return may_be_bug ? rule_on_failure(facts) : skip;
}

verdict_ruling verdict_of_build_as_test(const verdict_facts *facts) {
  return rule_on_build(facts, rule_on_failure_as_test);
}

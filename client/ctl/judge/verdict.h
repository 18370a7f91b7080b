/* The rules that lead from how a command ended to a verdict. They are pure: judge.h gathers the
 * facts and acts on the ruling.
 *
 * A build with skipped steps can fail in new ways that have nothing to do with the user's bug. So a
 * failure is bad only if it resembles the reference failure, which is the first one with every step
 * running. Any other failure is skipped. */
#ifndef CLIENT_CTL_JUDGE_VERDICT_H
#define CLIENT_CTL_JUDGE_VERDICT_H

#include "client/ctl/base/process.h"

typedef struct verdict_facts {
  PB(Trial__Kind) trial_kind;
  /* How the build or test ended. */
  const process_result *ended;
  /* The shell could not find or run the command. */
  bool not_found;
  /* It has the reference failure, in `failure_timed_out`, `failure_status` and `failed_job`. */
  const Tree__State *state;
  /* There is no reference failure yet, and this trial runs every step. */
  bool may_be_reference;

  /* For a test: one of its own compiles failed, which had worked in the census. */
  bool test_failed_to_build;
  /* For a test: the checks or sanitizers of an experiment could not do their work, or ended it. */
  bool experiment_failed;

  /* For a build: what the daemon is told of it. */
  const PB(Build) *build;
  /* The job that a trial of KIND_LOCATE follows, and whether it succeeded in this trial. */
  bytes followed_job;
  bool followed_job_succeeded;
} verdict_facts;

/* Why the search cannot go on. */
typedef enum verdict_refusal {
  REFUSAL_NONE,
  REFUSAL_NOT_FOUND,
  /* These three are about the census, which has to show the bug. */
  REFUSAL_UNEXPECTED_OUTPUT,
  REFUSAL_TEST_SKIPS,
  REFUSAL_BUILD_FAILS,
  /* These are about the baseline, which has to give an output to compare with. */
  REFUSAL_BASELINE_BUILD_FAILS,
  REFUSAL_BASELINE_TIMES_OUT,
  REFUSAL_BASELINE_SKIPS,
} verdict_refusal;

typedef struct verdict_ruling {
  /* VERDICT_NONE exactly if there is a refusal. */
  PB(Verdict) verdict;
  verdict_refusal refusal;
  /* This failure becomes the reference. */
  bool is_reference;
} verdict_ruling;

typedef verdict_ruling verdict_rule(const verdict_facts *facts);

/* For a test that exits with 0 if good, and with 125 to skip. */
verdict_rule verdict_of_test;

/* For the first two trials of --compare, whose runs need only be of use for comparing. */
verdict_rule verdict_of_kept_census;
verdict_rule verdict_of_baseline;

/* For a build that only makes what a test needs, and that has failed or is not to be tested. */
verdict_rule verdict_of_build_before_test;

/* For a build whose failure is the bug. */
verdict_rule verdict_of_build_as_test;

#endif

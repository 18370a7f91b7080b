/* Applying a rule of verdict.h to a trial: gathering the facts, keeping the reference failure in
 * the tree's state, and explaining a refusal. */
#ifndef CLIENT_CTL_JUDGE_JUDGE_H
#define CLIENT_CTL_JUDGE_JUDGE_H

#include "client/ctl/judge/verdict.h"
#include "client/ctl/trial/local_trial.h"

/* A flaky bug may not have shown in this tree yet. Call this before a trial: it then takes the
 * reference failure from another driver's trial, if there is one. */
bool judge_fetch_reference(const local_trial *trial, GError **error);

/* For a census that was taken for the reference failure, and turns out to pass. */
void judge_forget_reference(Tree__State *state);

/* These return VERDICT_NONE, with an error, if the ending shows that the search cannot go on. */
PB(Verdict) judge_test(const local_trial *trial, verdict_rule *rule, const process_result *tested,
                       GError **error);
PB(Verdict) judge_build(const local_trial *trial, verdict_rule *rule, const process_result *built,
                        const PB(Build) *build, GError **error);

/* The timeouts for this trial, where `given_ms` is the user's. A build with checks gets more time.
 * 0 means none. */
uint64_t judge_build_timeout_ms(const local_trial *trial, uint64_t given_ms);
uint64_t judge_test_timeout_ms(const local_trial *trial, uint64_t given_ms);

#endif

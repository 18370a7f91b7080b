/* Running a command as a trial's test, and learning what it really used. Any kind of test that runs
 * a command does so through this, and gives the verdict itself between the two steps.
 *
 * Every test is watched from outside (file_watch.h). The census's also runs with the preload
 * library, which lists its programs and libraries and puts the wrapper in front of its compilers.
 * Later tests have the library only if that one compiled, linked or ran a build tool. The census's
 * is traced (activity.h), and so is that of a probe for which the daemon asks. */
#ifndef CLIENT_CTL_JUDGE_TEST_RUN_H
#define CLIENT_CTL_JUDGE_TEST_RUN_H

#include "client/ctl/base/process.h"
#include "client/ctl/trial/local_trial.h"

typedef struct test_run test_run;

/* `how` has the command, the pattern, the timeout and both callbacks. Both steps add to `notes`, an
 * owning message. Everything is borrowed. */
test_run *test_run_new(local_trial *trial, process_spec how, PB(TestNotes) *notes);
void test_run_free(test_run *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(test_run, test_run_free)

/* Runs the command, more than once if the first run is in doubt, and checks it with test_check.
 * Fails if it says nothing about the plan. */
bool test_run_execute(test_run *self, process_result *ended, GError **error);

/* Returns the functions that a traced test entered, as a message to free, or NULL. */
PB(Activity) *test_run_take_activity(test_run *self);

/* Fails if something other than the plan brought the verdict about: a file that an earlier test
 * left behind, or the preload library. For a bad verdict it also notes the code that the plan did
 * not reach. */
bool test_run_confirm(test_run *self, PB(Verdict) verdict, GError **error);

/* Whether an error of test_run_execute only means that the trial must be built and tested anew.
 * That happens at most once for a work tree. */
bool test_run_wants_another_try(const GError *error);

#endif

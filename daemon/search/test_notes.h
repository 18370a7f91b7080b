/* Uses what drivers saw the test do, the protocol's TestNotes. A trial may have none. */
#ifndef DAEMON_SEARCH_TEST_NOTES_H
#define DAEMON_SEARCH_TEST_NOTES_H

#include "daemon/bisection/state.h"

/* For a test that fails without being seen to use anything that the build made. Returns true if
 * it requested a trial to learn more, or concluded that the test is at fault. */
bool test_notes_stop_unrelated_test(search_state *search);

/* Call this before concluding that the optimizer is not the cause. If the test ran code that the
 * plans did not reach, it concludes with an error and returns true. */
bool test_notes_refuse_all_clear(search_state *search);

/* Adds what the notes say of why the test fails with the baseline. If it did not test that build,
 * the conclusion becomes an error. */
void test_notes_explain_failing_baseline(search_state *search);

/* Names such code in the conclusion's message, if there was any. */
void test_notes_say_unplanned(search_state *search);

/* Says that the test may remember its earlier runs, and in which files. */
void test_notes_say_memory(search_state *search);
/* Whether there are any such files to name. */
bool test_notes_have_leftovers(search_state *search);

#endif

/* A fake daemon and its drivers, which take the real search through a session on a fake project.
 *
 * SIMULATION_SEED=N runs only that seed and prints its trials. SIMULATION_SCALE=N runs N times as
 * many seeds. */
#ifndef TESTS_SIMULATION_SIMULATION_H
#define TESTS_SIMULATION_SIMULATION_H

#include "tests/simulation/fake_cause.h"

/* What a session cost. */
typedef struct session_costs {
  double tests;
  double compiles;
  /* Ticks in which a probe or a listing ran that was not yet the confirmation. */
  double rounds;
} session_costs;

/* What the test does once its work tree has seen `after` real tests and, for a stamp or a lock, the
 * verdict that leaves one. */
typedef enum test_memory_kind {
  MEMORY_NONE,
  /* It fails until then, and tells the truth from then on. */
  MEMORY_COLD_CACHE,
  /* It passes for ever after a pass. */
  MEMORY_STAMP,
  /* It fails for ever after a failure, in a way of its own or as the bug does. */
  MEMORY_LOCK,
  MEMORY_SILENT_LOCK,
} test_memory_kind;

typedef struct simulation {
  fake_project project;
  fake_cause cause;
  PB(Options) options;
  unsigned drivers;
  /* A trial takes from one tick to so many more. */
  unsigned jitter;

  /* How often the test misses the bug, and fails without it. */
  double missed;
  double spurious;
  /* The census fails whatever chance says, as it does for a person who tries until it does. */
  bool census_fails;
  test_memory_kind remembers;
  unsigned after;
  /* Each failure's output is new, as it is with an address in it. */
  bool output_varies;
  /* How long a test that passes takes, as a share of the timeout. */
  double pass_time;
  /* How often a trial cannot be judged: by chance, and for good because of what it built. */
  double unjudged_by_chance;
  double unjudged_programs;
  /* How often a lease is lost, the user undoes a verdict, and the user chooses a limit. */
  double lost;
  double undone;
  double limits;
  /* What the drivers say of every test, or NULL. */
  const PB(TestNotes) *notes;
  /* What they say that the census's test entered, and one that passes, or NULL. */
  const PB(Activity) *activity;
  const PB(Activity) *passing_activity;
  /* The census lists the steps of this pipeline, as it does for a large one. May be empty. */
  bytes large;
  /* Every build that may go on from a checkpoint does. */
  bool resumes;

  /* Set by simulation_run. */
  PB(Conclusion) *conclusion;
  session_costs spent;
  unsigned trials;
  unsigned timeouts;
  /* The tests of the diagnosis. */
  unsigned experiments;
  /* Whether the last real test that was judged failed. */
  bool ended_on_a_failure;
  /* Of the trials that limited transformations, and the limits that were really tested. */
  struct {
    unsigned trials;
    unsigned tests;
    uint64_t highest_pass;
    uint64_t lowest_failure;
  } inside;
  /* The limits of the latest tests that passed and failed, among builds made the ordinary way. */
  struct {
    uint64_t passed;
    uint64_t failed;
  } ordinary;
  /* The CPU time of the slowest call to the search. */
  double slowest_ms;
  bool traced;
  bool failed;
} simulation;

/* Adds from 1 to 12 small files, and sometimes more drivers, so that odd cases come up often. */
void simulation_add_small_project(simulation *self);
/* Adds a bug that needs just this step, and returns the step. */
step_site simulation_add_bug(simulation *self, step_site at);
/* Both, with each file equally likely to hold the bug. */
step_site simulation_add_small_project_with_bug(simulation *self);

/* Runs the session to its conclusion. */
void simulation_run(simulation *self);

/* Marks the simulation as failed unless the condition holds, and returns the condition. */
#define EXPECT(self, condition) simulation_expect(self, condition, __FILE__ ": " #condition)
bool simulation_expect(simulation *self, bool condition, const char *text);

bool simulation_ended(const simulation *self, PB(Conclusion__Status) status);
/* Whether the culprit is this step, by its identity and by its number. */
bool simulation_names(const simulation *self, const PB(Culprit) *culprit, step_site at);
/* Whether the conclusion has just this one culprit. */
bool simulation_found(const simulation *self, step_site at);
/* Whether the conclusion is inconclusive, with this step in its range. */
bool simulation_brackets(const simulation *self, step_site at);
bool simulation_says(const simulation *self, const char *words);
bool simulation_left_out(const simulation *self, size_t index);

/* Sets up a fresh simulation, runs it and checks it. Returns a figure, or 0 if it has none. */
typedef double (*simulation_scenario)(simulation *self);

typedef struct simulation_summary {
  unsigned runs;
  session_costs mean;
  session_costs most;
  double mean_figure;
} simulation_summary;

/* Plays the scenario under each seed, asserts that none failed, and prints the costs. */
#define SIMULATE(play, seeds) simulation_play(#play, play, seeds)
simulation_summary simulation_play(const char *name, simulation_scenario play, unsigned seeds);

/* For a scenario whose figure is 1 for a wrong answer. No number of confirmations rules chance out,
 * so this bounds how often it wins. The bound leaves room for the luck of the seeds, which counts
 * for less the more there are. */
void simulation_expect_seldom_wrong(simulation_summary result, double share);

#define FOUND PB_(CONCLUSION__STATUS__STATUS_FOUND)
#define INCONCLUSIVE PB_(CONCLUSION__STATUS__STATUS_INCONCLUSIVE)
#define ERROR PB_(CONCLUSION__STATUS__STATUS_ERROR)
#define NOT_OPTIMIZER PB_(CONCLUSION__STATUS__STATUS_NOT_OPTIMIZER)
#define NOT_REPRODUCED PB_(CONCLUSION__STATUS__STATUS_NOT_REPRODUCED)
#define CURES PB_(CULPRIT__CURE__CURE_YES)
#define DOES_NOT_CURE PB_(CULPRIT__CURE__CURE_NO)

#endif

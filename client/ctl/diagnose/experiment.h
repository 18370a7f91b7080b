/* Building one file in another way, and testing the program with it.
 *
 * The stock compiler makes the object outside the tree, and the wrapper hands it to the user's own
 * build in place of that compile's output. The trial is checked like any other, and the object is
 * later rebuilt like one with skipped steps. No source is touched. */
#ifndef CLIENT_CTL_DIAGNOSE_EXPERIMENT_H
#define CLIENT_CTL_DIAGNOSE_EXPERIMENT_H

#include "client/ctl/diagnose/aside_plan.h"
#include "client/ctl/diagnose/standalone.h"

typedef enum experiment_result {
  EXPERIMENT_UNTRIED,
  EXPERIMENT_NO_COMPILE,
  /* The build failed, the test said skip, or the trial could not be trusted. */
  EXPERIMENT_UNJUDGED,
  EXPERIMENT_FAILS,
  EXPERIMENT_PASSES,
} experiment_result;

/* Runs the experiments on one file for one culprit. */
typedef struct experiment_runner {
  const standalone_compile *compile;
  const session_answer *answer;
  aside_scope scope;
  /* A flaky test has to pass this often. */
  unsigned runs;
  /* From an object's digest to its result. */
  GHashTable *known;
  /* Trials can be run: the build is known, and experiment_check_control has not ruled them out. */
  bool usable;
} experiment_runner;

typedef struct experiment_spec experiment_spec;

/* Makes the object. Returns its path, which the draft owns, or NULL if it cannot be made. */
typedef const char *experiment_build_fn(const standalone_compile *compile,
                                        const experiment_spec *spec);

/* Called before a trial is spent on an object that the runner has not seen. Returns what the test
 * is known to do with it, or EXPERIMENT_UNTRIED to go on with the trial. */
typedef experiment_result experiment_predict_fn(const char *object, const experiment_spec *spec);

struct experiment_spec {
  /* Words such as "with -O1", to tell the user what is being tried. NULL says nothing. */
  const char *description;
  /* Quoted for a shell. */
  const char *flags;
  /* Optional. The default compiles the original source with `flags` after the build's own. */
  experiment_build_fn *build;
  /* Optional. The link whose output `build` makes, in place of the runner's compile. */
  const build_job *link;
  /* Optional. */
  experiment_predict_fn *predict;
  /* For `build` and `predict`. */
  void *data;
};

/* `compile` and `answer` must outlive the runner. */
void experiment_runner_init(experiment_runner *self, const standalone_compile *compile,
                            const session_answer *answer, aside_scope scope);
void experiment_runner_clear(experiment_runner *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(experiment_runner, experiment_runner_clear)

/* A cure proves nothing unless the failure shows without it. So for wrong code this spends a trial
 * on the file as it is. It leaves a note if the runner is not usable. */
void experiment_check_control(experiment_runner *self, const PB(Culprit) *culprit);

/* Goes on in a scope that may hold more files, where an object that has failed may yet pass. */
void experiment_narrow(experiment_runner *self, aside_scope scope);

/* Builds the object and tests it. An object that has been tested before costs no trial. Returns
 * EXPERIMENT_UNTRIED if the runner is not usable, or after an interrupt. A trial that gives no
 * verdict leaves a note. */
experiment_result experiment_run(experiment_runner *self, const experiment_spec *spec);
/* The same for an experiment that is only flags. */
experiment_result experiment_run_flags(experiment_runner *self, const char *flags);

/* These keep and fetch what the test does with the object at `path`, or any with its content. */
void experiment_learn(experiment_runner *self, const char *path, experiment_result result);
experiment_result experiment_recall(const experiment_runner *self, const char *path);

/* Whether the test ran, and passed or failed. */
bool experiment_was_judged(experiment_result result);

#endif

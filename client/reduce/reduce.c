#include "client/reduce/reduce.h"

#include <unistd.h>

#include "client/ctl/base/cli.h"
#include "client/ctl/compare/tokens.h"
#include "client/ctl/report/reduction_files.h"
#include "client/reduce/in_project.h"
#include "client/reduce/record/record.h"
#include "client/reduce/replay/replay.h"
#include "client/reduce/shrink/shrink.h"
#include "client/reduce/shrink/shrink_ir.h"
#include "client/reduce/source/entries.h"

/* In the work tree: the best candidate so far, and a mark that it cannot be made smaller. */
#define CANDIDATE_FILE "candidate"
#define FINISHED_FILE "candidate-finished"

/* Turning a candidate into the user's program takes several compiles, which may have only a
 * tenth of the time. */
enum { PUBLISH_EVERY_US = 15 * G_USEC_PER_SEC, PUBLISH_RARELY = 10 };

typedef struct reducer {
  reduce_subject *subject;
  const char *folder;
  interest_test *test;
  const parsed_source *source;
  char *best;
  /* Why the latest candidate was not taken. */
  GError *refusal;
  /* The latest that was written, the candidate that it was made of, when, and how long that took.
   */
  reduction *published;
  char *published_candidate;
  int64_t published_us, publishing_us;
} reducer;

static void reducer_clear(reducer *self) {
  g_clear_pointer(&self->test, interest_free);
  g_clear_pointer(&self->published, reduction_free);
  g_clear_error(&self->refusal);
  g_free(self->best);
  g_free(self->published_candidate);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reducer, reducer_clear)

static unsigned count_lines(const char *text) {
  return (unsigned)tokens_count_lines(text, strlen(text));
}

static const char *state_path(const reducer *self, const char *name) {
  return draft_keep(self->subject->draft, tree_path(self->subject->answer.tree, name));
}

static void keep(reducer *self, const char *candidate) {
  g_free(self->best);
  self->best = g_strdup(candidate);
  unlink(state_path(self, FINISHED_FILE));
  file_publish(state_path(self, CANDIDATE_FILE), candidate, strlen(candidate), NULL);
}

static bool publish(reducer *self, GError **error) {
  self->published_us = g_get_monotonic_time();
  if (g_strcmp0(self->best, self->published_candidate) == 0)
    return true;
  g_autoptr(reduction) finished = interest_finish(self->test, self->best, error);
  self->publishing_us = g_get_monotonic_time() - self->published_us;
  if (!finished || !reduction_publish(finished, self->subject->draft, self->folder, error))
    return false;
  g_clear_pointer(&self->published, reduction_free);
  self->published = g_steal_pointer(&finished);
  g_free(self->published_candidate);
  self->published_candidate = g_strdup(self->best);
  return true;
}

/* ---- Carving ---- */

/* A candidate_fn. */
static bool take(const char *candidate, const char *origin, void *data) {
  reducer *self = data;
  g_clear_error(&self->refusal);
  if (!interest_accept(self->test, candidate, &self->refusal))
    return false;
  cli_remark("%s shows the failure by itself, in %u lines", origin, count_lines(candidate));
  keep(self, candidate);
  return true;
}

/* A recorded_call_fn. */
static bool take_call(const recorded_call *call, void *data) {
  const reducer *self = data;
  return replay_offer(self->source, call, take, data);
}

static bool resume(reducer *self) {
  const char *earlier = draft_read(self->subject->draft, state_path(self, CANDIDATE_FILE));
  g_autoptr(GError) refusal = NULL;
  if (!earlier)
    return false;
  if (!interest_accept(self->test, earlier, &refusal)) {
    cli_remark("the program of an earlier run is set aside: %s", refusal->message);
    return false;
  }
  cli_remark("going on from the %u lines of an earlier run", count_lines(earlier));
  self->best = g_strdup(earlier);
  return true;
}

/* The error says why no program stands alone. */
static bool carve(reducer *self, GError **error) {
  if (entries_offer(self->source, take, self))
    return true;
  reduce_goal goal = self->subject->goal;
  if (goal == GOAL_CRASH || goal == GOAL_HANG)
    return error_set(error, "%s", self->refusal ? self->refusal->message : "no part of it fails");
  g_clear_error(&self->refusal);
  if (record_offer(self->source, take_call, self, error))
    return true;
  if (self->refusal && error) {
    g_clear_error(error);
    error_set(error, "a call that goes wrong was recorded, but in its replay %s",
              self->refusal->message);
  }
  return false;
}

static bool check_time(const reducer *self, GError **error) {
  if (!process_check(error))
    return false;
  return subject_may_go_on(self->subject) ||
         error_set(error, "the time limit came before a program had been cut out of the project");
}

static reduce_end reduce_in_project(reducer *self, const GError *why, GError **error) {
  if (!check_time(self, error))
    return REDUCE_FAILED;
  cli_remark("the failure cannot be cut loose from the project: %s", why->message);
  g_autoptr(reduction) smaller = in_project_reduce(self->source, error);
  if (!smaller || !reduction_publish(smaller, self->subject->draft, self->folder, error))
    return REDUCE_FAILED;
  cli_print("No program stands alone: %s.", why->message);
  cli_print("%s/%s has %u of the %u lines of %s, and fails the test in its place.", self->folder,
            smaller->name, count_lines(smaller->text), count_lines(self->source->text),
            self->subject->compile.source);
  return REDUCE_NEEDS_PROJECT;
}

/* ---- Shrinking ---- */

/* A shrink_progress_fn. */
static void improve(const char *candidate, void *data) {
  reducer *self = data;
  keep(self, candidate);
  int64_t now_us = g_get_monotonic_time();
  if (now_us - self->published_us < MAX(PUBLISH_EVERY_US, self->publishing_us * PUBLISH_RARELY))
    return;
  publish(self, NULL);
}

/* Returns whether nothing more can be gained. */
static bool shrink(reducer *self) {
  if (g_file_test(state_path(self, FINISHED_FILE), G_FILE_TEST_EXISTS))
    return true;
  g_autofree char *start = g_strdup(self->best);
  g_autoptr(GError) failure = NULL;
  bool ran = shrink_candidate(self->subject, self->test, start, improve, self, &failure);
  if (!subject_may_go_on(self->subject))
    return false;
  if (!ran)
    cli_remark("warning: the program was not made smaller: %s", failure->message);
  return ran && file_publish(state_path(self, FINISHED_FILE), "", 0, NULL);
}

static bool add_ir(reducer *self, GError **error) {
  g_autoptr(GError) failure = NULL;
  if (!shrink_ir(self->subject, self->published, &failure))
    cli_remark("there is no reduced IR: %s", failure->message);
  return !self->published->ir ||
         reduction_publish(self->published, self->subject->draft, self->folder, error);
}

static void announce(const reducer *self, bool is_finished) {
  const reduction *result = self->published;
  cli_print("Reduced to %u lines: %s/%s", count_lines(result->text), self->folder, result->name);
  for (guint i = 0; i < result->checks->len; i++)
    cli_print("  %s", (const char *)result->checks->pdata[i]);
  if (result->ir)
    cli_print("Its IR has %u lines: %s/reduced.ll", count_lines(result->ir), self->folder);
  cli_print("%s/reproduce.sh shows the failure. COMPILER=... tries another compiler.",
            self->folder);
  if (!is_finished)
    cli_print("It may get smaller: the same command goes on from here.");
}

/* The best so far is written even after an interrupt, unless there is another. */
static reduce_end shrink_and_publish(reducer *self, GError **error) {
  g_autoptr(GError) failure = NULL;
  publish(self, NULL);
  bool is_finished = shrink(self);
  bool was_interrupted = process_forget_interrupt();
  if (!publish(self, &failure) && !self->published) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return REDUCE_FAILED;
  }
  if (failure)
    cli_remark("warning: a smaller program was not kept: %s", failure->message);
  if (!was_interrupted && !add_ir(self, error))
    return REDUCE_FAILED;
  announce(self, is_finished);
  return was_interrupted ? REDUCE_INTERRUPTED : REDUCE_DONE;
}

reduce_end reduce_run(reduce_subject *subject, const char *folder, GError **error) {
  g_auto(reducer) self = {.subject = subject, .folder = folder};
  self.test = interest_new(subject, error);
  if (!self.test)
    return REDUCE_FAILED;
  if (resume(&self))
    return shrink_and_publish(&self, error);
  g_autoptr(parsed_source) source = source_open(subject, error);
  if (!source)
    return REDUCE_FAILED;
  self.source = source;
  g_autoptr(GError) why = NULL;
  return carve(&self, &why) ? shrink_and_publish(&self, error)
                            : reduce_in_project(&self, why, error);
}

/* Wrong code must run to do harm, and often does harm the first time that it runs. So every
 * function that the test entered gets a share of the probability. Those that it first entered
 * shortly before the failure get more, and so do those on the stack of a crash.
 *
 * "Shortly" has no natural scale, so the k-th function before the failure gets a weight of 1/k.
 * That makes the last 10 about as likely as the 90 before them.
 *
 * A test that does not crash goes on after the failure, to report it and to clean up. A passing run
 * shows where that begins: at the first of a run of functions that only the failing one enters.
 *
 * Example: a test entered 400 functions, and failed. Each gets 0.1% for having been entered. The
 * last gets 9% more, the tenth from the end 0.9%, and the first 0.02%. A passing run then lacks 12
 * of the last 20, from the 381st on. So most of that 9% goes to the 380th. */
#include "daemon/plan/activity_prior.h"

#include <math.h>

#include "lib/common/digest.h"

/* The parts of the probability. One for which there is no evidence is left out. */
static const double BY_ENTRY = 0.35;
static const double BY_RECENCY = 0.65;
static const double BY_STACK = 0.35;

/* Once the failure has been located, this much of the recency still counts from the end. */
static const double FROM_THE_END = 0.1;

/* Two runs may differ here and there by chance, and a failing one also cleans up as a passing one
 * does. So the report is the ending with the best score: this much for each function that only the
 * failing run enters, less 1 for each other. */
static const double OTHERS_PER_OWN = 4;

/* Shares `part` among the first `count` of the functions, with 1/k to the k-th from either end. */
static void share_by_rank(activity_prior *self, const GPtrArray *functions, size_t count,
                          bool from_last, double part) {
  double total = 0;
  for (size_t rank = 1; rank <= count; rank++)
    total += 1 / (double)rank;
  for (size_t rank = 1; rank <= count; rank++) {
    const entered_function *function = functions->pdata[from_last ? count - rank : rank - 1];
    self->of_function[function->index] += part / (double)rank / total;
  }
}

/* Returns how many functions were entered before the test began to report its failure. */
static size_t count_before_report(const activity *seen, const PB(Activity) *passing) {
  size_t count = seen->functions->len;
  g_autofree bool *is_shared = g_new0(bool, count);
  for (size_t i = 0; passing && i < passing->n_entered; i++) {
    const entered_function *function = activity_find(seen, passing->entered[i]);
    if (function)
      is_shared[function->index] = true;
  }
  size_t start = count;
  double score = 0;
  double best = -INFINITY;
  for (size_t i = count - 1; passing && i > 0; i--) {
    score += is_shared[i] ? -1 : OTHERS_PER_OWN;
    if (!is_shared[i] && score > best) {
      best = score;
      start = i;
    }
  }
  return start;
}

static void weigh_functions(activity_prior *self, const PB(Activity) *passing) {
  const activity *seen = self->seen;
  size_t count = seen->functions->len;
  double by_recency = seen->ends_at_failure ? BY_RECENCY : 0;
  double by_stack = seen->stack->len ? BY_STACK : 0;
  double total = BY_ENTRY + by_recency + by_stack;
  for (size_t i = 0; i < count; i++)
    self->of_function[i] = BY_ENTRY / total / (double)count;
  share_by_rank(self, seen->functions, count, true, FROM_THE_END * by_recency / total);
  share_by_rank(self, seen->functions, count_before_report(seen, passing), true,
                (1 - FROM_THE_END) * by_recency / total);
  share_by_rank(self, seen->stack, seen->stack->len, false, by_stack / total);
}

static void weigh_pipelines(activity_prior *self) {
  const activity *seen = self->seen;
  for (guint i = 0; i < seen->functions->len; i++) {
    const GArray *pipelines = ((const entered_function *)seen->functions->pdata[i])->pipelines;
    for (guint j = 0; j < pipelines->len; j++)
      self->of_pipeline[g_array_index(pipelines, guint, j)] +=
          self->of_function[i] / pipelines->len;
  }
  double total = 1;
  for (size_t i = 0; i < seen->n_pipelines; i++)
    total += seen->unnamed[i];
  for (size_t i = 0; i < seen->n_pipelines; i++)
    self->of_pipeline[i] = (self->of_pipeline[i] + seen->unnamed[i]) / total;
}

activity_prior *activity_prior_new(const activity *seen, const PB(Trial) *passing) {
  activity_prior *self = g_new(activity_prior, 1);
  *self = (activity_prior){seen, passing ? passing->number : 0, g_new(double, seen->functions->len),
                           g_new0(double, seen->n_pipelines)};
  weigh_functions(self, passing ? passing->activity : NULL);
  weigh_pipelines(self);
  return self;
}

void activity_prior_free(activity_prior *self) {
  if (!self)
    return;
  g_free(self->of_function);
  g_free(self->of_pipeline);
  g_free(self);
}

bool activity_prior_wants_a_pass(const activity_prior *self) {
  return !self->passing && self->seen->ends_at_failure;
}

double activity_prior_of_symbol(const activity_prior *self, bytes symbol) {
  const entered_function *function = activity_find(self->seen, digest_function(symbol));
  return function ? self->of_function[function->index] : 0;
}

#include "daemon/plan/step_prior.h"

#include "daemon/plan/pass_history.h"
#include "daemon/plan/step_rows.h"

/* A step on the whole module counts as one on a function with this share of all its activity. */
static const double MODULE_SHARE = 0.1;
/* A function that was inlined away runs without being entered. Together those get this much. */
static const double INLINED_SHARE = 0.15;

/* Returns the step's weight as a possible culprit. A kept step cannot be skipped, so it has
 * none. A step that says it changed nothing keeps a little, because a few passes are wrong about
 * that. */
static double suspicion(const step_row *step) {
  static const double by_change[] = {[PB_(CHANGE__CHANGE_UNKNOWN)] = 0.3,
                                     [PB_(CHANGE__CHANGE_NO)] = 0.004,
                                     [PB_(CHANGE__CHANGE_YES)] = 1};
  return step->flags & PB_(STEP_BATCH__FLAG__FLAG_KEPT) ? 0 : by_change[step->change];
}

static bool is_suspect(const step_row *step) {
  return step->change != PB_(CHANGE__CHANGE_NO) && suspicion(step) > 0;
}

bool step_prior_is_suspect(const step_list *steps, uint64_t number) {
  return is_suspect(step_row_at(steps, number));
}

static double *new_sums(GArray *cache, const step_list *steps) {
  g_array_set_size(cache, steps->rows->len + 1);
  g_array_index(cache, double, 0) = 0;
  return &g_array_index(cache, double, 0);
}

static double share_upto(const GArray *sums, uint64_t count) {
  double total = g_array_index(sums, double, sums->len - 1);
  return total > 0 ? g_array_index(sums, double, count) / total : 0;
}

/* Half of the probability is spread over the steps, and half over the passes. A bug is in a
 * pass's code, so a pass that seldom changes anything is more suspect each time that it does. Then
 * each change is weighed by the history of its pass.
 *
 * Example, before that: instcombine changes the code in 9 steps, and the vectorizer in 1. Each of
 * the 9 gets (1/10 + 1/18) / 2, about 8%, and the vectorizer's step (1/10 + 1/2) / 2, or 30%. */
static void fill_priors(const step_list *steps) {
  g_autofree double *of_pass = g_new0(double, steps->names.count + 1);
  double of_steps = 0;
  for (uint64_t number = 1; number <= step_list_count(steps); number++) {
    const step_row *step = step_row_at(steps, number);
    of_steps += suspicion(step);
    of_pass[step->pass] += is_suspect(step) ? suspicion(step) : 0;
  }
  g_autofree double *history = g_new0(double, steps->names.count + 1);
  double passes = 0;
  for (size_t i = 0; i < steps->names.count; i++) {
    passes += MIN(of_pass[i], 1);
    history[i] = of_pass[i] > 0 ? pass_history_weight(steps->names.items[i]) : 0;
  }
  double *sums = new_sums(steps->priors, steps);
  for (uint64_t number = 1; number <= step_list_count(steps); number++) {
    const step_row *step = step_row_at(steps, number);
    double scale = 1 / MAX(of_steps, 1);
    if (is_suspect(step))
      scale = (scale + 1 / (MAX(of_pass[step->pass], 1) * passes)) * history[step->pass];
    sums[number] = sums[number - 1] + suspicion(step) * scale;
  }
}

double step_prior_upto(const step_list *steps, uint64_t count) {
  if (!steps->priors->len)
    fill_priors(steps);
  return share_upto(steps->priors, count);
}

typedef struct listed_function {
  bool has_steps;
  bool reaches_back_end;
  /* The prior of all its steps, and what each of them is multiplied by. */
  double prior;
  double factor;
} listed_function;

static double prior_of_step(const step_list *steps, uint64_t number) {
  return step_prior_upto(steps, number) - step_prior_upto(steps, number - 1);
}

/* Returns one for each of the list's names, for g_free. The empty name stands for the module. */
static listed_function *list_functions(const step_list *steps) {
  listed_function *functions = g_new0(listed_function, steps->names.count + 1);
  for (uint64_t number = 1; number <= step_list_count(steps); number++) {
    const step_row *step = step_row_at(steps, number);
    functions[step->symbol].has_steps = true;
    functions[step->symbol].reaches_back_end |= step_row_is_in_back_end(step);
    functions[step->symbol].prior += prior_of_step(steps, number);
  }
  return functions;
}

static bool may_be_inlined_away(const listed_function *function) {
  return function->factor == 0 && !function->reaches_back_end;
}

static void set_factors(const step_list *steps, const activity_prior *guess,
                        listed_function *functions) {
  double all = 0;
  double entered = 0;
  for (size_t i = 0; i < steps->names.count; i++)
    if (functions[i].has_steps && steps->names.items[i].len) {
      functions[i].factor = activity_prior_of_symbol(guess, steps->names.items[i]);
      all += functions[i].factor;
      entered += functions[i].factor * functions[i].prior;
    }
  double inlined = 0;
  for (size_t i = 0; i < steps->names.count; i++) {
    if (!steps->names.items[i].len)
      functions[i].factor = MODULE_SHARE * all;
    inlined += may_be_inlined_away(&functions[i]) ? functions[i].prior : 0;
  }
  for (size_t i = 0; i < steps->names.count; i++)
    if (entered == 0)
      functions[i].factor = 1;
    else if (inlined > 0 && may_be_inlined_away(&functions[i]))
      functions[i].factor = MIN(INLINED_SHARE * entered / inlined, MODULE_SHARE * all);
}

static void fill_priors_by_activity(const step_list *steps, const activity_prior *guess) {
  g_autofree listed_function *functions = list_functions(steps);
  set_factors(steps, guess, functions);
  double *sums = new_sums(steps->priors_by_activity, steps);
  *steps->priors_passing = guess->passing;
  for (uint64_t number = 1; number <= step_list_count(steps); number++)
    sums[number] = sums[number - 1] + prior_of_step(steps, number) *
                                          functions[step_row_at(steps, number)->symbol].factor;
}

double step_prior_by_activity_upto(const step_list *steps, const activity_prior *guess,
                                   uint64_t count) {
  const GArray *cached = steps->priors_by_activity;
  if (!cached->len || *steps->priors_passing != guess->passing)
    fill_priors_by_activity(steps, guess);
  return share_upto(cached, count);
}

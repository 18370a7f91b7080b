#include "client/ctl/diagnose/workaround.h"

#include "client/ctl/diagnose/copies.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/cure.h"
#include "client/ctl/result/cure_options.h"

static experiment_result try_option(experiment_runner *runner, const session_answer *answer,
                                    const char *flags) {
  const PB(StockCheck) *check =
      runner->scope == ASIDE_WHOLE_BUILD ? cure_find_check(answer, flags) : NULL;
  if (!check || check->verdict == PB_(VERDICT__VERDICT_SKIP))
    return experiment_run_flags(runner, flags);
  return check->verdict == PB_(VERDICT__VERDICT_GOOD) ? EXPERIMENT_PASSES : EXPERIMENT_FAILS;
}

static void try_options(workaround *self, experiment_runner *runner, const session_answer *answer) {
  self->tried = 0;
  bundle_draft *draft = runner->compile->draft;
  g_autoptr(GArray) options = cure_options_list(answer, runner->compile->flags);
  for (guint i = 0; i < options->len && !self->flags; i++) {
    const cure_option *option = &g_array_index(options, cure_option, i);
    self->tried++;
    experiment_result result = try_option(runner, answer, option->flags);
    self->compiles_only = !culprit_is_wrong_code(answer->step) &&
                          (result == EXPERIMENT_FAILS || result == EXPERIMENT_UNJUDGED);
    if (result == EXPERIMENT_PASSES || self->compiles_only) {
      self->flags = draft_keep(draft, g_strdup(option->flags));
      self->effect = draft_prose(draft, option->effect);
    }
  }
}

/* With a baseline, the search has found out which files fail. */
static bool others_may_fail(const session_answer *answer) {
  const PB(Culprit) *culprit = answer->culprit;
  return culprit && culprit_is_wrong_code(culprit) && !culprit->rest_held &&
         culprit->cures_alone != PB_(CULPRIT__CURE__CURE_YES);
}

/* Where the file is compiled several times, one trial tells whether the others are needed. */
void workaround_find(workaround *self, experiment_runner *runner, const session_answer *answer) {
  enum { MAX_COPIES_NAMED = 8 };
  g_autoptr(GPtrArray) copies =
      others_may_fail(answer) ? copies_find(answer->tree, runner->compile->job) : NULL;
  if (!copies || !copies->len)
    try_options(self, runner, answer);
  if (self->flags || !copies)
    return;
  self->later_skipped = try_option(runner, answer, "-O0") == EXPERIMENT_FAILS;
  if (self->later_skipped) {
    experiment_narrow(runner, ASIDE_LATER_SKIPPED);
    experiment_check_control(runner, answer->step);
  }
  if (runner->usable && (self->later_skipped || copies->len))
    try_options(self, runner, answer);
  if (self->later_skipped && copies->len)
    self->copies = draft_keep(runner->compile->draft, prose_list(copies, MAX_COPIES_NAMED));
}

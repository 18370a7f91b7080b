/* GCC names the pass of an internal error, but not which instance it is, and says nothing when it
 * hangs. Where the step is in doubt, this names the last that it may be. The daemon then sees the
 * compiler die there although that step is skipped, and bisects the earlier ones. */
#include "client/compiler/gcc/stop.h"

#include "client/job/own_pipeline.h"
#include "lib/support/text.h"

/* Returns a name such as "tree-dse", or NULL. */
static char *crashed_pass(const char *messages) {
  g_autofree char *found = text_last_match("^during ((?:GIMPLE|RTL|IPA) pass: .*)$", messages);
  if (!found)
    return NULL;
  const char *name = strchr(found, ':') + strlen(": ");
  const char *prefix = found[0] == 'G' ? "tree-" : found[0] == 'R' ? "rtl-" : "ipa-";
  return g_strconcat(prefix, name, NULL);
}

static const gcc_function *last_function(const gcc_functions *functions) {
  for (int stage = GCC_MAX_STAGES - 1; stage >= 0; stage--) {
    const GArray *list = functions->of_stage[stage];
    if (list && list->len)
      return &g_array_index(list, gcc_function, list->len - 1);
  }
  return NULL;
}

/* Returns how many steps there are up to the last one of that pass, on the function or the module.
 * One that the plan keeps counts only if it is the sole instance, since the daemon would blame it
 * without bisecting. */
static guint count_to_pass(const gcc_steps *steps, const char *name, const gcc_function *function) {
  guint instances = 0;
  guint last = 0;
  guint last_skippable = 0;
  for (guint i = 0; i < steps->list->len; i++) {
    const gcc_step *step = &g_array_index(steps->list, gcc_step, i);
    const gcc_pass *pass = gcc_pass_at(steps->planning->passes, step->pass);
    if ((!step->function || step->function == function) && gcc_pass_is_instance(pass, name)) {
      instances++;
      last = i + 1;
      last_skippable = step->kept ? last_skippable : last;
    }
  }
  return instances == 1 || last_skippable == last ? last : 0;
}

static guint count_to_last_skippable(const gcc_steps *steps) {
  guint count = steps->list->len;
  while (count > 0 && g_array_index(steps->list, gcc_step, count - 1).kept)
    count--;
  return count;
}

/* Returns false unless every instance of that pass always runs. */
static bool announce_required(bisect_pipeline *pipeline, const gcc_planning *planning,
                              const char *name, const gcc_function *function) {
  bisect_step found = {0};
  for (guint i = planning->passes->len; i > 0; i--) {
    const gcc_pass *pass = gcc_pass_at(planning->passes, i - 1);
    if (!gcc_pass_is_instance(pass, name))
      continue;
    gcc_step step = {.pass = i - 1, .function = pass->stage == GCC_NO_STAGE ? NULL : function};
    found = gcc_step_describe(planning, &step);
    if (!(found.flags & BISECT_STEP_REQUIRED) || pass->kind == GCC_PASS_IF_CONVERSION)
      return false;
  }
  return found.pass && own_pipeline_should_run(pipeline, found);
}

void gcc_stop_report(bisect_pipeline *pipeline, const gcc_steps *steps,
                     const gcc_attempt *attempt) {
  const gcc_function *function = last_function(&attempt->functions);
  g_autofree char *name = crashed_pass(attempt->messages->str);
  if (name && announce_required(pipeline, steps->planning, name, function))
    return;
  guint count = name ? count_to_pass(steps, name, function) : 0;
  if (!count && function)
    count = count_to_last_skippable(steps);
  for (guint i = 0; i < count; i++) {
    bisect_step step = gcc_step_describe(steps->planning, &g_array_index(steps->list, gcc_step, i));
    if (i + 1 < count)
      own_pipeline_count(pipeline, step);
    else
      own_pipeline_should_run(pipeline, step);
  }
}

#include "client/reduce/base/subject.h"

#include "client/ctl/result/culprit_text.h"
#include "client/ctl/tree/census_sources.h"

static reduce_goal goal_of(const session_answer *answer) {
  if (answer_clears_compiler(answer))
    return GOAL_OWN_FAULT;
  if (!answer->culprit || culprit_is_wrong_code(answer->culprit))
    return GOAL_WRONG_CODE;
  return answer->culprit->kind == PB_(CULPRIT__KIND__KIND_HANG) ? GOAL_HANG : GOAL_CRASH;
}

static void add_symbol(reduce_subject *self, bytes symbol) {
  const char *name = draft_keep(self->draft, bytes_to_text(symbol));
  if (*name && !g_ptr_array_find_with_equal_func(self->symbols, name, g_str_equal, NULL))
    g_ptr_array_add(self->symbols, (char *)name);
}

static void list_symbols(reduce_subject *self) {
  const session_answer *answer = &self->answer;
  if (answer->culprit)
    add_symbol(self, answer->culprit->step->id->symbol);
  if (answer->step)
    add_symbol(self, answer->step->step->id->symbol);
  for (size_t i = 0; answer->cause && i < answer->cause->n_sightings; i++)
    add_symbol(self, answer->cause->sightings[i]->symbol);
}

/* With no culprit, a check may still have seen the fault in one compile. */
static const build_job *find_compile(const session_answer *answer) {
  const build_job *compile = answer_compile(answer);
  if (compile || !answer->cause || !answer->cause->n_places)
    return compile;
  return jobs_find(answer->tree->jobs, answer_pipeline_of(answer, answer->cause->places[0]));
}

bool subject_init(reduce_subject *self, bundle_draft *draft, session_answer answer,
                  GError **error) {
  *self = (reduce_subject){
      .draft = draft, .answer = answer, .goal = goal_of(&answer), .symbols = g_ptr_array_new()};
  if (!answer.tree)
    return error_set(error, "this needs the work tree that ran the search; run it there");
  if (!census_sources_check(answer.tree, error))
    return false;
  if (!standalone_init(&self->compile, draft, find_compile(&answer)))
    return error_set(error, "the answer is not in one file that clang or GCC compiled, so there is "
                            "nothing to reduce");
  const char *extension = self->compile.preprocessed_extension;
  self->cplusplus = g_str_equal(extension, "ii");
  if (!self->cplusplus && !g_str_equal(extension, "i"))
    return error_set(error, "%s is not C or C++, and only those can be reduced",
                     self->compile.source);
  if (!standalone_refresh_inputs(&self->compile))
    return error_set(error,
                     "what the compile of %s read is gone, or is not as it was in the search",
                     self->compile.source);
  self->at_link_time = answer.step && answer.step->pipeline->stage == PB_(STAGE__STAGE_LINK);
  list_symbols(self);
  return true;
}

void subject_clear(reduce_subject *self) { g_clear_pointer(&self->symbols, g_ptr_array_unref); }

bool subject_may_go_on(const reduce_subject *self) {
  return process_check(NULL) && (!self->deadline_us || g_get_monotonic_time() < self->deadline_us);
}

uint64_t subject_time_left_ms(const reduce_subject *self) {
  if (!self->deadline_us)
    return 0;
  return (uint64_t)MAX((self->deadline_us - g_get_monotonic_time()) / 1000, 1);
}

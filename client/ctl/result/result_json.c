/* docs/reference/results.md describes the fields. Those unknown or not applicable are null. */
#include <jansson.h>

#include "client/ctl/compare/drift.h"
#include "client/ctl/result/cause_json.h"
#include "client/ctl/result/culprit_json.h"
#include "client/ctl/result/json_text.h"
#include "client/ctl/result/result.h"
#include "client/shared/ways.h"

enum { SCHEMA = 1 };

static json_t *real_or_null(double value) { return value > 0 ? json_real(value) : json_null(); }

static void add_conclusion(json_t *object, const PB(Conclusion) *conclusion,
                           const work_tree *tree) {
  json_t *left_out = json_array();
  for (size_t i = 0; i < conclusion->n_left_out; i++)
    json_array_append_new(left_out,
                          json_pack("{so so}", "what", text_to_json(conclusion->left_out[i]->what),
                                    "why", text_to_json(conclusion->left_out[i]->why)));
  json_t *culprits = json_array();
  for (size_t i = 0; i < conclusion->n_culprits; i++)
    json_array_append_new(culprits, culprit_to_json(conclusion->culprits[i], tree));
  json_object_set_new(object, "confidence", real_or_null(conclusion->confidence));
  json_object_set_new(object, "failure_rate", real_or_null(conclusion->failure_rate));
  json_object_set_new(object, "range",
                      conclusion->range_last
                          ? json_pack("[II]", (json_int_t)conclusion->range_first,
                                      (json_int_t)conclusion->range_last)
                          : json_null());
  json_object_set_new(object, "cured_together", culprit_cure_to_json(conclusion->cured_together));
  json_object_set_new(object, "drift", drift_to_json(conclusion->drift));
  json_object_set_new(object, "left_out", left_out);
  json_object_set_new(object, "culprits", culprits);
}

static json_t *describe_causes(const PB(Session) *session, const PB(Conclusion) *conclusion,
                               const work_tree *tree) {
  g_autoptr(source_finder) sources = source_finder_new(tree);
  json_t *causes = json_array();
  for (size_t i = 0; i < conclusion->n_causes; i++) {
    session_answer answer = answer_at(session, conclusion, tree, i);
    json_array_append_new(causes, cause_to_json(&answer, sources));
  }
  return causes;
}

static json_t *describe_compilers(const PB(Session) *session) {
  json_t *list = json_array();
  for (size_t i = 0; session && i < session->n_compilers; i++) {
    const PB(CompilerUse) *use = session->compilers[i];
    json_array_append_new(list, json_pack("{so ss so sI}", "name", text_to_json(use->compiler),
                                          "way", ways_name(way_kind(use->way)), "no_adapter",
                                          use->way ? text_to_json(use->way->why) : json_null(),
                                          "pipelines", (json_int_t)use->pipelines));
  }
  return list;
}

static void add_baseline(json_t *object, const PB(Session) *session) {
  const PB(Options) *options = session ? session->options : NULL;
  json_object_set_new(object, "good_compiler",
                      options ? text_to_json(options->good_compiler) : json_null());
  json_object_set_new(object, "good_flags",
                      options ? text_to_json(options->good_flags) : json_null());
}

static bool is_in_diagnosis(const PB(Session) *session) {
  return session && !session->conclusion && result_so_far(session);
}

static json_t *describe_message(const PB(Session) *session, const PB(Conclusion) *conclusion,
                                const GError *failure) {
  if (!is_in_diagnosis(session))
    return text_to_json(failure ? bytes_of(failure->message) : conclusion->message);
  g_autoptr(GString) lines = g_string_new(NULL);
  if (conclusion->message.len)
    g_string_append_printf(lines, "%.*s\n", BYTES_ARG(conclusion->message));
  if (failure)
    g_string_append_printf(lines, "%s\n", failure->message);
  g_autofree char *advice = result_how_to_go_on(session);
  return text_to_json(bytes_of(g_string_append(lines, advice)->str));
}

static json_t *describe(const PB(Session) *session, const work_tree *tree, const GError *failure) {
  static const PB(Conclusion) nothing = PB_(CONCLUSION__INIT);
  /* An error during the diagnosis takes nothing away from what the search found. */
  bool failed = failure && !is_in_diagnosis(session);
  const PB(Conclusion) *known = failed ? NULL : result_so_far(session);
  const PB(Conclusion) *conclusion = known ? known : &nothing;
  json_t *object =
      json_pack("{si ss}", "schema", SCHEMA, "status", failed ? "error" : result_status(session));
  json_object_set_new(object, "message", describe_message(session, conclusion, failure));
  json_object_set_new(object, "failure_output", text_to_json(result_failure_output(session, tree)));
  json_object_set_new(object, "session", text_to_json(bytes_of(session ? session->name : NULL)));
  json_object_set_new(object, "steps",
                      session && session->has_census ? json_integer((json_int_t)session->steps)
                                                     : json_null());
  json_object_set_new(object, "trials", session ? json_integer(session->trials) : json_null());
  json_object_set_new(object, "tests", session ? json_integer(session->tests) : json_null());
  json_object_set_new(object, "compiles",
                      session ? json_integer((json_int_t)session->compiles) : json_null());
  json_object_set_new(object, "compilers", describe_compilers(session));
  add_baseline(object, session);
  add_conclusion(object, conclusion, tree);
  json_object_set_new(object, "causes", describe_causes(session, conclusion, tree));
  return object;
}

bool result_write_json(const char *path, const PB(Session) *session, const work_tree *tree,
                       const GError *failure, GError **error) {
  json_auto_t *object = describe(session, tree, failure);
  g_autofree char *text = json_dumps(object, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  g_autofree char *lines = g_strconcat(text, "\n", NULL);
  return file_write(path, bytes_of(lines), false, error);
}

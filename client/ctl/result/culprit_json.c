#include "client/ctl/result/culprit_json.h"

#include "client/compiler/stock.h"
#include "client/ctl/compare/drift.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/json_text.h"
#include "client/ctl/result/stock_claim.h"
#include "client/shared/ways.h"

json_t *culprit_cure_to_json(PB(Culprit__Cure) cure) {
  return cure ? json_boolean(cure == PB_(CULPRIT__CURE__CURE_YES)) : json_null();
}

static json_t *describe_transformation(const PB(Culprit) *culprit) {
  const PB(Transformation) *found = culprit->transformation;
  if (!found)
    return json_null();
  bool claimed = claim_is_allowed(culprit, CLAIM_TRANSFORMATION);
  g_autofree char *bad = claimed ? stock_transformation_option(culprit, true) : NULL;
  g_autofree char *good = claimed ? stock_transformation_option(culprit, false) : NULL;
  return json_pack("{so so so so ss? ss?}", "rule", text_to_json(found->rule), "index",
                   number_to_json(found->index), "number", number_to_json(found->number),
                   "stock_number", number_to_json(found->stock_number), "stock_flag", bad,
                   "stock_flag_before", good);
}

static const char *name_finding(PB(Difference__Finding__Kind) kind) {
  static const char *const names[] = {"code", "call-order", "macro", "setting", "runtime"};
  return (size_t)kind < G_N_ELEMENTS(names) ? names[kind] : NULL;
}

static json_t *describe_function(bytes symbol) {
  g_autofree char *function = culprit_demangle(symbol);
  return json_pack("{so so}", "function", text_to_json(bytes_of(function)), "symbol",
                   text_to_json(symbol));
}

static json_t *describe_findings(const PB(Culprit) *culprit, const work_tree *tree) {
  g_autoptr(source_finder) sources = source_finder_new(tree);
  json_t *list = json_array();
  for (size_t i = 0; i < culprit->difference->n_findings; i++) {
    const PB(Difference__Finding) *next = culprit->difference->findings[i];
    json_t *object =
        json_pack("{ss? so so}", "kind", name_finding(next->kind), "text", text_to_json(next->text),
                  "place", place_to_json(next->place, culprit->pipeline->key, sources));
    json_object_update_new(object, describe_function(next->symbol));
    json_array_append_new(list, object);
  }
  return list;
}

static json_t *describe_difference(const PB(Culprit) *culprit, const work_tree *tree) {
  const PB(Difference) *difference = culprit->difference;
  if (!difference)
    return json_null();
  const PB(Difference__Group) *group = culprit_group(culprit);
  json_t *functions = json_array();
  for (size_t i = 0; group && i < group->n_symbols; i++)
    json_array_append_new(functions, describe_function(group->symbols[i]));
  return json_pack("{ss so so so so so}", "in", culprit_is_links(culprit) ? "link" : "compile",
                   "good_compiler", text_to_json(difference->good_compiler), "functions", functions,
                   "no_function", text_to_json(difference->no_groups), "outputs",
                   texts_to_json(difference->outputs, difference->n_outputs), "findings",
                   describe_findings(culprit, tree));
}

static void add_baseline(json_t *object, const PB(Culprit) *culprit, const work_tree *tree) {
  json_t *others = json_array();
  for (size_t i = 0; i < culprit->n_together_with; i++)
    json_array_append_new(others, text_to_json(culprit_pipeline_name(culprit->together_with[i])));
  json_object_set_new(object, "rest_held", json_boolean(culprit->rest_held));
  json_object_set_new(object, "together_with", others);
  json_object_set_new(object, "difference", describe_difference(culprit, tree));
}

static json_t *describe_step(const PB(Culprit) *culprit, const work_tree *tree) {
  const PB(Step) *step = culprit->step;
  g_autofree char *function = culprit_demangle(step->id->symbol);
  g_autofree char *command = culprit_stock_command(culprit, tree);
  g_autofree char *source = culprit_source(culprit, tree);
  g_autofree char *file = culprit_file(culprit, tree);
  g_autofree char *options =
      claim_is_allowed(culprit, CLAIM_SKIP) ? claim_flags(culprit, CLAIM_SKIP, false) : NULL;
  json_t *object = json_object();
  bool is_file = culprit_is_whole_file(culprit) || culprit->difference;
  json_object_set_new(object, "pass", is_file ? json_null() : text_to_json(step->id->pass));
  json_object_set_new(object, "function", text_to_json(bytes_of(function)));
  json_object_set_new(object, "symbol", text_to_json(step->id->symbol));
  json_object_set_new(object, "unit", text_to_json(bytes_of(culprit_unit(step->id->unit))));
  json_object_set_new(object, "occurrence", number_to_json(step->id->occurrence));
  json_object_set_new(object, "source", text_to_json(bytes_of(source)));
  json_object_set_new(object, "file", text_to_json(bytes_of(file)));
  json_object_set_new(object, "line", number_to_json(step->line));
  json_object_set_new(object, "pipeline", text_to_json(culprit->pipeline->key));
  json_object_set_new(object, "compiler", text_to_json(culprit->pipeline->compiler));
  const char *way = ways_name(pipeline_way(culprit->pipeline));
  json_object_set_new(object, "way", culprit_is_links(culprit) ? json_null() : json_string(way));
  json_object_set_new(object, "number", number_to_json(culprit->number));
  bool has_limit = stock_of_pipeline(culprit->pipeline).limit_option != NULL;
  json_object_set_new(object, "stock_limit", number_to_json(has_limit ? step->stock_number : 0));
  json_object_set_new(object, "stock_command", text_to_json(bytes_of(command)));
  json_object_set_new(object, "skipping_options", text_to_json(bytes_of(options)));
  json_object_set_new(object, "kind", json_string(culprit_kind(culprit)));
  json_object_set_new(object, "required", json_boolean(step->required));
  json_object_set_new(object, "downgraded", json_boolean(step->downgradable));
  json_object_set_new(object, "cures_alone", culprit_cure_to_json(culprit->cures_alone));
  json_object_set_new(object, "fails_differently", json_boolean(culprit->fails_differently));
  json_object_set_new(object, "drift", drift_to_json(culprit->drift));
  json_object_set_new(object, "chain", json_null());
  json_object_set_new(object, "transformation", describe_transformation(culprit));
  json_object_set_new(object, "no_transformation", text_to_json(culprit->no_transformation));
  add_baseline(object, culprit, tree);
  return object;
}

json_t *culprit_to_json(const PB(Culprit) *culprit, const work_tree *tree) {
  json_t *object = describe_step(culprit, tree);
  json_t *chain = culprit->n_chain ? json_array() : json_null();
  for (size_t i = 0; i < culprit->n_chain; i++)
    json_array_append_new(chain, describe_step(culprit->chain[i], tree));
  json_object_set_new(object, "chain", chain);
  return object;
}

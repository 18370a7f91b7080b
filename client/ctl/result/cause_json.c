#include "client/ctl/result/cause_json.h"

#include "client/ctl/result/cause_terms.h"
#include "client/ctl/result/culprit_json.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/cure.h"
#include "client/ctl/result/json_text.h"

static json_t *describe_places(const session_answer *answer, source_finder *sources) {
  json_t *places = json_array();
  for (size_t i = 0; i < answer->cause->n_places; i++) {
    const PB(Place) *place = answer->cause->places[i];
    json_array_append_new(places, place_to_json(place, answer_pipeline_of(answer, place), sources));
  }
  return places;
}

static json_t *describe_sightings(PB(Sighting) *const *seen, size_t count, source_finder *sources) {
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++) {
    g_autofree char *function = culprit_demangle(seen[i]->symbol);
    json_array_append_new(
        list, json_pack("{ss so so so so}", "kind", cause_terms_of_promise(seen[i]->promise)->name,
                        "place", place_to_json(seen[i]->place, seen[i]->pipeline, sources), "other",
                        place_to_json(seen[i]->other, seen[i]->pipeline, sources), "function",
                        text_to_json(bytes_of(function)), "detail", text_to_json(seen[i]->detail)));
  }
  return list;
}

static const char *name_verdict(PB(Verdict) verdict) {
  if (verdict == PB_(VERDICT__VERDICT_GOOD))
    return "good";
  return verdict == PB_(VERDICT__VERDICT_BAD) ? "bad" : "skip";
}

static json_t *describe_evidence(const session_answer *answer) {
  json_t *list = json_array();
  for (size_t i = 0; i < answer->cause->n_evidence; i++) {
    const PB(Cause__Evidence) *next = answer->cause->evidence[i];
    g_autofree char *flags = cure_spell_switch(answer, next->flags);
    json_array_append_new(list,
                          json_pack("{so so ss? ss so sb}", "trial", number_to_json(next->trial),
                                    "change", text_to_json(next->change), "flags", flags, "verdict",
                                    name_verdict(next->verdict), "seen", text_to_json(next->seen),
                                    "decisive", next->decisive));
  }
  return list;
}

static json_t *describe_suspects(const session_answer *answer) {
  json_t *list = json_array();
  for (size_t i = 0; i < answer->cause->n_suspects; i++)
    json_array_append_new(
        list, culprit_to_json(answer_known_step(answer, answer->cause->suspects[i]), answer->tree));
  return list;
}

static void add_cure(json_t *object, const session_answer *answer) {
  g_auto(tested_cure) cure = cure_find(answer);
  json_t *sources = cure.flags && cure.sources->len ? json_array() : json_null();
  for (guint i = 0; cure.flags && i < cure.sources->len; i++)
    json_array_append_new(sources, text_to_json(bytes_of(cure.sources->pdata[i])));
  json_object_set_new(object, "cure", text_to_json(bytes_of(cure.flags)));
  json_object_set_new(object, "cure_sources", sources);
}

json_t *cause_to_json(const session_answer *answer, source_finder *sources) {
  const PB(Cause) *cause = answer->cause;
  bool is_flag = cause->blame == PB_(CAUSE__BLAME__BLAME_FLAG);
  json_t *object = json_pack("{ss ss? ss? ss?}", "blame", cause_terms_blame(cause), "certainty",
                             cause_terms_certainty(cause), "kind", cause_terms_kind(cause),
                             "licence", is_flag ? cause_terms_of_licence(cause->cure)->flag : NULL);
  json_object_set_new(object, "step",
                      cause->step ? culprit_to_json(answer->step, answer->tree) : json_null());
  json_object_set_new(object, "suspects", describe_suspects(answer));
  json_object_set_new(object, "places", describe_places(answer, sources));
  add_cure(object, answer);
  json_object_set_new(object, "evidence", describe_evidence(answer));
  json_object_set_new(object, "sightings",
                      describe_sightings(cause->sightings, cause->n_sightings, sources));
  json_object_set_new(object, "harmless",
                      describe_sightings(cause->harmless, cause->n_harmless, sources));
  json_object_set_new(object, "instructions",
                      texts_to_json(cause->instructions, cause->n_instructions));
  json_object_set_new(object, "caveat", text_to_json(cause->caveat));
  return object;
}
